"""Reads a column of dates and times as people and programs spell them, and guesses nothing silently."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import lru_cache

from dateutil import parser

from adapters.files.talk import DateOrder, Reading
from adapters.platform import AdapterError

Cells = Sequence[tuple[int, str]]
"""Each value with its line."""

_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]?\d(?:[.,]\d+)?) ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
_DOTTED_CLOCK = re.compile(r"(?<=\s)(\d\d?)\.(\d\d)(?:\.(\d\d))?(?=\s|$)")
# dateutil reads GMT+1 as an hour behind, as POSIX does and no person does.
_NOISE = re.compile(r"(?:GMT|UTC) ?(?=[+-]\d)|\([^()]*\)$")
_SPREADSHEET_DAYS = range(36_526, 55_000)  # 2000 to 2050
_SPREADSHEET_EPOCH = datetime.fromisoformat("1899-12-30")
_TWO_DEFAULTS = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
_YEARS = range(1990, 2100)


def read_times(source: str, cells: Cells, reading: Reading) -> list[datetime | None]:
    """None for an empty cell, and for a stray one. A column that is mostly unreadable is refused."""
    order = reading.date_order or _date_order(source, cells)
    times: list[datetime | None] = []
    unread: list[tuple[int, str]] = []
    for line, value in cells:
        try:
            times.append(_time(value, order, reading.zone) if value else None)
        except _WrongOrder as error:
            if reading.date_order:
                raise AdapterError(
                    f'{source}, line {line}: "{value[:40]}" does not fit --date-order {order}.'
                ) from error
            times.append(None)
            unread.append((line, value))
        except _UnknownZone as error:
            raise AdapterError(
                f'{source}, line {line}: "{value[:60]}" has a zone that is not the report\'s. '
                "Give --time-zone, as in America/New_York, or write offsets, as in -05:00."
            ) from error
        except (ArithmeticError, OSError, ValueError):
            times.append(None)
            unread.append((line, value))
    if unread:
        problem = f'{source}, line {unread[0][0]}: "{unread[0][1][:40]}" is not a date'
        if len(unread) > sum(map(bool, times)):
            raise AdapterError(f"{problem}. Write times as in 2027-02-01 09:30.")
        reading.warnings.append(f"{problem}. Rows like it are left out: {len(unread):,}.")
    return times


def is_clock(value: str) -> bool:
    return bool(_CLOCK.fullmatch(value))


def read_offsets(source: str, cells: Cells, reading: Reading) -> list[timedelta | None] | None:
    """For a column with no dates: times of day, or times from the start of a recording. Otherwise None."""
    half = sum(bool(value) for _, value in cells) / 2
    clocks = [_CLOCK.fullmatch(" ".join(value.split())) for _, value in cells]
    if sum(map(bool, clocks)) > half:
        short = [clock for clock in clocks if clock and not clock[1] and not clock[4]]
        in_minutes = any(int(clock[2]) not in range(1, 24) or not clock[3].isdigit() for clock in short)
        if short:
            unit = "minutes and seconds" if in_minutes else "hours and minutes"
            reading.warnings.append(f'Times such as "{short[0][0]}" in {source} are read as {unit}.')
        return [_offset(clock, in_minutes) if clock else None for clock in clocks]
    numbers = [float(value.replace(",", ".")) if _NUMBER.fullmatch(value) else None for _, value in cells]
    known = [number for number in numbers if number is not None]
    if len(known) > half and min(known) < _SPREADSHEET_DAYS.start and max(known) < 1e8:
        reading.warnings.append(f"The times in {source} are read as seconds from the start.")
        return [None if number is None else timedelta(seconds=number) for number in numbers]
    return None


def _offset(clock: re.Match[str], in_minutes: bool) -> timedelta:
    parts = [float(part.replace(",", ".")) for part in clock.groups()[:3] if part]
    if len(parts) == 2:
        parts = [0, *parts] if in_minutes and not clock[4] else [*parts, 0]
    hours = parts[0] % 12 + 12 * (clock[4].lower() == "p") if clock[4] else parts[0]
    return timedelta(hours=hours, minutes=parts[1], seconds=parts[2])


class _WrongOrder(Exception):
    pass


class _UnknownZone(Exception):
    pass


def _date_order(source: str, cells: Cells) -> DateOrder:
    examples: dict[tuple[str, ...], str] = {}
    for line, value in cells:
        if found := _NUMERIC_DATE.search(value):
            examples.setdefault(found.group(1, 3, 4), f'line {line}: "{found[0]}"')
    read = {parts: (_date(parts, DateOrder.DMY), _date(parts, DateOrder.MDY)) for parts in examples}
    day_first = [parts for parts, (dmy, mdy) in read.items() if dmy and not mdy]
    month_first = [parts for parts, (dmy, mdy) in read.items() if mdy and not dmy]
    if day_first and month_first:
        raise AdapterError(
            f"{source} has the day first on {examples[day_first[0]]} and the month first on "
            f"{examples[month_first[0]]}. Write its dates one way, as in 2027-02-01."
        )
    # A term's dates differ in their days far more than in their years.
    if len({parts[2] for parts in examples if _date(parts, DateOrder.YMD)}) > len({parts[0] for parts in examples}):
        raise AdapterError(
            f"{source}, {next(iter(examples.values()))} could begin with the year. Give --date-order ymd, dmy or mdy."
        )
    if not (day_first or month_first) and (unsettled := [parts for parts, (dmy, mdy) in read.items() if dmy != mdy]):
        raise AdapterError(
            f"{source}, {examples[unsettled[0]]} could have the day or the month first, and no date in the file "
            "settles it. Give --date-order dmy or --date-order mdy."
        )
    return DateOrder.MDY if month_first else DateOrder.DMY


@lru_cache(maxsize=1024)
def _date(parts: tuple[str, ...], order: DateOrder) -> date | None:
    year, month, day = (int(parts[order.index(letter)]) for letter in "ymd")
    with suppress(ValueError):
        return date(year + 2000 * (year < 100), month, day)
    return None


def _time(value: str, order: DateOrder, zone: tzinfo) -> datetime:
    if len(value) > 100:
        raise ValueError("too long")
    if _NUMBER.fullmatch(value) and not (value.startswith("20") and value.isdigit() and len(value) in (8, 14)):
        at = _from_number(float(value.replace(",", ".")))
    else:
        if found := _NUMERIC_DATE.search(value):
            if not (day := _date(found.group(1, 3, 4), order)):
                raise _WrongOrder
            value = f"{value[: found.start()]}{day}{value[found.end() :]}"
        at = _from_words(" ".join(value.split()), zone)
    if at.year not in _YEARS:
        raise ValueError("not in living memory")
    return (at if at.tzinfo else at.replace(tzinfo=zone)).astimezone(UTC)


def _from_number(number: float) -> datetime:
    if int(number) in _SPREADSHEET_DAYS:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    while number > 1e11:  # Unix time in milliseconds, or finer
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _from_words(value: str, zone: tzinfo) -> datetime:
    value = _DOTTED_CLOCK.sub(lambda clock: ":".join(filter(None, clock.groups())), _NOISE.sub("", value))
    with suppress(ValueError):
        return datetime.fromisoformat(value)
    zone_names: list[str] = []

    def offset_of(name: str | None, offset: int | None) -> int | None:
        if name and offset is None:
            zone_names.append(name)
        return offset

    # dateutil fills in what a value lacks, so only a whole date reads the same under both defaults.
    at: datetime = parser.parse(value, default=_TWO_DEFAULTS[0], tzinfos=offset_of)
    if at != parser.parse(value, default=_TWO_DEFAULTS[1], tzinfos=offset_of):
        raise ValueError("not a whole date")
    if not zone_names:
        return at
    for fold in (0, 1):
        if (local := at.replace(tzinfo=zone, fold=fold)).tzname() == zone_names[0]:
            return local
    raise _UnknownZone
