"""The log and the monitoring pages. test_run.py meets them in the real process."""

import logging

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot import logs
from bot.errors import Refusal
from bot.monitoring import Monitor
from tests.support.keys import pinned


@pytest.mark.parametrize("as_json", [False, True])
def test_the_log_holds_no_token_and_no_text_of_an_error(as_json, capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    logs.configure(as_json=as_json, secrets=["xoxb-1", ""])
    said = "what a student wrote"
    try:
        int(said)
    except ValueError:
        logging.getLogger("slack_sdk").exception("Refused %s", "Bearer xoxb-1")
    written = capsys.readouterr().err
    message = pinned("DESKMATE_LOG_FORMAT=json", written)["message"] if as_json else written.strip()
    assert message.startswith("Refused Bearer [hidden]\n")
    assert message.endswith("ValueError")
    assert said not in written


async def test_monitoring_shows_stuck_work_and_failed_cards(slack, tools, unused_tcp_port):
    await slack.set_up_course()
    slack.close_inbox("Bo")
    await slack.press("Bo", await slack.command("Bo", "otters", "pair"), "Start with Deskmate now")
    monitor, port = Monitor(slack.bot.services), unused_tcp_port
    await monitor.timed(tools.model).complete([{"role": "user", "content": "hello"}])

    async with monitor.listening("127.0.0.1", port), aiohttp.ClientSession(f"http://127.0.0.1:{port}") as client:
        assert (await client.get("/health")).status == 200
        slack.runs_jobs = False
        await slack.say("Cleo", "otters", "the parser is done")
        await slack.wait(minutes=6)
        health = await client.get("/health")
        assert (health.status, pinned("/health", await health.json())["connected"]) == (503, {"slack": True})
        page = await (await client.get("/metrics")).text()
        with pytest.raises(Refusal, match="DESKMATE_HEALTH_PORT"):
            async with Monitor(slack.bot.services).listening("127.0.0.1", port):
                pass

    samples = [sample for family in text_string_to_metric_families(page) for sample in family.samples]
    values = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert values["deskmate_connected", "slack"] == values["deskmate_queue_length", "score"] == 1
    assert values["deskmate_queue_age_seconds", "score"] == pytest.approx(360, abs=5)
    assert values["deskmate_queue_age_seconds", "deliver"] == 0
    assert values["deskmate_undelivered_cards", "inbox_closed", "failed"] == 1
    assert values["deskmate_model_seconds_count",] == 1
