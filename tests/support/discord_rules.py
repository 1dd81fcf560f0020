"""What Discord does and simcord does not: limits, privileged intents, hidden channels, pages and outages."""

from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatch

import discord
from simcord.backend.access import channel_accessible
from simcord.backend.errors import BackendError, missing_access, missing_permissions
from simcord.http.router import dispatch

from adapters.discord.first_run import PERMISSIONS
from tests.support.discord_contract import breaches

MAX_IN_CATEGORY, MAX_IN_SERVER, MAX_FILE = 50, 500, 10 * 2**20
_OPERATIONS = {
    "create_channel": lambda call, body: fnmatch(call, "POST /guilds/*/channels") and body["type"] == 0,
    "set_access": lambda call, _: fnmatch(call, "* /channels/*/permissions/*"),
    "history": lambda call, _: fnmatch(call, "GET /channels/*/messages"),
}


@dataclass
class Fault:
    operation: str
    successes_left: int
    lasting: bool


class Rules:
    """Stands between the bot and simcord's routes. It notes breaches, since the bot may shrug off a refusal."""

    def __init__(self):
        self.faults, self.breaches = [], []
        self.intents = {"Message Content Intent"}
        self.application = {"bot_public": False}

    def confine(self, backend):
        """In any server, whatever its roles say, the bot holds no more than its invitation asks for."""
        compute, require = backend.compute_permissions, backend.require_permissions

        def confined(guild_id, user_id, *place, **details):
            held = compute(guild_id, user_id, *place, **details)
            return held & PERMISSIONS.value if user_id == backend.bot_user.id else held

        def noted(guild_id, user_id, channel_id, *needed):
            if guild_id and user_id == backend.bot_user.id:
                self.breaches += [f"The invitation lacks {each}" for each in needed if not getattr(PERMISSIONS, each)]
            return require(guild_id, user_id, channel_id, *needed)

        backend.compute_permissions, backend.require_permissions = confined, noted

    def dispatch(self, backend, method, path, **request):
        body, query = request.get("json"), request.get("params") or {}
        self.breaches += breaches(method, path, query, body)
        self._fail_as_told(f"{method} {path}", body)
        if any(len(file.fp.getbuffer()) > MAX_FILE for file in request.get("files") or []):
            raise BackendError(413, 40005, "Request entity too large")

        def proceed():
            return dispatch(backend, method, path, **request)

        match method, *path.strip("/").split("/"):
            case "GET", "oauth2", "applications", "@me":
                flags = discord.ApplicationFlags(
                    gateway_message_content_limited="Message Content Intent" in self.intents,
                    gateway_guild_members_limited="Server Members Intent" in self.intents,
                )
                return proceed() | {"flags": flags.value} | self.application
            case "GET", "guilds", _, "members" if "Server Members Intent" not in self.intents:
                self.breaches.append("Members were listed without Server Members Intent")
                raise missing_access()
            case "GET", "guilds", _, "channels":
                return _without_hidden(backend, proceed())
            case "GET", "guilds", _:
                return {key: value for key, value in proceed().items() if key not in ("channels", "members", "threads")}
            case "GET", "channels", channel, "messages":
                if not channel_accessible(backend, backend.get_channel(int(channel)).id, backend.bot_user.id):
                    raise missing_access()
                return [{key: value for key, value in each.items() if key != "member"} for each in proceed()]
            case "GET", "channels", _, "threads", "archived", "public":
                return _page_of_threads(proceed(), query)
            case "POST", "guilds", guild, "channels":
                _require_room(backend, backend.get_guild(int(guild)), body)
                _require_held(backend, int(guild), None, body.get("permission_overwrites", []))
            case "PUT", "channels", channel, "permissions", _:
                stored = backend.get_channel(int(channel))
                _require_held(backend, stored.guild_id, stored.parent_id, [body])
            case "POST", "channels", channel, "messages":
                return self._post(backend, backend.get_channel(int(channel)), request, proceed)
        return proceed()

    def _fail_as_told(self, call, body):
        for fault in self.faults:
            if _OPERATIONS[fault.operation](call, body):
                fault.successes_left -= 1
                if fault.successes_left < 0:
                    raise missing_permissions() if fault.lasting else BackendError(503, 0, "Service Unavailable")

    def _post(self, backend, channel, request, proceed):
        body = request["json"]
        needs = {"embed_links": body.get("embeds"), "attach_files": request.get("files")}
        backend.require_permissions(channel.guild_id, backend.bot_user.id, channel.id, *filter(needs.get, needs))
        return proceed()


def _without_hidden(backend, channels):
    """A category shows if any of its channels does."""
    seen = [each for each in channels if channel_accessible(backend, int(each["id"]), backend.bot_user.id)]
    ids = {each[key] for each in seen for key in ("id", "parent_id")}
    return [each for each in channels if each["id"] in ids]


def _page_of_threads(listing, query):
    def archived_at(thread):
        return thread["thread_metadata"]["archive_timestamp"]

    threads = sorted(listing["threads"], key=archived_at, reverse=True)
    threads = [each for each in threads if "before" not in query or archived_at(each) < query["before"]]
    limit = int(query["limit"])
    return listing | {"threads": threads[:limit], "has_more": len(threads) > limit}


def _require_room(backend, guild, body):
    if len(guild.channel_ids) >= MAX_IN_SERVER:
        raise BackendError(400, 30013, "Maximum number of server channels reached (500)")
    held = Counter(backend.channels[each].parent_id for each in guild.channel_ids)
    if body.get("parent_id") and held[int(body["parent_id"])] >= MAX_IN_CATEGORY:
        problem = "Invalid Form Body\nIn parent_id: Maximum number of channels in category reached (50)"
        raise BackendError(400, 50035, problem)


def _require_held(backend, guild_id, category_id, overwrites):
    """A bot may allow or deny only what it holds, and only an administrator may do so with Manage Roles."""
    held = backend.compute_permissions(guild_id, backend.bot_user.id, category_id)
    held &= ~discord.Permissions.manage_roles.flag
    if any((int(each["allow"]) | int(each["deny"])) & ~held for each in overwrites):
        raise missing_permissions()
