"""Pairings for tests of the partner's turn."""

from bot.partner.exercise import Exercise
from bot.partner.systems import Said, System

STARTER = "def total(prices):\n    pass"
SOLUTION = (
    "def total(prices):\n    result = 0\n    for price in prices:\n        result += abs(price)\n    return result"
)
BUGGY = "def total(prices):\n    result = 0\n    for price in prices:\n        result += price\n    return result"
TESTS = (
    "def test_adds_up():\n    assert total([1, 2]) == 3\n"
    "def test_refunds_count_as_positive():\n    assert total([4, -1]) == 5\n"
)
TOTAL = Exercise("Write total(prices). Refunds count as positive amounts.", STARTER, {"test_total.py": TESTS}, SOLUTION)


class Pairing:
    def __init__(self, tools, exercise=TOTAL):
        self._system, self._exercise, self._history = System(tools, bare=False), exercise, []

    async def say(self, text):
        self._history.append(Said(False, text))
        answer = await self._system.reply(self._exercise, self._history)
        self._history.append(Said(True, answer.text, answer.code, answer.move))
        return answer
