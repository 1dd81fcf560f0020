"""The loopback Slack's people and conversations, and the Web API methods that read and change them."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count

from adapters.slack.first_run import manifest

TEAM, BOT_USER, BOT_ID = "T1", "UBOT", "BBOT"
FAMILIES = {"channel": "channels", "group": "groups", "im": "im"}
READ = tuple(f"{family}:read" for family in FAMILIES.values())
HISTORY = tuple(f"{family}:history" for family in FAMILIES.values())
WRITE = {"channel": "channels:manage", "group": "groups:write", "im": "im:write"}
# Of several scopes, the kind of conversation decides which is needed.
SCOPES = {
    "apps.connections.open": (),
    "auth.test": (),
    "bots.info": ("users:read",),
    "chat.postMessage": ("chat:write",),
    "conversations.create": tuple(WRITE.values()),
    "conversations.history": HISTORY,
    "conversations.info": READ,
    "conversations.invite": tuple(WRITE.values()),
    "conversations.kick": tuple(WRITE.values()),
    "conversations.list": READ,
    "conversations.members": READ,
    "conversations.open": ("im:write",),
    "conversations.replies": HISTORY,
    "files.completeUploadExternal": ("files:write",),
    "files.getUploadURLExternal": ("files:write",),
    "reactions.add": ("reactions:write",),
    "reactions.remove": ("reactions:write",),
    "users.info": ("users:read",),
    "users.list": ("users:read",),
    "views.open": (),
    "views.update": (),
}


class Refused(Exception):
    def __init__(self, error, **details):
        super().__init__(error)
        self.details = details


@dataclass
class Conversation:
    id: str
    name: str
    kind: str
    has_bot: bool = True
    members: set = field(default_factory=set)
    messages: list = field(default_factory=list)
    is_archived: bool = False
    is_deleted: bool = False


def is_true(argument):
    return argument in (True, "1", "true")


class Directory:
    def __init__(self):
        super().__init__()
        self.asked_for = set(manifest()["oauth_config"]["scopes"]["bot"])
        self.scopes, self.scopes_used = set(self.asked_for), set()
        self.breaches = []
        """Calls that the manifest or Slack's limits rule out. Any of them fails the test, even if it was handled."""
        self.users = {
            BOT_USER: {"id": BOT_USER, "name": "deskmate", "real_name": "Deskmate", "is_bot": True, "profile": {}},
            "USLACKBOT": {"id": "USLACKBOT", "name": "slackbot", "is_bot": False, "profile": {}},
        }
        self.conversations = {}
        self.page_size = 100
        """Slack may send fewer than were asked for."""
        self.hidden_before = "0"
        """A free plan hides older messages."""
        self._serial = count(1)

    def add_user(self, name, email=None, **traits):
        user = f"U{next(self._serial)}"
        profile = {"real_name": name, **({"email": email} if email else {})}
        self.users[user] = {"id": user, "name": name.lower(), "profile": profile, **traits}
        return user

    def add_conversation(self, name, kind="group", has_bot=True, members=()):
        conversation_id = f"{'D' if kind == 'im' else 'C'}{next(self._serial)}"
        self.conversations[conversation_id] = Conversation(conversation_id, name, kind, has_bot, set(members))
        return self.conversations[conversation_id]

    def inbox(self, user):
        known = [each for each in self.conversations.values() if each.kind == "im" and each.name == user]
        return known[0] if known else self.add_conversation(user, "im")

    def grants(self, scope):
        self.scopes_used.add(scope)
        return scope in self.scopes

    def _require_scope(self, scope):
        if scope not in self.asked_for:
            self.breaches.append(f"{scope} is not in the manifest")
        if not self.grants(scope):
            raise Refused("missing_scope", needed=scope, provided=",".join(sorted(self.scopes)))

    def _can_see(self, conversation):
        return not conversation.is_deleted and (conversation.kind == "channel" or conversation.has_bot)

    def _visible(self, channel):
        if channel not in self.conversations or not self._can_see(self.conversations[channel]):
            raise Refused("channel_not_found")
        return self.conversations[channel]

    def _allowed(self, arguments, right):
        conversation = self._visible(arguments["channel"])
        self._require_scope(WRITE[conversation.kind] if right == "write" else f"{FAMILIES[conversation.kind]}:{right}")
        if right != "read" and not conversation.has_bot:
            raise Refused("not_in_channel")
        return conversation

    def _page(self, key, items, arguments):
        limit, cursor = int(arguments.get("limit", 100)), arguments.get("cursor", "from-0")
        if not 0 < limit < 1000:
            raise Refused("invalid_limit")
        if not re.fullmatch(r"from-\d+", cursor):
            raise Refused("invalid_cursor")
        start = int(cursor.removeprefix("from-"))
        end = start + min(limit, self.page_size)
        # Slack filters a page after cutting it, so one that is not the last can be empty.
        kept = [each for each in items[start:end] if each is not None]
        return {key: kept, "response_metadata": {"next_cursor": f"from-{end}" if end < len(items) else ""}}

    def _user(self, user):
        if user not in self.users:
            raise Refused("user_not_found")
        profile = dict(self.users[user]["profile"])
        if "email" in profile and not self.grants("users:read.email"):
            del profile["email"]
        return self.users[user] | {"profile": profile}

    def _channel(self, conversation):
        traits = {"is_private": conversation.kind == "group", "is_archived": conversation.is_archived}
        return {"id": conversation.id, "name": conversation.name, "is_member": conversation.has_bot, **traits}

    def users_info(self, arguments):
        return {"user": self._user(arguments["user"])}

    def users_list(self, arguments):
        own = [self._user(user) for user in self.users if not self.users[user].get("is_stranger")]
        return self._page("members", own, arguments)

    def conversations_open(self, arguments):
        return {"channel": {"id": self.inbox(self._user(arguments["users"])["id"]).id}}

    def conversations_info(self, arguments):
        return {"channel": self._channel(self._allowed(arguments, "read"))}

    def conversations_list(self, arguments):
        types = {"public_channel": "channel", "private_channel": "group", "im": "im"}
        kinds = [types[each] for each in arguments.get("types", "public_channel").split(",")]
        for kind in kinds:
            self._require_scope(f"{FAMILIES[kind]}:read")
        channels = [
            None if each.is_archived and is_true(arguments.get("exclude_archived")) else self._channel(each)
            for each in self.conversations.values()
            if each.kind in kinds and self._can_see(each)
        ]
        return self._page("channels", channels, arguments)

    def conversations_members(self, arguments):
        conversation = self._allowed(arguments, "read")
        return self._page("members", sorted(conversation.members) + [BOT_USER] * conversation.has_bot, arguments)

    def conversations_create(self, arguments):
        name, kind = arguments["name"], "group" if is_true(arguments.get("is_private")) else "channel"
        self._require_scope(WRITE[kind])
        if len(name) > 80:
            raise Refused("invalid_name_maxlength")
        if name != name.lower() or re.search(r"[^a-z0-9_\-\x80-\U0010ffff]", name):
            raise Refused("invalid_name_specials")
        if not name.strip("-_"):
            raise Refused("invalid_name_punctuation" if name else "invalid_name_required")
        if any(each.name == name and not each.is_deleted for each in self.conversations.values()):
            raise Refused("name_taken")
        return {"channel": self._channel(self.add_conversation(name, kind))}

    def conversations_invite(self, arguments):
        conversation, user = self._allowed(arguments, "write"), self._user(arguments["users"])
        if conversation.is_archived:
            raise Refused("is_archived")
        if user.get("deleted"):
            raise Refused("cant_invite")
        if user["id"] in conversation.members:
            raise Refused("already_in_channel")
        conversation.members.add(user["id"])
        return {"channel": self._channel(conversation)}

    def conversations_kick(self, arguments):
        conversation, user = self._allowed(arguments, "write"), self._user(arguments["user"])
        if user["id"] not in conversation.members:
            raise Refused("not_in_channel")
        conversation.members.remove(user["id"])
        return {}

    def conversations_history(self, arguments):
        everything = self._allowed(arguments, "history").messages
        top = [each for each in everything if not each.get("thread_ts") or each.get("subtype") == "thread_broadcast"]
        wanted = self._after(top, arguments)
        shown = [each for each in wanted if Decimal(each["ts"]) >= Decimal(self.hidden_before)]
        page = self._page_of_history(shown[::-1], arguments)
        page["messages"] = self._described(page["messages"], everything)
        return page | ({"is_limited": True} if len(shown) < len(wanted) else {})

    def _page_of_history(self, messages, arguments):
        """Its cursor is a time, so that a message that comes or goes meanwhile shifts no page."""
        if cursor := arguments.get("cursor"):
            if not re.fullmatch(r"before-[\d.]+", cursor):
                raise Refused("invalid_cursor")
            messages = [each for each in messages if Decimal(each["ts"]) < Decimal(cursor.removeprefix("before-"))]
        page = self._page("messages", messages, {"limit": arguments.get("limit", 100)})
        if page["response_metadata"]["next_cursor"]:
            page["response_metadata"]["next_cursor"] = f"before-{page['messages'][-1]['ts']}"
        return page

    def conversations_replies(self, arguments):
        everything = self._allowed(arguments, "history").messages
        parents = [each for each in everything if each["ts"] == arguments["ts"]]
        if not parents:
            raise Refused("thread_not_found")
        replies = [each for each in everything if each.get("thread_ts") == arguments["ts"]]
        page = self._page("messages", self._after(replies, arguments), arguments)
        # The parent heads every page, whatever the bounds.
        return page | {"messages": self._described(parents + page["messages"], everything)}

    def _after(self, messages, arguments):
        if not re.fullmatch(r"\d+(\.\d{1,6})?", arguments.get("oldest", "0")):
            raise Refused("invalid_ts_oldest")
        oldest, inclusive = Decimal(arguments.get("oldest", "0")), is_true(arguments.get("inclusive"))
        return [
            each for each in messages if Decimal(each["ts"]) > oldest or (inclusive and Decimal(each["ts"]) == oldest)
        ]

    def _described(self, messages, everything):
        replies = defaultdict(list)
        for each in everything:
            replies[each.get("thread_ts")].append(each["ts"])

        def described(message):
            shown = {key: value for key, value in message.items() if value is not None and key != "uploads"}
            if own := replies.get(message["ts"]):
                shown |= {"thread_ts": message["ts"], "reply_count": len(own), "latest_reply": own[-1]}
            return {"type": "message", **shown}

        return list(map(described, messages))
