"""Puts a scored message to the policy, and queues the nudge that it decides on."""

from datetime import timedelta

from bot import outbox
from bot.nudges import policy
from bot.nudges.wording import nudge_card
from bot.services import Services
from bot.timetable import may_speak_unasked
from classifier.labels import Kind, Label
from classifier.sentences import wording
from storage import courses, messages, nudges, students
from storage.messages import ScoredSentence, Unscored
from storage.store import Session
from storage.tables import Choice, NudgeMode

# Time to notice and edit a slip before hearing about it.
GRACE = timedelta(seconds=30)


async def consider(services: Services, session: Session, message: Unscored) -> None:
    now = message.sent_at if services.replays else services.clock()
    student = await students.get(session, message.student_id)
    course = await courses.get(session, student.course_id)
    # A tip that waited for the morning would be about a moment long gone.
    may_speak = may_speak_unasked(course, now) and may_speak_unasked(course, now + GRACE)
    if student.consent is None or course.nudges is NudgeMode.OFF or not may_speak:
        return
    standing = policy.Standing(
        wants_tips=student.consent.choice is Choice.WITH_TIPS,
        paused_until=student.consent.tips_paused_until,
        nudged_at=await nudges.times(session, student.student_id),
        cooldown=timedelta(hours=course.hours_between_nudges),
        per_week=course.nudges_per_week,
    )
    talk = await messages.talk(session, message.team_id, message.sent_at - policy.RUN_WINDOW, message.sent_at)
    precise_kinds = services.classifier.calibration.precise_kinds
    causes = policy.decide(message.id, [_said(row) for row in talk], standing, now, precise_kinds).causes
    if not causes or (kind := causes[-1].kind) is None:
        return
    wordings = [(said.message_id, wording_of(services, said.text)) for said in causes]
    nudge = await nudges.add(
        session, student.student_id, kind.value, wordings, now, observed=course.nudges is NudgeMode.OBSERVE
    )
    if nudge.observed:
        return
    team = await courses.get_team(session, message.team_id)
    await outbox.post(
        session,
        f"nudge:{nudge.id}",
        student.course_id,
        nudge_card(nudge.id, team.name, kind, [said.text for said in causes]),
        now + GRACE,
        worth_sending_for=policy.MAX_AGE,
        user=student.user,
        student_id=student.student_id,
        nudge_id=nudge.id,
    )


def wording_of(services: Services, sentence: str) -> str:
    return services.store.fingerprint(wording(sentence))


def _said(row: ScoredSentence) -> policy.Said:
    return policy.Said(
        message_id=row.message_id,
        student_id=row.student_id,
        at=row.sent_at,
        text=row.text or "",
        label=Label(row.label),
        kind=Kind(row.kind) if row.kind else None,
        confident=row.confident,
        context=row.context,
        set_aside=row.set_aside,
    )
