"""From labelled examples to a model folder, by any recipe."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from classifier.calibration import Calibration
from classifier.labels import ClassifierError
from classifier.model import DESCRIPTION, Classifier
from classifier.training import student, teacher
from classifier.training.examples import Parts
from classifier.training.network import Report, Schedule
from classifier.training.paper import bert, svm
from classifier.training.recipes import Recipe
from classifier.training.systems import Description, describe
from classifier.training.tuning import calibrate


@dataclass(frozen=True)
class Options:
    recipe: Recipe = Recipe.DESKMATE
    base: str | None = None
    epochs: int | None = None
    seed: int = 0
    teachers: Sequence[Path] = ()
    talk: Sequence[str] = ()
    """Unlabelled sentences, for the teachers to label."""
    starts: Sequence[Path] = ()
    """Models of the default recipe, to average and train further."""


def train(parts: Parts, folder: Path, options: Options, report: Report) -> Description:
    """The test part is never read. A model that is in `folder` stays whole until the new one is ready."""
    torch.manual_seed(options.seed)
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:
        draft = Path(scratch)
        settings = _fit(parts, draft, options, report) | {"seed": options.seed}
        description = Description(
            recipe=options.recipe,
            version=_digest(*(file.read_bytes() for file in sorted(draft.iterdir()))),
            settings=settings,
            examples=len(parts.train),
            calibration=Calibration() if options.recipe in (Recipe.DESKMATE, Recipe.TEACHER) else None,
        )
        description.save(draft)
        if description.calibration:
            # From the exported model, which is the one that runs.
            model = Classifier(draft) if options.recipe is Recipe.DESKMATE else teacher.Teacher(draft, Calibration())
            description.calibration = calibrate(parts.tune, model.logits([each.prose for each in parts.tune]), report)
            description.version = _digest(description.model_dump_json(include={"version", "calibration"}).encode())
            description.save(draft)
        for file in sorted(draft.iterdir(), key=lambda file: file.name == DESCRIPTION):
            file.replace(folder / file.name)
    return description


def _fit(parts: Parts, folder: Path, options: Options, report: Report) -> dict[str, Any]:
    def chosen(base: str, schedule: Schedule) -> tuple[str, Schedule]:
        return options.base or base, replace(
            schedule, epochs=schedule.epochs if options.epochs is None else options.epochs
        )

    further: dict[str, Any] = {}
    match options.recipe:
        case Recipe.SVM:
            return svm.train(parts.train, parts.tune, folder, options.seed)
        case Recipe.BERT | Recipe.BERT_FEATURES:
            base, schedule = chosen(bert.BASE, bert.SCHEDULE)
            linguistic = options.recipe is Recipe.BERT_FEATURES
            bert.train(
                parts.train,
                folder,
                linguistic=linguistic,
                base=base,
                schedule=schedule,
                seed=options.seed,
                report=report,
            )
        case Recipe.TEACHER:
            base, schedule = chosen(teacher.BASE, teacher.plan_for(options.base).schedule)
            teacher.train(parts.train, folder, base=base, schedule=schedule, seed=options.seed, report=report)
        case Recipe.DESKMATE:
            chance = random.Random(options.seed)
            if options.starts:
                base, schedule = chosen(_common_base(options.starts), student.FURTHER_SCHEDULE)
                further["start"] = _versions(options.starts)
                network = student.resumed(options.starts, base)
            else:
                base, schedule = chosen(student.BASE, student.SCHEDULE)
                network = student.untrained(base)
            if options.teachers or options.starts:
                network.without_dropout()  # a model's probabilities already keep it from overfitting
            if options.teachers:
                further["teacher"] = _versions(options.teachers)
                report("Asking the teacher")
                lessons = student.from_teacher(parts.train, options.talk, teacher.panel(options.teachers), chance)
            elif options.starts and schedule.epochs:
                lessons = student.from_own_view(parts.train, teacher.panel(options.starts))
            else:
                lessons = student.from_labels(parts.train)
            lessons = student.with_retyped_copies(parts.train, lessons, chance)
            further["sentences"] = len(lessons[0])
            if schedule.epochs:
                network.fit(*lessons, schedule, chance, report)
            student.save(network, lessons[0], folder, chance)
    return {"base": base, **asdict(schedule), **further}


def _common_base(folders: Sequence[Path]) -> str:
    bases: set[str] = set()
    for folder in folders:
        if (description := describe(folder)).recipe is not Recipe.DESKMATE:
            raise ClassifierError(f"{folder} cannot be trained further. Start from a model of the default recipe.")
        Classifier(folder)  # it refuses damaged files
        bases.add(description.settings["base"])
    if len(bases) > 1:
        raise ClassifierError(f"These models have different bases: {', '.join(sorted(bases))}. Start from one of them.")
    return bases.pop()


def _versions(folders: Sequence[Path]) -> str:
    return "+".join(describe(folder).version for folder in folders)


def _digest(*contents: bytes) -> str:
    return hashlib.sha256(b"".join(contents)).hexdigest()[:12]
