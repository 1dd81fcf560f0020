"""Small Slack exports, written as Slack writes them."""

import json
import zipfile
from collections import defaultdict
from datetime import UTC, datetime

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
