"""The facts that a reply opens with, and what is shown under it. A model only ever adds to them."""

from adapters.cards import Part, shorten
from bot.partner import evidence, intents, script, summary
from bot.partner.driving import MAX_LINES
from bot.partner.shares import room_to_type
from bot.partner.situation import Move, Situation
from bot.words import counted

_MOST_SHOWN = 2500


def leads_for(move: Move, situation: Situation) -> list[str]:
    """Other ways to say it. Empty if the move needs no facts."""
    run, openers = situation.run, list(script.OPENERS.get(move, ()))
    match move:
        case Move.POINT_AT_ERROR:
            return evidence.crash(situation)
        case Move.POINT_AT_FAILURE:
            return _after_a_change(situation)
        case Move.CELEBRATE if run:
            return [f"{score} {praise}" for score, praise in zip(evidence.score(run), script.PRAISE, strict=True)]
        case Move.SUGGEST_EDGE_CASE if run and situation.green:
            return evidence.score(run)
        case Move.SUGGEST_EDGE_CASE if situation.trial and not situation.trial.error and situation.trial.output.strip():
            return evidence.printed(situation)
        case Move.SUGGEST_EDGE_CASE if situation.code_posted:
            return list(script.GOT_THE_CODE)
        case Move.DECLINE_TAKEOVER if situation.attempted and situation.failures and (clue := _hint(situation)):
            return [f"{refusal} {clue[0]}" for refusal in script.CLUE_INSTEAD]
        case Move.REPORT_RUN:
            return _result(situation)
        case Move.PLAN if run and not situation.attempted:
            return [
                f"{each} {example}" for each in script.EXAMPLE_INTRODUCTIONS for example in evidence.examples(run)[:1]
            ]
        case Move.HINT:
            return _hint(situation)
        case Move.DOUBT if situation.attempted and situation.failures and intents.claims_success(situation.words):
            return [f"Not on my run, I'm afraid. {fact}" for fact in _trouble(situation)]
        case Move.ACKNOWLEDGE if run and situation.attempted and not situation.green:
            return [line.format(score=evidence.score(run)[0]) for line in script.STILL_FAILING]
        case Move.HAND_BACK if not intents.takes_keyboard(situation.words) and not situation.partner_drives:
            no_room = room_to_type(situation.code, situation.partner_lines) <= 0
            return (
                no_room_lead(situation) if no_room else ["I can only type in Python, so the keyboard stays with you."]
            )
        case Move.TAKE_KEYBOARD if (room := room_to_type(situation.code, situation.partner_lines)) < MAX_LINES:
            return [f"{opener} I keep to half, which is {counted(room, 'line')} for now." for opener in openers]
        case Move.SHOW_CODE if not situation.code:
            return list(script.NO_CODE)
        case Move.SWAP_CLASSMATES if names := situation.setting.classmates:
            navigator, driver = names[::-1] if situation.moves.count(move) % 2 else names
            return [f"Swapped: {driver} drives and {navigator} navigates.", f"{driver} is driving now."]
        case Move.INVITE:
            return [f"{situation.setting.quiet_member}, we'd like your view too. What do you make of it so far?"]
    return openers


def no_room_lead(situation: Situation) -> list[str]:
    return list(script.NO_ROOM if situation.partner_lines else script.NOTHING_TO_HALVE)


def details_for(move: Move, situation: Situation) -> tuple[Part, ...]:
    match move:
        case Move.SHOW_CODE if situation.code:
            return (Part("code", shorten(situation.code, _MOST_SHOWN)),)
        case Move.SHOW_TASK:
            return (Part("quote", shorten(situation.exercise.task, _MOST_SHOWN)),)
        case Move.SUMMARISE_FOR_TA:
            return summary.for_ta(situation)
        case Move.REPORT_RUN | Move.SUGGEST_EDGE_CASE if situation.trial:
            output = (
                "" if situation.trial.error and not evidence.crash_in(situation) else situation.trial.output.strip()
            )
        case Move.REPORT_RUN if situation.run and situation.addressed:
            output = situation.run.output.strip()
        case _:
            return ()
    return (Part("code", shorten(output, _MOST_SHOWN)),) if "\n" in output or len(output) > 80 else ()


def _trouble(situation: Situation) -> list[str]:
    return evidence.crash(situation) or evidence.failure(evidence.clearest(situation.failures))


def _after_a_change(situation: Situation) -> list[str]:
    assert situation.run
    before = next((line.passed for line in reversed(situation.earlier) if line.passed is not None), None)
    if before is None:  # the starter's count, or a transcript that has none
        before = situation.run.passed if Move.POINT_AT_FAILURE in situation.moves else 0
    progress = f"Up to {situation.run.passed} of {len(situation.run.cases)}, but " * (situation.run.passed > before)
    return [progress + (fact.replace("The test", "the test", 1) if progress else fact) for fact in _trouble(situation)]


def _result(situation: Situation) -> list[str]:
    run = situation.run
    if crash := evidence.crash(situation):
        return crash
    if situation.trial:
        return evidence.printed(situation)
    if run is None:
        return list(script.NO_CODE)
    if situation.green:
        return evidence.score(run)
    return [f"{score} {fact}" for score, fact in zip(evidence.score(run), _trouble(situation), strict=False)]


def _hint(situation: Situation) -> list[str]:
    """Each is a step up: what goes wrong, where, and which part of the task it concerns."""
    crash = evidence.crash(situation)
    if not situation.run or not situation.failures or situation.syntax_problem:
        return crash
    case, task = evidence.clearest(situation.failures), situation.exercise.task
    if crash:
        steps = [crash, *(evidence.inside(each, situation.code) for each in situation.failures if each.variables)]
    elif not situation.attempted:
        steps = [[example] for example in evidence.examples(situation.run)[:3]]
    else:
        steps = [evidence.failure(case), evidence.inside(case, situation.code), evidence.rule(task, case)]
    unsaid = [
        step
        for step in steps
        if step and not any(fact.casefold() in reply.casefold() for fact in step for reply in situation.replies)
    ]
    return unsaid[0] if unsaid else []
