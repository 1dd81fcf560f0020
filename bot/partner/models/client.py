"""Talks to any server that speaks OpenAI's chat API."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypedDict, cast

_MAX_TOKENS = 300
_TIMEOUT_SECONDS = 45


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class ModelUnavailable(Exception):
    """The message names the cause and the remedy, and holds nothing a student wrote."""


class ModelNotReady(ModelUnavailable):
    """It is still being downloaded or loaded."""


class Model(Protocol):
    @property
    def embedded(self) -> bool:
        """An embedded model is small, and continues a reply that has been started for it."""

    async def ready(self) -> None:
        """Waits until it can be asked. Raises `ModelUnavailable`."""

    async def complete(self, messages: Sequence[ChatMessage]) -> str:
        """Raises `ModelUnavailable`."""

    async def close(self) -> None: ...


class ServerModel:
    embedded = False

    def __init__(self, url: str, name: str | None, key: str | None, **request_options: Any) -> None:
        import openai  # slow to import, and most commands never need it

        # Given no key, the client would send OPENAI_API_KEY to whichever server this is.
        self._client = openai.AsyncOpenAI(base_url=url, api_key=key or "none", timeout=_TIMEOUT_SECONDS, max_retries=1)
        self._name = name or "default"
        self._options = {"max_tokens": _MAX_TOKENS, **request_options}

    async def ready(self) -> None:
        return None

    async def complete(self, messages: Sequence[ChatMessage]) -> str:
        import openai

        try:
            answer = await self._client.chat.completions.create(
                model=self._name, messages=cast(Any, messages), **self._options
            )
            return str(answer.choices[0].message.content or "")
        except openai.APIStatusError as error:
            raise ModelUnavailable(
                f"The model server answered HTTP {error.status_code}. "
                "Check DESKMATE_LLM_URL, DESKMATE_LLM_MODEL and DESKMATE_LLM_KEY."
            ) from error
        except (openai.APIError, AttributeError, IndexError, TypeError, ValueError) as error:
            raise ModelUnavailable(
                f"The model server gave no chat reply ({type(error).__name__}). "
                "Check that it is running, and that DESKMATE_LLM_URL ends in /v1."
            ) from error

    async def close(self) -> None:
        await self._client.close()
