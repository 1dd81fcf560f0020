"""Small helpers for English."""

import re


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text)


def stems(text: str) -> set[str]:
    """Enough of each longer word to tell whether two texts are about the same things."""
    return {word[:4] for word in re.findall(r"[a-z]{4,}", text.casefold())}
