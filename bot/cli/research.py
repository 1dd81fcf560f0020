"""The flags of the commands that train and measure classifiers."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from bot.cli.options import AsJson
from bot.errors import Refusal
from classifier.training.recipes import Recipe

if TYPE_CHECKING:
    from bot.labelled import Layout

app = typer.Typer()

_TABLES = "Labelled CSV, TSV, xlsx or JSON Lines files, or folders of them."
Files = Annotated[list[Path] | None, typer.Argument(help=f"{_TABLES} Without any, Deskmate's own written lines.")]
Corpora = Annotated[Path | None, typer.Option(help="A folder of the public corpora: adds Deskmate's labels for them.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="ROLE=HEADING",
        help="Which column has the text, label, kind, dialogue, student, assignment or part.",
    ),
]
Spellings = Annotated[
    list[str] | None, typer.Option("--label", metavar="SPELLING=LABEL", help="What a label means, as in 2=exclusive.")
]
Base = Annotated[str | None, typer.Option(help="The encoder to start from, if not the recipe's own.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1)]


@app.command()
def train(
    out: Annotated[Path, typer.Option(help="The folder to write the model to.")],
    files: Files = None,
    recipe: Recipe = Recipe.DESKMATE,
    teacher: Annotated[
        list[Path] | None,
        typer.Option(help="A model of the teacher or the default recipe, to learn from. Repeat it to average several."),
    ] = None,
    start: Annotated[
        list[Path] | None,
        typer.Option(help="A model of the default recipe, to train further. Repeat it to average several."),
    ] = None,
    sample: Annotated[int | None, typer.Option(min=100, help="Train on only this many examples, at random.")] = None,
    corpora: Corpora = None,
    manuals: Annotated[
        Path | None, typer.Option(help="A folder of unpacked Debian manuals: adds Deskmate's labels for them.")
    ] = None,
    columns: Columns = None,
    spellings: Spellings = None,
    base: Base = None,
    epochs: Annotated[
        int | None, typer.Option(min=0, help="If not the recipe's own. With --start, 0 only averages and calibrates.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Train a classifier: Deskmate's own, or one of the systems of Ubani et al."""
    from bot import labelled
    from classifier.training import examples, public
    from classifier.training.manuals import labelled_prose

    if teacher and recipe is not Recipe.DESKMATE:
        raise Refusal(f"The recipe {recipe} takes no teacher. Leave out --teacher or --recipe.")
    if start and (base or recipe is not Recipe.DESKMATE):
        raise Refusal("A model that is trained further keeps its own base and recipe. Leave out --base and --recipe.")
    if epochs == 0 and (teacher or not start):
        raise Refusal("--epochs 0 only averages and calibrates trained models. Give --start, and no --teacher.")
    if out.resolve() in [folder.resolve() for folder in start or ()]:
        raise Refusal("The new model would overwrite the one it starts from. Give --out another folder.")
    if out.resolve() in [folder.resolve() for folder in teacher or ()]:
        raise Refusal("The student would overwrite its teacher. Give --out another folder.")
    public_talk = public.read_corpora(corpora)
    rows = labelled.load(files or [], public_talk, _layout(columns, spellings), _tell)
    with _needing_the_extra():
        from classifier.training import trainer
    parts = examples.split([*rows, *(labelled_prose(manuals, _tell) if manuals else ())])
    if sample and sample < len(parts.train):
        parts = replace(parts, train=random.Random(seed).sample(parts.train, sample))
    talk = public.training_talk(public_talk) if teacher else []
    options = trainer.Options(recipe, base, epochs, seed, teacher or (), talk, start or ())
    typer.echo(trainer.train(parts, out, options, _tell).model_dump_json(indent=2))


@app.command()
def evaluate(
    context: typer.Context,
    files: Files = None,
    models: Annotated[
        list[Path] | None,
        typer.Option("--model", help="A trained model; repeat it to compare. Default: the one in use."),
    ] = None,
    part: Annotated[Literal["test", "tune", "all"], typer.Option(help="Which rows to measure.")] = "test",
    corpora: Corpora = None,
    columns: Columns = None,
    spellings: Spellings = None,
    details: Annotated[bool, typer.Option("--details", help="Every figure, with its counts and interval.")] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Where to write the first model's reliability plot, as PNG.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare classifiers on labelled sentences, in one table."""
    from bot import labelled
    from bot.cli.evaluate import compare
    from classifier.model import SHIPPED
    from classifier.training.public import read_corpora

    models = models or [context.obj.classifier or SHIPPED]
    # The shipped model has seen none of a user's rows, so all of them can test it.
    unsplit_part: Literal["test"] | None = "test" if models == [SHIPPED] else None
    layout = _layout(columns, spellings)
    examples = labelled.load(files or [], read_corpora(corpora), layout, _tell, unsplit_part=unsplit_part)
    with _needing_the_extra():
        compare(examples, models, part, plot, details=details, as_json=as_json)


@app.command()
def reproduce(
    files: Annotated[list[Path], typer.Argument(help=f"{_TABLES} Each row names its student and assignment.")],
    recipes: Annotated[
        list[Recipe] | None, typer.Option("--recipe", help="Repeat it for several. Default: the paper's three.")
    ] = None,
    columns: Columns = None,
    spellings: Spellings = None,
    base: Base = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="If not the recipe's own.")] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Make Table 5 of Ubani et al.: split by student, with each assignment left out in turn."""
    from bot import labelled
    from classifier.training.paper.protocol import folds

    examples = labelled.load(files, None, _layout(columns, spellings), _tell, also_needed=("student", "assignment"))
    parts = folds(examples, seed)
    with _needing_the_extra():
        from bot.cli.reproduce import print_table_5
        from classifier.training.trainer import Options
    chosen = recipes or [Recipe.SVM, Recipe.BERT, Recipe.BERT_FEATURES]
    print_table_5(parts, [Options(recipe, base, epochs, seed) for recipe in chosen], _tell, as_json=as_json)


@app.command()
def pmi(
    files: Files = None,
    top: Annotated[int, typer.Option(min=1, help="How many n-grams for each label.")] = 3,
    min_sentences: Annotated[int, typer.Option(min=1, help="Rarer terms are left out.")] = 20,
    tags: Annotated[bool, typer.Option("--tags", help="Parts of speech and dependencies, not n-grams.")] = False,
    corpora: Corpora = None,
    columns: Columns = None,
    spellings: Spellings = None,
    as_json: AsJson = False,
) -> None:
    """List the n-grams that go most with each label, as in Table 6 of Ubani et al."""
    from bot import labelled
    from bot.cli.tables import print_rows
    from classifier.training.paper import pmi
    from classifier.training.public import read_corpora

    examples = labelled.load(files or [], read_corpora(corpora), _layout(columns, spellings), _tell)
    with _needing_the_extra():
        found = pmi.telling_tags(examples, min_sentences) if tags else pmi.top_ngrams(examples, top, min_sentences)
    if not found:
        raise Refusal(f"No term is in {min_sentences} sentences. Add more, or lower --min-sentences.")
    print_rows([asdict(each) for each in found], as_json=as_json)


def _layout(columns: list[str] | None, spellings: list[str] | None) -> "Layout":
    from bot.labelled import Layout

    def pairs(given: list[str] | None, option: str) -> dict[str, str]:
        split = [[side.strip().casefold() for side in each.split("=", 1)] for each in given or []]
        if not all(len(sides) == 2 and sides[1] for sides in split):
            raise Refusal(f"{option} takes two names around an equals sign. See `deskmate train --help`.")
        return dict(split)

    return Layout(pairs(columns, "--column"), pairs(spellings, "--label"))


def _tell(line: str) -> None:
    typer.echo(line, err=True)


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise Refusal(
            f"This needs {error.name}. Install Deskmate again with its train extra. In a checkout: "
            "pip install -e '.[train]'"
        ) from error
