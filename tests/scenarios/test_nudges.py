import pytest

from adapters.platform import Failure, Undelivered
from storage.tables import Outgoing, Utterance
from tests.support.campus import ADMIN, TA
from tests.support.lines import COMMANDS, DISMISSALS, INCLUSIVE, NEUTRAL, OTHERING, TAKEOVER


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()


async def tips_after(campus, *lines, thread=None):
    for line in lines:
        await campus.say("Bo", "otters", line, thread=thread)
    await campus.wait(minutes=1)
    return await campus.inbox("Bo")


async def test_a_run_of_commands_is_quoted_whole(campus):
    assert await tips_after(campus, *COMMANDS[:2]) == []
    [nudge] = await tips_after(campus, COMMANDS[2])
    assert all(command in nudge.text for command in COMMANDS)
    assert "Shall we move the tests into their own folder?" in nudge.text


async def test_inclusive_talk_breaks_a_run(campus):
    assert await tips_after(campus, *COMMANDS[:2], INCLUSIVE, COMMANDS[2]) == []


@pytest.mark.parametrize("asker", ["Cleo", "Dan", TA], ids=["taking part", "not taking part", "staff"])
async def test_commands_that_answer_a_question_do_not_count(campus, asker):
    await campus.say(asker, "otters", "how do i tidy this up")
    await campus.wait(hours=2)
    assert await tips_after(campus, *COMMANDS) == []
    await campus.wait(hours=1)
    assert len(await tips_after(campus, *COMMANDS)) == 1


async def test_only_a_request_for_directions_excuses_orders_long_after_its_first_answer(campus):
    await campus.say("Cleo", "otters", "how do i tidy this up")
    await campus.say("Bo", "otters", "one moment")
    await campus.wait(minutes=5)
    assert await tips_after(campus, *COMMANDS) == []
    await campus.wait(hours=1)
    await campus.say("Cleo", "otters", "is everyone happy with the title?")
    await campus.say("Bo", "otters", "yes")
    await campus.wait(minutes=5)
    assert len(await tips_after(campus, *COMMANDS)) == 1


async def test_a_navigators_commands_and_talk_to_the_partner_do_not_count(campus):
    pairing = await campus.say("Cleo", "otters", "@Deskmate here is our scoring code")
    assert await tips_after(campus, *COMMANDS, f"@Deskmate {OTHERING}", thread=pairing) == []
    assert len(await tips_after(campus, OTHERING, thread=pairing)) == 1


async def test_code_quotes_and_links_never_cause_one(campus):
    lines = (f"```\n{OTHERING}\n```", f"> {OTHERING}", f'the tutor said "{OTHERING}"')
    assert await tips_after(campus, *lines, "https://example.org/you-wouldnt-understand-it-anyway") == []


async def test_an_edit_or_a_deletion_cancels_one_not_yet_sent(campus):
    await campus.edit("Bo", await campus.say("Bo", "otters", OTHERING), f"{OTHERING}!")
    await campus.delete("Bo", await campus.say("Bo", "otters", TAKEOVER))
    first, *_ = [await campus.say("Bo", "otters", command) for command in COMMANDS]
    await campus.edit("Bo", first, NEUTRAL)
    assert await tips_after(campus) == []
    assert len(await tips_after(campus, OTHERING)) == 1, "a cancelled nudge starts no cooldown"


async def test_a_link_preview_is_no_edit(campus):
    await campus.add_link_preview(await campus.say("Bo", "otters", OTHERING))
    assert len(await tips_after(campus)) == 1


async def test_an_outage_before_scoring_or_sending_drops_it(campus):
    campus.runs_jobs = False
    await campus.say("Bo", "otters", OTHERING)
    await campus.wait(hours=1)
    campus.runs_jobs = True
    assert await tips_after(campus) == []
    await campus.say("Bo", "otters", OTHERING)
    await campus.wait(hours=1)
    assert await campus.inbox("Bo") == []


async def test_at_most_one_a_day_and_two_a_week(campus):
    sent = []
    for hours in (12, 13, 25, 24 * 5, 0):
        sent.append(len(await tips_after(campus, OTHERING)))
        await campus.wait(hours=hours)
    assert sent == [1, 1, 2, 2, 3]


async def test_thats_wrong_withdraws_pauses_and_mutes_the_wording(campus):
    [nudge] = await tips_after(campus, OTHERING)
    await campus.press("Bo", nudge, "That's wrong")
    assert [each.withdrawn for each in await campus.rows(Utterance)] == [True]
    await campus.wait(days=13)
    assert len(await tips_after(campus, TAKEOVER)) == 1
    await campus.wait(days=2)
    assert len(await tips_after(campus, f"@Cleo {OTHERING.capitalize()}.")) == 1
    assert [each.withdrawn for each in await campus.rows(Utterance)] == [True, False, True]
    assert len(await tips_after(campus, TAKEOVER)) == 2


async def test_snooze_lasts_a_week_and_stop_until_the_student_says(campus):
    [nudge] = await tips_after(campus, OTHERING)
    await campus.press("Bo", nudge, "Snooze")
    await campus.wait(days=6)
    assert len(await tips_after(campus, OTHERING)) == 1
    await campus.wait(days=2)
    assert len(await tips_after(campus, OTHERING)) == 2
    await campus.press("Bo", nudge, "Stop")
    await campus.wait(days=20)
    assert len(await tips_after(campus, OTHERING)) == 2
    await campus.press("Bo", await campus.command("Bo", None, "join"), "Take part")
    assert len(await tips_after(campus, OTHERING)) == 3


async def test_a_closed_inbox_is_recorded_and_nothing_goes_public(campus):
    campus.close_inbox("Bo")
    assert await tips_after(campus, OTHERING) == []
    row = (await campus.rows(Outgoing))[-1]
    assert (row.state, row.failure, row.card) == ("failed", "inbox_closed", None)
    assert [len(await campus.posts(channel)) for channel in ("otters", "staff")] == [1, 0]
    assert "could not reach you" in (await campus.command("Bo", "otters", "help")).text


async def test_a_nudge_in_doubt_is_dropped_but_a_report_is_sent_again(campus):
    campus.fail_next_post()
    await tips_after(campus, OTHERING)
    assert await tips_after(campus) == []
    campus.fail_next_post()
    await campus.command(TA, "staff", "report")
    assert await campus.posts("staff") == []
    await campus.wait(seconds=5)
    assert [bool(post.files) for post in await campus.posts("staff")] == [False, True]


async def test_names_and_quotes_stay_text_and_ping_nobody(campus):
    name = "@everyone <!channel> *x* <b>"
    await campus.command(ADMIN, "otters", "add-team", name=name)
    [nudge] = await tips_after(campus, f"@Cleo {OTHERING}")
    assert name in nudge.text.replace("\u200b", "")
    assert not nudge.pings
    await campus.command(TA, "staff", "report")
    assert b"&lt;!channel&gt; *x* &lt;b&gt;" in (await campus.posts("staff"))[1].files["report.html"]


async def test_a_deletion_during_a_failed_attempt_stops_the_retry(campus):
    message = await campus.say("Bo", "otters", OTHERING)

    async def busy_while_it_is_deleted(*_):
        del platform.send
        campus.runs_jobs = False
        await campus.delete("Bo", message)
        campus.runs_jobs = True
        raise Undelivered(Failure.BUSY, "rate limit")

    [platform] = campus.bot.services.platforms.values()
    platform.send = busy_while_it_is_deleted
    await tips_after(campus)
    assert await tips_after(campus) == []
    assert (await campus.rows(Outgoing))[-1].attempts == 1


async def test_a_kind_that_the_model_is_unsure_of_nudges_only_when_another_follows(campus, classifier, monkeypatch):
    monkeypatch.setattr(classifier, "calibration", classifier.calibration.model_copy(update={"precise_kinds": ()}))
    assert await tips_after(campus, DISMISSALS[0], DISMISSALS[0].upper()) == []
    [nudge] = await tips_after(campus, DISMISSALS[1])
    assert DISMISSALS[1] in nudge.text
    assert DISMISSALS[0].upper() in nudge.text
