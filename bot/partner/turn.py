"""One turn of the partner, once it has observed and chosen a move: word it, and guard it."""

import asyncio
import logging
from dataclasses import dataclass, field, replace
from typing import Literal

from adapters.cards import Part
from bot.partner import driving, edit_guard, evidence, guard, prompt, script
from bot.partner.code_state import merge
from bot.partner.edit_guard import Fault
from bot.partner.leads import details_for, leads_for, no_room_lead
from bot.partner.models.client import CUT_OFF, Limits, Model, ModelBusy, ModelNotReady, ModelUnavailable, OverBudget
from bot.partner.sandbox.results import Run
from bot.partner.shares import program_lines, room_to_type
from bot.partner.situation import Move, Situation
from bot.partner.tools import Tools
from classifier.model import Classifier

_ATTEMPTS = 2
_EXCUSES = {ModelNotReady: script.STILL_LOADING, ModelBusy: script.MODEL_BUSY, OverBudget: script.OVER_BUDGET}
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reply:
    text: str = field(repr=False)
    move: Move
    worded_by: Literal["model", "script"]
    run: Run | None = field(default=None, repr=False)
    """Of the tests on the CODE STATE after this turn."""
    typed: str = field(default="", repr=False)
    details: tuple[Part, ...] = ()


async def warm_up(model: Model) -> None:
    """Has an embedded model read the start of the prompt, so that the first student does not wait for that."""
    await model.ready()
    if model.embedded:
        await model.complete(prompt.start()[:-1], Limits(max_tokens=1, stop=[], temperature=0))


async def take_turn(move: Move, situation: Situation, tools: Tools, *, excuses_model: bool = True) -> Reply:
    """A model that fails is excused by a scripted line, unless its own reply is the point, as in a study."""
    try:
        reply = await (_type(situation, tools) if move is Move.EDIT else _word(move, situation, tools))
    except ModelUnavailable as error:
        if not excuses_model:
            raise
        _log.warning("%s", error)
        move = Move.HAND_BACK if move is Move.EDIT else move
        excuse = _EXCUSES.get(type(error), script.MODEL_DOWN)
        reply = _scripted(move, situation, [f"{excuse} {lead}".strip() for lead in leads_for(move, situation) or [""]])
    notice = script.OTHER_LANGUAGE.format(language=situation.language)
    if situation.language and not any(notice[:21] in earlier for earlier in situation.replies):
        reply = replace(reply, text=f"{notice} {reply.text}")
    return reply


async def _word(move: Move, situation: Situation, tools: Tools) -> Reply:
    leads, direction = leads_for(move, situation), prompt.direction_for(move, situation)
    lead = script.freshest(leads, situation.replies)
    told_lead = tools.anonymiser.chat(lead) if tools.anonymiser else lead
    for attempt in range(_ATTEMPTS if direction else 0):
        assert direction
        raw = await _ask(direction, tools.told(situation), told_lead, attempt, tools.model)
        words = guard.tidy(raw)
        fault = guard.fault_in(words, raw, move, situation, lead)
        if not fault and not await _is_exclusive(words, tools.classifier):
            return Reply(f"{lead} {words}".strip(), move, "model", situation.run, details=details_for(move, situation))
        _log.debug("The guard refused a reply: %s", fault or "exclusive")
    return _scripted(move, situation, leads)


async def _ask(direction: prompt.Direction, situation: Situation, lead: str, attempt: int, model: Model) -> str:
    if not model.embedded:
        return await model.complete(prompt.for_large_model(direction, situation, lead, model.context_tokens))
    opening = prompt.opening_for(direction, situation, attempt)
    # It stops where the reply would be cut anyway, and the server leaves that mark out.
    end = "?" if direction.asks else ". "
    limits = Limits(max_tokens=45, stop=[end, "\n", "```"], temperature=0.3 + 0.4 * attempt)
    raw = (await model.complete(prompt.for_small_model(direction, situation, lead, opening), limits)).rstrip()
    raw = raw if raw.startswith(opening) else opening + raw
    return raw if raw.endswith((".", "!", "?", ":", CUT_OFF)) else raw + end.strip()


def _scripted(move: Move, situation: Situation, leads: list[str]) -> Reply:
    contacts = situation.setting.contacts.rstrip(".") or script.DEFAULT_CONTACTS
    like = move
    if move is Move.HINT and (situation.syntax_problem or not situation.attempted):
        like = Move.POINT_AT_ERROR if situation.syntax_problem else Move.PLAN
    closers = [line.format(contacts=contacts) for line in script.CLOSERS.get(like, ())]
    if not situation.addressed and leads:  # a result for two classmates needs no question
        closers = []
    text = script.unrepeated(leads, closers, situation.replies)
    return Reply(text, move, "script", situation.run, details=details_for(move, situation))


async def _type(situation: Situation, tools: Tools) -> Reply:
    faults = set()
    if room_to_type(situation.code, situation.partner_lines) <= 0:
        return _scripted(Move.HAND_BACK, situation, no_room_lead(situation))
    for draft in await driving.drafts(tools.told(situation), tools.model):
        after = merge(situation.code, draft)
        if fault := edit_guard.fault_in(after, situation):
            faults.add(fault)
            continue
        run = await tools.workbench.test(after, situation.exercise)
        if fault := edit_guard.fault_in_run(run, situation):
            faults.add(fault)
            break
        return _typed(draft, after, run, situation, in_part=Fault.OVER_HALF in faults or Fault.SOLVES_IT in faults)
    if Fault.SOLVES_IT in faults:
        return _scripted(Move.HAND_BACK, situation, list(script.LAST_PIECE))
    if Fault.OVER_HALF in faults:
        return _scripted(Move.HAND_BACK, situation, no_room_lead(situation))
    return _scripted(Move.ASK_STEP, situation, [])


def _typed(draft: str, after: str, run: Run | None, situation: Situation, *, in_part: bool) -> Reply:
    leads = ("I typed the start of that.",) if in_part else script.OPENERS[Move.EDIT]
    if run and situation.run and run.passed != situation.run.passed:
        leads = tuple(f"{lead} {evidence.score(run)[0]}" for lead in leads)
    typed = situation.partner_lines + (program_lines(after) - program_lines(situation.code))
    closers = script.HALF_REACHED if room_to_type(after, typed) <= 0 else script.CLOSERS[Move.EDIT]
    text = script.unrepeated(leads, closers, situation.replies)
    return Reply(text, Move.EDIT, "script", run, draft, (Part("diff", driving.as_diff(situation.code, after)),))


async def _is_exclusive(text: str, classifier: Classifier) -> bool:
    [scored] = await asyncio.to_thread(classifier.score_messages, [text])
    return any(score.kind and score.confident for _, score in scored)
