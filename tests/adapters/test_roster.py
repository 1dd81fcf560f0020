import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from adapters.files import roster as reader
from adapters.files.roster import ChoiceNeeded, read_roster
from adapters.platform import AdapterError

TEAMS = {"Otters": ["Ana Ruiz", "Zoë Bell"], "Herons": ["Sam Lee", "Sam Lee"], "": ["Dan Wu"]}
PEOPLE = [
    ("Ana", "Ruiz", "ana@example.edu", "Otters"),
    ("Zoë", "Bell", "zoe@example.edu", "Otters"),
    ("Sam", "Lee", "sam1@example.edu", "Herons"),
    ("Sam", "Lee", "sam2@example.edu", "Herons"),
    ("Dan", "Wu", "dan@example.edu", ""),
]
PLAIN = [["Name", "Email", "Team"], *([f"{first} {last}", email, team] for first, last, email, team in PEOPLE)]


def saved(rows, delimiter=",", encoding="utf-8"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue().encode(encoding)


def workbook(merged=(), hidden=(), **sheets):
    book, stream = Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for span in merged:
            sheet.merge_cells(span)
    book.save(stream)
    return stream.getvalue()


def read(content, grouping=None):
    return read_roster("class.csv", content.encode() if isinstance(content, str) else content, grouping)


def teams(content, grouping=None):
    found = {}
    for entry in read(content, grouping).entries:
        found.setdefault(entry.team, []).append(entry.name)
    return found


def choices(content):
    with pytest.raises(ChoiceNeeded, match="several groupings") as raised:
        read(content)
    return raised.value.choices


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_reads_the_same_however_it_was_saved(delimiter, encoding):
    header = [" NAME", "e-Mail ", "team"]
    again = ["ana  ruiz", "ANA@example.edu ", "OTTERS"]
    rows = [["Project teams, spring"], [], header, *PLAIN[1:3], ["", "", ""], header, again, *PLAIN[3:], []]
    assert teams(saved(rows, delimiter, encoding)) == TEAMS


@pytest.mark.parametrize(
    "header",
    [
        "First name,Last name,Email address,Groups",
        "First name,Surname,University e-mail,Project Team",
        "Given Name(s),Family Name,Student Email,Group #",
        "Student first name,Student last name,Mail,Team name (if any)",
        "Vorname,Name,E-Mail-Adresse,Gruppe",
        "Prénom,Nom,Adresse de courriel,Groupes",
        "Nombre,Apellido(s),Dirección de correo,Equipo",
        "Nome,Cognome,Indirizzo email,Gruppi",
        "Имя,Фамилия,Адрес электронной почты,Группы",
    ],
)
def test_headings_as_people_and_translations_word_them(header):
    content = saved([header.split(","), *PEOPLE], encoding="utf-8-sig")
    assert teams(content) == TEAMS
    assert [entry.email for entry in read(content).entries] == [person[2] for person in PEOPLE]


@pytest.mark.parametrize("left_out", [(), ("user_id", "group_id"), ("canvas_group_id", "group_id")])
@pytest.mark.parametrize("name", ["name", "ainm"])
def test_canvas_in_each_shape_and_any_language(left_out, name):
    header = [name, "canvas_user_id", "user_id", "login_id", "sections", "group_name", "canvas_group_id", "group_id"]
    rows = [
        ["Lee, Sam", 11, "s1", "sam@example.edu", "A and B", "Otters", 7, "g7"],
        ["Wu, Dan", 12, "s2", "dwu", "A", "", "", ""],
        ["Lee, Sam", 13, "s3", "slee", "A", "Herons", 8, "g8"],
        ["Li, Na", 14, "s4", "nli", "A", "", "", ""],
    ]
    content = saved(
        [[c for c, title in zip(row, header, strict=True) if title not in left_out] for row in [header, *rows]]
    )
    assert teams(content) == {"Otters": ["Lee, Sam"], "Herons": ["Lee, Sam"], "": ["Wu, Dan", "Li, Na"]}
    assert [entry.email for entry in read(content).entries] == ["sam@example.edu", "", "", ""]


def test_github_classroom_with_and_without_groups():
    rows = [
        ["identifier", "github_username", "github_id", "name", "group_name"],
        ["ana@example.edu", "ana-r", 1, "Ana Ruiz", "otters"],
        ["bo@example.edu", "", "", "", ""],
        ["Cleo Park", "cp", 3, "", "otters"],
    ]
    assert teams(saved(rows)) == {"otters": ["Ana Ruiz", "Cleo Park"], "": ["bo@example.edu"]}
    assert teams(saved([row[:4] for row in rows])) == {"": ["Ana Ruiz", "bo@example.edu", "Cleo Park"]}


@pytest.mark.parametrize(
    ("header", "nobody"),
    [
        ("Grouping,Group,First name,Last name,Email address", ["Not in a group", "No group"]),
        ("Gruppierung,Gruppe,Vorname,Nachname,E-Mail-Adresse", ["Nicht in einer Gruppe", "Keine Gruppe"]),
        ("Groupement,Groupe,Prénom,Nom de famille,Adresse de courriel", ["", "Aucun groupe"]),
    ],
)
@pytest.mark.parametrize("width", [4, 5], ids=["names alone", "with e-mail"])
def test_moodles_overview_has_no_team_of_the_unassigned_and_offers_its_groupings(header, nobody, width):
    rows = [header.split(","), ["Project", "Empty", "", "", ""], ["Unused", "", "", "", ""]]
    rows += [[*(["Project", team] if team else nobody), *person] for *person, team in PEOPLE]
    assert teams(saved([row[:width] for row in rows])) == TEAMS
    rows += [
        [grouping, "Monday", *person[:3]]
        for grouping, person in zip(("Labs", "LABS", "labs."), PEOPLE[1:4], strict=True)
    ]
    content = saved([row[:width] for row in rows])
    assert choices(content) == ["Project", "Labs"]
    assert teams(content, "project") == TEAMS
    assert teams(content, "Labs") == {"Monday": ["Zoë Bell", "Sam Lee", "Sam Lee"], "": ["Ana Ruiz", "Dan Wu"]}
    with pytest.raises(ChoiceNeeded, match=r'no grouping called "Lab"\. It has: Project; Labs'):
        read(content, "Lab")


def test_moodles_participants_in_several_groups():
    header = ["First name", "Last name", "Email address", "Groups"]
    cells = ["Lab A, Otters", "Lab B, Otters", "Herons, Lab A", "Herons", "Lab B"]
    content = saved([header, *([*person[:3], cell] for person, cell in zip(PEOPLE, cells, strict=True))])
    assert choices(content) == ["Lab", "Other groups"]
    assert teams(content, "Other groups") == TEAMS
    assert teams(saved([header, [*PEOPLE[0][:3], "Salt, Pepper"], [*PEOPLE[1][:3], "No groups"]])) == {
        "Salt, Pepper": ["Ana Ruiz"],
        "": ["Zoë Bell"],
    }


@pytest.mark.parametrize(
    "text",
    [
        "Team,Name\nRed,Ana\n,Bo\nBlue,Cy\n,Di",
        "Team,Name\nRed,Ana\n\n,Bo\n\nBlue,Cy\n\n,Di",
        "Team,Name\nRed,\n,Ana\n,Bo\n\nBlue,\n,Cy\n,Di",
        "Team,Member 1,Email 1,Member 2,Email 2,Member 3\nRed,Ana,a@x.edu,Bo,b@x.edu,-\nBlue,Cy,,Di,,",
        'Group,Members\nRed,"Ana, Bo"\nBlue,Cy; Di',
        "Student,Team\nAna <a@x.edu>,Red\nBo,red\nCy,Blue\nDi,Blue",
        'Name, Team, Notes\n"Ana", "Red", "late, keen"\nBo, Red\nCy, Blue\nDi, Blue',
    ],
)
def test_layouts_that_people_type(text):
    assert teams(text) == {"Red": ["Ana", "Bo"], "Blue": ["Cy", "Di"]}


def test_an_empty_team_cell_means_the_one_above_only_where_teams_are_written_once():
    assert "team above" in read("Team,Name\nRed,Ana\n,Bo\nBlue,Cy\n,Di").notes[0]
    assert teams("Team,Name\nRed,Ana\n,Bo\n\nBlue,Cy\n,Di\n\n,Ed")[""] == ["Ed"]
    assert teams("Name,Team\nAna,Red\nBo,\nCy,Red\nDi,Blue\nEd,")[""] == ["Bo", "Ed"]
    assert teams("Name,Team\nAna,Red\nBo,Blue\nCy,")[""] == ["Cy"]
    assert teams("Name,Team\nAna,🦦\nBo,n/a\nCy,-\nDi,TBD") == {"🦦": ["Ana"], "": ["Bo", "Cy", "Di"]}


def test_what_a_spreadsheet_adds_is_not_read_as_students_or_teams():
    assert teams("Name,Team\nAna,1.0\nBo,1\nCy,1.5\nDi,#N/A\nTotal,4") == {
        "1": ["Ana", "Bo"],
        "1.5": ["Cy"],
        "": ["Di"],
    }
    assert teams("identifier,github_id,name\nana,1,Ana\n---,,\nTotal: 1,,") == {"": ["Ana"]}
    assert "no names" in read("Name,Email,Team\n,a@x.edu,Red").notes[0]


def test_a_workbook_with_merged_cells_numbers_and_other_sheets():
    rows = [["Teams"], ["Team", "Name"], [1, "Ana"], [None, "Bo"], [2, "Cy"], [None, "Di"], [None, "Ed"]]
    content = workbook(merged=["A1:B1", "A3:A4", "A5:A6"], hidden=["Old"], Notes=[["Read me"]], Now=rows, Old=PLAIN)
    assert teams(content) == {"1": ["Ana", "Bo"], "2": ["Cy", "Di"], "": ["Ed"]}


def test_sheets_and_team_columns_are_offered_as_groupings():
    content = workbook(Mon=[["Name", "Team"], ["Ana", "1"]], Tue=[["Name", "Team"], ["Bo", "1"], ["Cy", "Owls"]])
    assert choices(content) == ["Mon", "Tue", "All sheets"]
    assert teams(content, "Mon") == {"1": ["Ana"]}
    assert teams(content, "all sheets") == {"Mon 1": ["Ana"], "Tue 1": ["Bo"], "Owls": ["Cy"]}
    columns = "Name,Lab group,Project team,Team no\nAna,A,Red,1\nBo,A,Blue,2"
    assert choices(columns) == ["Lab group", "Project team"]
    assert teams(columns, "Lab group") == {"A": ["Ana", "Bo"]}


def test_team_names_that_recur_in_each_section_are_pointed_out():
    assert "several sections" in read("Name,Section,Team\nAna,A,1\nBo,A,1\nCy,B,1\nDi,B,1").notes[0]
    assert read("Name,Section,Team\nAna,A,1\nBo,A,1\nCy,B,1").notes == ()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name,email,team\n,,", "no students"),
        ("Spring\nName,Email,Table\nAna,a@x.edu,1", 'no column called "team". It has: Name, Email, Table'),
        ("Ana,a@x.edu,Red\nBo,b@x.edu,Red", 'no column called "name" or "team"'),
        ("name,team,name,team\nAna,1,Bo,2", "two columns called"),
        ("name,team,team\nAna,1,2", 'two columns called "team"'),
        ("name,email,team\nAna,a@x.edu,Red\nAna,A@x.edu,Blue", "lines 2 and 3: Ana is in two teams, Red and Blue"),
        ('name,email,groups\nAna,a@x.edu,"Team 1, Team 2"', "line 2: Ana is in two teams"),
        ("name,email,team\nAna,a@x.edu,Red\nBo,a@x.edu,Red", "Ana and Bo have the same e-mail address"),
        ("name,student id,email,team\nSam,1,s@x.edu,Red\nSam,2,s@x.edu,Red", "Sam and Sam have the same e-mail"),
        ("name,team\nSam,Red\nSam,Red", "one student or two"),
        ("name,email,team\nRuiz, Ana,a@x.edu,Red", "line 2: more cells"),
        ("name,email,team\nRuiz, Ana,a@x.edu,", "line 2: the team is an e-mail address"),
        ("name,team\nAna," + "x" * 81, "line 2: a team's name may have 80"),
        ("name,team\nAna,#N/A\nBo,#REF!", "line 3: a cell says #REF!"),
        (b"\xd0\xcf\x11\xe0\0\0", "old xls workbook"),
        (b"PK\x03\x04 and no more", "not a readable xlsx"),
        (b"\x89PNG\0\0\0", "not a text file"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_doubtful_roster_is_refused_with_the_cause(content, cause):
    with pytest.raises(AdapterError, match=cause):
        read(content)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_UNPACKED_BYTES", "MAX_ROWS", "MAX_STUDENTS"])
def test_limits_are_enforced(monkeypatch, limit):
    monkeypatch.setattr(reader, limit, 3)
    with pytest.raises(AdapterError, match="over"):
        read(workbook(Class=PLAIN))


@given(st.permutations(PLAIN[1:] + PLAIN[1:3]), st.permutations(range(3)))
def test_the_order_of_rows_and_columns_does_not_matter(rows, order):
    found = teams(saved([[row[index] for index in order] for row in [PLAIN[0], *rows]]))
    assert {team: sorted(names) for team, names in found.items()} == TEAMS
