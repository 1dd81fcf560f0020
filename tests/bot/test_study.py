"""`deskmate study`, from transcripts to Table 3."""

import csv
import json
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from aiohttp import web
from openpyxl import load_workbook
from typer.testing import CliRunner

from adapters.platform import AdapterError
from bot.cli.study import app
from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.settings import Settings
from bot.study import encoder
from bot.study.folder import Folder
from bot.study.records import Generated, Reply
from tests.support.command import deskmate
from tests.support.keys import pinned
from tests.support.model_server import LINES, ModelServer

TASK = "Write total(prices), which adds up a list."
STARTER = "def total(prices):\n    pass\n"


def study(*arguments):
    """In this process, which is many times faster."""
    result = CliRunner().invoke(app, list(map(str, arguments)), obj=Settings(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return pinned(f"study {arguments[0]}", result.stdout) if "--json" in arguments else result.stdout


def refusal(*arguments):
    with pytest.raises((Refusal, AdapterError)) as raised:
        study(*arguments)
    return str(raised.value)


def transcript(name, turns, **more):
    file = Path("talks") / f"{name}.json"
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"task": TASK, "starter": STARTER, "turns": turns, "unknown": 1} | more))


def talk(count, source=None):
    """Zelda and Quentin take turns. Every fifth changes the code, and lengths vary."""
    return [
        {"speaker": ("Zelda", "Quentin")[n % 2], "text": f"remark {n} " + "so on " * (n % 7), "move": "secret_move"}
        | ({"code": f"{STARTER}step = {n}\n"} if n % 5 == 0 else {})
        | ({"source": source} if n % 2 and source else {})
        for n in range(count)
    ]


def add_system(name, text, points=None):
    folder = Folder(Path("s"))
    replies = {point.id: Reply(source=name, text=text, code=STARTER) for point in folder.study.points[:points]}
    folder.save_generated(name, Generated(system="bare", model="test", replies=replies))


def rows_of(rater):
    return list(load_workbook(f"s/sheets/{rater}.xlsx")["Ratings"].iter_rows())


def fill(rater, answer):
    """`answer` is given the key's entry for each reply, and returns the cells to its right."""
    key, book = Folder(Path("s")).key(), load_workbook(f"s/sheets/{rater}.xlsx")
    rows = [row for row in book["Ratings"].iter_rows() if row[0].value in key]
    for row in rows:
        for cell, value in zip(row[2:], answer(key[row[0].value]), strict=False):
            cell.value, cell.data_type = value, "s"
    book.save(f"s/sheets/{rater}.xlsx")
    return rows


@pytest.fixture(autouse=True)
def no_download(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    try:
        encoder.load(folder)
    except Refusal as error:
        pytest.skip(f"needs huggingface.co: {error}")
    return folder


@pytest.fixture
def ten_points():
    transcript("one", talk(30))
    study("draw", "talks", "--out", "s", "--points", 10)


def test_points_follow_the_dialogues_in_length_code_change_and_position():
    transcript("one", talk(310))
    drawn = []
    for seed in (0, 1, 0):
        study("draw", "talks", "--out", "s", "--points", 60, "--min-history", 10, "--seed", seed)
        points = Folder(Path("s")).study.points
        drawn.append({point.turn for point in points})
        assert len(drawn[-1]) == 60
        assert min(drawn[-1]) >= 10
        assert sum(turn % 5 == 0 for turn in drawn[-1]) == 12
        assert all(18 <= count <= 22 for count in Counter(point.position for point in points).values())
        assert 23 <= sum(turn % 7 < 3 for turn in drawn[-1]) <= 28
    assert drawn[0] == drawn[2] != drawn[1]


def test_only_turns_with_a_source_are_drawn_and_as_many_for_each():
    transcript("long", talk(40, "full"))
    transcript("short", talk(8, " Bare"))
    drawn = study("draw", "talks", "talks/long.json", "--out", "talks/s", "--points", 30, "--json")
    assert drawn == {"points": 8, "asked": 30, "dialogues": 2, "sources": {"bare": 4, "full": 4}}
    assert all(point.turn % 2 for point in Folder(Path("talks/s")).study.points)
    assert "No turn from bare" in refusal("draw", "talks", "--out", "talks/s", "--min-history", 9)


def test_a_table_is_read_as_people_save_it():
    table = 'Our sessions\n\nDialogue;Speaker;Text;Code;Task\n1;Ann;café?;;Add\n1;Bo;oui;"x = 1\ny = 2";\n1;ANN;ok;;\n'
    Path("talks.CSV").write_bytes(table.replace("\n", "\r\n").encode("cp1252"))
    study("draw", "talks.CSV", "--out", "s")
    found = Folder(Path("s")).study
    dialogue = found.dialogues["1"]
    assert (dialogue.task, dialogue.turns[0].text) == ("Add", "café?")
    assert dialogue.turns[0].speaker == dialogue.turns[2].speaker
    assert {point.recorded.text: point.recorded.code for point in found.points} == dict.fromkeys(
        ("oui", "ok"), "x = 1\ny = 2"
    )


def test_an_exercise_is_shipped_or_beside_its_transcript():
    transcript("shipped", talk(2), exercise="word-count", task=None, starter=None)
    transcript("own", talk(2), exercise="sums", task=None)
    Path("talks/sums").mkdir()
    Path("talks/sums/task.md").write_text("Add them.")
    study("draw", "talks", "--out", "s")
    dialogues = Folder(Path("s")).study.dialogues
    assert dialogues["own"].task == "Add them."
    assert dialogues["shipped"].starter == exercises.load("word-count").starter


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "{", "a.json is not JSON"),
        ("a.json", "[]", "not a JSON object"),
        ("a.json", '{"task": "t", "turns": [{"speaker": "a", "text": ""}, {"text": ""}]}', "turn 2 speaker"),
        ("a.json", '{"turns": []}', "neither a task nor an exercise"),
        ("a.json", '{"exercise": "absent", "turns": []}', "a.json: There is no exercise"),
        ("a.json", '{"task": "t", "turns": []}', "No turn answers"),
        ("a.csv", "dialogue,text\n1,hi", 'no column called "speaker"'),
        ("a.csv", "dialogue,speaker,text\n1,a,hi\n,b,hello", "line 3: no dialogue"),
    ],
)
def test_a_bad_transcript_is_named_with_the_cause(name, content, cause):
    Path(name).write_text(content)
    assert cause in refusal("draw", name, "--out", "s")
    assert not Path("s").exists()


def test_workbooks_give_no_source_away():
    transcript("xylo", talk(40, "xylo"))
    transcript("yarrow", talk(40, "yarrow"))
    study("draw", "talks", "--out", "s", "--points", 24)
    add_system("zebra", "Shall we loop?")
    made = study("sheets", "s", "--raters", 3, "--overlap", 2, "--json")["sheets"]
    assert [(each["points"], each["replies"]) for each in made] == [(16, 32)] * 3
    assert sorted(file.name for file in Path("s/sheets").iterdir()) == [f"rater-{n}.xlsx" for n in (1, 2, 3)]
    folder = Folder(Path("s"))
    key, points = folder.key(), {point.id: point for point in folder.study.points}
    assert set(Counter((each.point, each.source) for each in key.values()).values()) == {2}
    for each in made:
        with zipfile.ZipFile(each["file"]) as archive:
            everything = b"".join(map(archive.read, archive.namelist())).lower()
        assert not [
            word for word in (b"xylo", b"yarrow", b"zebra", b"quentin", b"zelda", b"secret") if word in everything
        ]
        order = [key[row[0].value] for row in rows_of(Path(each["file"]).stem) if row[0].value in key]
        assert Counter(entry.source for entry in order) == {"xylo": 8, "yarrow": 8, "zebra": 16}
        assert {entry.source for entry in order[::2]} == {"xylo", "yarrow", "zebra"}
        turns = [points[entry.point].turn for entry in order if entry.source == "xylo"]
        assert turns == sorted(turns)


def test_a_point_shows_the_task_a_summary_ten_turns_the_code_and_edits():
    turns = talk(16)
    turns[14]["details"] = "2 tests pass"
    transcript("one", turns)
    study("draw", "talks", "--out", "s", "--min-history", 15)
    study("sheets", "s", "--raters", 1)
    labels, texts = zip(*((row[0].value, row[1].value) for row in rows_of("rater-1")[3:]), strict=True)
    assert labels[:-1] == ("Task", "Earlier", *["Speaker B", "Speaker A"] * 5, "The code now", "Rate these")
    assert texts[0] == TASK
    assert texts[1].startswith("Turns: 3 by Speaker A, 2 by Speaker B. Changes to the code: 1 by Speaker A.")
    assert "remark 4" in texts[1]
    assert texts[2].startswith("remark 5")
    assert texts[11].endswith("\n2 tests pass")
    assert texts[12] == f"{STARTER}step = 10"
    assert texts[-1].endswith("-step = 10\n+step = 15")
    lists = load_workbook("s/sheets/rater-1.xlsx")["Ratings"].data_validations.dataValidation
    assert [(str(each.sqref), each.formula1) for each in lists][1] == ("D18", '"Yes,Neutral,No"')


def test_text_stays_text_in_a_workbook():
    texts = ["=1+1", "#N/A", "bell\x07 \uffff \ud83d", "word " * 9000 + "end"]
    transcript("one", [{"speaker": "ab"[n % 2], "text": text} for n, text in enumerate(texts)])
    study("draw", "talks", "--out", "s", "--min-history", 3)
    study("sheets", "s")
    cells = [row[1] for row in rows_of("rater-1") if row[1].value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {"=1+1", "#N/A", "bell\ufffd \ufffd ?"} <= {cell.value for cell in cells}
    assert "".join(cell.value for cell in cells).endswith(texts[-1])
    assert max(cell.parent.row_dimensions[cell.row].height or 0 for cell in cells) < 409


def test_work_is_never_overwritten(ten_points):
    study("sheets", "s", "--raters", 3)
    study("sheets", "s", "--raters", 2)
    assert not Path("s/sheets/rater-3.xlsx").exists()
    fill("rater-2", lambda _: ["y"])
    before = Path("s/sheets/rater-2.xlsx").read_bytes()
    assert "rater-2.xlsx has been filled in" in refusal("sheets", "s")
    assert "already holds key.json" in refusal("draw", "talks", "--out", "s")
    assert Path("s/sheets/rater-2.xlsx").read_bytes() == before


def test_sheets_wait_for_a_whole_study(ten_points):
    assert "holds no study" in refusal("sheets", "talks")
    assert "Lower it to 2" in refusal("sheets", "s", "--overlap", 3)
    assert "too few for 30 raters" in refusal("sheets", "s", "--raters", 30)
    add_system("half", "Hm.", points=5)
    assert "half has replied at 5 of 10 points" in refusal("sheets", "s")


def test_ratings_become_table_3_kappa_and_a_tidy_file(ten_points):
    study("sheets", "s", "--raters", 3, "--overlap", 3)

    def rater(coherent_at, yes, no, *rest):
        return lambda entry: [yes if int(entry.point[1:]) in coherent_at else no, *rest]

    fill("rater-1", rater({1, 2, 3, 4, 5}, "Yes", "No", "Neutral", "HUMAN", "=cmd()"))
    fill("rater-2", rater({1, 2, 3, 4, 5}, " y ", "N", "not  collaborative", "ai"))
    fill("rater-3", rater({1, 2, 3, 4, 6, 7}, "coherent", "NOT coherent", "neutral ", None))
    found = study("results", "s", "--json")
    assert {row: (share["count"], share["of"]) for row, share in found["sources"]["human"].items()} == {
        "human_like": (10, 20),
        "coherent": (16, 30),
        "collaborative": (0, 30),
        "neutral": (20, 30),
        "not_collaborative": (10, 30),
    }
    assert found["blanks"] == {"coherent": 0, "collaborative": 0, "human_like": 10}
    assert found["agreement"]["coherent"] == pytest.approx({"kappa": 1.8 / 3, "pairs": 3, "same_answer": 0.8})
    assert found["agreement"]["collaborative"]["pairs"] == 2
    assert "53.3% (16/30)" in study("results", "s")
    rows = list(csv.DictReader(Path("s/ratings.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 30
    first = {"rater": "rater-1", "point": "p1", "source": "human", "coherent": "yes", "comment": "'=cmd()"}
    assert rows[0].items() >= first.items()
    assert int(rows[0]["length"]) == len(Folder(Path("s")).study.points[0].recorded.text.strip())


def test_a_returned_sheet_may_be_renamed_copied_or_saved_as_csv(ten_points):
    add_system("model", "Shall we loop?")
    study("sheets", "s")
    fill("rater-2", lambda entry: ["y", "y", "y" if entry.source == "human" else "n"])
    with Path("from Ann.csv").open("w", newline="") as stream:
        csv.writer(stream, delimiter=";").writerows([cell.value for cell in row] for row in rows_of("rater-2"))
    found = study("results", "s", "from Ann.csv", "s/sheets/rater-2.xlsx", "--json")
    assert found["raters"] == {"rater-2": 20}
    assert {source: rows["human_like"]["percent"] for source, rows in found["sources"].items()} == {
        "human": 100,
        "model": 0,
    }
    fill("rater-2", lambda _: ["n"])
    assert "and differ" in refusal("results", "s", "from Ann.csv", "s/sheets")
    add_system("model", "Another reply than the one that was rated.")
    assert "is no reply of this study" in refusal("results", "s", "from Ann.csv")


def test_a_wrong_or_misplaced_rating_names_its_cell(ten_points):
    study("sheets", "s")
    assert "No rating has been filled in" in refusal("results", "s")
    cell = fill("rater-1", lambda _: ["y", "maybe"])[0][3]
    assert f"rater-1.xlsx, cell {cell.coordinate}: 'maybe' does not answer Collaborative?" in refusal("results", "s")
    cell.parent["E4"] = "y"
    cell.parent.parent.save("s/sheets/rater-1.xlsx")
    assert "cell E4 is not beside a reply" in refusal("results", "s")


def test_the_measures_tell_a_peer_from_an_assistant(models):
    Path("home").mkdir()
    Path("home/models").symlink_to(models)
    real = "Um, we could loop over the prices."
    edit = {"speaker": "b", "text": real, "code": STARTER.replace("pass", "sum = 0")}
    transcript("one", [{"speaker": "a", "text": "How do we add up the prices?"}, edit])
    study("draw", "talks", "--out", "s")
    add_system("close", "So, maybe iterate through each price?")
    add_system("far", "Here’s the corrected code for your album page:\n```\num = 1\n```")
    add_system("silent", "")
    close, far, human, silent = study("measure", "s", "--json")["sources"].values()
    assert (human["length"], human["similarity_to_real_reply"]) == (len(real), None)
    assert [(each["assistant_phrases"], each["spoken_markers"]) for each in (human, close, far)] == [
        (0, 1),
        (0, 1),
        (1, 0),
    ]
    assert close["similarity_to_real_reply"] > 0.5 > 0.2 > far["similarity_to_real_reply"]
    assert close["similarity_to_last_turn"] > far["similarity_to_last_turn"]
    assert 0.7 < human["code_similarity"] < close["code_similarity"] == 1
    assert silent["similarity_to_last_turn"] is None
    assert "Universal Sentence Encoder" in study("measure", "s")


def test_measuring_without_the_encoder_says_how_to_get_it(ten_points):
    assert "Check the connection to huggingface.co, or put" in refusal("measure", "s")


async def generate(model_server, *arguments, model="test"):
    settings = {"LLM_URL": f"{model_server.url}/v1", "LLM_MODEL": model, "SANDBOX": "false"}
    return await deskmate("study", "generate", "s", *arguments, **settings)


async def test_generation_keeps_what_it_has_and_resumes():
    transcript("one", talk(8, "human"))
    study("draw", "talks", "--out", "s")
    server = ModelServer()

    @web.middleware
    async def refusing_the_third(request, handler):
        server.status = 401 if len(server.requests) == 2 else 200
        return await handler(request)

    server.app.middlewares.append(refusing_the_third)
    async with server:
        assert "2 of 4 replies are saved" in (await generate(server, "--system", "bare")).refusal
        assert "Give another --name" in (await generate(server, "--system", "bare", model="other")).refusal
        resumed = await generate(server, "--system", "bare", "--json")
    assert pinned("study generate", resumed.out) == {"source": "bare", "replies": 4, "new": 2}
    assert len(server.requests) == 5
    assert all(part in server.last_prompt for part in (TASK, "remark 6", "step = 5"))
    assert not any(part in server.last_prompt for part in ("remark 7", "Zelda"))
    assert {replies[1].text for replies in Folder(Path("s")).replies().values()} <= set(LINES)


async def test_the_full_partner_replies_beside_its_recorded_self(model_server):
    turns = [{"speaker": "student", "text": "Where do we start?"}, {"speaker": "ai", "text": "Hm.", "source": "full"}]
    transcript("one", turns, exercise="word-count", task=None, starter=None)
    study("draw", "talks", "--out", "s")
    assert "already have the source full" in refusal("generate", "s", "--system", "full", "--name", "Full")
    assert "up to 40 letters" in refusal("generate", "s", "--system", "full", "--name", "my/model")
    finished = await generate(model_server, "--system", "full")
    assert "full-generated has replied at all 1 points" in finished.out, finished.err
    [(_, generated)] = Folder(Path("s")).replies().values()
    assert generated.text
    assert generated.code.strip() == exercises.load("word-count").starter.strip()
    assert "Where do we start?" in model_server.last_prompt
