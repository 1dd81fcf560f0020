"""Every setting: its name, its label, and how it is read and shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from adapters.cards import Field
from bot import timetable
from bot.course.settings import values
from storage.tables import ConsentMode, Course, NudgeMode

LONGEST_CONTACTS = 400
Columns = Mapping[str, Any]


@dataclass(frozen=True)
class Setting:
    name: str
    label: str
    read: Callable[[str], Columns]
    show: Callable[[Course], str]
    """As `read` takes it back."""
    choices: tuple[str, ...] = ()
    hint: str = ""
    required: bool = True
    long: bool = False

    def field(self, course: Course) -> Field:
        kind: Any = "paragraph" if self.long else "line"
        return Field(self.name, self.label, self.show(course), self.choices, kind, self.required, self.hint)


def _column(name: str, label: str, read: Callable[[str], Any], **details: Any) -> Setting:
    def show(course: Course) -> str:
        value = getattr(course, name)
        return ("on" if value else "off") if isinstance(value, bool) else "" if value is None else str(value)

    return Setting(name, label, lambda typed: {name: read(typed)}, show, **details)


def _switch(name: str, label: str, hint: str) -> Setting:
    return _column(name, label, values.switch, choices=("on", "off"), hint=hint)


def _choice(name: str, label: str, kind: Callable[[str], Any], choices: tuple[str, ...], hint: str = "") -> Setting:
    return _column(name, label, lambda typed: kind(values.one_of(typed, choices)), choices=choices, hint=hint)


def _number(name: str, label: str, least: int, most: int, hint: str = "") -> Setting:
    read = partial(values.number, least=least, most=most)
    return _column(name, label, read, hint=f"{least} to {most}. {hint}".strip())


def _budget(name: str, label: str) -> Setting:
    hint = "For an outside model only. Empty leaves the operator's limit, which holds in any case."
    return _column(
        name, label, lambda typed: values.number(typed, 0, 1_000_000) if typed else None, hint=hint, required=False
    )


def _contacts(typed: str) -> str | None:
    if len(contacts := " ".join(typed.split())) > LONGEST_CONTACTS:
        raise ValueError(f"That is over {LONGEST_CONTACTS} characters. Give just the names and how to reach them.")
    return contacts or None


def _show_breaks(course: Course) -> str:
    return "\n".join(f"{first} to {last}" for first, last in timetable.breaks(course))


CONTACTS = _column(
    "contacts", "Human contacts", _contacts, required=False, long=True, hint="Whom a student in distress should turn to"
)
SECTIONS: Mapping[str, tuple[Setting, ...]] = {
    "Times": (
        _column("time_zone", "Time zone", values.zone, hint="Such as Europe/London, or Chicago"),
        _choice("report_day", "Report day", str, (*timetable.DAYS, timetable.EVERY_DAY)),
        Setting(
            "report_hour",
            "Report time",
            lambda typed: {"report_hour": values.whole_hour(typed)},
            lambda course: f"{course.report_hour:02}:00",
            tuple(f"{hour:02}:00" for hour in range(24)),
        ),
        Setting(
            "quiet_hours",
            "Quiet hours",
            lambda typed: dict(zip(("quiet_from", "quiet_until"), values.hours(typed), strict=True)),
            lambda course: (
                "" if course.quiet_from is None else f"{course.quiet_from:%H:%M} to {course.quiet_until:%H:%M}"
            ),
            hint="Such as 22:00 to 08:00. I still reply then, but say nothing unasked.",
            required=False,
        ),
        Setting(
            "breaks",
            "Breaks",
            lambda typed: {"breaks": values.breaks(typed)},
            _show_breaks,
            hint="One to a line, such as 2027-03-22 to 2027-04-09",
            required=False,
            long=True,
        ),
    ),
    "Nudges": (
        _choice("nudges", "Nudges", NudgeMode, tuple(map(str, NudgeMode)), "Observe only counts them, and sends none"),
        _number("nudges_per_week", "Most nudges for a student in a week", 1, 7),
        _number("hours_between_nudges", "Least hours between a student's nudges", 1, 168),
    ),
    "Team prompts": (
        _switch("raises_questions", "Raise unanswered questions", "Once, after four hours"),
        _switch("weekly_note", "Weekly note", "On Fridays, it names one thing that the team did well"),
        _number("prompts_per_week", "Most prompts for a team in a week", 1, 7, "Both kinds count."),
    ),
    "Partner": (
        _switch("partner", "Pairing", "With Deskmate and between classmates"),
        _budget("daily_per_student", "Daily model requests for a student"),
        _budget("daily_per_course", "Daily model requests for the course"),
        CONTACTS,
    ),
    "Privacy": (
        _choice(
            "consent_mode",
            "Consent mode",
            ConsentMode,
            tuple(map(str, ConsentMode)),
            "Notice needs consent collected elsewhere. Going back to opt-in deletes what it stored.",
        ),
        _number("retention_days", "Days to keep text", 2, 365, "Lowering it deletes older text for good."),
    ),
}
SETTINGS = {setting.name: setting for section in SECTIONS.values() for setting in section}
