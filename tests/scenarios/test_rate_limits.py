"""One person does too much at once."""

from adapters.events import Attachment, Invocation, Person, Place
from bot import rate_limits
from storage.tables import Course, HelpRequest, Message, Team, Turn
from tests.support.campus import TA

TOO_MUCH = "more than I can keep up with"


async def texts(campus):
    return [message.text for message in await campus.rows(Message)]


async def refusals(campus, user):
    return [seen.text for seen in await campus.inbox(user) if TOO_MUCH in seen.text]


async def test_a_flood_is_cut_short_and_stops_nobody_from_asking_or_leaving(campus, monkeypatch):
    await campus.set_up_course()
    for name, most in {"MESSAGES": 3, "UPLOADS": 1, "COMMANDS": 2}.items():
        monkeypatch.setattr(rate_limits, name, most)
    await campus.restart()
    await campus.wait(minutes=1)

    said = [await campus.say("Bo", "otters", f"part {number}") for number in range(6)]
    for number in range(5):
        await campus.say("Dan", "otters", f"aside {number}")
    await campus.say("Cleo", "otters", "still heard")
    assert await texts(campus) == ["part 0", "part 1", "part 2", "still heard"]
    [told] = await refusals(campus, "Bo")
    assert "messages a minute" in told
    assert await campus.inbox("Dan") == []
    assert len(await campus.posts("otters")) == 1

    for user in ("Cleo", "Ana Ruiz"):
        await campus.say(user, "otters", "a photo", files={"board.png": b"\x89PNG"})
    for code in (b"first = 1", b"second = 2"):
        await campus.say("Ana Ruiz", None, "what about this?", files={"try.py": code})
    assert [turn.code for turn in await campus.rows(Turn) if not turn.move] == ["first = 1", None]
    assert campus.downloads == 1
    assert "uploads a minute" in (await refusals(campus, "Ana Ruiz"))[0]

    for number in range(3):
        await campus.wait(seconds=1)
        await campus.edit("Bo", said[0], f"draft {number}")
    await campus.edit("Bo", said[1], "taken back")
    await campus.delete("Bo", said[2])
    assert await texts(campus) == ["draft 2", "still heard", "a photo", "a photo"]

    assert [TOO_MUCH in (await campus.command("Bo", "otters", "help")).text for _ in range(3)] == [False, False, True]
    preview = await campus.submit("Bo", await campus.command("Bo", "otters", "ask-ta"), {"text": "We are stuck"})
    await campus.press("Bo", preview, "Send with my name")
    assert "We are stuck" in (await campus.latest(TA)).text
    question = await campus.press("Bo", await campus.command("Bo", "otters", "me"), "Erase my data")
    await campus.press("Bo", question, "Erase and stay out")
    assert "draft 2" not in await texts(campus)
    assert await campus.rows(HelpRequest) == []

    await campus.wait(minutes=1)
    assert TOO_MUCH not in (await campus.command("Bo", "otters", "help")).text
    for user in ("Cleo", "Dan"):
        for _ in range(5):
            await campus.say(user, "general", "@Deskmate hello")
    taking_part, staying_out = [post.text for post in await campus.posts("general") if TOO_MUCH in post.text]
    assert taking_part == staying_out

    await campus.wait(minutes=10)
    async with campus.offline():
        for number in range(6):
            await campus.say("Cleo", "otters", f"missed {number}")
    assert (await texts(campus))[-6:] == [f"missed {number}" for number in range(6)]


async def test_an_admin_sets_up_sixty_teams_in_a_minute_but_uploads_have_a_limit(slack):
    await slack.set_up_course(taking_part=())
    [course], admin = await slack.rows(Course), Person("U1", "Another admin")
    assert {action.name for action in slack.bot.actions} > rate_limits.NEVER_REFUSED
    for number in range(60):
        channel = slack.server.add_conversation(f"team-{number}", "channel", members=slack.users.values())
        place = Place("slack", course.space, channel.id)
        await slack.bot.on_invocation(Invocation("add-team", place, admin, True))
    assert len(await slack.rows(Team)) == 61

    upload = Invocation("import-settings", place, admin, True, files={"file": Attachment("s.json", 10**9, "")})
    replies = [await slack.bot.on_invocation(upload) for _ in range(21)]
    assert ["20 uploads a minute" in getattr(reply, "plain_text", "") for reply in replies] == [False] * 20 + [True]
