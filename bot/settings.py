"""The operator's settings, from the environment and from `.env` in the working folder."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from dotenv.parser import Binding, parse_stream
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    AnyHttpUrl,
    AnyWebsocketUrl,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from adapters.quiet import quiet
from bot.errors import Refusal

PREFIX = "DESKMATE_"
ENV_FILE = Path(".env")
_ENV_ENCODING = "utf-8-sig"


def _one_word(secret: SecretStr) -> SecretStr:
    token = secret.get_secret_value().strip()
    if not all("!" <= character <= "~" for character in token):
        raise ValueError("it holds a space or a character that no token has")
    return SecretStr(token)


def _expanded(folder: Path) -> Path:
    try:
        return folder.expanduser()
    except RuntimeError as error:
        raise ValueError("what follows its ~ names no user") from error


Token = Annotated[SecretStr, AfterValidator(_one_word)]
Folder = Annotated[Path, AfterValidator(_expanded)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=ENV_FILE,
        env_file_encoding=_ENV_ENCODING,
        env_ignore_empty=True,
        extra="ignore",  # other programs may share .env; `load_settings` catches misspellings of ours
        frozen=True,
    )

    home: Folder = Field(default_factory=lambda: user_data_path("deskmate", appauthor=False))
    database_url: str | None = None
    classifier: Folder | None = None
    discord_token: Token | None = None
    slack_bot_token: Token | None = None
    slack_app_token: Token | None = None
    llm_url: AnyHttpUrl | None = None
    llm_model: str | None = None
    llm_key: Token | None = None
    llm_token_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    llm_max_tokens: PositiveInt = 300
    llm_temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    llm_context: Annotated[int, Field(ge=2048)] = 4096
    llm_timeout: PositiveFloat = 30
    llm_daily_per_student: NonNegativeInt = 200
    llm_daily_per_course: NonNegativeInt = 5000
    sandbox: bool = True
    log_format: Literal["text", "json"] = "text"
    health_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    health_host: str = "127.0.0.1"
    slack_api_url: AnyHttpUrl | None = None
    discord_api_url: AnyHttpUrl | None = None
    discord_gateway_url: AnyWebsocketUrl | None = None


@dataclass(frozen=True)
class Fault:
    message: str
    """The cause and the remedy."""
    setting: str = ""
    """The field whose value is not valid, if that is the fault."""


def load_settings() -> Settings:
    settings, faults = examine_settings()
    if faults:
        raise Refusal(faults[0].message)
    return settings


def examine_settings() -> tuple[Settings, list[Fault]]:
    """All that can be read, with defaults for the rest, and every fault."""
    overrides: dict[str, Any] = {}
    try:
        bindings = _bindings_in_file()
        faults = [_unreadable(binding) for binding in bindings if binding.error]
    except UnicodeDecodeError:
        bindings, faults = [], [Fault(f"{ENV_FILE} is not UTF-8 text. Save it as UTF-8.")]
        overrides["_env_file"] = None
    faults += _unknown_names([*(binding.key for binding in bindings if binding.key), *os.environ])
    with quiet(logging.getLogger("dotenv.main")):
        try:
            return Settings(**overrides), faults
        except ValidationError as error:
            causes = {str(each["loc"][0]): each["msg"].removeprefix("Value error, ") for each in error.errors()}
        for name, cause in causes.items():
            overrides[name] = Settings.model_fields[name].get_default(call_default_factory=True)
            remedy = "Correct it; .env.example shows the form."
            faults.append(Fault(f"{PREFIX}{name.upper()} is not valid: {cause}. {remedy}", name))
        return Settings(**overrides), faults


def _bindings_in_file() -> list[Binding]:
    if not ENV_FILE.is_file():
        return []
    with ENV_FILE.open(encoding=_ENV_ENCODING) as file:
        return list(parse_stream(file))


def _unreadable(binding: Binding) -> Fault:
    text, first_line = binding.original
    line = first_line + text[: len(text) - len(text.lstrip())].count("\n")
    return Fault(f"Line {line} of {ENV_FILE} cannot be read. Write each setting as NAME=value.")


def _unknown_names(names: list[str]) -> Iterator[Fault]:
    known = [name.upper() for name in Settings.model_fields]
    for name in dict.fromkeys(names):
        prefix, _, rest = name.upper().partition("_")
        if f"{prefix}_" == PREFIX and rest not in known:
            close = get_close_matches(rest, known, n=1)
            remedy = f"Did you mean {PREFIX}{close[0]}?" if close else "Remove it; .env.example lists them all."
            yield Fault(f"{name} is not a setting. {remedy}")
        if f"{prefix}_" != PREFIX and rest in known and get_close_matches(f"{prefix}_", [PREFIX], cutoff=0.8):
            yield Fault(f"{name} is not a setting. Did you mean {PREFIX}{rest}?")
