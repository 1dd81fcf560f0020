"""Commands, buttons and forms on the campus, and their replies as a person would see them."""

import asyncio
import re

from adapters.slack.modals import WORKING
from tests.support.campus import Seen
from tests.support.slack_blocks import text_of
from tests.support.slack_directory import TEAM


async def until(condition):
    async with asyncio.timeout(20):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return found


def buttons_of(message):
    return [each for block in message.get("blocks", []) if block["type"] == "actions" for each in block["elements"]]


class Interacting:
    def _seen(self, conversation, message):
        blocks = message.get("blocks", [])
        return Seen(
            text=text_of(blocks) or message.get("text", ""),
            handle=(conversation, message),
            buttons=[button["text"]["text"] for button in buttons_of(message)],
            files=message.get("uploads", {}),
            pings=bool(re.search("<[!@]", message.get("text", ""))),
        )

    def _seen_reply(self, conversation, pages, files):
        whole = pages[-1] | {"blocks": [block for page in pages for block in page["blocks"]]}
        seen = self._seen(conversation, whole)
        seen.pages, seen.files = [text_of(page["blocks"]) for page in pages], files
        seen.pings = any(self._seen(conversation, page).pings for page in pages)
        return seen

    def _seen_modal(self, view, files):
        if inputs := [block["element"] for block in view["blocks"] if block["type"] == "input"]:
            form = {
                each["action_id"]: each.get("initial_value") or each.get("initial_option", {}).get("value", "")
                for each in inputs
            }
            return Seen(text_of(view["blocks"]) or view["title"]["text"], view, form=form)
        pages = [[]]
        for block in view["blocks"]:
            if block["type"] == "divider":
                pages.append([])
            else:
                pages[-1].append(block)
        return self._seen_reply(None, [view | {"blocks": blocks} for blocks in pages], files)

    async def _interact(self, user, kind, payload):
        """Returns the acknowledgement, and the files that reached the user's inbox as part of the reply."""
        inbox = self.server.inbox(self.users[user]).messages
        earlier = len(inbox)
        ack = await self.server.envelope(kind, payload)
        if ack and ack["response_action"] == "update":
            self.server.show_view(payload["view"]["id"], ack["view"])
        await self._events_handled()
        files = {name: content for each in inbox[earlier:] for name, content in each.get("uploads", {}).items()}
        await self.settle()
        return ack, files

    async def _answer(self, user, conversation, kind, payload):
        interaction = self.server.new_interaction()
        _, files = await self._interact(user, kind, payload | interaction)
        sent = self.server.answers[interaction["trigger_id"]]
        answers = await until(lambda: [each for each in sent if each.get("text") != WORKING.plain_text])
        if answers[0].get("type") == "modal":
            return self._seen_modal(answers[0], files)
        assert all(each["response_type"] == "ephemeral" and each["replace_original"] is False for each in answers)
        return self._seen_reply(conversation, answers, files)

    async def command(self, user, channel, name, /, person=None, **options):
        assert "/deskmate" in self.server.commands and self.server.grants("commands")
        conversation = self._conversation(user, channel)
        words = [name, *map(self._markup, options.values()), *([f"<@{self.users[person]}|x>"] if person else [])]
        payload = {"command": "/deskmate", "text": " ".join(words), "team_id": TEAM, "user_id": self.users[user]}
        return await self._answer(user, conversation, "slash_commands", payload | {"channel_id": conversation.id})

    def _interactive(self, kind, user, **details):
        return {"type": kind, "team": {"id": TEAM}, "user": {"id": self.users[user], "team_id": TEAM}, **details}

    async def press(self, user, seen, label):
        conversation, message = seen.handle
        [button] = [each for each in buttons_of(message) if each["text"]["text"] == label]
        payload = self._interactive("block_actions", user, actions=[button])
        if conversation is None:  # in a modal, where Slack names no channel and gives no response URL
            _, files = await self._interact(user, "interactive", payload | {"view": message})
            return self._seen_modal(self.server.views[message["id"]], files)
        # An ephemeral message is not sent back with its buttons' presses.
        source = {"message": message} if "ts" in message else {}
        return await self._answer(
            user, conversation, "interactive", payload | source | {"channel": {"id": conversation.id}}
        )

    async def submit(self, user, form, values, files=None):
        payload = self.submission(user, form, values, files)
        ack, uploads = await self._interact(user, "interactive", payload)
        if ack["response_action"] == "errors":
            assert set(ack["errors"]) <= set(payload["view"]["state"]["values"])
            seen = Seen(" ".join(ack["errors"].values()))
            seen.pages = [seen.text]
            return seen
        return self._seen_modal(self.server.views[form.handle["id"]], uploads)

    def submission(self, user, form, values, files=None):
        assert {*values, *(files or {})} <= set(form.form), "the form has no such field"
        state = {}
        for block in (block for block in form.handle["blocks"] if block["type"] == "input"):
            element, name = block["element"], block["element"]["action_id"]
            value = values.get(name, form.form[name])
            if element["type"] == "file_input":
                entry = {"files": [self.server.add_file(*files[name])] if name in (files or {}) else []}
            elif "options" in element:
                entry = {
                    "selected_option": {each["value"]: each for each in element["options"]}[value] if value else None
                }
            else:
                assert len(value) <= 3000, "Slack takes no more"
                entry = {"value": value or None}
            assert block["optional"] or any(entry.values()), f"Slack sends no form without its required {name}"
            state[block["block_id"]] = {name: {"type": element["type"], **entry}}
        return self._interactive("view_submission", user, view=form.handle | {"state": {"values": state}})
