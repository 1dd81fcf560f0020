"""A chat model server that says what the test tells it to."""

import asyncio

from aiohttp import web

from tests.support.loopback import Loopback

LINES = (
    "What should happen with an empty list?",
    "Shall we try a tiny example first?",
    "Which part feels hardest to you?",
    "How would we check that by hand?",
)


class ModelServer(Loopback):
    def __init__(self):
        super().__init__()
        self.requests, self.keys, self.replies = [], [], []
        self.status = 200
        self.released = asyncio.Event()
        self.released.set()
        self.app.router.add_post("/v1/chat/completions", self._complete)

    @property
    def last_prompt(self):
        return "\n".join(message["content"] for message in self.requests[-1]["messages"])

    @property
    def all_prompts(self):
        return "\n".join(message["content"] for request in self.requests for message in request["messages"])

    async def _complete(self, request):
        self.requests.append(await request.json())
        self.keys.append(request.headers["Authorization"])
        await self.released.wait()
        if self.status != 200:
            return web.json_response({"error": {"message": self.last_prompt}}, status=self.status)
        content = self.replies.pop(0) if self.replies else LINES[(len(self.requests) - 1) % len(LINES)]
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
        return web.json_response({"id": "1", "object": "chat.completion", "choices": [choice]})
