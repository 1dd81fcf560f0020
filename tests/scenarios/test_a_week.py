"""The whole loop, on each platform."""

from storage.tables import Message, Utterance
from tests.support.campus import ADMIN, TA
from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING, TAKEOVER
from tests.support.model_server import LINES


async def test_a_course_from_setup_to_its_first_report(campus, classifier):
    assert "now team otters" in (await campus.command(ADMIN, "otters", "add-team")).text
    assert "Tariq is staff" in (await campus.command(ADMIN, "staff", "add-staff", person=TA)).text
    assert "09:00, Europe/London time" in (await campus.schedule_reports("Europe/London", "Monday", "09:00")).text
    [notice] = await campus.posts("otters")
    assert notice.buttons == ["Take part", "Take part without tips", "Stay out"]
    for student in ("Ana Ruiz", "Bo", "Cleo"):
        assert "with private tips" in (await campus.press(student, notice, "Take part")).text

    await campus.say("Ana Ruiz", "otters", INCLUSIVE)
    await campus.say("Cleo", "otters", NEUTRAL)
    await campus.say("Dan", "otters", "I never chose to take part")
    await campus.say("Bo", "otters", f"I saw your branch. {OTHERING}")
    await campus.say("Bo", "otters", TAKEOVER)
    await campus.wait(minutes=1)
    assert len(await campus.rows(Message)) == 4
    assert {each.model_version for each in await campus.rows(Utterance)} == {classifier.version}

    [nudge] = await campus.inbox("Bo")
    assert OTHERING in nudge.text
    assert "I saw your branch" not in nudge.text
    for promise in ("I may be wrong", "Nobody else sees this tip", "staff may see totals", "Another way to put it"):
        assert promise in nudge.text
    assert nudge.buttons == ["That's wrong", "Snooze", "Stop"]
    await campus.restart()
    assert "Sorry" in (await campus.press("Bo", nudge, "That's wrong")).text

    question = await campus.say("Cleo", "otters", "@Deskmate we have to find the longest word in a list")
    [reply] = await campus.posts("otters", thread=question)
    assert "I'm Deskmate, an AI" in reply.text
    assert LINES[0] in reply.text

    assert await campus.posts("staff") == []
    await campus.wait(days=7)
    await campus.restart()
    await campus.wait(minutes=5)
    digest, files = await campus.posts("staff")
    assert "4 messages in 1 team" in digest.text
    assert files.files["chart.png"].startswith(b"\x89PNG")
    page = files.files["report.html"].decode()
    assert all(words in page for words in ("otters", "Member 3", "Not everyone takes part", "fewer than ten sentences"))
    assert "Dan" not in page
    assert "understand" not in page

    assert len(await campus.inbox("Bo")) == 1
    assert len(await campus.posts("otters")) == 1
    assert [await campus.inbox(other) for other in ("Ana Ruiz", "Cleo", "Dan", TA)] == [[]] * 4
