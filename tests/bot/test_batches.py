"""Events and scores go in batches, which must come to the same as one at a time."""

import asyncio
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from adapters.events import Attachment, Invocation, MessageEdited, MessagePosted, MessagesDeleted, Person
from bot.clock import ManualClock
from bot.nudges import issuing
from bot.offline import OfflineCourse, throwaway_store
from storage.tables import Consent, ConsentMode, Course, Membership, Message, Nudge, Student, Turn, Utterance
from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING
from tests.support.rows import rows

NOON = datetime(2027, 3, 10, 12, tzinfo=UTC)
ANA, BO, CLEO, DAN, TARIQ = PEOPLE = [Person(name.lower(), name) for name in ("Ana", "Bo", "Cleo", "Dan", "Tariq")]


async def open_course(store, tools):
    course = OfflineCourse("Intro", store, ManualClock(NOON), tools, lambda place, card: None)
    for team in ("otters", "herons"):
        await course.ask(TARIQ, course.channel(team), "add-team", is_admin=True)
    await course.bot.on_invocation(Invocation("add-staff", course.channel("staff"), TARIQ, is_admin=True, person=TARIQ))
    for student in (ANA, BO, CLEO):
        await course.ask(student, course.channel("otters"), "take-part", argument="with_tips")
    return course


@pytest.fixture
async def course(store, tools):
    return await open_course(store, tools)


def said(course, number, person, text):
    return MessagePosted(course.channel("otters"), str(number), person, text, NOON + timedelta(seconds=number))


def jumble(course, seed):
    """Talk, threads, mentions, renames, repeats, edits and deletions, some of them early or late."""
    chance, events, talk = random.Random(seed), [], []
    for number in range(120):
        place = course.channel(chance.choice(["otters", "otters", "herons", "general"]))
        person = replace(chance.choice(PEOPLE), **({"name": "Renamed"} if chance.random() < 0.1 else {}))
        if talk and chance.random() < 0.3:
            parent = chance.choice(talk[-6:])
            place = replace(parent.place, thread=parent.place.thread or parent.id)
        text = chance.choice([NEUTRAL, INCLUSIVE, "how do I run it?", "are we meeting today?"])
        at = NOON + timedelta(seconds=40 * number)
        place = course.inbox(person) if chance.random() < 0.05 else place
        talk.append(MessagePosted(place, str(number), person, text, at, mentions_bot=chance.random() < 0.1))
        earlier = chance.choice(talk[-4:])
        edit = MessageEdited(replace(earlier, text=f"edit {number}"), at)
        further = [earlier, edit, MessagesDeleted(earlier.place, (earlier.id,))]
        for event in [talk[-1], *chance.sample(further, chance.random() < 0.15)]:
            events.insert(len(events) - chance.choice([0, 0, 0, 1, 3]), event)
    return events


async def contents(store):
    def plain(row, *left_out):
        return {name: value for name, value in vars(row).items() if name not in ("_sa_instance_state", *left_out)}

    talk = {(row.team_id, row.external_id): plain(row, "id") for row in await rows(store, Message)}
    return talk, [list(map(plain, await rows(store, table))) for table in (Student, Consent, Membership, Turn)]


@pytest.mark.parametrize(("seed", "mode"), list(enumerate(ConsentMode)))
async def test_events_that_come_together_are_stored_as_if_they_came_one_by_one(store, tools, seed, mode):
    async with throwaway_store() as other:
        together, singly = await open_course(store, tools), await open_course(other, tools)
        for each in (store, other):
            async with each.write() as session:
                (await session.get_one(Course, 1)).consent_mode = mode
        await asyncio.gather(*map(together.bot.on_event, jumble(together, seed)))
        for event in jumble(singly, seed):
            await singly.bot.on_event(event)
        talk, others = await contents(store)
        assert (talk, others) == await contents(other)
    assert all(others) and {row["context"] for row in talk.values()} >= {"plain", "answer", "to_partner"}


async def test_one_bad_event_fails_alone(course, store):
    events = [said(course, number, BO, None if number == 3 else NEUTRAL) for number in range(8)]
    outcomes = await asyncio.gather(*map(course.bot.on_event, events), return_exceptions=True)
    assert [number for number, outcome in enumerate(outcomes) if outcome] == [3]
    assert [row.external_id for row in await rows(store, Message)] == list("0124567")


async def test_nothing_overtakes_a_file_that_is_being_fetched(course, store, monkeypatch):
    async def download(_attachment, _limit):
        await course.bot.on_event(said(course, 3, ANA, "other channels go on"))
        return b"print(1)"

    monkeypatch.setattr(course.bot.services.platforms["terminal"], "download", download)
    first, second = (replace(said(course, each, BO, f"line {each}"), place=course.inbox(BO)) for each in (1, 2))
    first = replace(first, attachments=(Attachment("main.py", 8, ""),))
    await asyncio.gather(course.bot.on_event(first), course.bot.on_event(second))
    assert [(turn.text, turn.code) for turn in await rows(store, Turn)] == [("line 1", "print(1)"), ("line 2", None)]


async def test_no_work_outlives_its_cancelled_callers(course, store):
    before = asyncio.all_tasks()
    async with store.write() as session:
        await session.get(Course, 1)
        hearing = asyncio.create_task(course.bot.on_event(said(course, 1, BO, "abandoned")))
        await asyncio.sleep(0.01)
        hearing.cancel()
        await asyncio.wait([hearing])
        assert asyncio.all_tasks() <= before
    await course.bot.on_event(said(course, 2, BO, "heard"))
    assert [row.text for row in await rows(store, Message)] == ["heard"]


async def test_a_message_that_cannot_be_scored_or_judged_holds_up_no_other(course, store, monkeypatch, caplog):
    classifier = course.bot.services.classifier
    score_messages, nudge_card, broken = classifier.score_messages, issuing.nudge_card, [""]

    def fussy(texts):
        if any(word in text for word in broken for text in texts):
            raise ValueError(texts)
        return score_messages(texts)

    def all_but_the_first(nudge_id, team, kind, sentences):
        monkeypatch.setattr(issuing, "nudge_card", nudge_card)
        raise ValueError(sentences)

    monkeypatch.setattr(classifier, "score_messages", fussy)
    monkeypatch.setattr(issuing, "nudge_card", all_but_the_first)
    for number, (person, text) in enumerate([(ANA, "a poisonous line"), (BO, OTHERING), (CLEO, OTHERING)]):
        await course.bot.on_event(said(course, number, person, text))
    with pytest.raises(ValueError, match="Hello"):  # a classifier that fails on everything sets nothing aside
        await course.bot.runner.drain()

    broken[:] = ["poison"]
    await course.bot.runner.drain()
    _, _, cleo = talk = await rows(store, Message)
    assert all(row.scored for row in talk)
    assert [row.text for row in await rows(store, Utterance)] == [OTHERING, OTHERING]
    assert [row.student_id for row in await rows(store, Nudge)] == [cleo.student_id]
    assert [record.getMessage() for record in caplog.records] == [
        "Message 1 is set aside, because the classifier failed on it",
        "Message 2 can earn no nudge, because the policy failed on it",
    ]
