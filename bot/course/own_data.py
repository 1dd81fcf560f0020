"""`/deskmate me`: a student's own week, their export, and the way to erase it."""

import json
from collections import defaultdict
from datetime import date, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from adapters.cards import Button, Card, File, Part, Reply, card, pages, shorten
from bot.actions import Action, Request, Role
from bot.course import consent
from bot.errors import Refusal
from bot.nudges.issuing import wording_of
from bot.services import Services
from bot.words import counted
from storage import own_data
from storage.own_data import Held
from storage.students import Enrolment
from storage.tables import Nudge

_LATEST = 5
_READ_AS = {
    "command": "a run of orders",
    "takeover": "taking over shared work",
    "dismissal": "waving an idea away",
    "othering": "leaving a teammate outside",
}
_OUTCOMES = {None: "is on its way", True: "reached staff", False: "could not be delivered"}


async def _held(request: Request) -> tuple[Enrolment, Held]:
    if request.enrolment is None:
        raise Refusal(
            f"I hold nothing linked to your account in {request.course.name}. To take part, use /deskmate join."
        )
    async with request.services.store.read() as session:
        return request.enrolment, await own_data.held(session, request.enrolment.student_id)


async def _show(request: Request) -> Reply:
    (enrolment, held), now = await _held(request), request.services.clock()
    zone = ZoneInfo(request.course.time_zone)
    parts: list[Part | str] = [
        Part("heading", "Your last seven days"),
        consent.status(request.course, enrolment, now),
        _week(held, now - timedelta(days=7), zone),
        Part("heading", "Your latest tips") if held.nudges else "You have had no tips.",
    ]
    for nudge in held.nudges[::-1][:_LATEST]:
        sentences = [shorten(each, 200) for each in _quoted(request.services, held, nudge)]
        fate = " I did not send it, as your course only observes." if nudge.observed else ""
        fate += " You marked it as wrong." if _disputed(held, nudge) else ""
        about = "" if sentences else " I no longer hold its text."
        parts += [f"{_day(nudge.created_at, zone)}: I read this as {_READ_AS[nudge.kind]}.{fate}{about}"]
        parts += [Part("quote", "\n".join(sentences))]
    sent = [each for each in held.requests if each.sent_at][-_LATEST:]
    parts += [f"Your request for help of {_day(each.written_at, zone)} {_OUTCOMES[each.reached]}." for each in sent]
    parts += ["Only you can see this. My readings can be wrong, and none of it is for grading."]
    buttons = (
        Button("Export my data", "export-own"),
        Button("Erase my data", "offer-erasure"),
        Button("Change my choice", "join"),
        Button("Ask a TA in confidence", "ask-ta"),
    )
    return pages(*parts, buttons=buttons)


def _day(moment: datetime, zone: ZoneInfo) -> str:
    local = moment.astimezone(zone)
    return f"{local.day} {local:%B}"


def _week(held: Held, start: datetime, zone: ZoneInfo) -> str:
    written = {message.id: message for message in held.messages if message.sent_at > start}
    paired = sum(pairing.last_turn_at > start for pairing in held.pairings)
    lines = [f"You were in {counted(paired, 'pairing')}."] if paired else []
    if not written:
        return " ".join(["I hold no team messages of yours from these days.", *lines])
    days = {message.sent_at.astimezone(zone).date() for message in written.values()}
    questions = [message for message in written.values() if message.is_question]
    answered = sum(each.answered_at is not None for each in questions)
    sure = [
        each.label for each in held.utterances if each.message_id in written and each.confident and not each.withdrawn
    ]
    return "\n".join(
        [
            f"You wrote {counted(len(written), 'message')} to your team, on {counted(len(days), 'day')}.",
            *([f"You asked {counted(len(questions), 'question')}, and {answered} got a reply."] if questions else []),
            f"I was sure that {counted(sure.count('inclusive'), 'sentence')} brought others in, "
            f"and that {sure.count('exclusive')} could leave somebody out.",
            *lines,
        ]
    )


def _quoted(services: Services, held: Held, nudge: Nudge) -> list[str]:
    causes = {(cause.message_id, cause.wording) for cause in held.causes if cause.nudge_id == nudge.id}
    texts = [(each.message_id, each.text) for each in held.utterances if each.kind and each.text]
    return [text for message_id, text in texts if (message_id, wording_of(services, text)) in causes]


def _disputed(held: Held, nudge: Nudge) -> bool:
    return any(cause.disputed for cause in held.causes if cause.nudge_id == nudge.id)


def _columns(row: object, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name, None) for name in names}


async def _export(request: Request) -> Card:
    enrolment, held = await _held(request)
    sentences, turns = defaultdict(list), defaultdict(list)
    for each in held.utterances:
        scores = _columns(each, "inclusive", "neutral", "exclusive")
        rating = _columns(each, "text", "label", "kind", "confident", "withdrawn", "model_version")
        sentences[each.message_id].append(rating | {"scores": scores})
    for turn in held.turns:
        said = _columns(turn, "said_at", "text", "code", "passed", "failed")
        turns[turn.pairing_id].append({"by": "Deskmate" if turn.move else "you"} | said)
    content = {
        "course": request.course.name,
        "account": enrolment.user,
        **_columns(held.student, "name", "email"),
        "consent": _columns(enrolment.consent, "choice", "since", "tips_paused_until", "inbox_closed_at"),
        "teams": [
            {"team": held.teams[each.team_id]} | _columns(each, "started_at", "ended_at") for each in held.memberships
        ],
        "messages": [
            {"team": held.teams[each.team_id]}
            | _columns(each, "sent_at", "edited_at", "text", "words", "expires_at", "is_question", "answered_at")
            | {"sentences": sentences[each.id]}
            for each in held.messages
        ],
        "nudges": [
            _columns(each, "created_at", "kind", "observed")
            | {"quoted": _quoted(request.services, held, each), "disputed": _disputed(held, each)}
            for each in held.nudges
        ],
        "pairings": [
            _columns(each, "last_turn_at", "ended_at")
            # Another student may have written the task.
            | {"task": each.task if each.student_id == enrolment.student_id else None, "turns": turns[each.id]}
            for each in held.pairings
        ],
        "requests_to_pair": [_columns(each, "topic", "expires_at") for each in held.offers],
        "requests_for_help": [
            _columns(each, "written_at", "sent_at", "text", "name", "reached") for each in held.requests
        ],
        "flags_in_reports": [
            {"team": held.teams[flag.team_id], "kind": flag.kind, "week_ending": ends_at}
            for flag, ends_at in held.flags
        ],
        "model_requests": [_columns(each, "day", "requests") for each in held.model_use],
    }
    text = json.dumps(content, indent=1, ensure_ascii=False, default=_iso)
    file = File("my-deskmate-data.json", text.encode(errors="replace"))
    return card("This is what I hold about you. Your teammates' words are left out.", files=(file,))


def _iso(moment: date) -> str:
    return moment.isoformat()


async def _offer_erasure(request: Request) -> Card:
    return card(
        f"Erase all that I hold about you in {request.course.name}? I keep only the record that you stay out. "
        "What you wrote stays in the chat itself. This cannot be undone, so export first if you want a copy.",
        buttons=(Button("Erase and stay out", "leave"),),
    )


ACTIONS = (
    Action("me", Role.ANYONE, _show, "See your own week and tips, and export or erase your data"),
    Action("export-own", Role.ANYONE, _export),
    Action("offer-erasure", Role.ANYONE, _offer_erasure),
)
