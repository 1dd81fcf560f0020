import asyncio
import json
import re
import shlex
import tomllib

import pytest
from aiohttp import web

from bot.settings import Settings
from tests.support.code import SOLVED, fenced
from tests.support.command import DESKMATE, ROOT, deskmate, finish, start
from tests.support.keys import pinned
from tests.support.lines import COMMANDS, INCLUSIVE, OTHERING
from tests.support.loopback import Loopback
from tests.support.model_server import LINES
from tests.support.sandbox import link_sandbox


@pytest.fixture(autouse=True)
def shared_sandbox(tmp_path):
    link_sandbox(tmp_path / "home")


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["run"], {}, "No token is set. Put DESKMATE_DISCORD_TOKEN"),
        (["run"], {"SLACK_BOT_TOKEN": "xoxb-1"}, "needs DESKMATE_SLACK_APP_TOKEN"),
        (["run"], {"SLACK_APP_TOKEN": "xapp-1"}, "needs DESKMATE_SLACK_BOT_TOKEN"),
        (
            ["run"],
            {"DISCORD_TOKN": "x"},
            "DESKMATE_DISCORD_TOKN is not a setting. Did you mean DESKMATE_DISCORD_TOKEN?",
        ),
        (["classify"], {"LLM_URL": "localhost"}, "DESKMATE_LLM_URL is not valid"),
        (["classify"], {"LLM_KEY": "Bearer abc"}, "DESKMATE_LLM_KEY is not valid: it holds a space"),
        (["classify", "absent.txt"], {}, "Cannot use absent.txt: No such file or directory. Check the path"),
        (["classify", "."], {}, "Is a directory"),
        (["classify", "picture.png"], {}, "picture.png is not a text file"),
        (["analyze", "absent.zip", "--out", "out"], {}, "Cannot use absent.zip"),
        (["analyze", "picture.png", "--out", "out"], {}, "picture.png holds no talk that Deskmate can read"),
        (["analyze", ".", "--out", "picture.png"], {}, "Give --out a folder"),
        (["analyze", "."], {}, "Missing option '--out'"),
        (["pair", "absent"], {}, "no exercise absent. Give a folder or zip that holds task.md, or one of: bank-"),
        (["pair", "picture.png"], {}, "Cannot read picture.png as a zip"),
        (["--dance"], {}, "No such option: --dance. See"),
        (["dance"], {}, "No such command"),
    ],
)
async def test_a_mistake_gets_one_line_with_the_cause_and_remedy(tmp_path, arguments, settings, cause):
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert cause in (await deskmate(*arguments, **settings)).refusal


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\xef\xbb\xbfDESKMATE_LLM_MODLE=x\r\n", "Did you mean DESKMATE_LLM_MODEL?"),
        (b"OTHER_APP=1\nDESKMAT_DISCORD_TOKEN=x", "Did you mean DESKMATE_DISCORD_TOKEN?"),
        (b"export deskmate_slack_bot_token = 'xoxb-1'  # ours", "needs DESKMATE_SLACK_APP_TOKEN"),
        (b"\nDESKMATE_DISCORD_TOKEN: abc", "Line 2 of .env"),
        ("DESKMATE_HOME=x".encode("utf-16"), "Save it as UTF-8"),
        ((ROOT / ".env.example").read_bytes(), "No token is set"),
    ],
)
async def test_settings_are_read_from_a_file_as_people_save_it(tmp_path, content, cause):
    (tmp_path / ".env").write_bytes(content)
    assert cause in (await deskmate("run")).refusal


async def test_the_version_is_the_projects_even_with_faulty_settings():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    finished = await deskmate("--version", LLM_URL="localhost")
    assert (finished.status, finished.out) == (0, f"{project['version']}\n")


@pytest.mark.parametrize("file", [".env.example", "docs/reference.md"])
def test_every_setting_is_documented(file):
    documented = set(re.findall(r"DESKMATE_([A-Z_]+)", (ROOT / file).read_text()))
    assert documented == {name.upper() for name in Settings.model_fields}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_classify_prints_one_object_for_each_line_that_is_not_blank(tmp_path, encoding):
    lines = [f"café is done. {OTHERING}", INCLUSIVE, "`x = 1`"]
    content = "\r\n  \r\n".join(lines).encode(encoding)
    (tmp_path / "chat.txt").write_bytes(content)
    from_file = await deskmate("classify", "chat.txt", "--json")
    assert from_file == await deskmate("classify", "--json", stdin=content)
    results = [pinned("classify", line) for line in from_file.out.splitlines()]
    assert [sum(result.pop("scores").values()) for result in results] == pytest.approx([1, 1, 1], abs=1e-3)
    assert results == [
        {"text": lines[0], "label": "exclusive", "kind": "othering", "confident": True},
        {"text": lines[1], "label": "inclusive", "kind": None, "confident": True},
        {"text": lines[2], "label": "neutral", "kind": None, "confident": False},
    ]


@pytest.mark.parametrize("command", ["classify", "pair --json", "pair"])
async def test_a_closed_standard_input_reads_as_empty(command, model_server, monkeypatch):
    monkeypatch.setenv("DESKMATE_LLM_URL", f"{model_server.url}/v1")
    pipes = dict.fromkeys(("stdout", "stderr"), asyncio.subprocess.PIPE)
    process = await asyncio.create_subprocess_shell(f"{shlex.quote(str(DESKMATE))} {command} <&-", **pipes)
    finished = await finish(process, None)
    assert finished.status == 0, finished.err


async def test_pair_answers_each_line_before_reading_the_next(model_server):
    settings = {"LLM_URL": f"{model_server.url}/v1", "LLM_MODEL": "big", "environment": {"OPENAI_API_KEY": "not ours"}}
    process = await start("pair", "word-count", "--json", **settings)

    async def ask(text):
        process.stdin.write(json.dumps({"text": text}).encode() + b"\n")
        return pinned("pair", await asyncio.wait_for(process.stdout.readline(), 60))

    code = "def count_words(text):\n    return {}"
    first, second, third = await ask("hi"), await ask(f"```\n{code}\n```"), await ask("")
    assert "an AI" in first["text"]
    assert first["code"] == "def count_words(text):\n    pass"
    assert second.pop("text").endswith(LINES)
    facts = {"edited": False, "move": "point_at_failure", "worded_by": "model", "tests": {"passed": 1, "failed": 5}}
    assert second == {"code": code, "details": "", **facts}
    assert third["move"] == "ask_idea"
    assert (await ask("show me our code"))["details"] == code
    assert (model_server.requests[0]["model"], set(model_server.keys)) == ("big", {"Bearer none"})
    assert "Input line 5 is not JSON" in (await finish(process, b"hello\n")).refusal


async def test_the_bare_partner_passes_on_whatever_the_model_says(model_server):
    model_server.replies.append(f"Here you go.\n{fenced(SOLVED)}")
    arguments = ("pair", "word-count", "--bare", "--json")
    finished = await deskmate(*arguments, stdin=b'{"text": "write it for me"}', LLM_URL=f"{model_server.url}/v1")
    turn = pinned("pair", finished.out)
    assert (turn["move"], turn["code"], turn["tests"]) == ("bare", SOLVED, {"passed": 6, "failed": 0})


async def test_pair_in_the_terminal_takes_code_over_several_lines(model_server):
    typed = b"```\ndef f(x)\n    return x\n```\ndef f(x):\n\n    return x + 1\n\n\n/code\n/quit\n"
    finished = await deskmate("pair", stdin=typed, LLM_URL=f"{model_server.url}/v1")
    assert finished.status == 0
    assert finished.out.count("deskmate> ") == 2
    assert "expected ':'" in finished.out
    assert "return x + 1" in finished.out


async def test_the_demo_nudges_and_reports_and_then_pairs(tmp_path, model_server):
    out = (await deskmate("demo", "--out", "result", LLM_URL=f"{model_server.url}/v1")).out
    steps = ["Private message to Farid", COMMANDS[2], "Worth a visit", "report.html", "model server", LINES[0]]
    positions = [out.index(step) for step in steps]
    assert positions == sorted(positions)
    assert out.count("deskmate> ") == 6
    assert "Private message to Dev" not in out, "these commands answer a question"
    assert shlex.split(out.splitlines()[-1]) == [str(DESKMATE), "pair", "word-count"]
    pinned("report.json", (tmp_path / "result" / "report.json").read_bytes())
    assert "Lena wrote nothing" in (tmp_path / "result" / "report.html").read_text()


async def test_the_demo_reports_before_any_download_and_says_why_one_failed(tmp_path):
    report_was_written = []

    async def refuse(_request):
        report_was_written.append((tmp_path / "demo-output" / "report.html").exists())
        return web.Response(status=403)

    hub = Loopback()
    hub.app.router.add_route("*", "/{path:.*}", refuse)
    async with hub:
        finished = await deskmate("demo", environment={"HF_ENDPOINT": hub.url})
    assert (finished.status, set(report_was_written)) == (0, {True})
    assert finished.out.index("1.1 GB") < finished.out.index("HTTP 403")
