"""The base of every fake server: aiohttp on a free loopback port."""

from aiohttp import web


class Loopback:
    def __init__(self):
        self.app = web.Application(client_max_size=2**26)
        self.url = None

    async def __aenter__(self):
        self._runner = web.AppRunner(self.app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()
