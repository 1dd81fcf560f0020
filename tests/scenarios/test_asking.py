import pytest

from storage import courses
from storage.tables import Consent, Course, HelpRequest
from tests.support.campus import ADMIN, TA

WORRY = "I feel shut out, and @everyone ignores my commits"


@pytest.fixture(autouse=True)
async def course(campus):
    await campus.set_up_course()
    await campus.add_person("Uma")
    added = await campus.command(ADMIN, "staff", "add-staff", person="Uma")
    await campus.submit(ADMIN, await campus.press(ADMIN, added, "Choose their teams"), {"teams": "otters"})


async def preview(campus, user):
    return await campus.submit(user, await campus.command(user, "otters", "ask-ta"), {"text": WORRY})


async def test_a_request_reaches_the_teams_own_ta_unnamed_and_can_be_answered(campus):
    shown = await preview(campus, "Dan")
    assert "what Uma will read" in shown.text and "otters" in shown.text
    assert await campus.inbox("Uma") == []
    assert "no such draft" in (await campus.press("Dan", await cancelled(campus, shown), "Send with my name")).text

    shown = await preview(campus, "Dan")
    assert "without your name" in (await campus.press("Dan", shown, "Send without my name")).text
    assert "sent already" in (await campus.press("Dan", shown, "Send with my name")).text
    [request] = await campus.inbox("Uma")
    assert "ignores my commits" in request.text and "Dan" not in str(request.payload) and not request.pings
    assert await campus.inbox(TA) == [] and len(await campus.posts("otters")) == 1
    assert "reached staff" in (await campus.command("Dan", "otters", "me")).text
    assert [each.text for each in await campus.rows(HelpRequest)] == [None]

    await campus.restart()
    form = await campus.press("Uma", request, "Answer the student")
    assert "Dan" not in (await campus.submit("Uma", form, {"text": "Come by at three?"})).text
    assert "Come by at three?" in (await campus.latest("Dan")).text


async def cancelled(campus, shown):
    await campus.press("Dan", shown, "Cancel")
    assert await campus.rows(HelpRequest) == []
    return shown


async def test_it_goes_on_to_other_staff_then_to_their_channel_and_a_failure_is_told(campus):
    async def send():
        await campus.press("Bo", await preview(campus, "Bo"), "Send with my name")

    campus.close_inbox("Uma")
    await send()
    assert "Bo in otters asks for help" in (await campus.latest(TA)).text
    assert [each.inbox_closed_at for each in await campus.rows(Consent)] == [None] * 3
    campus.close_inbox(TA)
    await send()
    assert "Bo in otters asks for help" in (await campus.posts("staff"))[-1].text
    await campus.shut_bot_out("staff")
    await send()
    assert "did not arrive" in (await campus.latest("Bo")).text


async def test_a_ta_of_two_courses_can_answer_and_cannot_tell_that_the_student_has_left(campus):
    [course] = await campus.rows(Course)
    async with campus.store.write() as session:
        other = await courses.ensure(session, course.platform, "777", "Another course")
        for user in await courses.staff(session, course.id):
            await courses.add_staff(session, other.id, user, "A TA")
    await campus.press("Bo", await preview(campus, "Bo"), "Send with my name")

    async def answer(text):
        form = await campus.press("Uma", await campus.latest("Uma"), "Answer the student")
        return (await campus.submit("Uma", form, {"text": text})).text

    receipt = await answer("come by on Friday")
    assert "come by on Friday" in (await campus.latest("Bo")).text
    async with campus.store.write() as session:
        await courses.remove(session, other.id)
    assert "can no longer reach you" in (await campus.command("Bo", "otters", "leave")).text
    assert await answer("or on Monday") == receipt
    assert "Monday" not in (await campus.latest("Bo")).text


async def test_a_draft_that_is_left_unsent_is_deleted(campus):
    shown = await preview(campus, "Bo")
    await campus.wait(hours=3)
    assert "sent nothing" in (await campus.press("Bo", shown, "Send with my name")).text
    assert await campus.rows(HelpRequest) == await campus.inbox("Uma") == []
