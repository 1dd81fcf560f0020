"""Loads a model folder, whichever recipe wrote it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from pydantic import BaseModel, ValidationError

from classifier.calibration import Calibration
from classifier.labels import ClassifierError, Score, highest_ranking
from classifier.model import DESCRIPTION, Classifier
from classifier.training.examples import Example
from classifier.training.recipes import Recipe


class Description(BaseModel):
    """A model folder's `model.json`."""

    recipe: Recipe
    version: str
    settings: dict[str, Any]
    examples: int
    calibration: Calibration | None = None

    def save(self, folder: Path) -> None:
        (folder / DESCRIPTION).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


class System(Protocol):
    def score(self, sentences: Sequence[str]) -> list[Score]: ...


def scores_of(system: System, examples: Sequence[Example]) -> list[Score]:
    """A model that the bot can run reads each example as the bot would read it in a message."""
    if isinstance(system, Classifier):
        messages = system.score_messages([example.text for example in examples])
        return [highest_ranking(score for _, score in scored) for scored in messages]
    return system.score([example.prose for example in examples])


def describe(folder: Path) -> Description:
    try:
        return Description.model_validate_json((folder / DESCRIPTION).read_bytes())
    except (OSError, ValidationError) as error:
        raise ClassifierError(f"{folder} holds no model. Name a folder that `deskmate train` wrote.") from error


def load(folder: Path) -> System:
    """Only the default recipe's models run without the `train` extra, so the others are imported when needed."""
    match (description := describe(folder)).recipe:
        case Recipe.DESKMATE:
            return Classifier(folder)
        case Recipe.TEACHER:
            from classifier.training.teacher import Teacher

            return Teacher(folder, description.calibration or Calibration())
        case Recipe.SVM:
            from classifier.training.paper.svm import Svm

            return Svm(folder)
        case Recipe.BERT | Recipe.BERT_FEATURES:
            from classifier.training.paper.bert import Bert

            return Bert(folder, linguistic=description.recipe is Recipe.BERT_FEATURES)
