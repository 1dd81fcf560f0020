"""simcord over HTTP on loopback: its attachments, and its REST API for a client that is not the bot under test."""

from aiohttp import web
from simcord.backend.errors import BackendError
from simcord.http import router

from tests.support.discord_server import TOKEN, respond
from tests.support.loopback import Loopback


class Host(Loopback):
    def __init__(self):
        super().__init__()
        self.backend, self.has_files, self.downloads = None, True, []
        self.app.router.add_get("/attachments/{path:.*}", self._download)
        self.app.router.add_get("/ephemeral-attachments/{path:.*}", self._download)
        self.app.router.add_route("*", "/api/v10{path:.*}", self._api)

    async def _download(self, request):
        self.downloads.append(request)
        content = self.backend.cdn.get(self.url + request.path) if self.has_files else None
        return web.Response(status=404) if content is None else web.Response(body=content)

    async def _api(self, request):
        if request.headers["Authorization"] != f"Bot {TOKEN}":
            return respond({"code": 0, "message": "401: Unauthorized"}, 401)
        body = await request.json() if request.can_read_body else None
        path, query = request.match_info["path"], dict(request.query)
        try:
            return respond(router.dispatch(self.backend, request.method, path, json=body, params=query))
        except BackendError as error:
            return respond(error.to_json(), error.status)
