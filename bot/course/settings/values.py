"""Reads values as people type them. Each reader raises `ValueError` with a line for whoever typed it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time

from adapters.cards import shorten
from bot.timetable import find_zone

MAX_BREAKS = 30
_NOTHING = ("", "none", "no", "off", "-")
_RANGE = re.compile(r"\s+(?:to|until|-)\s+|\s*[–—]\s*|\s*\.\.\s*", re.IGNORECASE)
_CLOCK = re.compile(r"(\d{1,2})(?:[:.h](\d\d)?(?::00)?)?\s*(?:([ap])\.?m\.?)?", re.IGNORECASE)
_DATE_SPELLINGS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y")


def one_of(typed: str, choices: Sequence[str]) -> str:
    wanted = _letters(typed)
    if found := [choice for choice in choices if _letters(choice) == wanted]:
        return found[0]
    raise ValueError(f"“{shorten(typed, 30)}” is not one of: {', '.join(choices)}.")


def switch(typed: str) -> bool:
    return one_of(typed, ("on", "off", "true", "false", "yes", "no")) in ("on", "true", "yes")


def number(typed: str, least: int, most: int) -> int:
    digits = re.sub(r"[, ](?=\d{3}\b)", "", typed)
    if not (re.fullmatch(r"[0-9]{1,9}", digits) and least <= int(digits) <= most):
        raise ValueError(f"Give a whole number from {least} to {most:,}.")
    return int(digits)


def zone(typed: str) -> str:
    if found := find_zone(typed):
        return found
    raise ValueError(f"I don't know the time zone “{shorten(typed, 40)}”. Use a name such as America/Chicago.")


def clock_time(typed: str) -> time:
    if match := _CLOCK.fullmatch(typed.strip()):
        hour, minute, half = int(match[1]), int(match[2] or 0), (match[3] or "").lower()
        if minute < 60 and (1 <= hour <= 12 if half else hour <= 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour % 24, minute)
    raise ValueError(f"“{shorten(typed, 30)}” is not a time of day. Write it as 22:00 or 10pm.")


def whole_hour(typed: str) -> int:
    if (found := clock_time(typed)).minute:
        raise ValueError("Reports go out on the hour. Give a time such as 09:00.")
    return found.hour


def hours(typed: str) -> tuple[time, time] | tuple[None, None]:
    if typed.casefold() in _NOTHING:
        return None, None
    ends = _RANGE.split(typed.replace("-", " - "))
    if len(ends) != 2:
        raise ValueError("Give a start and an end, as in 22:00 to 08:00, or leave it empty.")
    start, end = map(clock_time, ends)
    if start == end:
        raise ValueError("Quiet hours cannot start and end at the same time.")
    return start, end


def breaks(typed: str) -> str:
    """In the form that `Course.breaks` holds."""
    if typed.casefold() in _NOTHING:
        return ""
    entries = [entry.strip() for entry in re.split(r"[\n;]|,(?!\s*\d{4}(?![-/.\d]))", typed) if entry.strip()]
    if len(entries) > MAX_BREAKS:
        raise ValueError(f"Give at most {MAX_BREAKS} breaks.")
    found = set()
    for entry in entries:
        days = [_day(each) for each in _RANGE.split(entry)]
        if len(days) > 2 or days[0] > days[-1]:
            raise ValueError(f"“{shorten(entry, 50)}” is not a first day and then a last one.")
        found.add(f"{days[0]}/{days[-1]}")
    return " ".join(sorted(found))


def _day(typed: str) -> date:
    words, readings = " ".join(re.findall(r"\w+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", typed))), set()
    for spelling in _DATE_SPELLINGS:
        with suppress(ValueError):
            readings.add(datetime.strptime(words, spelling).replace(tzinfo=UTC).date())
    if len(readings) == 1:
        return readings.pop()
    cause = "could have its day or its month first" if readings else "is not a date with a year"
    raise ValueError(f"“{shorten(typed, 30)}” {cause}. Write it as 2027-03-22 or 22 March 2027.")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())
