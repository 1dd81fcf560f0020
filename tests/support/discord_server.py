"""Just enough of Discord, on loopback, for a real process to log in, connect and hear a message."""

import asyncio
import json

from aiohttp import WSMsgType, web

from tests.support.discord_contract import breaches
from tests.support.loopback import Loopback

TOKEN = "discord-test"
BOT = {"id": "10", "username": "Deskmate", "discriminator": "0", "avatar": None, "bot": True}
STUDENT = {"id": "11", "username": "bo", "discriminator": "0", "avatar": None}
APPLICATION = {"id": "10", "name": "Deskmate", "description": "", "icon": None, "owner": STUDENT, "verify_key": ""}


def respond(body, status=200):
    # discord.py wants this content type exactly, with no charset.
    return web.Response(body=json.dumps(body).encode(), status=status, headers={"Content-Type": "application/json"})


def message(author, content):
    empty = {key: [] for key in ("attachments", "embeds", "mentions", "mention_roles")}
    unset = dict.fromkeys(("pinned", "tts", "mention_everyone", "edited_timestamp"))
    return (
        {"id": "1500000000000000000", "channel_id": "20", "type": 0, "author": author, "content": content}
        | empty
        | unset
    )


class DiscordServer(Loopback):
    def __init__(self):
        super().__init__()
        self.allows_message_content = True
        self.commands = self.intents = None
        self.sessions, self.breaches = 0, []
        self.posted = asyncio.Queue()
        self.connected = asyncio.Event()
        self.app.router.add_route("*", "/api/{path:.*}", self._api)
        self.app.router.add_get("/gateway", self._gateway)

    async def __aexit__(self, *failure):
        await super().__aexit__(*failure)
        assert not self.breaches, self.breaches

    @property
    def settings(self):
        gateway = f"{self.url.replace('http', 'ws')}/gateway"
        return {"DISCORD_TOKEN": TOKEN, "DISCORD_API_URL": f"{self.url}/api", "DISCORD_GATEWAY_URL": gateway}

    async def direct_message(self, content):
        await self._socket.send_json({"op": 0, "s": 2, "t": "MESSAGE_CREATE", "d": message(STUDENT, content)})

    async def break_session(self, resumable):
        await self._socket.send_json({"op": 7, "d": None} if resumable else {"op": 9, "d": False})

    async def _api(self, request):
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return respond({"code": 0, "message": "401: Unauthorized"}, 401)
        path, body = request.match_info["path"], await request.json() if request.can_read_body else None
        self.breaches += breaches(request.method, f"/{path}", dict(request.query), body)
        match request.method, path:
            case "GET", "users/@me":
                return respond(BOT)
            case "GET", "oauth2/applications/@me":
                return respond(APPLICATION | {"bot_public": False, "bot_require_code_grant": False})
            case "PUT", "applications/10/commands":
                self.commands = body
                return respond([])
            case "POST", "channels/20/messages":
                self.posted.put_nowait(body)
                return respond(message(BOT, ""))
        return respond({"code": 0, "message": "404: Not Found"}, 404)

    async def _gateway(self, request):
        socket = self._socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 45000}})
        async for frame in socket:
            packet = frame.json() if frame.type is WSMsgType.TEXT else {"op": None}
            if packet["op"] == 1:
                await socket.send_json({"op": 11})
            elif packet["op"] == 2 and not self.allows_message_content:
                await socket.close(code=4014)
            elif packet["op"] == 6:
                await socket.send_json({"op": 0, "s": 2, "t": "RESUMED", "d": {}})
            elif packet["op"] == 2:
                self.sessions += 1
                self.intents = packet["d"]["intents"]
                ready = {"user": BOT, "guilds": [], "session_id": "1", "application": {"id": "10", "flags": 0}}
                ready["resume_gateway_url"] = self.settings["DISCORD_GATEWAY_URL"]
                await socket.send_json({"op": 0, "s": 1, "t": "READY", "d": ready})
                self.connected.set()
        return socket
