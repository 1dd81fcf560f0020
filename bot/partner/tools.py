"""What the partner works with."""

from dataclasses import dataclass

from bot.partner.models import choice
from bot.partner.models.client import Model
from bot.partner.privacy import Anonymiser
from bot.partner.situation import Situation
from bot.partner.workbench import Workbench, workbench_for
from bot.settings import Settings
from classifier.model import Classifier


@dataclass(frozen=True)
class Tools:
    model: Model
    workbench: Workbench
    classifier: Classifier
    anonymiser: Anonymiser | None = None

    def told(self, situation: Situation) -> Situation:
        return self.anonymiser.situation(situation) if self.anonymiser else situation

    async def close(self) -> None:
        await self.model.close()
        await self.workbench.close()


def tools_for(settings: Settings, niceness: int = 0) -> Tools:
    return Tools(choice.model_for(settings, niceness), workbench_for(settings), Classifier(settings.classifier))
