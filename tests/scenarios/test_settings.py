import json

import pytest

from storage.tables import Consent, Course, Gap, Message, Nudge, Turn
from tests.support.campus import ADMIN, TA
from tests.support.dump import dump
from tests.support.keys import pinned
from tests.support.lines import DISMISSALS, NEUTRAL, OTHERING


@pytest.fixture(autouse=True)
async def notice(campus):
    return await campus.set_up_course()


async def settings(campus, label):
    return await campus.press(ADMIN, await campus.command(ADMIN, "staff", "settings"), label)


async def tips_after(campus, user, line=OTHERING):
    await campus.say(user, "otters", line)
    await campus.wait(minutes=1)
    return len(await campus.inbox(user))


async def test_a_form_saves_all_or_nothing_and_the_log_says_who_did(campus):
    assert "day or its month first" in (await campus.configure("Times", time_zone="tokyo", breaks="03/04/2027")).text
    assert [course.time_zone for course in await campus.rows(Course)] == ["Europe/London"]
    saved = await campus.configure("Times", time_zone="tokyo", report_day="Friday", quiet_hours="10pm-8am")
    assert "The next report is on Friday" in saved.text and "09:00, Asia/Tokyo" in saved.text
    assert (await settings(campus, "Times")).form["quiet_hours"] == "22:00 to 08:00"
    assert f"{ADMIN}: Time zone: Asia/Tokyo (was Europe/London)" in (await settings(campus, "Audit log")).text


async def test_settings_go_to_next_term_in_a_file(campus):
    await campus.configure("Times", quiet_hours="22-8", breaks="22 March 2027 to 9 April 2027")
    await campus.configure("Partner", partner="off", daily_per_course="1,000", contacts="Dr Łee, room 12")
    form = await campus.press(ADMIN, await settings(campus, "Staff"), TA)
    await campus.submit(ADMIN, form, {"teams": "OTTERS"})
    exported = (await settings(campus, "Export")).files["deskmate-settings.json"]
    pinned("deskmate-settings.json", exported)

    warning = await campus.press(ADMIN, await campus.command(ADMIN, "staff", "end-term"), "Export the term")
    assert {"report.html", "audit-log.txt", "deskmate-settings.json"} <= warning.files.keys()
    await campus.press(ADMIN, warning, "Delete everything")
    await campus.command(ADMIN, "otters", "add-team")
    assert "Nothing was deleted" in (await campus.press(ADMIN, warning, "Delete everything")).text

    async def upload(content):
        form = await settings(campus, "Import")
        return (await campus.submit(ADMIN, form, {"staff": "Add them"}, files={"file": ("s.json", content)})).text

    for content, cause in (
        (json.dumps(json.loads(exported) | {"retention_days": 0}).encode(), "because of “retention_days”"),
        (b'{"time zon": "UTC"}', "Did you mean time_zone?"),
        (exported[:-9], "not a settings file"),
    ):
        assert cause in await upload(content)
    assert [course.breaks for course in await campus.rows(Course)] == [""]
    assert "Imported" in await upload(exported.decode().encode("utf-16"))
    assert (await settings(campus, "Export")).files["deskmate-settings.json"] == exported
    assert "Nothing changed" in await upload(exported)


async def test_nudges_can_be_off_observed_or_more_frequent(campus):
    await campus.configure("Nudges", nudges="off")
    assert await tips_after(campus, "Bo") == 0 and await campus.rows(Nudge) == []
    await campus.configure("Nudges", nudges="observe only", hours_between_nudges="1")
    assert await tips_after(campus, "Bo") == 0 and len(await campus.rows(Nudge)) == 1
    assert "I did not send it" in (await campus.command("Bo", "otters", "me")).text
    await campus.configure("Nudges", nudges="on")
    for expected in (1, 1):
        await campus.wait(hours=2)
        assert await tips_after(campus, "Bo") == expected


async def test_quiet_hours_and_breaks_stop_tips_but_not_replies(campus):
    now = campus.bot.services.clock()
    quiet = f"{(now.hour - 2) % 24} to {(now.hour + 3) % 24}"
    await campus.configure("Times", time_zone="UTC", quiet_hours=quiet)
    assert await tips_after(campus, "Bo") == 0
    await campus.configure("Times", quiet_hours="", breaks=f"{now:%Y-%m-%d} to {now.year + 1}-01-01")
    assert await tips_after(campus, "Bo") == 0
    await campus.say("Cleo", None, "can we look at my loop")
    assert len(await campus.inbox("Cleo")) == 1
    await campus.configure("Times", breaks="none")
    assert await tips_after(campus, "Bo") == 1


async def test_a_pause_stops_everything_but_students_rights(campus):
    await campus.say("Bo", "otters", OTHERING)
    paused = await campus.command(TA, "staff", "pause")
    await campus.wait(minutes=1)
    await campus.say("Cleo", "otters", NEUTRAL)
    await campus.say("Cleo", None, "can we look at my loop")
    assert "paused" in (await campus.latest("Cleo")).text
    assert "paused" in (await campus.command("Cleo", "otters", "pair")).text
    assert "1 message" in (await campus.command("Bo", "otters", "me")).text
    assert (await campus.command("Bo", "otters", "ask-ta")).form
    await campus.wait(minutes=1)
    await campus.press(TA, paused, "Resume")
    await campus.restart()
    await campus.wait(days=1)
    assert [message.text for message in await campus.rows(Message)] == [OTHERING]
    assert await campus.inbox("Bo") == await campus.rows(Turn) == []
    assert [gap.ends_at is not None for gap in await campus.rows(Gap)] == [True]


async def test_an_edit_during_a_pause_is_not_read_and_takes_back_the_old_text(campus):
    await campus.pair_classmates("Bo", "Cleo", "count the words")
    said = [await campus.say("Bo", channel, "the quokka is mine") for channel in ("otters", None)]
    await campus.wait(minutes=1)
    paused = await campus.command(TA, "staff", "pause")
    await campus.wait(minutes=1)
    for each in said:
        await campus.edit("Bo", each, "the wombat is mine")
    await campus.wait(minutes=1)
    await campus.press(TA, paused, "Resume")
    await campus.restart()
    await campus.wait(minutes=1)
    held = str(await dump(campus.store))
    assert "wombat" not in held and "quokka" not in held
    assert not any("wombat" in each.text for each in await campus.inbox("Cleo"))


async def test_with_pairing_off_talk_is_still_stored_and_a_course_has_its_own_budget(campus):
    await campus.configure("Partner", partner="off")
    await campus.say("Bo", "otters", "@Deskmate can we look at my loop")
    assert "switched off" in (await campus.posts("otters"))[-1].text
    assert len(await campus.rows(Message)) == 1 and await campus.rows(Turn) == []
    await campus.configure("Partner", partner="on", daily_per_student="0")
    await campus.say("Bo", None, "can we look at my loop")
    assert len(await campus.inbox("Bo")) == 1 and campus.model_server.requests == []


async def test_under_notice_talk_is_stored_until_they_decline_and_no_direct_message_is_sent(campus, notice):
    await campus.say("Dan", "otters", "written before the change")
    await campus.wait(minutes=1)
    await campus.configure("Privacy", consent_mode="notice")
    assert "unless you stay out" in (await campus.posts("otters"))[-1].text
    await campus.add_person("Eli")
    assert await tips_after(campus, "Dan") == await tips_after(campus, "Eli", DISMISSALS[0]) == 0
    assert [message.text for message in await campus.rows(Message)] == [OTHERING, DISMISSALS[0]]
    await campus.say("Dan", None, "can we look at my loop")
    assert "Take part" in (await campus.latest("Dan")).buttons and await campus.rows(Turn) == []
    assert "yet to answer the notice: 2." in (await campus.command(ADMIN, "staff", "settings")).text

    await campus.press("Eli", notice, "Stay out")
    await campus.say("Eli", "otters", "written after declining")
    await campus.say("Bo", "otters", NEUTRAL)
    assert [message.text for message in await campus.rows(Message)] == [OTHERING, NEUTRAL]
    await campus.configure("Privacy", consent_mode="opt-in")
    assert [message.text for message in await campus.rows(Message)] == [NEUTRAL]
    assert sorted(each.choice for each in await campus.rows(Consent)) == ["out", *["with_tips"] * 3]


async def test_retention_can_shorten_the_life_of_stored_text_but_not_lengthen_it(campus):
    await campus.say("Bo", "otters", "the first")
    await campus.configure("Privacy", retention_days="3")
    await campus.configure("Privacy", retention_days="10")
    assert "after 10 days" in (await campus.posts("otters"))[-1].text
    await campus.say("Bo", "otters", "the second")
    await campus.say("Bo", None, "can we look at my loop")
    await campus.wait(days=4)
    assert [message.text for message in await campus.rows(Message)] == [None, "the second"]
    assert await campus.rows(Turn)
    await campus.wait(days=7)
    assert [(message.text, message.words) for message in await campus.rows(Message)] == [(None, 2), (None, 2)]
    assert await campus.rows(Turn) == []
