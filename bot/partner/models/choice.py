"""Which model the settings ask for, and where an embedded one is kept."""

from pathlib import Path
from typing import Any

from bot.partner.models.client import Model, ServerModel
from bot.partner.models.embedded import EmbeddedModel
from bot.settings import Settings

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_DEFAULT_SIZE = "a 1.1 GB download (3.4 GB, and a minute to convert it, if the publisher's compact file cannot be had)"


def model_for(settings: Settings, niceness: int = 0) -> Model:
    if settings.llm_url:
        key = settings.llm_key.get_secret_value() if settings.llm_key else None
        options: dict[str, Any] = {settings.llm_token_field: settings.llm_max_tokens}
        if settings.llm_temperature is not None:
            options["temperature"] = settings.llm_temperature
        return ServerModel(
            str(settings.llm_url),
            settings.llm_model,
            key,
            timeout=settings.llm_timeout,
            context_tokens=settings.llm_context,
            **options,
        )
    return EmbeddedModel(settings.llm_model or DEFAULT_MODEL, settings.home / "models", niceness)


def file_for(name: str, folder: Path) -> Path:
    return Path(name).expanduser() if name.endswith(".gguf") else folder / f"{name.replace('/', '--')}.gguf"


def describe(settings: Settings) -> str:
    if settings.llm_url:
        return f"The partner uses the model server at {settings.llm_url.host}, so there is nothing to download."
    name, folder = settings.llm_model or DEFAULT_MODEL, settings.home / "models"
    file = file_for(name, folder)
    if file.is_file():
        return f"The partner's model is {name}: {file.stat().st_size / 1e9:.1f} GB, already in {file.parent}."
    if name.endswith(".gguf"):
        return f"The partner's model is the file {file}."
    size = _DEFAULT_SIZE if name == DEFAULT_MODEL else "a download whose size the progress bar gives"
    return f"The partner's model is {name}: {size}. It is fetched once, into {folder}."
