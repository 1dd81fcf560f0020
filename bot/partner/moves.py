"""Chooses what the partner does next, before any model words it."""

from bot.partner import intents
from bot.partner.begging import asks_for_solution
from bot.partner.evidence import crash_in
from bot.partner.personal import asks_who_it_is, in_distress
from bot.partner.shares import room_to_type
from bot.partner.situation import Move, Situation
from classifier.questions import asks_something

HINTS_BEFORE_TA = 3
# All in students' messages.
_OFFER_SWAP_AFTER = 7
_REMIND_TO_SWAP_AFTER = 12
_INVITE_AFTER = 8


def choose(situation: Situation) -> Move | None:
    """None if the pair is talking among themselves, and the partner has nothing to add."""
    words = situation.words
    if not situation.addressed:
        return _unasked(situation)
    if in_distress(words):
        return Move.REFER_TO_STAFF
    if asks_who_it_is(words):
        return Move.SAY_AI
    if asks_for_solution(words):
        return Move.DECLINE_TAKEOVER
    if intents.wants_ta(words):
        return Move.SUMMARISE_FOR_TA
    if intents.wants_code_shown(words):
        return Move.SHOW_CODE
    if situation.code_posted:
        return _on_the_code(situation)
    return _on_roles(situation) or _on_the_words(situation)


def _unasked(situation: Situation) -> Move | None:
    if situation.setting.classmates:
        if situation.code_posted and situation.run:
            return Move.REPORT_RUN
        due = situation.messages_since(Move.SWAP_CLASSMATES, Move.REMIND_TO_SWAP) >= _REMIND_TO_SWAP_AFTER
        return Move.REMIND_TO_SWAP if due else None
    may_invite = situation.setting.quiet_member and Move.INVITE not in situation.moves
    return Move.INVITE if may_invite and situation.messages_since() >= _INVITE_AFTER else None


def _on_the_code(situation: Situation) -> Move:
    if situation.syntax_problem or crash_in(situation):
        return Move.POINT_AT_ERROR
    if situation.trial and intents.asks_to_run(situation.words):
        return Move.REPORT_RUN
    if situation.green:
        return Move.CELEBRATE
    return Move.POINT_AT_FAILURE if situation.failures else Move.SUGGEST_EDGE_CASE


def _on_roles(situation: Situation) -> Move | None:
    words, drives = situation.words, situation.partner_drives
    takes, gives = intents.takes_keyboard(words), intents.gives_keyboard(words)
    accepts = situation.moves[-1:] == [Move.OFFER_SWAP] and intents.agrees(words)
    swaps = intents.wants_swap(words) or accepts
    if situation.setting.classmates:
        return Move.SWAP_CLASSMATES if swaps or takes or gives else None
    if (takes and (drives or not gives)) or (swaps and drives and not gives):
        return Move.HAND_BACK
    if gives or swaps:
        if not _can_type(situation):
            return Move.HAND_BACK
        return Move.EDIT if intents.describes_step(words.partition(":")[2]) else Move.TAKE_KEYBOARD
    if drives and intents.describes_step(words) and not (intents.asks_to_run(words) or intents.is_stuck(words)):
        return Move.EDIT
    return None


def _can_type(situation: Situation) -> bool:
    return not situation.language and room_to_type(situation.code, situation.partner_lines) > 0


def _on_the_words(situation: Situation) -> Move:
    words = situation.words
    asks, stuck, new_task = asks_something(words), intents.is_stuck(words), situation.exercise.task == words
    hint = Move.HINT if situation.hints_given < HINTS_BEFORE_TA else Move.SUMMARISE_FOR_TA
    wrong = situation.attempted and situation.failures
    rules = (
        (not situation.exercise.task and not situation.code, Move.ASK_TASK),
        (intents.asks_about_course(words), Move.ADMIT_UNSURE),
        (intents.asks_to_run(words) and not new_task, Move.REPORT_RUN if situation.can_run else Move.ASK_TO_RUN),
        (intents.takes_shortcut(words) or (wrong and intents.claims_success(words)), Move.DOUBT),
        (intents.asks_where_to_start(words) or new_task, Move.PLAN),
        (intents.asks_about_concept(words), Move.EXPLAIN),
        (intents.says_goodbye(words) or (intents.claims_success(words) and not (asks or stuck)), Move.ACKNOWLEDGE),
        (stuck, Move.SUGGEST_EDGE_CASE if situation.green else hint),
        (intents.says_little(words), Move.ASK_IDEA),
        (_might_offer_swap(situation) and intents.describes_step(words) and not asks, Move.OFFER_SWAP),
    )
    return next((move for applies, move in rules if applies), Move.REACT)


def _might_offer_swap(situation: Situation) -> bool:
    driven_for = situation.messages_since(Move.OFFER_SWAP, Move.TAKE_KEYBOARD, Move.HAND_BACK, Move.EDIT)
    alone = not (situation.setting.classmates or situation.setting.in_team)
    return alone and driven_for >= _OFFER_SWAP_AFTER and _can_type(situation) and not situation.green
