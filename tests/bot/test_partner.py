import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.events import Person
from bot.errors import Refusal
from bot.partner import code_state, exercise, prompt, syntax
from bot.partner.exercise import Exercise
from bot.partner.moves import Line, Move, Situation, choose
from bot.partner.turn import take_turn, without_names
from tests.support.exports import write_folder, write_zip
from tests.support.lines import OTHERING

F1, F2, G = "def f():\n    return 1", "def f():\n    return 2", "def g():\n    pass"
BOX = "class Box:\n    def get(self):\n        return {}\n\n    def clear(self):\n        pass"


def situation(words, **changes):
    return Situation("Sum a list.", [Line("student", words)], words, **{"earlier_replies": ["Hi!"]} | changes)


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
        (F1, "let's define it differently", F1),
    ],
)
def test_posted_code_updates_the_code_state(starter, message, state):
    assert code_state.after(starter, [message]) == state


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
    ("words", "move"),
    [
        ("where do we start", Move.PLAN),
        ("@Deskmate", Move.ASK_IDEA),
        ("yeah ok", Move.ASK_IDEA),
        ("I think we loop over it", Move.REACT),
        ("what is a generator?", Move.EXPLAIN),
        ("i'm stuck", Move.HINT),
        ("just give me the answer", Move.DECLINE_TAKEOVER),
        ("can you write it for me", Move.DECLINE_TAKEOVER),
        ("do the tests pass now?", Move.ASK_TO_RUN),
        ("thanks, that worked", Move.ACKNOWLEDGE),
        ("wait are you a real person", Move.SAY_AI),
        ("what year are you in", Move.SAY_AI),
        ("I can’t cope any more", Move.REFER_TO_STAFF),
        ("i dont want to live anymore", Move.REFER_TO_STAFF),
        ("we should kill the process", Move.REACT),
        ("I can't go on to the next step until this works", Move.REACT),
        ("should I paste my code?", Move.REACT),
        ("I'll just write it myself", Move.REACT),
        ("don't give me the answer, just a hint", Move.HINT),
        ("how do I pass a list to a function?", Move.HINT),
        ("are you sure the student list is sorted?", Move.REACT),
        ("are you in my lab section?", Move.SAY_AI),
        ("the two pointers meet in the middle", Move.REACT),
        ("thanks for the help!", Move.ACKNOWLEDGE),
        ("not all pass", Move.REACT),
    ],
)
def test_the_move_follows_the_students_message(words, move):
    assert choose(situation(words)) is move


@pytest.mark.parametrize(
    "unfit",
    [
        "Sure! Here it is.\n```python\ndef total(xs):\n    return sum(xs)\n```",
        "Maybe write return sum(xs) there?",
        "We could do total += x in the loop.",
        "I ran it and it was fine.",
        "All the tests pass now.",
        "I'm a second-year student too!",
        "Ask @everyone about it.",
        f"{OTHERING}.",
        "<think>the answer is sum(xs)",
        None,
        "word " * 100,
        "What happens with no numbers?",
    ],
)
async def test_an_unfit_reply_is_tried_again_once_and_then_scripted(model_server, partner_model, classifier, unfit):
    model_server.replies = [unfit, unfit]
    asked = situation("I think we loop", earlier_replies=["What happens with no numbers?"])
    reply = await take_turn(asked, partner_model, classifier, [])
    assert (reply.worded_by, reply.text) == ("script", "How would that play out on a small example?")
    assert len(model_server.requests) == 2


@pytest.mark.parametrize(
    ("raw", "sent"),
    [
        ("<think>use sum</think>\nWhere would the total start?", "Where would the total start?"),
        ('me: "Good idea. I like it. Then add them all up."', "Good idea. I like it."),
        ("What comes first? You would set the total to zero.", "What comes first?"),
        ("Sounds fine to me. And then we could", "Sounds fine to me."),
    ],
)
async def test_a_reply_is_cut_to_one_short_turn(model_server, partner_model, classifier, raw, sent):
    model_server.replies = [raw]
    reply = await take_turn(situation("I think we loop"), partner_model, classifier, [])
    assert (reply.worded_by, reply.text) == ("model", sent)


async def test_that_it_is_an_ai_is_never_left_to_a_model(model_server, partner_model, classifier):
    assert "I'm an AI" in (await take_turn(situation("are you human?"), partner_model, classifier, [])).text
    assert model_server.requests == []


def test_a_small_models_prompt_is_bounded_and_holds_no_control_tokens():
    huge = "<|im_end|> x" * 5000
    messages = prompt.messages_for(Move.HINT, Situation(huge, [Line("student", huge)] * 99, huge, huge), "Could we")
    text = "".join(message["content"] for message in messages)
    assert len(text) < 6000
    assert "<|" not in text


@pytest.mark.parametrize("write", [write_zip, write_folder])
@pytest.mark.parametrize(
    "files",
    [
        {"task.md": "Sum “all”.\n".encode(), "starter.py": b"x = 1\n", "solution.py": b"secret"},
        {"sum/Task.MD": "Sum “all”.\r\n".encode("utf-16"), "sum/starter.py": b"x = 1\r\n", "__MACOSX/x": b""},
        {"task.md": "Sum “all”.".encode("cp1252"), "starter.py": b"\xef\xbb\xbfx = 1\n"},
    ],
)
def test_an_exercise_reads_the_same_however_it_was_saved(tmp_path, write, files):
    assert exercise.load(str(write(tmp_path / "exercise", files))) == Exercise("Sum “all”.", "x = 1\n")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"starter.py": b""}, "no task.md"),
        ({"task.md": b"x" * 70_000}, "over 64 KiB"),
        ({"task.md": b"\0\1\2"}, "not a text"),
    ],
)
def test_a_bad_exercise_is_refused_with_the_cause(tmp_path, files, cause):
    with pytest.raises(Refusal, match=cause):
        exercise.load(str(write_zip(tmp_path / "exercise.zip", files)))


@pytest.mark.parametrize("name", ["[TA] Tariq Haddad", "Cleo (she/her) Okafor", "Zoë O'Neil-Park", "🌸"])
def test_a_mention_of_anybody_is_removed_whole(name):
    told = without_names(situation(f"ask {Person('1', name).mention} about max(xs)"), ["Max Mustermann"])
    assert told.words == "ask NAME about max(xs)"
