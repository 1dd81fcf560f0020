import pytest

from adapters.platform import AdapterError
from bot import labelled
from bot.errors import Refusal
from bot.labelled import Layout
from classifier.labels import ClassifierError
from classifier.training.examples import split
from tests.support.command import deskmate
from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING, TAKEOVER


def load(tmp_path, text, **layout):
    (tmp_path / "talk.csv").write_text(text)
    told = []
    return labelled.load([tmp_path / "talk.csv"], layout=Layout(**layout), report=told.append), told


def meanings(examples):
    return [(example.text, example.label, example.kind) for example in examples]


def test_the_papers_spellings_and_a_kind_for_a_label_need_no_option(tmp_path):
    examples, told = load(
        tmp_path, "Utterance,Class\ngo,Exclusive Language\nwe,INCLUSIVE\nmine,Takeover\nnot done yet,\n,neutral"
    )
    assert meanings(examples) == [
        ("go", "exclusive", None),
        ("we", "inclusive", None),
        ("mine", "exclusive", "takeover"),
    ]
    assert "skipped 2 of 5 rows" in told[0]


def test_columns_and_spellings_can_be_named(tmp_path):
    examples, _ = load(
        tmp_path,
        "text;What Was Said;gold_code\nwrong;go;-1\nwrong;we;1",
        columns={"text": "what was said", "label": "gold code"},
        spellings={"-1": "exclusive", "1": "inclusive"},
    )
    assert meanings(examples) == [("go", "exclusive", None), ("we", "inclusive", None)]


def test_a_sheet_may_mark_only_what_is_not_neutral(tmp_path):
    examples, _ = load(tmp_path, "text,label\ngo,x\nhi,", spellings={"x": "exclusive", "": "neutral"})
    assert meanings(examples) == [("go", "exclusive", None), ("hi", "neutral", None)]


@pytest.mark.parametrize(("count", "sizes"), [(3, [1, 1, 1]), (17, [13, 2, 2]), (51, [39, 6, 6])])
@pytest.mark.parametrize("group", ["dialogue", "Speaker ID"])
def test_no_dialogue_or_student_is_in_two_parts(tmp_path, group, count, sizes):
    rows = (f"line {number},{('neutral', 'inclusive')[number % 2]},{number % count}" for number in range(500))
    parts = split(load(tmp_path, "\n".join([f"text,label,{group}", *rows]))[0])
    groups = [{each.dialogue or each.student for each in part} for part in (parts.train, parts.tune, parts.test)]
    assert (list(map(len, groups)), len(set.union(*groups))) == (sizes, count)


def test_a_written_line_that_is_held_out_is_not_trained_on(tmp_path):
    table = "text,label,part\nRun it!,exclusive,train\nhi,neutral,train\nwe,inclusive,Training\n"
    table += "ok,neutral,dev\nrun it,exclusive,test"
    assert [example.text for example in split(load(tmp_path, table)[0]).train] == ["hi", "we"]


@pytest.mark.parametrize(
    ("table", "layout", "cause"),
    [
        ("text,label\nhi,neutral\ngo,2", {}, 'line 3: the label "2" is unknown. Say what it means, as in --label "2='),
        ("text,label,kind\nhi,neutral,command", {}, "line 2: only exclusive lines have a kind"),
        ("text,label,part\nhi,neutral,later", {}, 'line 2: the part "later"'),
        ("text,label\nhi,", {}, "no row with both"),
        ("text,label\nhi,1", {"spellings": {"1": "rude"}}, '--label does not know "rude"'),
        ("text,label\nhi,1", {"columns": {"txt": "text"}}, '--column does not know "txt"'),
        ("text,label\nhi,neutral", {}, "0 to tune on"),
    ],
)
def test_bad_data_is_refused_with_the_cause(tmp_path, table, layout, cause):
    with pytest.raises((Refusal, ClassifierError), match=cause):
        split(load(tmp_path, table, **layout)[0])


async def test_evaluate_measures_the_shipped_model_on_every_row_of_a_users_table(tmp_path):
    rows = [(TAKEOVER, "exclusive"), (OTHERING, "neutral"), (INCLUSIVE, "inclusive"), (NEUTRAL, "neutral")]
    (tmp_path / "mine.csv").write_text("text;label\n" + "\n".join(map(";".join, rows)))
    finished = await deskmate("evaluate", "mine.csv", "--plot", "plot.png")
    assert "4 of 4 sentences" in finished.out
    [row] = [line for line in finished.out.splitlines() if line.startswith("| mine")]
    assert row.replace("|", "").split() == [
        "mine",
        "4",
        "shipped",
        *["1.000", "0.500", "1.000", "0.667", "0.500", "1.000", "0.333"],
    ]
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


async def test_a_folder_with_no_model_is_refused(tmp_path):
    assert "holds no model" in (await deskmate("evaluate", "--model", tmp_path)).refusal
    assert "Cannot load the classifier" in (await deskmate("classify", CLASSIFIER=tmp_path)).refusal


def test_a_column_that_is_read_may_not_be_there_twice(tmp_path):
    file = tmp_path / "lines.csv"
    file.write_text("text,label,note,note\nhi,neutral,a,b")
    assert [each.text for each in labelled.load([file])] == ["hi"]
    file.write_text("text,label,part,Part\nhi,neutral,train,test")
    with pytest.raises(AdapterError, match='two columns called "part"'):
        labelled.load([file])
