"""Plays a made-up course through the bot, and keeps its database: `python -m tests.storage.make_fixture`."""

import asyncio
import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from alembic.script import ScriptDirectory

from adapters.events import Connected
from classifier.model import Classifier
from storage.base import Row
from storage.store import open_store
from tests.support.campus import ADMIN, STUDENTS, TA
from tests.support.code import ALMOST, zipped
from tests.support.dump import dump
from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING
from tests.support.model_server import ModelServer
from tests.support.roster import address, choose, import_roster
from tests.support.slack_campus import SlackCampus

FIXTURES = Path(__file__).with_name("schemas")
ANA, BO, CLEO, DAN = STUDENTS
EXERCISE = {
    "task.md": "Write double(x).",
    "starter.py": "def double(x):\n    pass",
    "solution.py": "def double(x):\n    return x + x",
    "test_double.py": "def test_two():\n    assert double(2) == 4",
}


def head_schema():
    return ScriptDirectory(str(Path(__file__).parents[2] / "storage" / "migrations")).get_current_head()


async def record_of(store):
    """Every value, decrypted, as JSON holds it: by table, then by id."""
    tables = {name: {row.pop("id"): row for row in rows} for name, rows in (await dump(store)).items()}
    return json.loads(json.dumps(tables, default=str))


async def _set_up(campus):
    await campus.set_up_course(taking_part=STUDENTS)
    added = await campus.command(ADMIN, "staff", "add-staff", person=TA)
    await campus.submit(ADMIN, await campus.press(ADMIN, added, "Choose their teams"), {"teams": "otters"})
    await campus.command(TA, "staff", "contacts", contacts="The counselling service, in room 101")
    await campus.configure("Times", quiet_hours="02:00 to 06:00")
    await campus.say(TA, None, "", files={"double.zip": zipped(EXERCISE)})
    await campus.add_person("Eve", email=address("Eve"))
    await import_roster(campus, {"Eve": "Owls", "Finn": "Owls"})
    await choose(campus, "Eve", "owls", "Stay out")
    await campus.command(TA, "staff", "pause")
    await campus.wait(minutes=5)
    await campus.press(TA, await campus.command(TA, "staff", "pause"), "Resume")
    await campus.wait(minutes=5)


async def _ask_a_ta(campus, student, text):
    return await campus.submit(student, await campus.command(student, "otters", "ask-ta"), {"text": text})


async def _play_a_week(campus):
    for student in (ANA, BO, CLEO) * 4:
        await campus.say(student, "otters", f"{NEUTRAL}. {INCLUSIVE}")
    await campus.edit(ANA, await campus.say(ANA, "otters", "the café is shut"), "the café is open ☕ 王")
    await campus.delete(CLEO, await campus.say(CLEO, "otters", "wrong channel"))
    await campus.wait(hours=1)
    await campus.say(BO, "otters", OTHERING)
    await campus.wait(minutes=1)
    await campus.say(CLEO, "otters", "does anyone know why the build fails?")
    await campus.wait(hours=5)
    await campus.press(BO, await _ask_a_ta(campus, BO, "We are stuck"), "Send with my name")
    await campus.wait_until(0, 10)
    digest, _files = await campus.posts("staff")
    await campus.submit(TA, await campus.press(TA, digest, "Note: otters"), {"note": "Met them on Friday"})
    await campus.press(TA, digest, "Snooze: otters")


async def _stop_in_the_middle_of_things(campus):
    await campus.pair_classmates(ANA, BO, "double")
    await campus.say(ANA, None, "Deskmate, is this right?", files={"double.py": ALMOST.encode()})
    await campus.pair_with_deskmate(CLEO, "count the words in a line")
    await campus.say(CLEO, None, "i think we loop over each word")
    await campus.press(DAN, await campus.command(DAN, "otters", "pair", task="sort a list"), "Wait for a classmate")
    await _ask_a_ta(campus, CLEO, "A draft that is not sent yet")
    campus.runs_jobs = False
    await import_roster(campus, {"Eve": "Owls", "Finn": "Foxes"})
    await campus.say(ANA, None, "your turn to drive")
    await campus.say(DAN, "otters", "not scored yet")
    await campus.bot.on_event(Connected("slack", frozenset()))


async def make(archive):
    with TemporaryDirectory() as folder:
        home = Path(folder)
        async with ModelServer() as model, SlackCampus(home, Classifier(), model).open() as campus:
            for part in (_set_up, _play_a_week, _stop_in_the_middle_of_things):
                await part(campus)
        async with open_store(home) as store:
            record = await record_of(store)
        if empty := Row.metadata.tables.keys() - record.keys():
            sys.exit(f"Extend the story, so that it leaves rows in: {', '.join(sorted(empty))}")
        shutil.make_archive(archive.with_suffix(""), "zip", home)
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(rows)}" for name, rows in sorted(record.items()))
    archive.with_suffix(".json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    archive = FIXTURES / f"{head_schema()}.zip"
    if archive.exists():
        sys.exit(f"{archive} exists, and a released schema's fixture is never made again.")
    asyncio.run(make(archive))
