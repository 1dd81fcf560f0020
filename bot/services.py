"""What every feature is given to work with."""

from dataclasses import dataclass, field

from adapters.platform import Platform
from bot.clock import Clock
from classifier.model import Classifier
from storage.store import Store


@dataclass(frozen=True)
class Services:
    store: Store
    clock: Clock
    classifier: Classifier
    platforms: dict[str, Platform] = field(default_factory=dict)
    uses_outside_model: bool = False
    replays: bool = False
    """Judge each message as of when it was sent, as `analyze` does."""
