"""Takes the embedded model's place for a reply that has waited too long already."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.partner.models.client import ChatMessage, Limits, ModelBusy


@dataclass(frozen=True)
class TooBusy:
    context_tokens: int
    embedded = True

    async def ready(self) -> None:
        pass

    async def complete(self, messages: Sequence[ChatMessage], limits: Limits | None = None) -> str:
        raise ModelBusy("A reply waited too long for the embedded model. Add workers, or set DESKMATE_LLM_URL.")

    async def close(self) -> None:
        pass
