from storage.tables import Account, Consent, Message, ModelUse, Nudge, Pairing, Student, Team, Turn, Utterance
from tests.support.campus import TA
from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING


async def texts(campus):
    return [message.text for message in await campus.rows(Message)]


async def test_only_consenting_students_in_registered_channels_are_stored(campus):
    notice = await campus.set_up_course()
    early = await campus.say("Dan", "otters", "before choosing")
    await campus.say("Bo", "general", "somewhere else")
    await campus.say(TA, "otters", "from the staff")
    await campus.make_noise("otters", "Bo", OTHERING)
    assert await texts(campus) == []
    assert [student.name for student in await campus.rows(Student)] == ["Ana Ruiz", "Bo", "Cleo", None]

    await campus.wait(minutes=1)
    await campus.press("Dan", notice, "Take part")
    await campus.redeliver(early)
    await campus.edit("Dan", early, "edited after choosing")
    await campus.say("Dan", "otters", "is 1 < 2 & 3 > 2, @Ana Ruiz")
    assert await texts(campus) == ["is 1 < 2 & 3 > 2, @Ana_Ruiz"]
    assert len(await campus.posts("otters")) == 1


async def test_joining_by_command_shows_the_notice_privately(campus):
    await campus.set_up_course(taking_part=[])
    notice = await campus.command("Dan", "general", "join")
    assert "goes to a model server" in notice.text
    await campus.press("Dan", notice, "Take part without tips")
    await campus.say("Dan", "otters", OTHERING)
    await campus.wait(minutes=1)
    assert await texts(campus) == [OTHERING]
    assert await campus.inbox("Dan") == []


async def test_a_thread_counts_for_its_team(campus):
    await campus.set_up_course()
    parent = await campus.say("Bo", "otters", NEUTRAL)
    await campus.say("Cleo", "otters", INCLUSIVE, thread=parent)
    first, second = await campus.rows(Message)
    assert (second.team_id, second.thread) == (first.team_id, first.external_id)
    await campus.delete("Bo", parent)
    assert await texts(campus) == [INCLUSIVE]


async def test_edits_and_deletions_are_followed_after_a_restart(campus):
    await campus.set_up_course()
    edited, deleted = await campus.say("Bo", "otters", NEUTRAL), await campus.say("Bo", "otters", "oops")
    await campus.restart()
    await campus.edit("Bo", edited, INCLUSIVE)
    await campus.delete("Bo", deleted)
    assert [(each.text, each.label) for each in await campus.rows(Utterance)] == [(INCLUSIVE, "inclusive")]
    await campus.redeliver(edited)
    await campus.redeliver(deleted)
    assert await texts(campus) == [INCLUSIVE]


async def test_a_repeated_event_gives_one_row_and_one_reply(campus):
    await campus.set_up_course()
    mention, direct = await campus.say("Bo", "otters", "@Deskmate hi"), await campus.say("Bo", None, "hi")
    for _ in range(2):
        await campus.redeliver(mention)
        await campus.redeliver(direct)
        await campus.restart()
    assert len(await texts(campus)) == 1
    assert len(await campus.posts("otters", thread=mention)) == len(await campus.inbox("Bo")) == 1


async def test_anybody_can_answer_a_question_but_the_asker(campus):
    await campus.set_up_course()
    await campus.say("Bo", "otters", "anyone know where the spec is")
    await campus.say("Bo", "otters", "I looked everywhere")
    assert (await campus.rows(Message))[0].answered_at is None
    await campus.say("Dan", "otters", "on the course page")
    question, _ = await campus.rows(Message)
    assert question.answered_at is not None


async def test_leaving_deletes_all_but_the_choice(campus):
    await campus.set_up_course(taking_part=["Bo"])
    await campus.say("Bo", "otters", OTHERING)
    await campus.say("Bo", None, "help me sort a list")
    assert "You are out" in (await campus.command("Bo", None, "leave")).text
    await campus.say("Bo", "otters", NEUTRAL)
    await campus.wait(minutes=1)
    assert [await campus.rows(table) for table in (Message, Utterance, Nudge, Pairing, Turn)] == [[]] * 5
    assert [student.name for student in await campus.rows(Student)] == [None]
    assert [consent.choice for consent in await campus.rows(Consent)] == ["out"]
    assert len(await campus.rows(Account)) == len(await campus.inbox("Bo")) == 1


async def test_a_deleted_channel_takes_its_messages_and_unsent_nudges_along(campus):
    await campus.set_up_course()
    await campus.say("Bo", "otters", OTHERING)
    await campus.delete_channel("otters")
    await campus.wait(minutes=1)
    assert await campus.rows(Team) == await campus.rows(Message) == await campus.inbox("Bo") == []


async def test_text_is_unreadable_on_disk_and_expires_while_counts_stay(campus, caplog, request):
    caplog.set_level("INFO")
    await campus.set_up_course()
    await campus.say("Ana Ruiz", "otters", OTHERING)
    await campus.say("Ana Ruiz", None, "my secret algorithm")
    files = (
        request.getfixturevalue("postgres").files(campus.database_url) if campus.database_url else campus.home.iterdir()
    )
    on_disk = b"".join(file.read_bytes() for file in files)
    assert b"otters" in on_disk
    for private in ("actually know git", "secret algorithm", "Ana Ruiz"):
        assert private.encode() not in on_disk
        assert private not in caplog.text

    await campus.wait(days=29)
    assert await texts(campus) == [OTHERING]
    await campus.wait(days=2)
    assert await texts(campus) == [None]
    assert [(each.text, each.label) for each in await campus.rows(Utterance)] == [(None, "exclusive")]
    assert await campus.rows(Turn) == await campus.rows(Pairing) == await campus.rows(ModelUse) == []
