import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.partner import code_state, pastes, syntax
from bot.partner.languages import other_language
from bot.partner.shares import work_after
from bot.partner.situation import Line

F1, F2, G = "def f():\n    return 1", "def f():\n    return 2", "def g():\n    pass"
BOX = "class Box:\n    def get(self):\n        return {}\n\n    def clear(self):\n        pass"


@pytest.mark.parametrize(
    ("starter", "message", "state"),
    [
        (f"{F1}\n\n{G}", f"```python\n{F2}\n```", f"{F2}\n\n{G}"),
        (F1, f"how about\n{G}\nis that ok?", f"{F1}\n\n{G}"),
        (f"{F1}\n\n{G}", f"```import math\n{F2}```", f"import math\n\n{F2}\n\n{G}"),
        (f"{F1}\n\n{G}", "```\ndef f()\n    return 3\n```", f"def f()\n    return 3\n\n{G}"),
        (f"def f()\n    return 3\n\n{G}", F2, f"{F2}\n\n{G}"),
        (f"@cache\n{F1}\n\n{G}", f"```\n# no cache\n{F2}\n```", f"# no cache\n{F2}\n\n{G}"),
        (f"{F1}\nprint(f())", f"```\n{F2}\nprint(f() + 1)\n```", f"{F2}\n\nprint(f() + 1)"),
        (
            f"import re\nN = 1\n{F1}",
            f"```\nN = 2\nimport os\n{F2}\nf()```",
            f"import re\nN = 2\nimport os\n\n{F2}\n\nf()",
        ),
        ("", f"{F1}\n\nTraceback (most recent call last):\n  File 1\nKeyError: 1", F1),
        ("", f"```\n{F1}\n```\n```FAILED test_a.py - assert 1 == 2```", F1),
        ("x = 1\nprint(x)", "it prints ```1```", "x = 1\nprint(x)"),
        (
            "",
            f"@Deskmate\nN = 1\n@cache\n{F1}\nD = {{\n    1: 2,\n}}\nnot working",
            f"N = 1\n@cache\n{F1}\nD = {{\n    1: 2,\n}}",
        ),
        ("", "look\n    def f():\n        return 1", F1),
        (BOX.format(1), "```\n    def get(self):\n        return 2\n```", BOX.format(2)),
        (BOX.format(1), "def put(self):\n    pass", BOX.format(1) + "\n\n    def put(self):\n        pass"),
        (F1, "what does ```x[::-1]``` do", F1),
        (F1, "```\nTraceback (most recent call last):\nKeyError: 1\n```", F1),
        ("", "```js\nlet a = 1;\n```", "let a = 1;"),
        (F1, "def f():\n\xa0\xa0\xa0\xa0return 2", F2),
        (
            BOX.format(1),
            "def get(self):\n    return 2\ndef clear(self):\n    del self.x",
            BOX.format(2).replace("pass", "del self.x"),
        ),
        (BOX.format(1), "class Box:\n    def get(self):\n        return 2", BOX.format(2)),
        (f"import numpy\n\n{F1}", F2, F2),
        ("a = 1\nb = 2\nprint(a + b)", "```print(a - b)```", "a = 1\nb = 2\nprint(a + b)"),
        (F1, "let's define it differently", F1),
    ],
)
def test_posted_code_updates_the_code_state(starter, message, state):
    assert work_after(starter, [Line("student", *pastes.separate(message))]).code == state


@given(
    *[st.lists(st.sampled_from([F1, F2, G, "N = 1", "# note", "f()", "def h(", "", "  x", "@cache"])).map("\n".join)]
    * 2
)
def test_no_post_loses_a_function(state, posted):
    def functions(code):
        return set(re.findall(r"^def (\w+)", code, re.MULTILINE))

    assert functions(code_state.merge(state, posted)) == functions(state) | functions(posted)


def test_a_syntax_problem_quotes_the_line_and_spares_other_languages():
    assert syntax.problem_in("def f(x)\n    return x") == "line 1, “def f(x)”: expected ':'"
    assert syntax.problem_in("function f(x) { return x; }") is None
    assert syntax.problem_in("def f():\n    return " + "-" * 100_000 + "1") is None


@pytest.mark.parametrize(
    ("code", "task", "language"),
    [
        ("", "my homework is in java", "Java"),
        ("", "sum a list in a loop", None),
        ("", "port this from what we did in Java to Python", None),
        ("static int f(int[] a) {\n    return 0;\n}", "a method in Java", "Java"),
        ("function f(x) { return x; }", "", "JavaScript"),
        ("#include <stdio.h>\nint main() {\n}", "", "C or C++"),
        ("def f(x)\n    return x;", "", None),
        pytest.param("x = 1;\n" + " \n" * 15_000 + "foo bar", "", "another language", id="many blank lines"),
        ("ages = {\n    'bo': 3,\n}", "", None),
    ],
)
def test_other_languages_are_told_from_broken_python(code, task, language):
    assert other_language(code, task) == language
