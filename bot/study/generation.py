"""Asks a system for its reply at each point."""

import re
from collections.abc import Callable
from dataclasses import replace

from bot.errors import Refusal
from bot.partner import exercise as exercises
from bot.partner.exercise import Exercise
from bot.partner.models.choice import DEFAULT_MODEL
from bot.partner.models.client import ModelUnavailable
from bot.partner.systems import Said, open_system
from bot.settings import Settings
from bot.study.folder import Folder
from bot.study.records import Dialogue, Generated, Point, Reply, Study


def source_name(study: Study, system: str, wanted: str | None) -> str:
    recorded = {point.recorded.source for point in study.points}
    name = wanted.casefold() if wanted else f"{system}-generated" if system in recorded else system
    if not re.fullmatch(r"\w[\w.-]{0,39}", name):
        raise Refusal("The name becomes a file's name. Give --name up to 40 letters, digits, dots and hyphens.")
    if name in recorded:
        raise Refusal(f"Recorded replies already have the source {name}. Give another --name.")
    return name


async def generate(folder: Folder, settings: Settings, system: str, name: str, progress: Callable[[int], None]) -> int:
    """Saves after each reply, and passes over points that have one. Returns how many are new."""
    study = folder.study
    model = settings.llm_model or (f"the model at {settings.llm_url.host}" if settings.llm_url else DEFAULT_MODEL)
    saved = folder.generated().get(name) or Generated(system=system, model=model, replies={})
    if (saved.system, saved.model) != (system, model):
        raise Refusal(f"{name} holds replies from the {saved.system} system with {saved.model}. Give another --name.")
    # In each dialogue's own order, so that the model can reuse the start of its prompt.
    owed = sorted((it for it in study.points if it.id not in saved.replies), key=lambda it: (it.dialogue, it.turn))
    if not owed:
        return 0
    tasks = {point.dialogue: _exercise(study.dialogues[point.dialogue]) for point in owed}
    try:
        async with open_system(settings, bare=system == "bare") as partner:
            for point in owed:
                reply = await partner.reply(tasks[point.dialogue], _history(study, point))
                saved.replies[point.id] = Reply(source=name, text=reply.text, code=reply.code, details=reply.details)
                folder.save_generated(name, saved)
                progress(len(saved.replies))
    except ModelUnavailable as error:
        kept = f"{len(saved.replies)} of {len(study.points)} replies are saved"
        raise Refusal(f"{error} {kept}, and the same command goes on from there.") from error
    return len(owed)


def _exercise(dialogue: Dialogue) -> Exercise:
    task, starter = dialogue.task or "", dialogue.starter or ""
    if dialogue.exercise is None:
        return Exercise(task, starter)
    # A shipped name, or else the absolute path that `draw` recorded.
    found = exercises.shipped(dialogue.exercise) or exercises.load(dialogue.exercise)
    return replace(found, task=task, starter=starter)


def _history(study: Study, point: Point) -> list[Said]:
    replier = study.replier(point)
    return [Said(turn.speaker == replier, turn.text, turn.code, turn.move) for turn in study.history(point)]
