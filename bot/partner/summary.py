"""Sums a pairing up from its record, with no model: for a TA, and for the pair when it ends."""

from collections.abc import Sequence

from adapters.cards import Card, Part, card, shorten
from bot.partner import evidence
from bot.partner.gist import Gist, gist_of
from bot.partner.shares import Work, program_lines
from bot.partner.situation import Line, Move, Situation
from bot.words import counted

_SWAPS = (Move.TAKE_KEYBOARD, Move.HAND_BACK, Move.SWAP_CLASSMATES)


def for_ta(situation: Situation) -> tuple[Part, ...]:
    run = situation.run
    said = [line.words for line in situation.earlier if not line.move] + [situation.words]
    problem = evidence.crash(situation) or (
        evidence.failure(evidence.clearest(situation.failures)) if situation.failures else []
    )
    posts = sum(bool(line.code) for line in situation.earlier) + situation.code_posted
    facts = {
        "Task": evidence.brief(situation.exercise.task, 300),
        "Tests": evidence.score(run)[0] if run else "",
        "Problem": problem[0] if problem else "",
        "Tried": f"{counted(posts, 'version')} of the code, and {counted(situation.moves.count(Move.HINT), 'hint')}",
        "Stuck on": evidence.brief(next((words for words in reversed(said) if gist_of(words) is Gist.STUCK), ""), 200),
    }
    parts = [Part("quote", "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact))]
    if situation.code:
        parts.append(Part("code", shorten(situation.code, 2000)))
    if situation.setting.contacts:
        parts.append(Part("text", f"Your course's contacts: {situation.setting.contacts}"))
    return tuple(parts)


def recap(lines: Sequence[Line], work: Work, tests: tuple[int, int] | None) -> Card:
    """`tests` is how many passed and failed in the last run."""
    size, typed = program_lines(work.code).total(), work.partner_lines.total()
    moves = [line.move for line in lines]
    facts = [
        f"{tests[0]} of {counted(sum(tests), 'test')} passed on the last run." if tests else "",
        f"The code has {counted(size, 'line')}, and I typed {typed or 'none'} of them." if size else "",
        f"Roles were swapped {counted(swaps, 'time')}." if (swaps := sum(map(moves.count, _SWAPS))) else "",
        f"I gave {counted(hints, 'hint')}." if (hints := moves.count(Move.HINT)) else "",
    ]
    return card(
        Part("heading", "That pairing is over. Thanks!"),
        " ".join(filter(None, facts)),
        Part("code", shorten(work.code, 2500)),
    )
