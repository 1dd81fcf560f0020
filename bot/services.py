"""What every feature is given to work with."""

from dataclasses import dataclass, field
from datetime import timedelta
from math import inf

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
    daily_requests: tuple[float, float] = (inf, inf)
    """To an outside model, for a student and for a course."""
    reply_delay: timedelta = timedelta()
    """How long the partner waits for a further message before it answers."""
    limits_rates: bool = True
    """Off in the terminal, where a script may pipe in any number of lines."""
    replays: bool = False
    """Judge each message as of when it was sent, as `analyze` does."""
