"""Replays real conversations through `deskmate analyze`, as they are and with episodes of exclusion planted in them.

Usage: python benchmarks/replay.py CORPORA [test|tune] [MODEL]

Each dialogue of that part becomes a team, with a made-up 20 seconds between messages. A long meeting is cut into
teams of 100 messages, since a student's cooldown would otherwise hide all but their first false alarm.
"""

import asyncio
import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.analysis import analyze
from bot.cli.tables import print_rows
from classifier.model import Classifier
from classifier.training import public

START, GAP_SECONDS, TEAM_MESSAGES = 1_800_000_000, 20, 100
EPISODES = public.LABELS.with_name("episodes")
Conversation = list[tuple[str, str]]


def conversations(corpora: Path, source: str, part: str) -> list[Conversation]:
    dialogues: defaultdict[str, Conversation] = defaultdict(list)
    for turn in public.read_turns(corpora, source):
        if turn.part == part:
            dialogues[turn.dialogue].append((turn.speaker, turn.text))
    return [talk[at : at + TEAM_MESSAGES] for talk in dialogues.values() for at in range(0, len(talk), TEAM_MESSAGES)]


def nudges(teams: Sequence[Conversation], classifier: Classifier) -> int:
    with TemporaryDirectory() as folder:
        for number, talk in enumerate(teams):
            messages = [
                {"ts": f"{START + turn * GAP_SECONDS}.0", "user": f"{number}-{speaker}", "text": text}
                for turn, (speaker, text) in enumerate(talk)
            ]
            Path(folder, f"team-{number}").mkdir()
            Path(folder, f"team-{number}", "2027-01-15.json").write_text(json.dumps(messages))
        return asyncio.run(analyze([Path(folder)], classifier, lambda scored, read: None)).nudges or 0


def planted(talk: Conversation, messages: Sequence[str], between: int, chance: random.Random) -> Conversation:
    """One member says the episode from any point on, with `between` of the host's messages after each of theirs."""
    at, speaker, result = chance.randrange(1, len(talk) - len(messages)), chance.choice(talk)[0], list(talk)
    for index, text in enumerate(messages):
        result.insert(at + index * (1 + between), (speaker, text))
    return result


def main(corpora: Path, part: str, model: Path | None) -> None:
    classifier, chance = Classifier(model), random.Random(0)
    sources = {file.stem: conversations(corpora, file.stem, part) for file in sorted(public.LABELS.glob("*.csv"))}
    rows = []
    for source, teams in sources.items():
        if messages := sum(map(len, teams)):
            count = nudges(teams, classifier)
            rows.append({"source": source, "messages": messages, "nudges": count, "per 1,000": 1000 * count / messages})
    print_rows(rows)

    # Hosts are group chats that draw no nudge by themselves.
    hosts = [talk for talk in sources["delidata"] if len(talk) > 9 and not nudges([talk], classifier)]
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for line in (EPISODES / f"{part}.jsonl").read_text(encoding="utf-8").splitlines():
        episode = json.loads(line)
        outcome = {"planted": 1} | {
            name: min(nudges([planted(chance.choice(hosts), episode["messages"], between, chance)], classifier), 1)
            for name, between in (("nudged, said in one go", 0), ("nudged, with talk between", 1))
        }
        for name in (episode["kind"], "all"):
            totals[name].update(outcome)
    print()
    print_rows([{"episodes": name, **totals[name]} for name in sorted(totals)])


if __name__ == "__main__":
    corpora, part, model = [*sys.argv[1:], None, None][:3]
    main(Path(corpora), part or "test", model and Path(model))
