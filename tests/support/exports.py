"""Small exports and transcripts, written as their programs write them."""

import csv
import io
import json
import zipfile
from collections import defaultdict
from datetime import UTC, datetime

from adapters.files.exports import read_exports
from adapters.files.talk import Reading

START = datetime(2027, 2, 1, 9, tzinfo=UTC).timestamp()
USERS = [{"id": f"U{name}", "name": name.lower(), "profile": {"real_name": name}} for name in ("Ana", "Bo", "Cleo")]


def said(minutes, name, text, **extra):
    return {"type": "message", "ts": f"{START + minutes * 60:.6f}", "user": f"U{name}", "text": text, **extra}


def export_files(channels, users=USERS):
    files = defaultdict(list)
    files["users.json"] = users
    for name, messages in channels.items():
        files["channels.json"].append({"id": f"C{name}", "name": name, "members": [user["id"] for user in users]})
        for message in messages:
            files[f"{name}/{datetime.fromtimestamp(float(message['ts']), UTC).date()}.json"].append(message)
    return {name: json.dumps(content).encode() for name, content in files.items()}


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_folder(path, files):
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def moment(minutes):
    return datetime.fromtimestamp(START + minutes * 60, UTC)


def snowflake(minutes):
    return str(int((START + minutes * 60) * 1000 - 1_420_070_400_000) << 22)


def discord_user(name, **extra):
    account = str(10**17 + int.from_bytes(name.encode()[:4]))
    return {"id": account, "name": f"{name.split()[0].lower()}_99", "nickname": name, "isBot": False, **extra}


def discord_said(minutes, name, text, **extra):
    record = {"id": snowflake(minutes), "type": "Default", "timestamp": moment(minutes).isoformat(), "content": text}
    return record | {"author": discord_user(name), "attachments": [], "mentions": [], **extra}


def discord_json(name, messages, channel_id="10", kind="GuildTextChat", parent=("1", "Teams")):
    channel = {"id": channel_id, "type": kind, "categoryId": parent[0], "category": parent[1], "name": name}
    export = {"guild": {"id": "5", "name": "CS1"}, "channel": channel, "messages": messages}
    return json.dumps(export | {"messageCount": len(messages)}, indent=2, ensure_ascii=False).encode()


def discord_csv(messages, **dialect):
    rows = [
        (discord_user(name)["id"], name, f"{moment(minutes):%Y-%m-%dT%H:%M:%S}.0000000+00:00", text, "", "")
        for minutes, name, text in messages
    ]
    return table([("AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"), *rows], **dialect)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode()


def zoom(*cues):
    """Each cue is its start and end in seconds, and its text."""

    def stamp(seconds):
        return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}"

    blocks = (f"{n}\n{stamp(start)} --> {stamp(end)}\n{text}\n" for n, (start, end, text) in enumerate(cues, start=1))
    return "\n".join(["WEBVTT\n", *blocks]).encode()


class Read:
    """All that the readers give for some paths."""

    def __init__(self, *paths, **options):
        reading = Reading(**options)
        self.channels, self.messages = {}, defaultdict(list)
        for channel in read_exports(paths, reading):
            self.channels[channel.name] = channel
            for message in channel.messages:
                if isinstance(message, str):
                    reading.skipped[message] += 1
                else:
                    self.messages[channel.name].append(message)
            self.messages[channel.name].sort(key=lambda message: message.sent_at)
        self.talk = {name: [(each.author.name, each.text) for each in found] for name, found in self.messages.items()}
        self.times = [each.sent_at for found in self.messages.values() for each in found]
        self.skipped, self.warnings = dict(+reading.skipped), " ".join(reading.warnings)


def write(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
