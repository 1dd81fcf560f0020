"""Chooses what the partner does next, before any model words it."""

import re

from bot.partner import intents
from bot.partner.evidence import crash_in
from bot.partner.gist import Gist
from bot.partner.personal import about_code, asks_who_it_is, could_be_about_it, in_distress
from bot.partner.shares import room_to_type
from bot.partner.situation import Move, Situation
from classifier.questions import asks_something

HINTS_BEFORE_TA = 3
# All in students' messages.
_OFFER_SWAP_AFTER = 8
_REMIND_TO_SWAP_AFTER = 12
_INVITE_AFTER = 8


def choose(situation: Situation) -> Move | None:
    """None if the pair is talking among themselves, and the partner has nothing to add."""
    words, gist = situation.words, situation.gist
    if not situation.addressed:
        return _unasked(situation)
    if in_distress(words) or (gist is Gist.DISTRESS and not about_code(words)):
        return Move.REFER_TO_STAFF
    if asks_who_it_is(words) and not (situation.states_task and about_code(words)):
        return Move.SAY_AI
    if intents.asks_for_solution(words):
        return Move.DECLINE_TAKEOVER
    if intents.wants_ta(words):
        return Move.SUMMARISE_FOR_TA
    if intents.wants_code_shown(words):
        return Move.SHOW_CODE
    if situation.code_ignored:
        return Move.ASK_FOR_CODE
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
    if situation.trial and (situation.trial_call or intents.asks_to_run(situation.words)):
        return Move.REPORT_RUN
    if situation.green:
        return Move.CELEBRATE
    return Move.POINT_AT_FAILURE if situation.failures else Move.SUGGEST_EDGE_CASE


def _on_roles(situation: Situation) -> Move | None:
    words, drives = situation.words, situation.partner_drives
    takes, gives = intents.takes_keyboard(words), intents.gives_keyboard(words)
    gives |= situation.gist is Gist.SWAP and "you" in intents.plain(words) and not (drives or takes)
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
    return Move.EDIT if drives and _dictates(situation) else None


def _dictates(situation: Situation) -> bool:
    """While the partner drives, whatever is no other business is a step to type."""
    words, gist = situation.words, situation.gist
    if intents.asks_to_run(words) or intents.wants_hint(words) or intents.says_little(words):
        return False
    if intents.describes_step(words) or re.search(r"\w\]? ?[-+]?= ?\S", words):
        return not (gist is Gist.CONCEPT and asks_something(words))
    return not asks_something(words) and gist is Gist.IDEA


def _can_type(situation: Situation) -> bool:
    return not situation.language and room_to_type(situation.code, situation.partner_lines) > 0


def _on_the_words(situation: Situation) -> Move:
    words, gist, task = situation.words, situation.gist, situation.exercise.task
    wrong, terse = situation.attempted and situation.failures, len(words.split()) < 5
    opens = not any(line.move is None for line in situation.earlier)
    run = Move.REPORT_RUN if situation.can_run else Move.ASK_TO_RUN
    hint = Move.SUMMARISE_FOR_TA if situation.hints_given == HINTS_BEFORE_TA else Move.HINT
    # A usual wording counts for more than the guessed gist, which a few words hardly show.
    rules = (
        (not (task or situation.code) and gist not in (Gist.CONCEPT, Gist.IDENTITY), Move.ASK_TASK),
        (intents.says_little(words), Move.ASK_IDEA if situation.attempted or situation.moves else Move.PLAN),
        (intents.takes_shortcut(words), Move.DOUBT),
        (situation.states_task or intents.asks_where_to_start(words), Move.PLAN),
        (intents.wants_task_shown(words), Move.SHOW_TASK),
        (situation.trial_call or intents.asks_to_run(words), run),
        (wrong and intents.claims_success(words) and gist is not Gist.STUCK, Move.DOUBT),
        (
            intents.wants_hint(words) and (terse or gist is not Gist.CONCEPT),
            Move.SUGGEST_EDGE_CASE if situation.green else hint,
        ),
        (intents.signs_off(words), Move.ACKNOWLEDGE),
        (gist is Gist.BEG and not (intents.declines_help(words) or len(words.split()) < 3), Move.DECLINE_TAKEOVER),
        (intents.asks_about_course(words), Move.ADMIT_UNSURE),
        (gist is Gist.IDENTITY and could_be_about_it(words), Move.SAY_AI),
        (gist is Gist.RUN and not terse, run),
        (gist is Gist.CONCEPT and (asks_something(words) or not terse), Move.EXPLAIN),
        (gist is Gist.CLOSING and (intents.thanks_or_leaves(words) or not (terse or opens)), Move.ACKNOWLEDGE),
        (gist is Gist.STUCK and not (terse or situation.green), hint),
        (gist in (Gist.CHAT, Gist.CLOSING) and not situation.attempted, Move.PLAN),
        (_might_offer_swap(situation) and intents.describes_step(words) and not asks_something(words), Move.OFFER_SWAP),
    )
    return next((move for applies, move in rules if applies), Move.REACT)


def _might_offer_swap(situation: Situation) -> bool:
    driven_for = situation.messages_since(Move.OFFER_SWAP, Move.TAKE_KEYBOARD, Move.HAND_BACK, Move.EDIT)
    alone = not (situation.setting.classmates or situation.setting.in_team)
    return alone and driven_for >= _OFFER_SWAP_AFTER and _can_type(situation) and not situation.green
