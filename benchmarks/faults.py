"""Kills `deskmate run` again and again amid other faults, and counts what was lost or done twice.

Usage: python -m benchmarks.faults [--messages 10000] [--kills 50] [--seed 1] [--database sqlite] [--keep FOLDER]

It needs the development install, and reaches nothing but its own loopback servers. docs/faults.md has the method.
"""

import argparse
import asyncio
import logging
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.faults.databases import Postgresql, Sqlite
from tests.faults.judge import Verdict, judge
from tests.faults.trial import Outcome, run_trial
from tests.support.postgres import PostgresServer

_FAULTS_SHOWN = 30


def show(outcome: Outcome, verdict: Verdict) -> None:
    for what, times in sorted(outcome.done.items()):
        print(f"{times:>7,}  {what}")
    print(f"\n{'':<34}{'owed':>7}{'lost':>7}{'duplicated':>12}")
    for kind, tally in verdict.tallies.items():
        print(f"{kind:<34}{tally.owed:>7,}{len(tally.lost):>7,}{len(tally.duplicated):>12,}")
    print()
    for what, times in sorted(verdict.apart.items()):
        print(f"{times:>7,}  {what}")
    print(*outcome.misbehaviour, *verdict.faults[:_FAULTS_SHOWN], sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database", choices=("sqlite", "postgresql"), default="sqlite")
    parser.add_argument("--keep", type=Path, help="A new folder, in which to leave the bot's log and home.")
    flags, began = parser.parse_args(), time.monotonic()
    logging.getLogger("aiohttp.server").disabled = True  # each kill cuts requests short
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = (flags.keep or Path(scratch, "trial")).resolve()
        folder.mkdir(parents=True)
        database = Sqlite(folder / "home")
        if flags.database == "postgresql":
            server = stack.enter_context(PostgresServer(durable=True))
            database = Postgresql(server, server.new_database())
        outcome = asyncio.run(run_trial(folder, database, messages=flags.messages, kills=flags.kills, seed=flags.seed))
    show(outcome, verdict := judge(outcome.evidence))
    print(f"Seed {flags.seed} on {flags.database}, in {time.monotonic() - began:.0f} s.")
    sys.exit(1 if verdict.faults or outcome.misbehaviour else 0)


if __name__ == "__main__":
    main()
