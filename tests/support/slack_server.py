"""A loopback Slack: the Web API and Socket Mode. It grants only what the app's manifest asks for."""

import asyncio
import json
import mimetypes
import re
import time
from collections import defaultdict
from urllib.parse import quote

from aiohttp import WSMsgType, web

from adapters.slack.first_run import manifest
from tests.support.loopback import Loopback
from tests.support.slack_blocks import check_blocks, check_view
from tests.support.slack_directory import BOT_ID, BOT_USER, FAMILIES, SCOPES, TEAM, Directory, Refused

BOT_TOKEN, APP_TOKEN = "xoxb-test", "xapp-1-A1-test"
SECONDS_TO_ANSWER = 3
# To be late for an event is no fault: Slack sends it again.
SECONDS_WITH_RESENDS = 15


class SlackServer(Directory, Loopback):
    def __init__(self, clock):
        super().__init__()
        self.subscriptions = set(manifest()["settings"]["event_subscriptions"]["bot_events"])
        self.commands = {command["command"] for command in manifest()["features"]["slash_commands"]}
        self.closed_inboxes = set()
        self.is_installed, self.app_id = True, "A1"
        self.calls, self.retry_after, self.sockets_opened = [], 0, 0
        self.outages = {}
        """For a method: the error that every call gets, and an iterator of the successes left before that."""
        self.views = {}
        """The open modals, by id."""
        self.faults = defaultdict(list)
        """Errors to answer a method's next calls with. "lose_answer" does the work and drops the connection."""
        self.stalls = {}
        """A method's calls wait for its event."""
        self.refusals = []
        self.files, self.downloads = {}, []
        self.reactions, self.reactions_added = set(), []
        """The bot's, each as (channel, ts, name): those showing now, and all that ever did."""
        self._tickets = set()
        self.answers = defaultdict(list)
        """What came back for each interaction, by its trigger id."""
        self.connected = asyncio.Event()
        self._clock, self._last_ts = clock, 0
        self._triggers, self._uploads, self._acks = {}, {}, {}
        self.app.router.add_route("*", "/api/{method}", self._api)
        self.app.router.add_get("/socket", self._socket)
        self.app.router.add_post("/upload/{id}", self._upload)
        self.app.router.add_get("/files-pri/{id}/{name:.*}", self._download)
        self.app.router.add_get("/signin", self._sign_in_page)
        self.app.router.add_post("/respond/{trigger}", self._respond)

    async def __aexit__(self, *failure):
        await super().__aexit__(*failure)
        assert not self.breaches, self.breaches

    def add_file(self, name, content, **traits):
        """Returns the file as a message describes it."""
        file_id = f"F{next(self._serial)}"
        self.files[file_id] = content
        folder = f"{self.url}/files-pri/{TEAM}-{file_id}"
        addresses = {
            "url_private": f"{folder}/{quote(name)}",
            "url_private_download": f"{folder}/download/{quote(name)}",
        }
        described = {"id": file_id, "name": name, "size": len(content), "mode": "hosted", "is_external": False}
        return described | addresses | traits

    def new_ts(self):
        self._last_ts = max(self._last_ts + 1, int(self._clock().timestamp() * 1e6))
        return f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06}"

    def new_interaction(self):
        trigger = f"trigger-{next(self._serial)}"
        self._triggers[trigger] = time.monotonic()
        return {"trigger_id": trigger, "response_url": f"{self.url}/respond/{trigger}"}

    async def message_event(self, conversation, **event):
        family = FAMILIES[conversation.kind]
        if conversation.has_bot and f"message.{family}" in self.subscriptions and self.grants(f"{family}:history"):
            await self.event(
                {"type": "message", "channel": conversation.id, "channel_type": conversation.kind, **event}
            )

    async def event(self, event):
        """With no socket open it is lost, as it is once Slack's few minutes of resending are over."""
        if self.connected.is_set():
            await self.envelope("events_api", self.callback(event), SECONDS_WITH_RESENDS)

    def callback(self, event):
        authorization = {"team_id": TEAM, "user_id": BOT_USER, "is_bot": True, "is_enterprise_install": False}
        body = {"type": "event_callback", "team_id": TEAM, "event": event, "authorizations": [authorization]}
        return body | {"event_id": f"Ev{next(self._serial)}"}

    async def ask_to_reconnect(self):
        self.connected.clear()
        await self._connection.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def drop_socket(self):
        self.connected.clear()
        await self._connection.close()

    async def envelope(self, kind, payload, seconds=SECONDS_TO_ANSWER):
        """Returns the payload of the acknowledgement, which must come in time."""
        envelope_id = f"envelope-{next(self._serial)}"
        self._acks[envelope_id] = asyncio.get_running_loop().create_future()
        await self._connection.send_json(
            {"type": kind, "envelope_id": envelope_id, "payload": payload, "accepts_response_payload": True}
        )
        return await asyncio.wait_for(self._acks[envelope_id], seconds)

    async def _socket(self, request):
        if self.faults["socket"]:
            self.faults["socket"].pop()
            self._tickets.clear()
        if request.query["ticket"] not in self._tickets:
            raise web.HTTPForbidden
        connection = self._connection = web.WebSocketResponse()
        await connection.prepare(request)
        await connection.send_json({"type": "hello", "num_connections": 1})
        self.sockets_opened += 1
        self.connected.set()
        async for frame in connection:
            if frame.type is WSMsgType.TEXT:
                ack = frame.json()
                if not (awaited := self._acks.pop(ack["envelope_id"])).cancelled():
                    awaited.set_result(ack.get("payload"))
        if connection is self._connection:
            self.connected.clear()
        return connection

    async def _api(self, request):
        method = request.match_info["method"]
        is_json = request.content_type == "application/json" and request.can_read_body
        arguments = {**request.query, **(await request.json() if is_json else await request.post())}
        self.calls.append((method, arguments))
        if method in self.stalls:
            await self.stalls[method].wait()
        fault = self.faults[method].pop(0) if self.faults[method] else self._outage(method)
        if fault == "ratelimited":
            headers = {"Retry-After": str(self.retry_after)}
            return web.json_response({"ok": False, "error": fault}, status=429, headers=headers)
        if fault and fault != "lose_answer":
            return web.json_response({"ok": False, "error": fault})
        try:
            self._authorise(method, request.headers.get("Authorization", "").removeprefix("Bearer "))
            answer = {"ok": True, **getattr(self, method.replace(".", "_"))(arguments)}
        except Refused as refusal:
            self.refusals.append((method, str(refusal)))
            answer = {"ok": False, "error": str(refusal), **refusal.details}
        if fault:
            request.transport.close()
        scopes = ["connections:write"] if method == "apps.connections.open" else sorted(self.scopes)
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(scopes)})

    def _outage(self, method):
        error, successes = self.outages.get(method, (None, iter(())))
        return None if next(successes, None) else error

    def _authorise(self, method, token):
        if token not in (BOT_TOKEN, APP_TOKEN):
            raise Refused("invalid_auth" if token else "not_authed")
        if (token == APP_TOKEN) != (method == "apps.connections.open"):
            raise Refused("not_allowed_token_type")
        if token == BOT_TOKEN and not self.is_installed:
            raise Refused("account_inactive")
        if method not in SCOPES:
            self.breaches.append(f"{method} has no known scope")
            raise Refused("unknown_method")
        if len(SCOPES[method]) == 1:  # the others depend on the conversation
            self._require_scope(*SCOPES[method])

    def _post(self, channel, thread_ts, **content):
        conversation = self._visible(channel)
        if not conversation.has_bot:
            raise Refused("not_in_channel")
        if conversation.name in self.closed_inboxes:
            raise Refused("messages_tab_disabled")
        if thread_ts and not any(each["ts"] == thread_ts for each in conversation.messages):
            raise Refused("thread_not_found")
        message = {"ts": self.new_ts(), "user": BOT_USER, "bot_id": BOT_ID, "thread_ts": thread_ts, **content}
        conversation.messages.append(message)
        return message

    def _checked(self, check, value, error):
        try:
            check(value)
        except (ValueError, KeyError) as breach:
            self.breaches.append(f"{error}: {breach}")
            raise Refused(f"{error}: {breach}") from breach
        return value

    def _content(self, arguments):
        if not arguments.get("text"):
            raise Refused("no_text")
        if len(arguments["text"].encode()) > 4000:
            self.breaches.append("msg_too_long")
            raise Refused("msg_too_long")
        return {"text": arguments["text"], "blocks": self._checked(check_blocks, arguments["blocks"], "invalid_blocks")}

    def auth_test(self, _arguments):
        return {"team": "Intro to Programming", "team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT_ID}

    def bots_info(self, arguments):
        return {"bot": {"id": arguments["bot"], "app_id": self.app_id, "user_id": BOT_USER}}

    def apps_connections_open(self, _arguments):
        self._tickets.add(ticket := str(next(self._serial)))
        return {"url": f"{self.url.replace('http', 'ws')}/socket?ticket={ticket}"}

    def chat_postMessage(self, arguments):  # noqa: N802
        message = self._post(arguments["channel"], arguments.get("thread_ts"), **self._content(arguments))
        return {"channel": arguments["channel"], "ts": message["ts"]}

    def _reaction(self, arguments):
        if not (arguments.get("channel") and arguments.get("timestamp")):
            raise Refused("no_item_specified")
        if not re.fullmatch(r"[a-z0-9_+-]+", arguments.get("name", "")):
            raise Refused("invalid_name")
        if not any(each["ts"] == arguments["timestamp"] for each in self._visible(arguments["channel"]).messages):
            raise Refused("message_not_found")
        return arguments["channel"], arguments["timestamp"], arguments["name"]

    def reactions_add(self, arguments):
        if (reaction := self._reaction(arguments)) in self.reactions:
            raise Refused("already_reacted")
        self.reactions.add(reaction)
        self.reactions_added.append(reaction)
        return {}

    def reactions_remove(self, arguments):
        if (reaction := self._reaction(arguments)) not in self.reactions:
            raise Refused("no_reaction")
        self.reactions.remove(reaction)
        return {}

    def views_open(self, arguments):
        issued = self._triggers.pop(arguments["trigger_id"], None)
        if issued is None or time.monotonic() - issued > SECONDS_TO_ANSWER:
            raise Refused("exchanged_trigger_id" if issued is None else "expired_trigger_id")
        self.answers[arguments["trigger_id"]].append(self.show_view(f"V{next(self._serial)}", arguments["view"]))
        return {}

    def views_update(self, arguments):
        if arguments["view_id"] not in self.views:
            raise Refused("not_found")
        return {"view": self.show_view(arguments["view_id"], arguments["view"])}

    def show_view(self, view_id, view):
        self._checked(check_view, view, "invalid_arguments")
        if any(block.get("element", {}).get("type") == "file_input" for block in view["blocks"]):
            self._require_scope("files:read")
        self.views[view_id] = view | {"id": view_id}
        return self.views[view_id]

    def files_getUploadURLExternal(self, arguments):  # noqa: N802
        file_id = f"F{next(self._serial)}"
        self._uploads[file_id] = {"name": arguments["filename"], "length": int(arguments["length"])}
        return {"file_id": file_id, "upload_url": f"{self.url}/upload/{file_id}"}

    def files_completeUploadExternal(self, arguments):  # noqa: N802
        ids = [each["id"] for each in json.loads(arguments["files"])]
        uploads = [self._uploads.pop(file_id, {}) for file_id in ids]
        if any(len(upload.get("content", b"")) != upload.get("length") for upload in uploads):
            raise Refused("file_not_found")
        if "channel_id" in arguments:
            files = {upload["name"]: upload["content"] for upload in uploads}
            text = arguments.get("initial_comment", "")
            named = [{"id": file_id, "name": upload["name"]} for file_id, upload in zip(ids, uploads, strict=True)]
            self._post(arguments["channel_id"], arguments.get("thread_ts"), text=text, uploads=files, files=named)
        return {"files": [{"id": file_id} for file_id in ids]}

    async def _upload(self, request):
        self._uploads[request.match_info["id"]]["content"] = await request.read()
        return web.Response(text="OK")

    async def _download(self, request):
        file_id, name = request.match_info["id"].removeprefix(f"{TEAM}-"), request.match_info["name"]
        self.downloads.append(file_id)
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or not self.grants("files:read"):
            raise web.HTTPFound("/signin")
        if file_id not in self.files:
            return web.Response(status=404, text="<html>Not found</html>", content_type="text/html")
        headers = {"Content-Disposition": "attachment"} if name.startswith("download/") else {}
        return web.Response(body=self.files[file_id], content_type=mimetypes.guess_type(name)[0], headers=headers)

    async def _sign_in_page(self, _request):
        return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")

    async def _respond(self, request):
        answers, body = self.answers[request.match_info["trigger"]], await request.json()
        try:
            if len(answers) >= 5:
                self.breaches.append("more than five answers")
                raise Refused("used_url")
            answers.append(body | self._content(body))
        except Refused as refusal:
            self.refusals.append(("response_url", str(refusal)))
            return web.Response(status=400, text=str(refusal))
        return web.Response(text="ok")
