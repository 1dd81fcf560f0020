"""The loopback Discord's gateway: shards, sessions, and the replay of what a resumed session missed."""

import asyncio
import json
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from aiohttp import WSMsgType, web

DISPATCH, HEARTBEAT, IDENTIFY, RESUME, RECONNECT, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 6, 7, 9, 10, 11
DISALLOWED_INTENTS = 4014


@dataclass
class Session:
    id: str
    frames: list = field(default_factory=list)
    grown: asyncio.Event = field(default_factory=asyncio.Event)
    socket: web.WebSocketResponse = None
    transport: asyncio.Transport = None

    def dispatch(self, name, payload):
        self.frames.append(json.dumps({"op": DISPATCH, "s": len(self.frames) + 1, "t": name, "d": payload}))
        self.grown.set()

    async def send_from(self, position):
        with suppress(ConnectionError):
            while True:
                self.grown.clear()
                while position < len(self.frames):
                    await self.socket.send_str(self.frames[position])
                    position += 1
                await self.grown.wait()


class Gateway:
    def __init__(self, shards, greeting):
        """`greeting` gives the events that open a shard's session."""
        self.shards, self._greeting = shards, greeting
        self.allows_message_content = True
        self.intents, self.sessions = None, 0
        self.connected = asyncio.Event()
        """Set while every shard has a socket."""
        self.admitting = asyncio.Event()
        self.admitting.set()
        self._sessions, self._serial = {}, count(1)

    def shard_of(self, guild_id):
        """Direct messages go to the first."""
        return (int(guild_id or 0) >> 22) % self.shards

    def emit(self, name, payload):
        if session := self._sessions.get(self.shard_of(payload.get("guild_id"))):
            session.dispatch(name, payload)

    def cut(self, shard=0, resumable=True):
        """As a network does, with no goodbye."""
        if session := self._sessions.get(shard) if resumable else self._sessions.pop(shard, None):
            session.transport.abort()
        self.connected.clear()

    async def break_session(self, resumable, shard=0):
        session = self._sessions[shard] if resumable else self._sessions.pop(shard)
        self.connected.clear()
        await session.socket.send_json(
            {"op": RECONNECT, "d": None} if resumable else {"op": INVALID_SESSION, "d": False}
        )

    async def serve(self, request):
        await self.admitting.wait()
        socket, transport = web.WebSocketResponse(), request.transport
        with suppress(ConnectionError):
            await socket.prepare(request)
            await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 45000}})
            await self._converse(socket, transport)
        return socket

    async def _converse(self, socket, transport):
        sending = None
        try:
            async for frame in socket:
                packet = frame.json() if frame.type is WSMsgType.TEXT else {"op": None}
                if packet["op"] == HEARTBEAT:
                    await socket.send_json({"op": HEARTBEAT_ACK})
                elif packet["op"] == IDENTIFY and not self.allows_message_content:
                    await socket.close(code=DISALLOWED_INTENTS)
                elif packet["op"] in (IDENTIFY, RESUME):
                    session = (self._identify if packet["op"] == IDENTIFY else self._resume)(packet["d"])
                    if session is None:
                        await socket.send_json({"op": INVALID_SESSION, "d": False})
                        continue
                    session.socket, session.transport = socket, transport
                    sending = asyncio.create_task(session.send_from(packet["d"].get("seq") or 0))
                    self._count_sockets()
        finally:
            if sending:
                sending.cancel()
            self._count_sockets()

    def _count_sockets(self):
        sockets = sum(not (each.socket.closed or each.transport.is_closing()) for each in self._sessions.values())
        (self.connected.set if sockets == self.shards else self.connected.clear)()

    def _identify(self, details):
        shard, shards = details["shard"]
        assert shards == self.shards
        self.sessions += 1
        self.intents = details["intents"]
        session = self._sessions[shard] = Session(str(next(self._serial)))
        for name, payload in self._greeting(shard, session.id):
            session.dispatch(name, payload)
        return session

    def _resume(self, details):
        session = next((each for each in self._sessions.values() if each.id == details["session_id"]), None)
        if session:
            session.dispatch("RESUMED", {})
        return session
