"""Who is in the workspace."""

import logging
import time
from collections.abc import Iterable

from adapters.events import Person
from adapters.platform import AdapterError
from adapters.slack import messages
from adapters.slack.api import Api, Json

_NAME_LIFETIME_SECONDS = 3600
# Long enough that a walk over every team's channel lists the workspace once.
_DIRECTORY_LIFETIME_SECONDS = 60
_log = logging.getLogger(__name__)


class People:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._names: dict[str, tuple[float, Person]] = {}
        self._directory: dict[str, Json] = {}
        self._directory_expires = 0.0

    async def describe(self, user_id: str) -> Json:
        return dict((await self._api.call("users.info", user=user_id))["user"])

    async def look_up(self, user_id: str) -> Json:
        """Never fails: somebody whom Slack will not describe has no name and no rank."""
        try:
            return await self.describe(user_id)
        except AdapterError as error:
            _log.warning("Slack would not describe a user (%s)", type(error).__name__)
            return {"id": user_id}

    async def named(self, user_ids: Iterable[str]) -> dict[str, Person]:
        return {user_id: await self._person(user_id) for user_id in user_ids}

    async def in_message(self, message: Json) -> dict[str, Person]:
        return await self.named({messages.author_id(message), *messages.USER_TAG.findall(message.get("text") or "")})

    async def by_email(self) -> dict[str, Person]:
        await self._list()
        return {
            email.lower(): messages.person_of(user)
            for user in self._directory.values()
            if is_person(user) and (email := user.get("profile", {}).get("email"))
        }

    async def among(self, user_ids: Iterable[str]) -> list[Json]:
        """Those who are people."""
        if self._directory_expires < time.monotonic():
            await self._list()
        # The list leaves out newcomers, and guests from other organisations.
        users = [self._directory.get(user_id) or await self.describe(user_id) for user_id in user_ids]
        return list(filter(is_person, users))

    async def _list(self) -> None:
        self._directory = {user["id"]: user for user in await self._api.listed("users.list", "members")}
        self._directory_expires = time.monotonic() + _DIRECTORY_LIFETIME_SECONDS

    async def _person(self, user_id: str) -> Person:
        expires, person = self._names.get(user_id, (0.0, None))
        if person is None or expires < time.monotonic():
            person = messages.person_of(await self.look_up(user_id))
            if person.name != user_id:
                self._names[user_id] = time.monotonic() + _NAME_LIFETIME_SECONDS, person
        return person


def is_person(user: Json) -> bool:
    # Slack does not mark Slackbot as a bot.
    return not (user.get("is_bot") or user.get("deleted") or user["id"] == "USLACKBOT")


def is_admin(user: Json) -> bool:
    return bool(user.get("is_admin") or user.get("is_owner"))
