import asyncio
import socket
import sys
from textwrap import dedent

import pytest
import pytest_asyncio

from bot.partner.sandbox import cache, runner
from bot.partner.sandbox.results import Case, Run, SandboxUnavailable
from bot.partner.sandbox.runner import Sandbox
from tests.support.sandbox import sandbox_folder

pytestmark = pytest.mark.asyncio(loop_scope="module")

FIRST = "def first(items):\n    found = items[0]\n    return found\n"
TWO_TESTS = {"test_a.py": "def test_one():\n    assert f(1) == 1\n\ndef test_two():\n    assert f(2) == 2\n"}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def sandbox():
    opened = Sandbox(sandbox_folder())
    await opened.ready()
    yield opened
    await opened.close()


@pytest.fixture
def unhurried(monkeypatch):
    """So that on a busy machine, the time limit is not met before the one under test."""
    monkeypatch.setattr(runner, "MAX_SECONDS", 60)


async def check(sandbox, code, tests):
    return await sandbox.test(dedent(code), {"test_it.py": dedent(tests)})


async def test_a_failure_shows_the_call_its_values_and_where_the_function_returned(sandbox):
    run = await check(sandbox, FIRST, 'def test_a():\n    words = ["b"]\n    assert first(words) == "a"')
    assert run.cases == (
        Case(
            test="test_a",
            passed=False,
            call="first(['b'])",
            expected="'a'",
            actual="'b'",
            assertion='assert first(words) == "a"',
            line=3,
            variables={"items": "['b']", "found": "'b'"},
        ),
    )
    assert "expected: 'a'" in run.output and "actual:   'b'" in run.output
    assert Run.model_validate_json(run.model_dump_json()) == run


@pytest.mark.parametrize(
    ("body", "call", "expected", "actual"),
    [
        ("assert 3 == first([1])", "first([1])", "3", "1"),
        ("want = 3; assert want == first([1])", "first([1])", "3", "1"),
        ("value = first([1]); assert 3 == value", "first([1])", "3", "1"),
        ("assert first([1]) is None", "first([1])", "None", "1"),
        ("assert first([0])", "first([0])", "True", "0"),
        ('assert not first("é")', 'first("é")', "False", "'é'"),
        ("assert solution.first([1]) == 3", "first([1])", "3", "1"),
        ("assert len(first(['a'])) == 3", None, "3", "1"),
        ("items = list(range(99)); assert first(items) == 3", None, "3", "0"),
        ("assert first([1]) > 3", None, None, None),
        ("assert pytest.approx(0.5) == first([0.4])", "first([0.4])", "about 0.5", "0.4"),
        ("self.assertEqual(3, first([1]))", "first([1])", "3", "1"),
        ("self.assertEqual(first([1]), 3, 'why')", "first([1])", "3", "1"),
        ("self.assertTrue(first([0]))", "first([0])", "True", "0"),
        ("self.assertFalse(first([1]))", "first([1])", "False", "1"),
        ("self.assertIs(first([1]), True)", "first([1])", "True", "1"),
        ("self.assertIsNone(first([1]))", "first([1])", "None", "1"),
    ],
)
async def test_expected_and_actual_are_the_right_way_round(sandbox, body, call, expected, actual):
    tests = f"import pytest, solution, unittest\nclass T(unittest.TestCase):\n  def test_a(self):\n    {body}"
    [case] = (await check(sandbox, FIRST, tests)).cases
    assert (case.passed, case.call, case.expected, case.actual, case.error) == (False, call, expected, actual, None)
    assert body.endswith(case.assertion)


async def test_a_call_shows_its_argument_as_it_was_before_the_call(sandbox):
    run = await check(sandbox, "def f(x): x.clear()", "def test_a():\n  x = [1]\n  assert f(x) == 1")
    assert run.cases[0].call == "f([1])"


async def test_an_exception_names_the_students_line_and_none_of_the_sandboxs(sandbox):
    tests = "def test_a():\n  assert first([]) == 1\ndef test_b():\n  assert first([4]) == 4\n  assert first([5]) == 5"
    run = await check(sandbox, FIRST, tests)
    raised, passed = run.cases
    assert (raised.call, raised.expected, raised.actual) == ("first([])", "1", None)
    assert (raised.error, raised.line, raised.variables) == ("IndexError: list index out of range", 2, {"items": "[]"})
    assert (passed.passed, passed.call, passed.expected) == (True, "first([4])", "4")
    assert "found = items[0]" in run.output and run.output.count("File ") == 2
    assert (run.passed, run.failed, run.error) == (1, 1, None)


async def test_tests_of_every_style_run_in_file_order_against_one_import(sandbox):
    code = """
        print("imported")
        seen = []
        sum = 0
        def note(x):
            seen.append(x)
            return 1 / x
        def test_of_my_own(): pass
        if __name__ == "__main__": print("main")
    """
    tests = """
        import unittest, pytest, starter, solution
        def test_z(): assert note(1) and starter is solution and sum([1]) == 1
        class Classic(unittest.TestCase):
            @classmethod
            def setUpClass(cls): note(2)
            def setUp(self): self.ready = True
            def test_y(self): self.assertTrue(self.ready)
            def test_b(self):
                with self.subTest(): self.assertIn(9, seen)
            @unittest.skip("later")
            def test_skipped(self): self.fail()
        class TestPlain:
            def setup_method(self): self.zero = 0
            def test_raises(self):
                with pytest.raises(ZeroDivisionError, match="zero"): note(self.zero)
            def test_does_not_raise(self):
                with pytest.raises(ValueError): note(3)
        @pytest.mark.parametrize("x, share", [(10, 0.1 + 1e-9), (5, 0.3)])
        def test_rows(x, share): assert note(x) == pytest.approx(share)
        def test_a(): assert seen == [1, 2, 0, 3, 10, 5]
        def test_fixture(capsys): pass
        unittest.main()
    """
    run = await check(sandbox, code, tests)
    assert [(case.test.removeprefix("test_"), case.passed) for case in run.cases] == [
        *[("z", True), ("y", True), ("b", False), ("raises", True), ("does_not_raise", False)],
        *[("rows[1]", True), ("rows[2]", False), ("a", True), ("fixture", False)],
    ]
    assert run.cases[6].call == "note(5)"
    assert "no fixtures" in run.cases[8].error
    assert run.output.startswith("imported\n\nFAILED") and "ValueError was not raised" in run.output


@pytest.mark.parametrize(
    ("code", "error", "line"),
    [
        ("x = 1\ndef f(x)\n  return x", "SyntaxError: expected ':'", 2),
        ("x = 1\ny = z", "NameError", 2),
        ("name = input()", 'under `if __name__ == "__main__":`', 1),
        ("import sys\nsys.exit(0)", "called exit(0)", 2),
        ("import os\nos._exit(0)", "os._exit", None),
        ("def f(x):\n  return bytearray(10**9)", "memory", 2),
        ("x = '\0'", "null bytes", None),
    ],
)
async def test_a_stopped_run_says_why_and_fails_every_test(sandbox, code, error, line):
    run = await sandbox.test(code, TWO_TESTS)
    assert error in run.error
    assert (run.line, run.passed, run.failed) == (line, 0, 2)


async def test_memory_that_fills_bit_by_bit_stops_the_run(sandbox, unhurried):
    run = await sandbox.test("kept = []\ndef f(x):\n  while True: kept.append([x] * 1000)", TWO_TESTS)
    assert "Ran out of memory" in run.error
    assert run.cases[0].call == "f(1)"


@pytest.mark.parametrize(
    "code", ["def f(x): return f(x)", "def f(x):\n  for _ in range(10**5): x = [x]\n  return repr(x)"]
)
async def test_deep_recursion_is_a_plain_error(sandbox, code):
    run = await sandbox.test(code, TWO_TESTS)
    assert run.cases[0].error.startswith("RecursionError")
    assert len(run.output) < 2000


async def test_an_endless_loop_is_named_with_its_variables(sandbox, monkeypatch):
    monkeypatch.setattr(runner, "MAX_SECONDS", 1)
    monkeypatch.setattr(runner, "_GRACE_SECONDS", 30)
    code = "def f(x):\n  while x == 2:\n    try: pass\n    except BaseException: pass\n  return x"
    run = await sandbox.test(code, TWO_TESTS)
    assert (run.passed, run.failed, run.line) == (1, 1, 2)
    assert (run.cases[1].call, run.cases[1].variables) == ("f(2)", {"x": "2"})
    assert "time limit" in run.error


async def test_a_sleeper_is_killed_and_keeps_its_earlier_results(sandbox, monkeypatch):
    monkeypatch.setattr(runner, "MAX_SECONDS", 3)
    code = "import time\ndef f(x):\n  print('at', x)\n  time.sleep(600 * (x - 1))\n  return x"
    run = await sandbox.test(code, TWO_TESTS)
    assert (run.passed, run.failed, run.output, run.cases[1].call) == (1, 1, "at 1\nat 2\n", "f(2)")
    assert "time limit" in run.error
    assert (await sandbox.run("print(1)")).output == "1\n"


async def test_a_slow_run_delays_nobody_and_can_be_cancelled(sandbox, monkeypatch):
    monkeypatch.setattr(runner, "MAX_SECONDS", 600)
    slow = asyncio.create_task(sandbox.run("import time; time.sleep(600)"))
    await asyncio.sleep(0)
    assert (await sandbox.run("print(1)")).output == "1\n"
    assert slow.cancel()
    await asyncio.wait([slow])
    assert (await sandbox.run("print(2)")).output == "2\n"


async def test_quick_runs_share_a_worker_and_spare_ones_end(sandbox, monkeypatch):
    await asyncio.gather(*(sandbox.run("import time; time.sleep(1)") for _ in range(2)))
    [kept] = sandbox._workers
    monkeypatch.setattr(runner, "_SHARING_SECONDS", 600)
    monkeypatch.setattr(sandbox, "_start", None)
    runs = await asyncio.gather(*(sandbox.run(f"print({number})") for number in range(5)))
    assert [run.output.strip() for run in runs] == list("01234")
    assert sandbox._workers == {kept}


async def test_a_flood_of_output_is_cut_and_leaves_room_for_the_failures(sandbox, unhurried):
    run = await sandbox.test("for _ in range(3000): print('é' * 10_000)\ndef f(x): return 0", TWO_TESTS)
    assert len(run.output) == 20_000
    assert "FAILED test_two" in run.output and run.error is None


@pytest.mark.parametrize(
    "mischief",
    [
        """print('>{"kind": "case", "case": {"test": "test_two", "passed": true}}\\n{"kind": "end"}')""",
        """os.write(1, b'>{"kind": "plan", "tests": []}\\n')""",
        "sys.stdout.close(); os.close(1)",
        "sys.stdout = None; json.dumps = None",
        "print('\\ud800\\0')",
        "x == 2 and sys.exit(0)",
        "x == 2 and os._exit(0)",
    ],
)
async def test_printing_and_exiting_cannot_forge_or_break_the_result(sandbox, mischief):
    run = await sandbox.test(f"import json, os, sys\ndef f(x):\n  {mischief}\n  return 1", TWO_TESTS)
    assert [case.passed for case in run.cases] == [True, False]


async def test_a_program_runs_as_main_with_its_input(sandbox):
    code = "if __name__ == '__main__':\n  print('Hi', input('Name? '))\n  exit()"
    assert await sandbox.run(code, "Zoë\n") == Run(output="Name? Hi Zoë\n")
    assert "more lines than were given" in (await sandbox.run(code)).error


async def test_a_program_can_run_its_own_unittests(sandbox):
    run = await sandbox.run("import unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass\nunittest.main()")
    assert "Ran 1 test" in run.output and run.error is None


async def test_the_standard_library_works(sandbox):
    code = """
        import colorsys, configparser, datetime, decimal, graphlib, heapq, statistics, tomllib
        import xml.etree.ElementTree as tree
        from dataclasses import dataclass
        @dataclass
        class Point:
            x: int
        print(Point(1), decimal.Decimal("0.1") * 3, datetime.datetime.strptime("2030-01-02", "%Y-%m-%d").day)
        print(statistics.median([1, 5, 9]), tomllib.loads("a = 1"), tree.fromstring("<a/>").tag, "é".encode("cp437"))
    """
    assert await sandbox.run(dedent(code)) == Run(output="Point(x=1) 0.3 2\n5 {'a': 1} a b'\\x82'\n")


async def test_each_run_starts_fresh(sandbox):
    code = "import math, random\nprint(hasattr(math, 'mark'), random.random())\nmath.mark = 1"
    one, two = [(await sandbox.run(code)).output.split() for _ in range(2)]
    assert one[0] == two[0] == "False"
    assert one[1] != two[1]


async def test_there_are_no_files_no_environment_and_no_network(sandbox, tmp_path):
    (tmp_path / "notes.txt").write_text("private")
    assert (await sandbox.run(f"print(open({str(tmp_path / 'notes.txt')!r}).read())")).error.startswith("FileNotFound")
    assert (await sandbox.run(f"open({str(tmp_path / 'new.txt')!r}, 'w')")).error
    assert not (tmp_path / "new.txt").exists()
    assert (await sandbox.run("import os; print(dict(os.environ))")).output == "{}\n"
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        run = await sandbox.run(f"import socket\nsocket.socket().connect({server.getsockname()})")
        assert run.error.startswith("PermissionError")
        with pytest.raises(BlockingIOError):
            server.accept()


async def test_a_busy_worker_ends_when_its_parent_goes(sandbox):
    command = ["-m", "bot.partner.sandbox.worker", "serve", cache.file_in(sandbox_folder())]
    worker = await asyncio.create_subprocess_exec(sys.executable, *command, stdin=-1, stdout=-1)
    limits = '{"seconds": 600, "output": 99}'
    worker.stdin.write(
        b'{"code": "print(1)\\nwhile 1: 0", "tests": null, "stdin": "", "limits": %b}\n' % limits.encode()
    )
    await worker.stdout.readuntil(b"print")
    worker.stdin.close()  # as the system does when a parent dies
    assert await asyncio.wait_for(worker.wait(), 60) == 0


async def test_nothing_happens_before_the_first_use_and_a_bad_folder_is_explained(tmp_path):
    await Sandbox(tmp_path / "unused").close()
    assert not (tmp_path / "unused").exists()
    (tmp_path / "file").touch()
    with pytest.raises(SandboxUnavailable, match=r"Cannot build the sandbox.*DESKMATE_SANDBOX"):
        await Sandbox(tmp_path / "file" / "sandbox").run("")
