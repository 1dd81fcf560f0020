"""Enough of Discord, on loopback, for a real process to connect, hear, read back and post. It checks no permission."""

import asyncio
import json
from collections import defaultdict

from aiohttp import web

from tests.support.discord_contract import breaches
from tests.support.discord_gateway import Gateway
from tests.support.discord_guilds import BOT, THREAD, Guilds
from tests.support.loopback import Loopback

TOKEN = "discord-test"
APPLICATION = {"id": "10", "name": "Deskmate", "description": "", "icon": None, "owner": BOT, "verify_key": ""}
UNKNOWN_CHANNEL, THREAD_EXISTS = 10003, 160004


def respond(body, status=200, headers=None):
    # discord.py wants this content type exactly, with no charset.
    headers = {"Content-Type": "application/json", **(headers or {})}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


async def _body(request):
    if request.content_type == "multipart/form-data":
        return json.loads((await request.post())["payload_json"])
    return await request.json() if request.can_read_body else None


class DiscordServer(Gateway, Loopback):
    def __init__(self, shards=1):
        Gateway.__init__(self, shards, self._greet)
        Loopback.__init__(self)
        self.world = Guilds(lambda *event: self.emit(*event))
        self.commands, self.breaches = None, []
        self.posted = asyncio.Queue()
        self.nonces = {}
        """Discord remembers each for a few minutes."""
        self.answers = defaultdict(list)
        """What came back for each interaction, by its token."""
        self._student = self.world.add_user("bo")
        self.app.router.add_route("*", "/api/{path:.*}", self._api)
        self.app.router.add_get("/gateway", self.serve)

    async def __aexit__(self, *failure):
        await super().__aexit__(*failure)
        assert not self.breaches, self.breaches

    @property
    def settings(self):
        gateway = f"{self.url.replace('http', 'ws')}/gateway"
        return {"DISCORD_TOKEN": TOKEN, "DISCORD_API_URL": f"{self.url}/api", "DISCORD_GATEWAY_URL": gateway}

    async def direct_message(self, content):
        self.world.post(self.world.inbox(self._student), self._student, content)

    def command(self, user, channel, name):
        """Returns the list that its answers go to."""
        token, channel = self.world.new_id(), self.world.channels[channel]
        data = {"id": "1", "type": 1, "name": "deskmate", "options": [{"type": 1, "name": name, "options": []}]}
        place = {"guild_id": channel["guild_id"], "channel": channel, "attachment_size_limit": 10 * 2**20}
        interaction = {"id": token, "token": token, "type": 2, "version": 1, "application_id": APPLICATION["id"]}
        self.emit("INTERACTION_CREATE", interaction | place | {"member": self.world.member(user), "data": data})
        return self.answers[token]

    def _greet(self, shard, session_id):
        guilds = [guild for guild in self.world.guilds if self.shard_of(guild) == shard]
        ready = {"user": BOT, "session_id": session_id, "application": {"id": APPLICATION["id"], "flags": 0}}
        ready |= {"shard": [shard, self.shards], "resume_gateway_url": self.settings["DISCORD_GATEWAY_URL"]}
        yield "READY", ready | {"guilds": [{"id": guild, "unavailable": True} for guild in guilds]}
        for guild in guilds:
            yield "GUILD_CREATE", self.world.whole_guild(guild)

    async def _api(self, request):
        path, body, world = request.match_info["path"], await _body(request), self.world
        self.breaches += breaches(request.method, f"/{path}", dict(request.query), body)
        match request.method, *path.split("/"):
            case "POST", "interactions", _, token, "callback":
                self.answers[token].append(body.get("data", {}).get("content", ""))
                return respond({"interaction": {"id": token}})
            case "POST", "webhooks", _, token:
                self.answers[token].append(body["content"])
                return respond(world.message("0", BOT["id"], body["content"]))
            case _ if request.headers["Authorization"] != f"Bot {TOKEN}":
                return respond({"code": 0, "message": "401: Unauthorized"}, 401)
            case "GET", "users", "@me":
                return respond(BOT)
            case "GET", "oauth2", "applications", "@me":
                return respond(APPLICATION | {"bot_public": False, "bot_require_code_grant": False})
            case "GET", "gateway", "bot":
                # The bot must pass over this address for the one that it was given.
                limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 16}
                return respond({"url": f"{self.url}/no-gateway", "shards": self.shards, "session_start_limit": limit})
            case "PUT", "applications", _, "commands":
                self.commands = body
                return respond([])
            case "POST", "users", "@me", "channels":
                return respond(world.channels[world.inbox(str(body["recipient_id"]))])
            case "GET", "guilds", guild:
                return respond(world.guilds[guild])
            case "GET", "guilds", _, "members", user:
                return respond(world.member(user))
            case "GET", "guilds", guild, "threads", "active":
                return respond({"threads": world.channels_in(guild, THREAD), "members": []})
            case method, "channels", channel, *rest:
                return self._in_channel(method, channel, rest, request.query, body)
        return respond({"code": 0, "message": "404: Not Found"}, 404)

    def _in_channel(self, method, channel, rest, query, body):
        world = self.world
        match method, *rest:
            case _ if channel not in world.channels:
                return respond({"code": UNKNOWN_CHANNEL, "message": "Unknown Channel"}, 404)
            case ("GET",):
                return respond(world.channels[channel])
            case "GET", "messages":
                return respond(world.history(channel, query))
            case "GET", *_, "threads", "archived", _:
                return respond({"threads": [], "members": [], "has_more": False})
            case "POST", "typing":
                return web.Response(status=204)
            case "POST", "messages", message_id, "threads" if message_id in world.channels:
                return respond({"code": THREAD_EXISTS, "message": "A thread has already been created"}, 400)
            case "POST", "messages", message_id, "threads":
                return respond(world.channels[world.add_thread(channel, message_id)])
            case "POST", "messages":
                return respond(self._post(channel, body))
        return respond({"code": 0, "message": "404: Not Found"}, 404)

    def _post(self, channel, body):
        if not (body["enforce_nonce"] and body["nonce"] in self.nonces):
            self.posted.put_nowait(body)
            shown = {part: body.get(part) or [] for part in ("embeds", "components")}
            self.nonces[body["nonce"]] = self.world.post(channel, BOT["id"], body.get("content") or "", **shown)
        return self.nonces[body["nonce"]]
