"""What the partner knows at the start of its turn, and the moves that it can make."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from bot.partner.exercise import Exercise
from bot.partner.gist import Gist
from bot.partner.sandbox.results import Case, Run

PARTNER = "me"


class Move(StrEnum):
    ASK_TASK = "ask_task"
    PLAN = "plan"
    ASK_IDEA = "ask_idea"
    REACT = "react"
    DOUBT = "doubt"
    SUGGEST_EDGE_CASE = "suggest_edge_case"
    POINT_AT_ERROR = "point_at_error"
    POINT_AT_FAILURE = "point_at_failure"
    CELEBRATE = "celebrate"
    REPORT_RUN = "report_run"
    ASK_TO_RUN = "ask_to_run"
    SHOW_CODE = "show_code"
    SHOW_TASK = "show_task"
    ASK_FOR_CODE = "ask_for_code"
    EXPLAIN = "explain"
    HINT = "hint"
    SUMMARISE_FOR_TA = "summarise_for_ta"
    DECLINE_TAKEOVER = "decline_takeover"
    OFFER_SWAP = "offer_swap"
    TAKE_KEYBOARD = "take_keyboard"
    HAND_BACK = "hand_back"
    ASK_STEP = "ask_step"
    EDIT = "edit"
    SWAP_CLASSMATES = "swap_classmates"
    REMIND_TO_SWAP = "remind_to_swap"
    INVITE = "invite"
    ACKNOWLEDGE = "acknowledge"
    ADMIT_UNSURE = "admit_unsure"
    SAY_AI = "say_ai"
    REFER_TO_STAFF = "refer_to_staff"
    BARE = "bare"
    """The baseline's, which chooses none."""


@dataclass(frozen=True, repr=False)
class Line:
    """One turn of a pairing."""

    speaker: str
    """`PARTNER`, or a student, who is numbered and never named."""
    words: str
    code: str = ""
    """Posted by a student, or typed by the partner."""
    move: Move | None = None
    passed: int | None = None
    """How many tests passed when the partner said this."""
    overheard: bool = False


@dataclass(frozen=True, repr=False)
class Setting:
    """Where a pairing takes place."""

    classmates: tuple[str, str] | None = None
    """The names of the first driver and the other, if two students pair with each other."""
    team_talk: Sequence[str] = ()
    in_team: bool = False
    quiet_member: str = ""
    contacts: str = ""


@dataclass(frozen=True, repr=False)
class Situation:
    exercise: Exercise
    earlier: Sequence[Line]
    words: str
    """What is being answered, without its code."""
    code: str = ""
    gist: Gist = Gist.IDEA
    code_posted: bool = False
    code_ignored: bool = False
    """What was posted is a fragment with no clear place in the code."""
    states_task: bool = False
    addressed: bool = True
    language: str | None = None
    """Set if the work is not in Python."""
    can_run: bool = False
    run: Run | None = None
    """Of the exercise's tests on `code`."""
    trial: Run | None = None
    """Of `code` as a program, or of a call that the student asked for."""
    trial_call: str = ""
    trial_value: str = ""
    syntax_problem: str | None = None
    partner_lines: Counter[str] = field(default_factory=Counter)
    """The lines of `code` that the partner typed."""
    setting: Setting = Setting()

    @property
    def replies(self) -> list[str]:
        return [line.words for line in self.earlier if line.move]

    @property
    def moves(self) -> list[Move]:
        return [line.move for line in self.earlier if line.move]

    @property
    def attempted(self) -> bool:
        return self.code.strip() != self.exercise.starter.strip()

    @property
    def green(self) -> bool:
        return bool(self.run and self.run.passed and not self.run.failed and not self.run.error)

    @property
    def failures(self) -> list[Case]:
        return [case for case in self.run.cases if not case.passed] if self.run else []

    @property
    def partner_drives(self) -> bool:
        """Posting code takes the keyboard back."""
        for line in reversed(self.earlier):
            if line.move in (Move.TAKE_KEYBOARD, Move.EDIT, Move.ASK_STEP):
                return not self.code_posted
            if line.move is Move.HAND_BACK or (line.code and not line.move):
                break
        return False

    @property
    def hints_given(self) -> int:
        """Since a further test last passed or, without tests, since code was last posted."""
        best = hints = 0
        for line in self.earlier:
            if (line.passed or 0) > best or (line.code and not self.run):
                best, hints = line.passed or 0, 0
            hints += line.move in (Move.HINT, Move.SUMMARISE_FOR_TA)
        return hints

    def messages_since(self, *moves: Move) -> int:
        """Students' messages, the new one included, since the latest such move or the start."""
        count = 1
        for line in reversed(self.earlier):
            if line.move in moves:
                break
            count += line.move is None
        return count
