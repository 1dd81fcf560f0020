import asyncio
import csv
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from adapters.files.roster import read_roster
from bot.cli.roster import app
from bot.course.roster import codes, identity, importing, listing
from bot.course.roster.plan import plan
from bot.settings import load_settings
from storage import courses, rosters
from storage.rosters import Key, Listed
from storage.tables import Student
from storage.tables.rosters import LinkCode
from tests.support.command import deskmate
from tests.support.keys import pinned
from tests.support.rows import rows

NOW = datetime(2027, 3, 10, tzinfo=UTC)
CANVAS = "name,canvas_user_id,login_id,group_name\n"


@pytest.fixture
async def course(store):
    async with store.write() as session:
        return await courses.ensure(session, "discord", "1", "Intro")


async def imported(store, course, text):
    async with store.write() as session:
        roster = read_roster("class.csv", text.encode())
        planned = await importing.prepare(store, session, course.id, roster, keep_missing=False)
        await importing.carry_out(store, session, course.id, planned, NOW, made_by="Admin", tell=None)
    return planned


@pytest.mark.parametrize(
    ("first", "second", "changes"),
    [
        (CANVAS + '"Ruiz, Ana",1,a@x.edu,A', CANVAS + '"Ruiz-Li, Ana",1,new@x.edu,A', {"corrected": 1}),
        (CANVAS + '"Ruiz, Ana",1,a@x.edu,A', "name,email,team\nAna Ruiz,A@x.edu,A", {"corrected": 1}),
        (
            "name,team\nAna,A\nBo,B",
            "name,email,team\nAna,a@x.edu,B\nBo,b@x.edu,B",
            {"moved": 1, "corrected": 2, "emptied": 1},
        ),
        ("name,email,team\nSam,1@x.edu,A", "name,email,team\nSam,2@x.edu,A", {"added": 1, "dropped": 1}),
        ("name,team\nSam,A\nSam,B\nBo,C", "name,team\nSam,C\nSam,A\nBo,C", {"moved": 1, "emptied": 1}),
        ("name,team\nSam,A\nSam,B", "name,team\nSam,B", {"dropped": 1, "emptied": 1}),
        ("student no,name,team\n1,Ana,A\n2,Bo,A", "student no,name,team\n1,Bo,A", {"added": 1, "dropped": 2}),
        ("student id,name,team\n100234,Anna,A", "student id,name,team\n100234,Ana,A", {"corrected": 1}),
        (CANVAS + '"Ruiz, Ana",1,aruiz,A', "name,email,team\nAna Ruiz,a@x.edu,A", {"corrected": 1}),
        ("student id,name,team\n007,Ana,A", "student id,name,team\n7,Ana,A", {}),
        ("name,team\nAna,A\nBo,A", "name,team\nAna,Owls\nBo,Owls\nCy,Owls", {"added": 1, "renamed": 1}),
        ("name,team\nAna,A\nBo,A", "name,team\nAna,Owls\nBo,A", {"moved": 1, "new_teams": 1}),
    ],
    ids=[
        "a new name and login",
        "another system's export",
        "addresses added later",
        "a namesake is not taken for them",
        "one of two namesakes moves",
        "one of two namesakes leaves",
        "numbered rows are not ids",
        "a name is corrected beside a real student number",
        "two systems with no id in common",
        "a spreadsheet dropped the zeros",
        "a team renames itself",
        "a team splits",
    ],
)
async def test_students_are_recognised_in_the_next_roster(store, course, first, second, changes):
    await imported(store, course, first)
    planned = await imported(store, course, second)
    kinds = ("added", "moved", "dropped", "corrected", "new_teams", "renamed", "emptied")
    assert {kind: len(getattr(planned, kind)) for kind in kinds if getattr(planned, kind)} == changes
    assert (await imported(store, course, second)).is_empty


_CLASSES = st.lists(
    st.tuples(st.sampled_from(["Sam", "Ana", "Bo"]), st.sampled_from(["A", "B", "C"])), min_size=1, max_size=6
)


@given(_CLASSES, _CLASSES)
def test_no_two_students_ever_get_one_key_even_among_namesakes(first, second):
    def planned(students, known):
        text = "grouping,group,first name\n" + "".join(f"G,{team},{name}\n" for name, team in students)
        roster = read_roster("class.csv", text.encode())
        return plan(roster, identity.marks_of(roster.entries, str), known, {}, (), keep_missing=False)

    known = [Listed(index, 1, line.key, frozenset(), None) for index, line in enumerate(planned(first, []).lines)]
    later = planned(second, known)
    keys = [str(line.key) for line in later.lines] + [str(Key(each.key.marks)) for each in later.dropped]
    assert len(set(keys)) == len(keys) == len(first) + len(later.added)


async def test_namesakes_with_no_address_are_told_apart_by_a_login_that_goes_when_they_do(store, course):
    both = CANVAS + "Sam,1,007slee,A\nSam,2,SLee2,A"
    for text, logins in (
        (both, {"007slee", "SLee2"}),
        (CANVAS + "Sam,2,SLee2,A", {"SLee2"}),
        (both, {"007slee", "SLee2"}),
    ):
        await imported(store, course, text)
        async with store.read() as session:
            waiting = await listing.waiting(session, course.id)
        assert set(map(str, waiting)) == {f"Sam ({login}): A" for login in logins}
        assert {row["login"] for row in csv.DictReader(io.StringIO(codes.sheet(waiting).decode()))} == logins
        assert {each.login for each in await rows(store, LinkCode)} - {None} == logins


async def test_a_code_opens_only_its_own_platform_and_space(store, course):
    await imported(store, course, "name,team\nAna,A")
    async with store.read() as session:
        [code] = await rows(store, LinkCode)
        places = (("discord", "1"), ("discord", None), ("discord", "2"), ("slack", None))
        found = [await rosters.with_code(session, *place, code.fingerprint) for place in places]
    assert list(map(bool, found)) == [True, True, False, False]


def test_no_cell_of_the_codes_file_is_a_formula():
    saved = codes.sheet([listing.Waiting("=1", "@a", "Al;=1", "CODE", "-1")]).decode("utf-8-sig")
    assert saved.splitlines()[1] == "'=1,'@a,Al;'=1,CODE,'-1"


async def roster_command(*arguments):
    result = await asyncio.to_thread(CliRunner().invoke, app, list(map(str, arguments)), obj=load_settings())
    assert result.exit_code == 0
    return result.stdout


async def test_the_command_line_previews_imports_and_gives_codes(store, course, tmp_path):
    file = tmp_path / "class.csv"
    file.write_text("Name;Lab group;Team\nZoë;Mon;Owls\nBo;Mon;\n", encoding="cp1252")
    assert "Lab group; Team. Choose" in (await deskmate("roster", "preview", file)).refusal
    chosen = (file, "--grouping", "team")
    previewed = await roster_command("preview", *chosen, "--json")
    assert pinned("roster preview", previewed) == {"teams": {"Owls": ["Zoë"]}, "unassigned": ["Bo"]}

    assert "add --yes" in await roster_command("import", *chosen)
    assert await rows(store, Student) == []
    result = json.loads(await roster_command("import", *chosen, "--yes", "--json"))
    assert (result["imported"], result["new_teams"], len(result["added"])) == (True, ["Owls"], 2)
    assert pinned("roster status", await roster_command("status", "--json"))["channels_owed"] == 1
    assert await roster_command("unlinked") == "Bo: no team\nZoë: Owls\n"
    assert len(pinned("roster unlinked", await roster_command("unlinked", "--json"))) == 2
    await roster_command("codes", "--out", "codes.csv")
    mailed = list(csv.DictReader(io.StringIO((tmp_path / "codes.csv").read_text("utf-8-sig"))))
    assert {row["code"] for row in mailed} == {each.code for each in await rows(store, LinkCode)}
    assert (tmp_path / "codes.csv").stat().st_mode & 0o077 == 0


async def test_the_command_line_shows_each_kind_of_change(store, course, tmp_path):
    def sheet(**teams):
        return "name,email,team\n" + "".join(f"{name},{name}@example.edu,{team}\n" for name, team in teams.items())

    await imported(store, course, sheet(Ana="Owls", Bo="Owls", Cy="Foxes", Di="Foxes", Ed="Bats", Flo="Bats"))
    (tmp_path / "class.csv").write_text(sheet(Ana="Owls", Cy="Foxes", Di="Owls", Ed="Moths", Flo="Moths", Gus="Foxes"))
    shown = pinned("roster import", await roster_command("import", "class.csv", "--json"))
    assert (shown["imported"], shown["moved"]) == (False, [{"name": "Di", "from": "Foxes", "to": "Owls"}])
