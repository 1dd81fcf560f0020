import logging

import pytest

from tests.support.campus import ADMIN, TA
from tests.support.dump import IN_EXPORT, dump
from tests.support.keys import pinned
from tests.support.lines import NEUTRAL, OTHERING

ANA = "Ana Ruiz"
OWN_WORDS = ("zebra", "actually know git", "quokka", "narwhal", "axolotl", "wombat")


@pytest.fixture(autouse=True)
async def busy_student(campus, caplog):
    caplog.set_level(logging.INFO, logger="bot")
    await campus.set_up_course()
    await campus.say(ANA, "otters", "does anyone know where the zebra file went?")
    await campus.say("Bo", "otters", "teammate's words")
    await campus.say(ANA, "otters", OTHERING)
    await campus.wait(minutes=1)
    await campus.pair_classmates("Bo", ANA, "a task in a teammate's words")
    await campus.say("Bo", None, "more of a teammate's words")
    await campus.say(ANA, None, "the quokka loop is mine")
    await campus.pair_with_deskmate(ANA, "count the narwhal")
    await campus.say(ANA, None, "i think we loop over each narwhal")
    await campus.command(ANA, "otters", "pair", task="sort an axolotl")
    shown = await campus.submit(ANA, await campus.command(ANA, "otters", "ask-ta"), {"text": "the wombat is unfair"})
    await campus.press(ANA, shown, "Send with my name")


async def test_a_student_sees_exports_and_erases_all_that_is_theirs(campus, caplog):
    await campus.wait(minutes=1)
    await campus.command(TA, "staff", "report")  # it flags her request for help
    own = await campus.command(ANA, "otters", "me")
    assert "You wrote 2 messages" in own.text and "1 question, and 1 got a reply" in own.text and OTHERING in own.text
    assert OTHERING not in (await campus.command("Bo", "otters", "me")).text

    [content] = (await campus.press(ANA, own, "Export my data")).files.values()
    assert all(words in content.decode() for words in OWN_WORDS[:-1]) and b"teammate's words" not in content
    assert all(pinned("my-deskmate-data.json", content)[key] for key in IN_EXPORT.values())
    before = await dump(campus.store)
    [old_id] = [row["id"] for row in before["students"] if row["name"] == ANA]
    [account] = [row["user"] for row in before["accounts"] if row["student_id"] == old_id]

    await campus.press(ANA, await campus.press(ANA, own, "Erase my data"), "Erase and stay out")
    after = await dump(campus.store)
    for trace in (*OWN_WORDS, "Ruiz"):
        assert trace not in str(after) and trace not in caplog.text
    assert account not in caplog.text
    [new_id] = [row["student_id"] for row in after["accounts"] if row["user"] == account]
    theirs = {
        name
        for name, rows in after.items()
        for row in rows
        if row.get("student_id") in (old_id, new_id) or account in row.values()
    }
    assert theirs == {"accounts", "consents", "memberships"}
    assert [row["choice"] for row in after["consents"] if row["student_id"] == new_id] == ["out"]
    assert [row["text"] for row in after["messages"]] == ["teammate's words"]


async def test_a_deleted_message_a_deleted_channel_and_the_bots_removal_leave_nothing(campus):
    await campus.wait(days=2)
    slight = await campus.say("Bo", "otters", OTHERING.replace("git", "docker"))
    await campus.wait(minutes=1)
    await campus.say("Cleo", "otters", f"@Deskmate {NEUTRAL}")
    causes = len((await dump(campus.store))["nudge_causes"])
    await campus.delete("Bo", slight)
    left = await dump(campus.store)
    assert "docker" not in str(left) and len(left["nudge_causes"]) == causes - 1

    await campus.delete_channel("otters")
    left = await dump(campus.store)
    assert not [name for name, rows in left.items() for row in rows if row.get("team_id")]
    assert not {"messages", "utterances", "nudge_causes", "teams"} & left.keys() and NEUTRAL not in str(left)

    await campus.remove_bot()
    assert (await dump(campus.store)).keys() <= {"key_checks", "deletions", "heartbeats"}


async def test_the_end_of_term_exports_no_words_and_leaves_nothing(campus):
    exported = await campus.press(ADMIN, await campus.command(ADMIN, "staff", "end-term"), "Export the term")
    assert not [words for words in OWN_WORDS for file in exported.files.values() if words.encode() in file]
    assert TA.encode() in exported.files["audit-log.txt"]
    await campus.press(ADMIN, exported, "Delete everything")
    await campus.say("Bo", "otters", NEUTRAL)
    assert (await dump(campus.store)).keys() <= {"key_checks", "deletions", "heartbeats"}
