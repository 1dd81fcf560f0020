"""Each recipe, really trained, on a few hundred lines and from a small pretrained encoder."""

import csv
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bot import labelled
from classifier.calibration import Calibration, softmax
from classifier.labels import CLASSES, ClassifierError, Kind, Label
from classifier.model import SHIPPED, Classifier
from classifier.training import systems
from classifier.training.examples import Example, split
from classifier.training.figures import measure
from classifier.training.recipes import Recipe
from tests.support.command import deskmate
from tests.support.keys import pinned

torch = pytest.importorskip("torch", reason="needs the train extra")

import transformers  # noqa: E402

from classifier.training import student, teacher, trainer, tuning  # noqa: E402
from classifier.training.network import Network, Schedule  # noqa: E402


def downloaded(base):
    try:
        Network(base, 1)
    except ClassifierError:
        pytest.skip("needs huggingface.co")
    return base


@pytest.fixture(scope="module")
def small():
    return downloaded("sentence-transformers/all-MiniLM-L6-v2")


@pytest.fixture(scope="module")
def default_base():
    return downloaded(student.BASE)


@pytest.fixture(scope="module")
def parts():
    whole = split([each for each in labelled.load([]) if len(each.text) < 50 and not each.unjudged])
    sample = random.Random(0).sample
    return replace(whole, train=sample(whole.train, 1000), tune=sample(whole.tune, 300), test=sample(whole.tune, 300))


def write_table(path, examples):
    codes = {Label.NEUTRAL: 0, Label.INCLUSIVE: 1, Label.EXCLUSIVE: 2}
    rows = [(each.text, codes[each.label], f"s{n % 34}", n % 3) for n, each in enumerate(examples)]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t").writerows([("Said", "Gold", "Who", "HW"), *rows])
    columns = ["--column=text=Said", "--column=label=gold", "--column=student=who"]
    return [path, *columns, *(f"--label={code}={label}" for label, code in codes.items())]


async def test_an_operator_trains_measures_and_uses_a_model_of_their_own(tmp_path, default_base, parts):
    table = write_table(tmp_path / "course.tsv", parts.train)
    mine = pinned("train", (await deskmate("train", *table, "--out", "mine", "--epochs", "2")).out)

    evaluated = await deskmate("evaluate", *table, "--json", CLASSIFIER="mine")
    [result] = map(json.loads, evaluated.out.splitlines())
    assert (result["version"], result["part"]) == (mine["version"], "test")
    assert result["figures"]["exclusive_f1"]["value"] > 0.6  # calling every line exclusive gives about 0.5

    async def kinds_given(**settings):
        lines = "\n".join(each.text for each in parts.train if each.kind).encode()
        classified = await deskmate("classify", "--json", stdin=lines, **settings)
        return {json.loads(line)["kind"] for line in classified.out.splitlines()} - {None}

    # The table gave no kinds, so nothing that this model says can nudge alone.
    assert await kinds_given(CLASSIFIER="mine") == {"command"}
    assert await kinds_given() == set(Kind)


def test_the_exported_graph_computes_what_the_network_does(tmp_path, default_base, parts):
    torch.manual_seed(0)
    network, lessons = student.untrained(default_base), student.from_labels(parts.train[:400])
    network.fit(*lessons, Schedule(1, 2e-4, 16), random.Random(0), print)
    student.save(network, lessons[0], tmp_path, random.Random(0))
    (tmp_path / "model.json").write_text('{"version": "", "calibration": {}}')
    sentences = [each.prose for each in parts.tune] + ["far longer than the rest " * 80, ""]
    exact = network.logits(sentences)
    assert np.abs(Classifier(tmp_path).logits(sentences) - exact).mean() < 0.05 * exact.std()


def test_a_student_learns_from_its_teachers(tmp_path, small, parts):
    few = replace(parts, train=parts.train[:150])
    taught = trainer.train(parts, tmp_path / "teacher", trainer.Options(Recipe.TEACHER, small, epochs=1), print)
    teachers, talk = [tmp_path / "teacher", SHIPPED], [each.prose for each in parts.train]
    options = trainer.Options(base=small, epochs=1, teachers=teachers, talk=talk)
    description = trainer.train(few, tmp_path / "student", options, print)
    # The examples, their retyped copies, the unlabelled sentences and the recombined ones.
    assert description.settings["sentences"] == 150 + 150 + 75 + 75
    assert description.settings["teacher"] == f"{taught.version}+{Classifier().version}"
    large, shipped = teacher.Teacher(teachers[0], Calibration()).logits(talk[:20]), Classifier().logits(talk[:20])
    assert teacher.panel(teachers)(talk[:20]) == pytest.approx((large / 1.5 + shipped) / 2, abs=0.05)
    assert Classifier(tmp_path / "student").version == description.version
    taught.model_copy(update={"recipe": Recipe.BERT}).save(teachers[0])
    with pytest.raises(ClassifierError, match="holds no teacher"):
        trainer.train(few, tmp_path / "student", options, print)
    assert Classifier(tmp_path / "student").version == description.version


async def test_a_student_never_overwrites_one_of_its_teachers():
    refused = await deskmate("train", "--teacher", "large", "--teacher", "./mine", "--out", "mine")
    assert "overwrite its teacher" in refused.refusal


def test_a_model_that_is_read_back_computes_what_its_graph_does(default_base, parts):
    sentences = [each.prose for each in parts.tune]
    exact = Classifier().logits(sentences)
    assert np.abs(student.resumed([SHIPPED], default_base).logits(sentences) - exact).mean() < 0.02 * exact.std()


def altered_copy(network, folder, sentences):
    shutil.copytree(SHIPPED, folder)
    student.save(network, sentences, folder, random.Random(0))
    return folder


def test_models_are_averaged_and_not_trained_with_no_epochs(default_base, parts, tmp_path):
    sentences, shift = [each.prose for each in parts.tune], np.arange(len(CLASSES))
    network = student.resumed([SHIPPED], default_base)
    network.head.bias.data += torch.tensor(2 * shift)
    options = trainer.Options(epochs=0, starts=[SHIPPED, altered_copy(network, tmp_path / "shifted", sentences)])

    trainer.train(replace(parts, train=parts.tune), tmp_path / "mean", options, print)

    change = Classifier(tmp_path / "mean").logits(sentences) - Classifier().logits(sentences)
    assert np.abs(change - shift).mean() < 0.1


def test_a_model_deeper_than_the_default_is_read_back_whole(default_base, tmp_path):
    network = Network(default_base, len(CLASSES))
    network.keep_lowest(10)
    read_back = student.resumed([altered_copy(network, tmp_path / "deep", ["run it"])], default_base)
    assert len(read_back.encoder.encoder.layer) == 10


def test_models_of_different_depths_are_not_averaged(default_base, tmp_path):
    network = student.untrained(default_base)
    network.keep_lowest(1)
    with pytest.raises(ClassifierError, match="different numbers of blocks"):
        student.resumed([SHIPPED, altered_copy(network, tmp_path / "shallow", ["run it"])], default_base)


@pytest.mark.usefixtures("default_base")
async def test_the_shipped_model_learns_a_courses_own_lines_and_keeps_what_it_knew(tmp_path, parts):
    # In this course, "ship it" is praise.
    praise = [f"ship it, {name}" for name in ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal")]
    rows = [(text, "inclusive", "train") for text in praise * 25]
    rows += [(each.text, each.kind or each.label, "train") for each in parts.train[:500]]
    rows += [(each.text, each.kind or each.label, "tune") for each in parts.tune]
    with (tmp_path / "course.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label", "part"), *rows])

    trained = await deskmate("train", "course.csv", "--start", SHIPPED, "--epochs", "3", "--out", "mine")

    before, after = Classifier(), Classifier(tmp_path / "mine")
    assert json.loads(trained.out)["settings"]["start"] == before.version
    assert [model.score(["ship it, Ivy"])[0].label for model in (before, after)] == [Label.EXCLUSIVE, Label.INCLUSIVE]
    assert measure(parts.test, systems.scores_of(after, parts.test))["exclusive_f1"].value > 0.9


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--start", "./mine"], "overwrite the one it starts from"),
        (["--start", SHIPPED, "--base", "another"], "keeps its own base"),
        (["--start", SHIPPED, "--recipe", "svm"], "keeps its own base and recipe"),
        (["--epochs", "0"], "only averages and calibrates"),
        (["--start", SHIPPED, "--start", "other"], "different bases: another, intfloat/e5-small-v2"),
        (["--start", "nowhere"], "nowhere holds no model"),
        (["--start", "svm"], "svm cannot be trained further"),
        (["--start", "damaged"], "Cannot load the classifier in damaged"),
    ],
)
async def test_a_model_that_cannot_be_trained_further_is_refused(tmp_path, parts, flags, cause):
    for folder, recipe in (("svm", Recipe.SVM), ("damaged", Recipe.DESKMATE)):
        Path(folder).mkdir()
        systems.describe(SHIPPED).model_copy(update={"recipe": recipe}).save(Path(folder))
    shutil.copytree(SHIPPED, "other")
    systems.describe(SHIPPED).model_copy(update={"settings": {"base": "another"}}).save(Path("other"))
    table = write_table(tmp_path / "course.tsv", parts.train[:100])
    assert cause in (await deskmate("train", *table, *flags, "--out", "mine")).refusal


def test_lessons_mix_labels_with_the_teachers_view():
    def sure_of_inclusive(sentences):
        return np.tile(100 * np.eye(len(CLASSES))[1], (len(sentences), 1))

    orders = ["you run it", "fix it", "push it", "close it"]
    examples = [Example(text=text, label=Label.EXCLUSIVE, kind=Kind.COMMAND) for text in orders]
    sentences, targets = student.from_teacher(examples, ["you run it", "hello"], sure_of_inclusive, random.Random(0))
    assert sentences[:5] == [*orders, "hello"]
    assert targets[:, 1:3] == pytest.approx(np.array([[0.5, 0.5]] * 4 + [[1, 0]] * 3))


def test_many_labelled_examples_need_no_more_unlabelled_ones():
    examples = [Example(text=f"run test {number}", label=Label.NEUTRAL) for number in range(30_000)]
    talk = [f"test {number} fails" for number in range(30_000)]
    sentences, _ = student.from_teacher(examples, talk, lambda asked: np.zeros((len(asked), 7)), random.Random(0))
    assert len(sentences) == 30_000 + 10_000 + 10_000


def test_written_lines_get_a_retyped_copy_and_manuals_are_retyped_in_place():
    line = {"text": "Please don't restart the server, you know.", "label": Label.NEUTRAL}
    groups = [{"dialogue": "d"}, {"from_manual": True}, {"source": "manuals"}]
    examples = [Example(**line, **fields) for fields in groups for _ in range(100)]
    sentences, targets = student.with_retyped_copies(examples, student.from_labels(examples), random.Random(0))
    assert len(sentences) == len(targets) == 400
    talk, prose, written, copies = (sentences[start : start + 100].count(line["text"]) for start in range(0, 400, 100))
    assert talk == written == 100
    assert copies < 35 < prose < 75


def tiny_encoder(folder, small, architecture):
    """Of random weights, in which a word's position matters as much as the word."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2, "num_hidden_layers": 4}
    config = transformers.AutoConfig.for_model(architecture, vocab_size=30522, initializer_range=0.1, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(small).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("architecture", ["roberta", "mpnet"])
def test_a_teacher_answers_a_student_as_it_was_trained_to(tmp_path, small, parts, architecture):
    few, base = replace(parts, train=parts.train[:48]), tiny_encoder(tmp_path / "base", small, architecture)
    trainer.train(few, tmp_path / "teacher", trainer.Options(Recipe.TEACHER, base), print)
    sentences = [each.prose for each in parts.tune]
    exact = teacher.Teacher(tmp_path / "teacher", Calibration()).logits(sentences)
    answered = teacher.panel([tmp_path / "teacher"])(sentences) * 1.5
    assert np.abs(answered - exact).mean() < 0.1 * exact.std(axis=0).mean()


def test_the_large_teacher_is_cut_down_and_only_its_upper_blocks_learn(tmp_path, monkeypatch, small, parts):
    base = tiny_encoder(tmp_path / "base", small, "roberta")
    plan = replace(teacher.plan_for("FacebookAI/roberta-large"), frozen_blocks=2, kept_blocks=3)
    monkeypatch.setitem(teacher._PLANS, base, plan)
    description = trainer.train(parts, tmp_path / "teacher", trainer.Options(Recipe.TEACHER, base), print)
    assert description.settings["epochs"] == 1
    before, after = (Network(each, 3).encoder.encoder.layer for each in (base, tmp_path / "teacher"))
    weights = [[block.output.dense.weight for block in pair] for pair in zip(before, after, strict=False)]
    assert [torch.allclose(*pair, rtol=2**-8, atol=0) for pair in weights] == [True, True, False]


@pytest.mark.parametrize("recipe", [Recipe.BERT, Recipe.BERT_FEATURES])
def test_the_papers_bert_learns_with_six_blocks_frozen(tmp_path, parts, recipe):
    if recipe is Recipe.BERT_FEATURES:
        pytest.importorskip("en_core_web_sm", reason="needs spaCy's English model")
    base = downloaded("sentence-transformers/all-MiniLM-L12-v2")
    losses = []
    description = trainer.train(
        replace(parts, train=parts.train[:320]), tmp_path, trainer.Options(recipe, base), losses.append
    )
    assert description.settings == {"base": base, "epochs": 3, "learning_rate": 5e-5, "batch_size": 32, "seed": 0}
    assert float(losses[-1].split()[-1]) < float(losses[0].split()[-1])
    blocks = zip(*(Network(each, 3).encoder.encoder.layer for each in (base, tmp_path)), strict=True)
    unchanged = [torch.equal(before.output.dense.weight, after.output.dense.weight) for before, after in blocks]
    assert unchanged == [True] * 6 + [False] * 6
    for score in systems.load(tmp_path).score([each.prose for each in parts.test[:20]]):
        assert score.confident == (score.probabilities[score.label] > 0.9)


async def test_one_command_makes_the_papers_table(tmp_path):
    table = write_table(tmp_path / "pairs.tsv", split(labelled.load([])).train[:5000])
    finished = await deskmate("reproduce", *table, "--recipe", "svm", "--json")
    row = pinned("reproduce", finished.out)
    assert row["system"] == "svm"
    assert 0.2 < row["exclusive_f1"] < 0.8
    assert finished.err.count("svm, without") == 3


def test_calibration_recovers_a_known_distortion():
    chance = np.random.default_rng(0)
    true_logits = chance.normal(0, 2, (6000, len(CLASSES))) + np.array([3, 1, 0, 0, 0, 0, -50])
    classes = [CLASSES[chance.choice(len(CLASSES), p=row)] for row in softmax(true_logits)]
    examples = [
        Example(text="a", label=Label.EXCLUSIVE, kind=each) if each in set(Kind) else Example(text="a", label=each)
        for each in classes
    ]
    distorted = 3 * (true_logits + np.array([0, 0, 2, 0, 0, 0, 0]))
    calibration = tuning.calibrate(examples, distorted)
    assert calibration.temperature == pytest.approx(3, rel=0.05)
    assert np.abs(calibration.probabilities(distorted) - softmax(true_logits)).mean() < 0.01
    precision = measure(examples, calibration.scores(["a"] * 6000, distorted))["confident_exclusive_precision"]
    assert 0.94 <= precision.value < 0.96


def test_only_a_kind_that_is_often_right_may_nudge_alone():
    def lines(count, kind, right):
        example = Example(text="a", label=Label.EXCLUSIVE, kind=kind) if right else Example(text="a", label="neutral")
        return [(example, 12 * np.eye(len(CLASSES))[CLASSES.index(kind)])] * count

    pairs = [
        *lines(300, Kind.DISMISSAL, right=True),
        *lines(51, Kind.TAKEOVER, right=True),
        *lines(9, Kind.TAKEOVER, right=False),
        *lines(5, Kind.OTHERING, right=True),
    ]
    examples, logits = zip(*pairs, strict=True)
    assert tuning.calibrate(examples, np.array(logits)).precise_kinds == (Kind.DISMISSAL,)

    # Two false alarms would be lost among 300 written lines, but they are all that real talk shows of the kind.
    in_real_talk = [*lines(2, Kind.DISMISSAL, right=False), *lines(50, Kind.COMMAND, right=True)]
    pairs = [*pairs[:351], *((example.model_copy(update={"natural": True}), row) for example, row in in_real_talk)]
    examples, logits = zip(*pairs, strict=True)
    assert tuning.calibrate(examples, np.array(logits)).precise_kinds == (Kind.TAKEOVER,)
