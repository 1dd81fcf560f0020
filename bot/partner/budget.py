"""Holds an outside model to the day's requests of a student and their course."""

from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from bot.partner.models.client import ChatMessage, Limits, Model, OverBudget
from bot.services import Services
from storage import model_use
from storage.tables import Course


@dataclass(frozen=True)
class Budgeted:
    model: Model
    services: Services
    course: Course
    student_id: int
    embedded = False

    @property
    def context_tokens(self) -> int:
        return self.model.context_tokens

    async def ready(self) -> None:
        await self.model.ready()

    async def complete(self, messages: Sequence[ChatMessage], limits: Limits | None = None) -> str:
        today = self.services.clock().astimezone(ZoneInfo(self.course.time_zone)).date()
        chosen = (self.course.daily_per_student, self.course.daily_per_course)
        limits_today = [
            most if own is None else min(own, most)
            for own, most in zip(chosen, self.services.daily_requests, strict=True)
        ]
        async with self.services.store.write() as session:
            allowed = await model_use.spend(session, self.course.id, self.student_id, today, *limits_today)
        if not allowed:
            raise OverBudget(
                f"A daily budget of course {self.course.id} is used up. "
                "See its /deskmate settings, and DESKMATE_LLM_DAILY_PER_STUDENT and DESKMATE_LLM_DAILY_PER_COURSE."
            )
        return await self.model.complete(messages, limits)

    async def close(self) -> None:
        await self.model.close()
