from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.events import MessagePosted, Person
from bot.clock import ManualClock
from bot.nudges.policy import Reason, Said, Standing, decide
from bot.nudges.wording import alternative
from bot.offline import OfflineCourse
from classifier.labels import Kind, Label
from storage.tables import Context, Delivery, Nudge, Outgoing
from tests.support.lines import OTHERING
from tests.support.rows import rows

NOON = datetime(2027, 3, 1, 12, tzinfo=UTC)
WILLING = Standing(wants_tips=True)


def said(minute, kind=Kind.COMMAND, **changes):
    label = Label.EXCLUSIVE if kind else Label.NEUTRAL
    usual = {"message_id": minute, "student_id": 1, "text": "", "label": label, "confident": True}
    return Said(at=NOON + timedelta(minutes=minute), kind=kind, **usual | changes)


@pytest.mark.parametrize(
    ("talk", "reason"),
    [
        ([said(0, Kind.OTHERING)], Reason.ONE_SENTENCE),
        ([said(0, Kind.TAKEOVER, context=Context.ANSWER)], Reason.ONE_SENTENCE),
        ([said(0, Kind.TAKEOVER, confident=False)], Reason.NO_EVIDENCE),
        ([said(0, Kind.TAKEOVER, set_aside=True)], Reason.NO_EVIDENCE),
        ([said(0), said(1), said(2, None, student_id=2), said(15)], Reason.RUN_OF_COMMANDS),
        ([said(0), said(1), said(16)], Reason.NO_EVIDENCE),
        ([said(0), said(0), said(0)], Reason.NO_EVIDENCE),
        ([said(0), said(1, student_id=2), said(2)], Reason.NO_EVIDENCE),
        ([said(0), said(1, confident=False), said(2)], Reason.NO_EVIDENCE),
        ([said(0), said(1, context=Context.NAVIGATING), said(2)], Reason.NO_EVIDENCE),
        ([said(0), said(1), said(2), said(2, None, label=Label.INCLUSIVE)], Reason.NO_EVIDENCE),
        ([said(0), said(1, None, label=Label.INCLUSIVE, student_id=2), said(2), said(3)], Reason.NO_EVIDENCE),
        ([said(0, None, label=Label.INCLUSIVE), said(1), said(2), said(3)], Reason.RUN_OF_COMMANDS),
    ],
)
def test_what_counts_as_evidence(talk, reason):
    assert decide(talk[-1].message_id, talk, WILLING, talk[-1].at, set(Kind)).reason is reason


@pytest.mark.parametrize(
    ("earlier", "reason"),
    [
        ([], Reason.NO_EVIDENCE),
        ([said(5, Kind.TAKEOVER)], Reason.REPEATED),
        ([said(20, Kind.TAKEOVER)], Reason.REPEATED),
        ([said(5, Kind.DISMISSAL), said(6, None, label=Label.INCLUSIVE, student_id=2)], Reason.REPEATED),
        ([said(4, Kind.TAKEOVER)], Reason.NO_EVIDENCE),
        ([said(5, Kind.TAKEOVER, text="That one is, mine!")], Reason.NO_EVIDENCE),
        ([said(5, Kind.TAKEOVER, student_id=2)], Reason.NO_EVIDENCE),
        ([said(5, Kind.TAKEOVER, set_aside=True)], Reason.NO_EVIDENCE),
        ([said(5, Kind.TAKEOVER, confident=False)], Reason.NO_EVIDENCE),
        ([said(5, Kind.COMMAND)], Reason.NO_EVIDENCE),
        ([said(20, Kind.DISMISSAL)], Reason.ONE_SENTENCE),
    ],
)
def test_a_kind_that_is_not_precise_nudges_only_when_repeated(earlier, reason):
    latest = said(20, Kind.TAKEOVER, text="that one is mine")
    assert decide(20, [*earlier, latest], WILLING, latest.at, {Kind.DISMISSAL}).reason is reason


@given(st.lists(st.integers(0, 60 * 24 * 30), unique=True, max_size=60))
def test_no_pattern_of_talk_brings_more_than_one_a_day_or_two_a_week(minutes):
    sent = []
    for sentence in (said(minute, Kind.DISMISSAL) for minute in sorted(minutes)):
        if decide(sentence.message_id, [sentence], Standing(True, nudged_at=sent), sentence.at, set(Kind)).causes:
            sent.append(sentence.at)
    assert bool(sent) == bool(minutes)
    assert all(sent[index] - sent[index - 1] >= timedelta(days=1) for index in range(1, len(sent)))
    assert all(sent[index] - sent[index - 2] >= timedelta(days=7) for index in range(2, len(sent)))


@st.composite
def talks(draw):
    """Mostly one student's confident lines, since anything else seldom comes near a nudge."""

    def mostly(usual, *others):
        return draw(st.sampled_from([usual] * 5 * len(others) + list(others)))

    talk, minute = [], 0
    for _ in range(draw(st.integers(1, 8))):
        minute += mostly(1, 7, 16)
        message = {"student_id": mostly(1, 2), "context": mostly(Context.PLAIN, *list(Context)[1:])}
        message["set_aside"] = mostly(False, True)
        for kind in draw(st.lists(st.sampled_from([None, *Kind, *[Kind.COMMAND] * 5]), min_size=1, max_size=2)):
            own = {"text": draw(st.sampled_from(["a", "A!", "b"])), "confident": mostly(True, False)}
            own |= {} if kind else {"label": draw(st.sampled_from([Label.NEUTRAL, Label.INCLUSIVE]))}
            talk.append(said(minute, kind, **message, **own))
    return talk


PRECISE = st.sets(st.sampled_from(list(Kind)[1:]))


@given(talks(), PRECISE)
def test_a_nudge_quotes_only_its_own_students_sure_and_recent_words(talk, precise):
    for latest in talk:
        causes = decide(latest.message_id, talk, WILLING, latest.at, precise).causes
        for cause in causes:
            assert (cause.student_id, cause.label, cause.confident) == (latest.student_id, Label.EXCLUSIVE, True)
            assert not cause.set_aside and cause.context is not Context.TO_PARTNER
            assert timedelta() <= latest.at - cause.at <= timedelta(minutes=15)
        if causes:
            assert causes[-1].message_id == latest.message_id
            commands = {each.message_id for each in causes if each.kind is Kind.COMMAND}
            assert len(commands) == 3 if commands else (len(causes) == 2 or causes[0].kind in precise)


@given(talks(), PRECISE)
def test_later_talk_changes_no_decision_and_a_teammates_never_causes_one(talk, precise):
    for latest in talk:

        def causes(known, standing=WILLING, latest=latest):
            return decide(latest.message_id, known, standing, latest.at, precise).causes

        assert causes([each for each in talk if each.at <= latest.at]) == causes(talk)
        assert causes([each for each in talk if each.student_id == latest.student_id]) or not causes(talk)
        assert not causes([replace(each, confident=False) for each in talk])
        assert not causes(talk, Standing(False)) and not causes(talk, Standing(True, latest.at + timedelta(seconds=1)))


@pytest.mark.parametrize(
    ("sentence", "suggestion"),
    [
        ("ok just Run the tests now!", "Shall we run the tests? What do you think?"),
        ("you need to delete line 4.", "Shall we delete line 4? What do you think?"),
        ("don't touch that file", "Here is what I'd try next. What do you think?"),
    ],
)
def test_an_order_is_turned_into_a_question_only_where_that_is_safe(sentence, suggestion):
    assert alternative(Kind.COMMAND, sentence) == suggestion


BO = Person("bo", "Bo")


@pytest.fixture
async def course(store, tools):
    course = OfflineCourse("Intro", store, ManualClock(NOON), tools, lambda place, card: None)
    await course.ask(BO, course.channel("otters"), "add-team", is_admin=True)
    await course.ask(BO, course.channel("otters"), "take-part", argument="with_tips")
    return course


@pytest.mark.parametrize(("backfilled", "nudges"), [(False, 1), (True, 0)])
async def test_a_backfilled_message_causes_none_however_fresh(course, store, backfilled, nudges):
    await course.bot.on_event(MessagePosted(course.channel("otters"), "1", BO, OTHERING, NOON, backfilled=backfilled))
    await course.bot.runner.drain()
    assert len(await rows(store, Nudge)) == nudges


async def test_after_a_crash_while_sending_only_the_nudge_is_dropped(course, store):
    await course.say(BO, course.channel("otters"), OTHERING)
    async with store.write() as session:
        notice, nudge = await session.get(Outgoing, 1), await session.get(Outgoing, 2)
        notice.state, nudge.state, notice.card = Delivery.SENDING, Delivery.SENDING, nudge.card
    course.bot.services.clock.now += timedelta(minutes=1)
    await course.bot.runner.drain()
    assert [(row.state, row.failure) for row in await rows(store, Outgoing)] == [("sent", None), ("failed", "in_doubt")]


@pytest.mark.parametrize("argument", ["1", "", "x", "9" * 30])
async def test_only_its_student_can_answer_a_nudge(course, argument):
    await course.say(BO, course.channel("otters"), OTHERING)
    cleo = Person("cleo", "Cleo")
    await course.ask(cleo, course.channel("otters"), "take-part", argument="with_tips")
    reply = await course.ask(cleo, course.inbox(cleo), "tip-wrong", argument=argument)
    assert "no such tip" in reply.plain_text
