"""Runs `deskmate analyze --utterances` on some messages and on ten times as many, and compares time and memory.

Usage: python benchmarks/scaling.py CORPORA [SMALL] [FORMAT...]

SMALL is 20,000 by default, and the formats are slack, discord, table and transcripts. Both sizes have the same 40
teams and 14 weeks, so the larger is ten times as dense too. Texts are drawn from DeliData's group chat, at made-up
times. It fails if ten times the messages cost over twelve times the processor time or twice the peak memory. The
clock's time is shown too, but depends on what else the machine does. It needs Linux.
"""

import csv
import json
import os
import random
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

TEAMS, TEAM_SIZE, TERM = 40, 4, timedelta(weeks=14)
START = datetime(2027, 1, 11, tzinfo=UTC)
MAX_TIME_RATIO, MAX_MEMORY_RATIO = 12, 2


class Said(NamedTuple):
    team: str
    speaker: str
    at: datetime
    text: str


def talk(texts: list[str], count: int) -> Iterator[Said]:
    chance = random.Random(0)
    for team in range(TEAMS):
        for share in sorted(chance.random() for _ in range(count // TEAMS)):
            speaker = f"Member{team * TEAM_SIZE + chance.randrange(TEAM_SIZE)}"
            yield Said(f"team-{team}", speaker, START + TERM * share, chance.choice(texts))


def slack(folder: Path, messages: Iterator[Said]) -> None:
    with zipfile.ZipFile(folder / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        users = [{"id": f"Member{number}", "name": f"Member{number}"} for number in range(TEAMS * TEAM_SIZE)]
        archive.writestr("users.json", json.dumps(users))
        for name, day in groupby(messages, lambda said: f"{said.team}/{said.at.date()}.json"):
            records = [{"ts": f"{said.at.timestamp():.6f}", "user": said.speaker, "text": said.text} for said in day]
            archive.writestr(name, json.dumps(records))


def discord(folder: Path, messages: Iterator[Said]) -> None:
    for team, own in groupby(messages, lambda said: said.team):
        records = [
            {
                "id": str(number),
                "type": "Default",
                "timestamp": said.at.isoformat(),
                "content": said.text,
                "author": {"id": said.speaker, "name": said.speaker, "isBot": False},
            }
            for number, said in enumerate(own)
        ]
        channel = {"id": team, "type": "GuildTextChat", "name": team}
        (folder / f"{team}.json").write_text(json.dumps({"channel": channel, "messages": records}, indent=2))


def table(folder: Path, messages: Iterator[Said]) -> None:
    with (folder / "talk.csv").open("w", encoding="utf-8", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(["team", "speaker", "time", "text"])
        writer.writerows(messages)


def transcripts(folder: Path, messages: Iterator[Said]) -> None:
    for team, own in groupby(messages, lambda said: said.team):
        cues = ["WEBVTT"]
        for number, said in enumerate(own):
            start, end = (START + timedelta(seconds=5 * number + lag) for lag in (0, 4))
            cues.append(f"{start:%H:%M:%S}.000 --> {end:%H:%M:%S}.000\n{said.speaker}: {' '.join(said.text.split())}")
        (folder / f"{team}.vtt").write_text("\n\n".join(cues), encoding="utf-8")


FORMATS = {write.__name__: write for write in (slack, discord, table, transcripts)}


def measure(kind: str, texts: list[str], count: int) -> tuple[float, float, float]:
    """Seconds, seconds of CPU, and peak megabytes."""
    with TemporaryDirectory() as source, TemporaryDirectory() as out:
        FORMATS[kind](Path(source), talk(texts, count))
        command = [Path(sys.executable).with_name("deskmate"), "analyze", source, "--out", out, "--utterances"]
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        # A child's peak is never given as less than its parent's, so this script imports nothing of Deskmate's.
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            sys.exit(f"`deskmate analyze` failed on {count:,} messages as {kind}.")
        reported = sum(team["messages"] for team in json.loads(Path(out, "report.json").read_bytes())["teams"])
        if reported < count // TEAMS * TEAMS:  # a transcript's cue can be several utterances
            sys.exit(f"Only {reported:,} of {count:,} messages as {kind} are in the report.")
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main(corpora: Path, small: int, kinds: list[str]) -> None:
    with (corpora / "delidata.jsonl").open(encoding="utf-8") as lines:
        texts = [text for line in lines if (text := json.loads(line)["text"].strip())]
    print(
        f"{small:,} against {10 * small:,} messages\n\n| Format | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|"
    )
    over = []
    for kind in kinds:
        pairs = list(zip(measure(kind, texts, small), measure(kind, texts, 10 * small), strict=True))
        print(f"| {kind} | {' | '.join(f'{a:.0f} to {b:.0f}: {b / a:.2f}x' for a, b in pairs)} |", flush=True)
        _, seconds, memory = (b / a for a, b in pairs)
        if seconds > MAX_TIME_RATIO or memory > MAX_MEMORY_RATIO:
            over.append(kind)
    if over:
        sys.exit(f"Over {MAX_TIME_RATIO} times the CPU time or {MAX_MEMORY_RATIO} times the memory: {', '.join(over)}.")


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 20_000, sys.argv[3:] or list(FORMATS))
