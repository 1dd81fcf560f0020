"""Decides whether a message earns its writer a nudge. A wrong accusation costs more than a missed one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from classifier.labels import Kind, Label
from classifier.sentences import wording
from storage.tables import Context

MAX_AGE = timedelta(minutes=15)
RUN_LENGTH = 3
RUN_WINDOW = timedelta(minutes=15)


@dataclass(frozen=True)
class Said:
    """One scored sentence in a team's talk."""

    message_id: int
    student_id: int
    at: datetime
    text: str = field(repr=False)
    label: Label
    kind: Kind | None
    confident: bool
    context: Context = Context.PLAIN
    set_aside: bool = False
    """Backfilled, edited or disputed."""


@dataclass(frozen=True)
class Standing:
    wants_tips: bool
    paused_until: datetime | None = None
    nudged_at: Sequence[datetime] = ()
    cooldown: timedelta = timedelta(hours=24)
    per_week: int = 2


class Reason(StrEnum):
    ONE_SENTENCE = "one_sentence"
    REPEATED = "repeated"
    RUN_OF_COMMANDS = "run_of_commands"
    NO_EVIDENCE = "no_evidence"
    TOO_OLD = "too_old"
    TIPS_OFF = "tips_off"
    PAUSED = "paused"
    COOLDOWN = "cooldown"
    WEEKLY_LIMIT = "weekly_limit"


@dataclass(frozen=True)
class Decision:
    reason: Reason
    causes: Sequence[Said] = ()
    """The sentences to quote. Empty means no nudge."""


def decide(
    message_id: int, talk: Sequence[Said], standing: Standing, now: datetime, precise_kinds: Collection[Kind]
) -> Decision:
    """`talk` is the team's, in order, and holds the message. Only of `precise_kinds` can one sentence be enough."""
    causes = _evidence(message_id, talk, precise_kinds)
    if not causes:
        return Decision(Reason.NO_EVIDENCE)
    if now - causes[-1].at > MAX_AGE:
        return Decision(Reason.TOO_OLD)
    if not standing.wants_tips:
        return Decision(Reason.TIPS_OFF)
    if standing.paused_until and now < standing.paused_until:
        return Decision(Reason.PAUSED)
    if any(now - at < standing.cooldown for at in standing.nudged_at):
        return Decision(Reason.COOLDOWN)
    if sum(now - at < timedelta(days=7) for at in standing.nudged_at) >= standing.per_week:
        return Decision(Reason.WEEKLY_LIMIT)
    if causes[-1].kind is Kind.COMMAND:
        return Decision(Reason.RUN_OF_COMMANDS, causes)
    return Decision(Reason.ONE_SENTENCE if len(causes) == 1 else Reason.REPEATED, causes)


def _evidence(message_id: int, talk: Sequence[Said], precise_kinds: Collection[Kind]) -> list[Said]:
    flagged = [said for said in talk if said.message_id == message_id and _counts(said)]
    if not flagged:
        return []
    end = max(index for index, said in enumerate(talk) if said.message_id == message_id)
    recent = [said for said in talk[: end + 1] if flagged[0].at - said.at <= RUN_WINDOW]
    slights = [said for said in flagged if said.kind is not Kind.COMMAND]
    if not slights:
        return _run_of_commands(flagged[0].student_id, recent)
    if enough := [said for said in slights if said.kind in precise_kinds]:
        return [max(enough, key=lambda said: list(Kind).index(said.kind or Kind.COMMAND))]
    # The same words again would be the same mistake again, so they confirm nothing.
    latest = slights[-1]
    others = [
        said
        for said in recent
        if said.student_id == latest.student_id and said.kind is not Kind.COMMAND and _counts(said)
        if wording(said.text) != wording(latest.text)
    ]
    return [others[-1], latest] if others else []


def _run_of_commands(student_id: int, recent: Sequence[Said]) -> list[Said]:
    # A list of steps in one message is a how-to, so a run takes one command from each message.
    run: dict[int, Said] = {}
    for said in reversed(recent):
        if said.label is Label.INCLUSIVE:
            break
        if said.student_id == student_id and said.kind is Kind.COMMAND and _counts(said):
            run[said.message_id] = said
    return list(run.values())[:RUN_LENGTH][::-1] if len(run) >= RUN_LENGTH else []


def _counts(said: Said) -> bool:
    if said.kind is None or not said.confident or said.set_aside or said.context is Context.TO_PARTNER:
        return False
    return said.kind is not Kind.COMMAND or said.context is Context.PLAIN
