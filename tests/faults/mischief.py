"""What goes wrong between the bot and its servers."""

import asyncio
from collections import Counter
from contextlib import contextmanager

from aiohttp import web

_FAULTS = ("429", "500", "500 after the work", "lost answer")
# Posts are where a fault can lose or double a card, so they are never quite safe.
_OF_POSTS, _IN_A_STORM, _OF_EVENTS = 0.15, 0.4, 0.05
_LONGEST_DELAY = 0.5


class Mischief:
    def __init__(self, random):
        self.random, self.done = random, Counter()
        self.on_post = None
        """Called once, when a post has arrived and before it is answered."""
        self._storms, self._tasks = 0, set()

    def meanwhile(self, work):
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def shuffle(self, deliver):
        """Delivers an event, now and then late or twice."""
        late, twice = (self.random.random() < _OF_EVENTS for _ in range(2))
        self.done.update({"late events": late, "repeated events": twice})
        if not late:
            deliver()
        for _ in range(late + twice):
            asyncio.get_running_loop().call_later(self.random.uniform(0, _LONGEST_DELAY), deliver)

    @contextmanager
    def storm(self):
        self._storms += 1
        try:
            yield
        finally:
            self._storms -= 1

    def middleware(self, site):
        @web.middleware
        async def meddle(request, handler):
            if not request.path.startswith(("/api/", "/upload/")):
                return await handler(request)
            is_post = site.is_post(request)
            if is_post and (on_post := self.on_post):
                self.on_post = None
                answer = await handler(request) if self.random.random() < 0.7 else web.Response(status=500)
                await on_post()
                return answer
            if self.random.random() >= (_IN_A_STORM if self._storms else _OF_POSTS * is_post):
                return await handler(request)
            return await self._fail(site, request, handler)

        return meddle

    async def _fail(self, site, request, handler):
        fault = self.random.choice(_FAULTS)
        self.done[fault] += 1
        if fault == "429":
            return site.rate_limit()
        if fault != "500":
            await handler(request)
        if fault == "lost answer" and request.transport:
            request.transport.abort()
        return web.Response(status=500, text="<html>Internal Server Error</html>", content_type="text/html")
