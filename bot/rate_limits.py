"""Keeps one person from taking the bot from everybody else. History that is read after a break does not come here."""

import logging
from dataclasses import replace

from adapters.cards import Card, card
from adapters.events import Event, Invocation, MessageEdited, MessagePosted, MessagesDeleted, Place
from adapters.platform import Undelivered
from bot.allowance import Allowance, Verdict
from bot.partner import attachments
from bot.services import Services
from storage import courses, students

MESSAGES, UPLOADS, COMMANDS, ADMINS_COMMANDS = 120, 20, 30, 300
_LEAVING = {"leave", "me", "offer-erasure", "link", "tip-stop"}  # a roster entry is erased once it is linked
_ASKING_A_TA = {"ask-ta", "preview-request", "send-request", "cancel-request", "sum-up"}
NEVER_REFUSED = _LEAVING | _ASKING_A_TA
_log = logging.getLogger(__name__)


def _refusal(limit: str) -> Card:
    # Teammates may read it, so it is the same whatever the writer has chosen.
    return card(f"That is more than I can keep up with. {limit} /deskmate ask-ta and /deskmate leave always work.")


_TOO_MANY_MESSAGES = _refusal(f"I read {MESSAGES} messages a minute from one person, and skip the rest.")
_TOO_MANY_EDITS = _refusal(f"I follow {MESSAGES} edits a minute from one person. Past that, I drop the edited message.")
_TOO_MANY_UPLOADS = _refusal(f"I open {UPLOADS} uploads a minute from one person. Please send it again in a minute.")


class RateLimits:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._messages, self._edits, self._uploads, self._commands, self._admins_commands = (
            Allowance(each, services.clock) for each in (MESSAGES, MESSAGES, UPLOADS, COMMANDS, ADMINS_COMMANDS)
        )

    def refusal(self, invocation: Invocation) -> Card | None:
        """Each one is answered, since the platform would otherwise show the caller an error."""
        if invocation.action in NEVER_REFUSED or not self._services.limits_rates:
            return None
        caller, now = (invocation.place.platform, invocation.caller.id), self._services.clock()
        allowance, most = (
            (self._admins_commands, ADMINS_COMMANDS) if invocation.is_admin else (self._commands, COMMANDS)
        )
        if allowance.spend(caller, now) is not Verdict.ALLOWED:
            return _refusal(
                f"I take {most} commands or presses a minute from one person. Please try again in a minute."
            )
        if invocation.files and self._uploads.spend(caller, now) is not Verdict.ALLOWED:
            return _TOO_MANY_UPLOADS
        return None

    async def admit(self, event: Event) -> Event | None:
        """As much of the event as is within its author's limits."""
        if not self._services.limits_rates:
            return event
        if isinstance(event, MessageEdited):
            edited = replace(event.message, sent_at=event.edited_at)
            within = await self._is_within(self._edits, edited, _TOO_MANY_EDITS)
            # The new text is not read, and the old one was taken back.
            return event if within else MessagesDeleted(edited.place, (edited.id,))
        if not isinstance(event, MessagePosted):
            return event
        if not await self._is_within(self._messages, event, _TOO_MANY_MESSAGES):
            return None
        if attachments.may_be_opened(event) and not await self._is_within(self._uploads, event, _TOO_MANY_UPLOADS):
            return replace(event, attachments=()) if event.text.strip() else None
        return event

    async def _is_within(self, allowance: Allowance, message: MessagePosted, refusal: Card) -> bool:
        place = message.place
        verdict = allowance.spend((place.platform, message.author.id), message.sent_at, (place.channel, message.id))
        if verdict is Verdict.REFUSED:
            try:
                if where := await self._where_to_tell(message):
                    await self._services.platforms[place.platform].send(where, refusal, f"limit:{message.id}")
            except Undelivered as error:
                _log.warning("Somebody could not be told of a rate limit: %s", error)
        return verdict is Verdict.ALLOWED

    async def _where_to_tell(self, message: MessagePosted) -> Place | None:
        """Whoever does not take part is sent no direct message, and a word in the channel would show who does."""
        place, user = message.place, message.author.id
        if place.direct or message.mentions_bot:
            return place
        async with self._services.store.read() as session:
            course = await courses.find(session, place.platform, place.space)
            enrolments = await students.of_user(session, place.platform, place.space, user)
        if course and not course.paused and any(each.takes_part for each in enrolments):
            return await self._services.platforms[place.platform].open_inbox(course.space, user)
        return None
