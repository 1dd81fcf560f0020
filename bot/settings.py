"""The operator's settings, from the environment and from `.env` in the working folder."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from dotenv.parser import parse_stream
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

from bot.errors import Refusal

PREFIX = "DESKMATE_"
_ENV_FILE = ".env"
_ENV_ENCODING = "utf-8-sig"


def _one_word(secret: SecretStr) -> SecretStr:
    token = secret.get_secret_value().strip()
    if not all("!" <= character <= "~" for character in token):
        raise ValueError("it holds a space or a character that no token has")
    return SecretStr(token)


Token = Annotated[SecretStr, AfterValidator(_one_word)]
Folder = Annotated[Path, AfterValidator(Path.expanduser)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=_ENV_FILE,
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
    slack_api_url: AnyHttpUrl | None = None
    discord_api_url: AnyHttpUrl | None = None
    discord_gateway_url: AnyWebsocketUrl | None = None


def load_settings() -> Settings:
    try:
        _refuse_unknown_names(_names_in_file())
        return Settings()
    except UnicodeDecodeError as error:
        raise Refusal(f"{_ENV_FILE} is not UTF-8 text. Save it as UTF-8.") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise Refusal(
            f"{PREFIX}{str(first['loc'][0]).upper()} is not valid: {first['msg'].removeprefix('Value error, ')}. "
            "Correct it; .env.example shows the form."
        ) from error


def _names_in_file() -> list[str]:
    if not Path(_ENV_FILE).is_file():
        return []
    with Path(_ENV_FILE).open(encoding=_ENV_ENCODING) as file:
        bindings = list(parse_stream(file))
    for binding in bindings:
        if binding.error:
            text, first_line = binding.original
            line = first_line + text[: len(text) - len(text.lstrip())].count("\n")
            raise Refusal(f"Line {line} of {_ENV_FILE} cannot be read. Write each setting as NAME=value.")
    return [binding.key for binding in bindings if binding.key]


def _refuse_unknown_names(in_file: list[str]) -> None:
    known = [name.upper() for name in Settings.model_fields]
    for name in [*in_file, *os.environ]:
        prefix, _, rest = name.upper().partition("_")
        if f"{prefix}_" == PREFIX and rest not in known:
            close = get_close_matches(rest, known, n=1)
            remedy = f"Did you mean {PREFIX}{close[0]}?" if close else "Remove it; .env.example lists them all."
            raise Refusal(f"{name} is not a setting. {remedy}")
        if f"{prefix}_" != PREFIX and rest in known and get_close_matches(f"{prefix}_", [PREFIX], cutoff=0.8):
            raise Refusal(f"{name} is not a setting. Did you mean {PREFIX}{rest}?")
