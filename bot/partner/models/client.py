"""Talks to any server that speaks OpenAI's chat API."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypedDict, cast

CUT_OFF = "…"
_RETRIES = 1


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Limits(TypedDict):
    """Where an embedded model stops. Outside servers differ in what they accept, and are sent none of this."""

    max_tokens: int
    stop: list[str]
    temperature: float


class ModelUnavailable(Exception):
    """The message names the cause and the remedy, and holds nothing a student wrote."""


class ModelNotReady(ModelUnavailable):
    """It is still being downloaded or loaded."""


class ModelBusy(ModelUnavailable):
    """Too many others are waiting for it."""


class OverBudget(ModelUnavailable):
    """The student or their course has had today's requests."""


class Model(Protocol):
    @property
    def context_tokens(self) -> int: ...

    @property
    def embedded(self) -> bool:
        """An embedded model is small, and continues a reply that has been started for it."""

    async def ready(self) -> None:
        """Waits until it can be asked. Raises `ModelUnavailable`."""

    async def complete(self, messages: Sequence[ChatMessage], limits: Limits | None = None) -> str:
        """A reply that ran out of tokens ends in `CUT_OFF`. Raises `ModelUnavailable`."""

    async def close(self) -> None: ...


class ServerModel:
    embedded = False

    def __init__(
        self,
        url: str,
        name: str | None,
        key: str | None,
        *,
        timeout: float = 30,
        context_tokens: int = 4096,
        if_too_slow: str = "The model server is too slow. Check it, or raise DESKMATE_LLM_TIMEOUT.",
        **request_options: Any,
    ) -> None:
        import openai  # slow to import, and most commands never need it

        # Given no key, the client would send OPENAI_API_KEY to whichever server this is.
        self._client = openai.AsyncOpenAI(base_url=url, api_key=key or "none", timeout=timeout, max_retries=_RETRIES)
        self._name = name or "default"
        self._options, self._if_too_slow = request_options, if_too_slow
        self.context_tokens = context_tokens

    async def ready(self) -> None:
        return None

    async def complete(self, messages: Sequence[ChatMessage], limits: Limits | None = None) -> str:
        import openai

        try:
            answer = await self._client.chat.completions.create(
                model=self._name, messages=cast(Any, messages), **(self._options | (limits or {}))
            )
            choice = answer.choices[0]
            return str(choice.message.content or "") + (CUT_OFF if choice.finish_reason == "length" else "")
        except openai.APIStatusError as error:
            raise ModelUnavailable(
                f"The model server answered HTTP {error.status_code}. "
                "Check DESKMATE_LLM_URL, DESKMATE_LLM_MODEL, DESKMATE_LLM_KEY and DESKMATE_LLM_TOKEN_FIELD."
            ) from error
        except openai.APITimeoutError as error:
            raise ModelUnavailable(self._if_too_slow) from error
        except (openai.APIError, AttributeError, IndexError, TypeError, ValueError) as error:
            raise ModelUnavailable(
                f"The model server gave no chat reply ({type(error).__name__}). "
                "Check that it is running, and that DESKMATE_LLM_URL ends in /v1."
            ) from error

    async def close(self) -> None:
        await self._client.close()
