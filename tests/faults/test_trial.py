"""A short fault trial on each database, and proof that its judge can fail."""

import asyncio
import shutil
from dataclasses import replace

import pytest
import pytest_asyncio

from storage.tables import Message, NudgeCause, Outgoing, Turn, Utterance
from tests.faults.databases import Postgresql, Sqlite
from tests.faults.judge import judge, nudge_in
from tests.faults.trial import run_trial
from tests.support import postgres as postgres_support

MESSAGES, KILLS = 300, 2
TEAM_TALK = "team messages, as they now read"


@pytest.fixture(scope="module")
def databases(request, tmp_path_factory, migrated_sqlite):
    """Each one's folder, and the database itself. Alembic cannot migrate two at once, so both are copies."""
    folder = tmp_path_factory.mktemp("trial")
    (folder / "home").mkdir(mode=0o700)
    shutil.copy(migrated_sqlite, folder / "home")
    found = {"sqlite": (folder, Sqlite(folder / "home"))}
    if postgres_support.programs():
        server, template = map(request.getfixturevalue, ("postgres", "migrated_postgresql"))
        found["postgresql"] = tmp_path_factory.mktemp("trial"), Postgresql(server, server.new_database(like=template))
    return found


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def outcomes(databases):
    """Side by side, since each spends much of its time waiting."""
    async with asyncio.TaskGroup() as group:
        trials = {
            name: group.create_task(run_trial(*each, messages=MESSAGES, kills=KILLS, seed=1))
            for name, each in databases.items()
        }
    return {name: trial.result() for name, trial in trials.items()}


@pytest.fixture
def evidence(outcomes):
    return outcomes["sqlite"].evidence


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_nothing_is_lost_and_nothing_done_twice(outcomes, database):
    if database not in outcomes:
        pytest.skip(postgres_support.MISSING)
    outcome = outcomes[database]
    verdict = judge(outcome.evidence)
    assert verdict.faults == outcome.misbehaviour == []
    assert outcome.done["messages"] >= MESSAGES
    assert sum(times for what, times in outcome.done.items() if what.startswith("kills")) == KILLS
    owed = {kind for kind, tally in verdict.tallies.items() if tally.owed}
    assert owed == {TEAM_TALK, "sentences scored", "messages to the partner", "nudges", "replies", "report cards"}


def without(items, one):
    return [each for each in items if each is not one]


def with_twice(items, one):
    return [*items, one]


either_way = pytest.mark.parametrize(("change", "fault"), [(without, "lost"), (with_twice, "duplicated")])


def found_in(evidence, kind, fault):
    return getattr(judge(evidence).tallies[kind], fault)


@either_way
@pytest.mark.parametrize(
    ("table", "kind"),
    [(Message, TEAM_TALK), (Utterance, "sentences scored"), (Turn, "messages to the partner"), (NudgeCause, "nudges")],
)
def test_the_judge_misses_no_row(evidence, table, kind, change, fault):
    rows = evidence.held[table]
    assert found_in(replace(evidence, held=evidence.held | {table: change(rows, rows[0])}), kind, fault)


@either_way
@pytest.mark.parametrize(
    ("sign", "kind"), [("tip-wrong", "nudges"), ("Deskmate, an AI", "replies"), ("The chart, and", "report cards")]
)
def test_the_judge_misses_no_post(evidence, sign, kind, change, fault):
    # A nudge in doubt may have arrived, and need not have.
    in_doubt = {row.nudge_id for row in evidence.held[Outgoing] if row.state == "failed"}
    owed = [each for each in evidence.records if each.by_bot and nudge_in(each) not in in_doubt]
    post = next(each for each in owed if sign in each.text + each.buttons)
    assert found_in(replace(evidence, records=change(evidence.records, post)), kind, fault)


def test_the_judge_misses_no_edit_and_no_deletion(evidence):
    first = evidence.held[Message][0]
    said = next(each for each in evidence.records if each.id == first.external_id)
    others = without(evidence.records, said)
    for records in (others, [*others, replace(said, text="edited")]):
        assert found_in(replace(evidence, records=records), TEAM_TALK, "lost")
