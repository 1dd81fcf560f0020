import json

import pytest

from bot.errors import Refusal
from bot.partner import exercise
from bot.partner.exercise import Exercise
from bot.partner.sandbox.runner import Sandbox
from storage import courses
from tests.support.code import zipped
from tests.support.command import deskmate
from tests.support.keys import pinned
from tests.support.sandbox import link_sandbox, sandbox_folder

TESTS = "def test_doubles():\n    assert double(2) == 4\n"
RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x\n"


@pytest.fixture
async def sandbox():
    opened = Sandbox(sandbox_folder())
    await opened.ready()
    yield opened
    await opened.close()


@pytest.fixture
def check(sandbox, tmp_path):
    link_sandbox(tmp_path / "home")

    async def run(*arguments, starter=WRONG, solution=RIGHT, tests=TESTS, **settings):
        files = {"task.md": "Double it.", "starter.py": starter, "solution.py": solution, "test_double.py": tests}
        (tmp_path / "double.zip").write_bytes(zipped({name: text for name, text in files.items() if text}))
        return await deskmate("exercise", "check", "double.zip", *arguments, **settings)

    return run


async def test_each_shipped_solution_passes_and_each_starter_fails(sandbox):
    assert len(exercise.shipped_names()) == 9
    for name in exercise.shipped_names():
        shipped = exercise.shipped(name)
        solved = await sandbox.test(shipped.solution, shipped.tests)
        started = await sandbox.test(shipped.starter, shipped.tests)
        assert (solved.failed, solved.error, started.error) == (0, None, None), name
        assert 4 <= solved.passed <= 7, name
        assert started.failed > started.passed, name


def test_a_zip_is_read_as_people_make_it():
    files = {
        "Sum/Task.MD": "Sum “all”.\r\n".encode("utf-16"),
        "Sum/Test_B.py": b"\xef\xbb\xbfb = 1\r\n",
        "Sum/test_a.py": "a = 'é'".encode("cp1252"),
        "Sum/starter.py": b"",
        "Sum/solution.py": b"secret = 1",
        "Sum/notes.pdf": b"\0",
        "__MACOSX/Sum/._test_a.py": b"\0",
    }
    read = exercise.from_zip(zipped(files), "sum.zip")
    assert read == Exercise("Sum “all”.", "", {"test_a.py": "a = 'é'", "test_b.py": "b = 1\n"}, "secret = 1")
    assert list(read.tests) == ["test_a.py", "test_b.py"]
    assert repr(read) == "Exercise()"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"task.md": " "}, "no task.md"),
        ({"test_a.py": "#" * 10**7}, "test_a.py is over 64 KiB"),
        ({"solution.py": b"\0\1"}, "not a text file"),
        ({f"test_{number}.py": "" for number in range(21)}, "over 20 test files"),
        ({f"data/{number}": "" for number in range(2000)}, "over 2,000 files"),
        ({"tests/test_a.py": TESTS}, "where they would not run"),
    ],
)
def test_a_bad_exercise_is_refused_with_its_cause(files, cause):
    with pytest.raises(Refusal, match=cause):
        exercise.from_zip(zipped({"task.md": "Sum."} | files), "sum.zip")


@pytest.mark.parametrize(("length", "cause"), [(40, "as a zip"), (exercise.MAX_ZIP_BYTES + 1, "over 8 MiB")])
def test_a_broken_or_huge_zip_is_refused(length, cause):
    with pytest.raises(Refusal, match=cause):
        exercise.from_zip(zipped({"task.md": "Sum."})[:length].ljust(length), "sum.zip")


async def test_check_tests_the_solution_or_else_the_starter(check):
    assert json.loads((await check("--json")).out) == {"passed": 1, "failed": 0, "output": "", "error": None}
    finished = await check("--json", solution="")
    assert (finished.status, json.loads(finished.out)["failed"]) == (0, 1)


async def test_a_stopped_run_still_prints_its_json(check, tmp_path):
    (tmp_path / "mine.py").write_text("def double(x)\n", encoding="utf-16")
    finished = await check("--code", "mine.py", "--json")
    result = pinned("exercise check", finished.out)
    assert (finished.status, result["passed"], result["failed"]) == (0, 0, 1)
    assert result["error"].startswith("SyntaxError")


@pytest.mark.parametrize(
    ("files", "status", "said"),
    [
        ({}, 0, "solution.py: 1 passed, 0 failed"),
        ({"starter": RIGHT}, 1, "starter.py already passes"),
        ({"solution": WRONG}, 1, "solution.py does not pass"),
        ({"tests": ""}, 1, "no test ran"),
    ],
)
async def test_check_warns_staff_of_a_faulty_exercise(check, files, status, said):
    finished = await check(**files)
    assert finished.status == status
    assert said in finished.out.splitlines()[-1]


async def test_check_refuses_when_the_sandbox_is_off(check):
    assert "DESKMATE_SANDBOX" in (await check("--json", SANDBOX="false")).refusal


async def test_staff_add_list_and_remove_exercises(sandbox, store, tmp_path):
    async def add_course(platform, space, name):
        async with store.write() as session:
            await courses.ensure(session, platform, space, name)

    async def added(*arguments):
        listed = (await deskmate("exercise", "list", "--json", *arguments)).out.splitlines()
        return [each["name"] for line in listed if (each := pinned("exercise list", line))["source"] == "added"]

    link_sandbox(tmp_path / "home")
    files = {"task.md": "Double it.", "solution.py": RIGHT, "test_double.py": TESTS}
    (tmp_path / "Lab 1.zip").write_bytes(zipped(files))
    (tmp_path / "wrong.zip").write_bytes(zipped(files | {"solution.py": WRONG}))
    assert "/deskmate settings" in (await deskmate("exercise", "add", "Lab 1.zip")).refusal

    await add_course("slack", "T1", "Intro")
    assert "added lab-1. Its solution passes" in (await deskmate("exercise", "add", "Lab 1.zip")).out
    assert "passes 0 of 1" in (await deskmate("exercise", "add", "wrong.zip", "--name", "lab-1")).refusal
    again = pinned("exercise add", (await deskmate("exercise", "add", "brackets", "--name", "LAB 1", "--json")).out)
    assert (again["name"], again["course"], again["replaced"]) == ("lab-1", "Intro", True)
    assert await added() == ["lab-1"]

    await add_course("discord", "42", "Algorithms")
    assert "Intro (slack, id T1); Algorithms" in (await deskmate("exercise", "remove", "lab-1")).refusal
    assert "added none" in (await deskmate("exercise", "remove", "lab-1", "--course", "42")).refusal
    removed = await deskmate("exercise", "remove", "lab-1", "--course", "intro", "--json")
    assert pinned("exercise remove", removed.out) == {"name": "lab-1", "course": "Intro"}
    assert await added("--course", "Intro") == []
