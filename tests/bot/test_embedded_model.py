"""The real download, conversion and llama.cpp, with the smallest model of the default's family."""

import json
import os
from urllib.parse import urlsplit

import aiohttp
import pytest
from aiohttp import web

from bot.partner.models.choice import DEFAULT_MODEL, file_for
from bot.partner.models.client import ModelUnavailable
from bot.partner.models.embedded import EmbeddedModel
from tests.support.command import deskmate
from tests.support.loopback import Loopback
from tests.support.sandbox import link_sandbox

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture
async def model(folder):
    model = EmbeddedModel(SMALLEST, folder)
    try:
        await model.ready()
    except ModelUnavailable as error:
        await model.close()
        if "Cannot download" not in str(error):
            raise
        pytest.skip(f"needs huggingface.co: {error}")
    yield model
    await model.close()


async def test_the_converted_model_talks_sense_and_comes_back_after_dying(model, folder):
    question = [
        {"role": "user", "content": "Count from one to five."},
        {"role": "assistant", "content": "One, two, three,"},
    ]
    assert "four" in await model.complete(question)
    assert {file.suffix for file in folder.iterdir()} <= {".gguf", ".lock"}
    model._process.kill()
    await model._process.wait()
    assert "four" in await model.complete(question)


async def test_it_listens_on_loopback_and_wants_its_key(model):
    url = str((await model._server())._client.base_url)
    assert urlsplit(url).hostname == "127.0.0.1"
    async with aiohttp.ClientSession() as session, session.post(f"{url}chat/completions", json={}) as response:
        assert response.status == 401


async def test_it_can_yield_the_processor_to_the_bot(model, folder):
    await model.ready()
    modest = EmbeddedModel(SMALLEST, folder, niceness=2)
    try:
        await modest.ready()
        pid = modest._process.pid
        assert os.getsid(pid) == os.getsid(0)  # Linux compares niceness only within a session
        assert os.getpgid(pid) != os.getpgid(0)
        assert os.getpriority(os.PRIO_PROCESS, pid) == min(os.nice(0) + 2, 19)
    finally:
        await modest.close()


async def test_the_publishers_file_is_preferred_and_fetched_once(model, folder, tmp_path):
    link_sandbox(tmp_path / "home")
    gguf, downloads = file_for(SMALLEST, folder), []

    async def serve(request):
        downloads.append(request.method)
        headers = {"X-Repo-Commit": "0" * 40, "ETag": '"1"'}
        return web.Response(body=gguf.read_bytes(), headers=headers)

    hub = Loopback()
    hub.app.router.add_get(f"/{DEFAULT_MODEL}-GGUF/resolve/{{revision}}/{{file}}", serve)
    async with hub:
        for _ in range(2):
            finished = await deskmate(
                "pair",
                "word-count",
                "--json",
                stdin=b'{"text": "where do we start"}',
                environment={"HF_ENDPOINT": hub.url},
            )
            assert json.loads(finished.out)["move"] == "plan"
            assert "can't reach" not in finished.out
    assert downloads.count("GET") == 1


@pytest.mark.parametrize(("content", "cause"), [(None, "There is no file"), (b"junk", "llama.cpp cannot load")])
async def test_a_bad_model_file_gets_one_line(tmp_path, content, cause):
    if content:
        (tmp_path / "own.gguf").write_bytes(content)
    assert cause in (await deskmate("pair", "--json", LLM_MODEL="own.gguf")).refusal
