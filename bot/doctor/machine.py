"""Checks of the database, the key and the models. None downloads, builds or writes anything."""

import asyncio
import os
import shutil
from asyncio.subprocess import Process
from dataclasses import replace
from pathlib import Path

from bot.doctor.results import Result, Status, failure
from bot.env_file import open_to_others
from bot.partner.models import choice
from bot.partner.models.client import Limits, Model
from bot.partner.sandbox import cache
from bot.partner.sandbox.results import Run, SandboxUnavailable
from bot.partner.sandbox.runner import Sandbox
from bot.settings import Settings
from classifier.model import Classifier
from storage import health
from storage.store import Store

DATABASE, KEY, CLASSIFIER, SANDBOX, MODEL = "Database", "Key", "Classifier", "Sandbox", "Chat model"
SAMPLE_CODE = "print(6 * 7)"
SANDBOX_OFF = Result(SANDBOX, detail="It is switched off, so the partner runs no code.")
_LEAST_FREE_BYTES = 200 * 10**6


async def folder(subject: str, path: Path) -> Result:
    """One that does not exist yet is judged by the nearest that does."""
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        remedy = "Give this user that folder, or set DESKMATE_HOME to another."
        return Result(subject, Status.FAILED, f"{nearest} is not a folder that I can write in.", remedy)
    if (free := shutil.disk_usage(nearest).free) < _LEAST_FREE_BYTES:
        return Result(subject, Status.FAILED, f"{nearest} has only {free // 10**6} MB free.", "Make room on that disk.")
    return Result(subject, detail=str(path))


async def database(store: Store) -> Result:
    await health.check_pages(store)
    return Result(DATABASE)


async def key(store: Store) -> Result:
    if await health.key_fits(store):
        return Result(KEY)
    return Result(KEY, Status.FAILED, "It belongs to another database.", "Restore the key that this one was made with.")


def privacy(subject: str, file: Path) -> Result:
    if open_to_others(file):
        return Result(subject, Status.WARNING, f"Other users can read {file}.", f"Run: chmod 600 {file}")
    return Result(subject)


async def classifier(loaded: Classifier) -> Result:
    await asyncio.to_thread(loaded.score, ["Shall we try it together?"])
    return Result(CLASSIFIER, detail=f"Version {loaded.version}.")


async def classifier_in(settings: Settings) -> Result:
    return await classifier(await asyncio.to_thread(Classifier, settings.classifier))


def sandbox_run(run: Run | None) -> Result:
    if run and run.output.strip() == "42":
        return Result(SANDBOX)
    remedy = "Free 1 GB of memory, or set DESKMATE_SANDBOX=false."
    return Result(SANDBOX, Status.FAILED, "It could not run a line of Python.", remedy)


class _AsBuilt(Sandbox):
    """Reports a build that does not start, where a sandbox would delete it and build again."""

    async def _worker(self) -> Process:
        return await self._start("serve", cache.file_in(self._folder))


async def sandbox_in(settings: Settings) -> Result:
    if not settings.sandbox:
        return SANDBOX_OFF
    if not cache.file_in(settings.home / "sandbox").is_file():
        return Result(SANDBOX, Status.WARNING, "It is not built yet.", "`deskmate run` builds it, in about a minute.")
    sandbox = _AsBuilt(settings.home / "sandbox")
    try:
        return sandbox_run(await sandbox.run(SAMPLE_CODE))
    except SandboxUnavailable as error:
        return replace(
            failure(SANDBOX, str(error)), remedy="Restart Deskmate, with 1 GB of memory free, to rebuild it."
        )
    finally:
        await sandbox.close()


async def model_reply(model: Model) -> Result:
    limits = Limits(max_tokens=4, stop=[], temperature=0) if model.embedded else None
    if (await model.complete([{"role": "user", "content": "Say hello."}], limits)).strip(" \n…"):
        return Result(MODEL)
    remedy = "Raise DESKMATE_LLM_MAX_TOKENS, or use a model that does not reason first."
    return Result(MODEL, Status.FAILED, "Its reply was empty.", remedy)


def model_file(settings: Settings) -> Result:
    """The embedded model is not loaded: beside a running bot, that would take 3 GB more."""
    name = settings.llm_model or choice.DEFAULT_MODEL
    file = choice.file_for(name, settings.home / "models")
    if not file.is_file():
        if name.endswith(".gguf"):
            return Result(MODEL, Status.FAILED, f"There is no file {file}.", "Correct DESKMATE_LLM_MODEL.")
        remedy = "`deskmate run` fetches it. Until then, the partner's replies are scripted."
        return Result(MODEL, Status.WARNING, f"{name} is not downloaded yet.", remedy)
    with file.open("rb") as stream:
        if stream.read(4) != b"GGUF":
            return Result(MODEL, Status.FAILED, f"{file} is not a GGUF model.", "Delete it, and get it again.")
    return Result(MODEL, detail=f"The file of {name} is in place.")


async def model_in(settings: Settings) -> Result:
    if not settings.llm_url:
        return model_file(settings)
    model = choice.model_for(settings)
    try:
        return await model_reply(model)
    finally:
        await model.close()
