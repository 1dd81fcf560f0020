"""The optional `/health` and `/metrics` endpoints. Neither names a course or a person."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta

from aiohttp import web
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from bot.errors import Refusal
from bot.partner.models.client import ChatMessage, Limits, Model
from bot.services import Services
from storage import queues

_STUCK_AFTER = timedelta(minutes=5)
_MODEL_BUCKETS = (0.5, 1, 2, 5, 10, 20, 30, 60)


class _TimedModel:
    def __init__(self, model: Model, seconds: Histogram) -> None:
        self._model, self._seconds = model, seconds
        self.embedded, self.context_tokens = model.embedded, model.context_tokens

    async def ready(self) -> None:
        await self._model.ready()

    async def complete(self, messages: Sequence[ChatMessage], limits: Limits | None = None) -> str:
        with self._seconds.time():
            return await self._model.complete(messages, limits)

    async def close(self) -> None:
        await self._model.close()


class Monitor:
    def __init__(self, services: Services) -> None:
        self._services = services
        registry = self._registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._connected = Gauge("deskmate_connected", "Whether events flow", ["platform"], registry=registry)
        self._length = Gauge("deskmate_queue_length", "Rows that wait for a job", ["queue"], registry=registry)
        self._age = Gauge("deskmate_queue_age_seconds", "The longest wait", ["queue"], registry=registry)
        self._undelivered = Gauge(
            "deskmate_undelivered_cards", "Cards whose last attempt failed", ["state", "failure"], registry=registry
        )
        self._model_seconds = Histogram(
            "deskmate_model_seconds", "Requests to the partner's model", buckets=_MODEL_BUCKETS, registry=registry
        )

    def timed(self, model: Model) -> Model:
        return _TimedModel(model, self._model_seconds)

    @asynccontextmanager
    async def listening(self, host: str, port: int) -> AsyncIterator[None]:
        application = web.Application()
        application.add_routes([web.get("/health", self._health), web.get("/metrics", self._metrics)])
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host, port).start()
            except OSError as error:
                raise Refusal(
                    f"Cannot listen on {host} port {port} ({error.strerror}). "
                    "Change DESKMATE_HEALTH_HOST or DESKMATE_HEALTH_PORT."
                ) from error
            yield
        finally:
            await runner.cleanup()

    def _connections(self) -> dict[str, bool]:
        return {name: platform.is_listening for name, platform in self._services.platforms.items()}

    async def _queues(self) -> dict[str, tuple[int, float]]:
        now = self._services.clock()
        async with self._services.store.read() as session:
            found = await queues.waiting(session, now)
        return {
            name: (each.length, max(0, (now - (each.oldest or now)).total_seconds())) for name, each in found.items()
        }

    async def _health(self, _request: web.Request) -> web.Response:
        connected, ages = self._connections(), {name: age for name, (_, age) in (await self._queues()).items()}
        ok = bool(connected) and all(connected.values()) and max(ages.values()) < _STUCK_AFTER.total_seconds()
        return web.json_response(
            {"ok": ok, "connected": connected, "queue_age_seconds": ages}, status=200 if ok else 503
        )

    async def _metrics(self, _request: web.Request) -> web.Response:
        for name, listening in self._connections().items():
            self._connected.labels(name).set(listening)
        for name, (length, age) in (await self._queues()).items():
            self._length.labels(name).set(length)
            self._age.labels(name).set(age)
        async with self._services.store.read() as session:
            undelivered = await queues.undelivered(session)
        self._undelivered.clear()
        for labels, count in undelivered.items():
            self._undelivered.labels(*labels).set(count)
        return web.Response(body=generate_latest(self._registry), headers={"Content-Type": CONTENT_TYPE_LATEST})
