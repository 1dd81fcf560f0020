"""Exercises from staff, and files from students."""

import pytest

from storage.tables import Message, Pairing, Turn, Upload
from tests.support.campus import ADMIN, TA
from tests.support.code import ALMOST, SOLVED, fenced, zipped

DOUBLE = {
    "task.md": "Write double(x).",
    "starter.py": "def double(x):\n    pass",
    "solution.py": "def double(x):\n    return x + x  # the reference",
    "test_double.py": "def test_two():\n    assert double(2) == 4",
}


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def test_staff_upload_an_exercise_and_students_pick_it(campus):
    async def upload(sender, content):
        await campus.say(sender, None, "", files={"Lab 1.zip": content})
        return (await campus.latest(sender)).text

    for sender in ("Bo", "Dan", ADMIN):
        assert "add-staff" in await upload(sender, zipped(DOUBLE))
    assert campus.downloads == 0
    assert "as a zip" in await upload(TA, b"PK not really")
    assert "no task.md" in await upload(TA, zipped({"notes.txt": "hello"}))
    assert "passes 0 of 1" in await upload(TA, zipped(DOUBLE | {"solution.py": DOUBLE["starter.py"]}))
    assert await campus.rows(Upload) == await campus.rows(Turn) == []
    assert "added lab-1" in await upload(TA, zipped(DOUBLE))
    await campus.say(TA, "otters", "@Deskmate here", files={"lab-1.zip": zipped(DOUBLE)})
    receipt = (await campus.posts("otters"))[-1].text
    assert ("replaced lab-1" in receipt, "delete your message" in receipt) == (True, True)
    await campus.restart()

    menu = await campus.command("Bo", "otters", "exercises")
    assert (menu.buttons[0], "word-count" in menu.buttons) == ("lab-1", True)
    await campus.press("Bo", await campus.press("Bo", menu, "lab-1"), "Start with Deskmate now")
    assert "Write double(x)." in (await campus.latest("Bo")).text
    await campus.say("Cleo", None, "Lab1 please")
    assert "Write double(x)." in (await campus.latest("Cleo")).text
    await campus.say("Ana Ruiz", None, fenced("def f(x):\n    return (x"))
    await campus.say("Ana Ruiz", None, "brackets")
    assert (await campus.rows(Pairing))[-1].task is None

    assert "for course staff" in (await campus.command("Bo", "otters", "remove-exercise", name="lab-1")).text
    assert "lab-1" in (await campus.command(TA, "staff", "remove-exercise", name="word-count")).text
    await campus.command(TA, "staff", "remove-exercise", name="Lab 1")
    assert "lab-1" not in (await campus.command("Bo", "otters", "exercises")).buttons
    await campus.say("Bo", None, fenced("def double(x):\n    return x"))
    assert "double(2)" in (await campus.latest("Bo")).text
    assert "the reference" not in campus.model_server.all_prompts


async def test_only_code_that_is_meant_for_the_partner_is_downloaded(campus):
    attempt = {"words.py": ALMOST.encode()}
    thread = await campus.say("Bo", "otters", "@Deskmate word-count")
    await campus.say("Dan", None, "", files=attempt)
    await campus.say("Dan", "otters", "@Deskmate look", files=attempt)
    await campus.say("Dan", "otters", "", thread=thread, files=attempt)
    await campus.say("Bo", "otters", "for the team", files=attempt)
    await campus.say("Bo", "general", "@Deskmate look", files=attempt)
    await campus.say("Bo", None, "", files={"shot.png": b"\x89PNG"})
    assert "pictures" in (await campus.latest("Bo")).text
    assert campus.downloads == 0

    await campus.say("Bo", "otters", "@Deskmate", thread=thread, files=attempt)
    assert (await campus.moves())[-1] == "point_at_failure"
    greeting = await campus.pair_with_deskmate("Bo", "word-count")
    said = await campus.say("Bo", None, "", files={"WORDS.PY": SOLVED.replace("\n", "\r\n").encode("utf-16")})
    await campus.redeliver(said)
    assert ((await campus.moves())[-1], campus.downloads) == ("celebrate", 2)

    for content, cause in ((b"#" * 70_000, "larger than my limit"), (b"\0\1\2", "not a text file"), (b"\n", "empty")):
        await campus.say("Bo", None, "", files={"words.py": content})
        assert cause in (await campus.latest("Bo")).text
    assert SOLVED in (await campus.press("Bo", greeting, "Show code")).text
    await campus.say("Cleo", "otters", "@Deskmate the words still count", files={"words.py": b"\0"})
    assert "words.py" in (await campus.posts("otters"))[-1].text
    assert "the words still count" in (await campus.rows(Message))[-1].text
