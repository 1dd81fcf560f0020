from datetime import timedelta

from bot.reports.gathering import gather
from storage.tables import Account, Choice, Consent, Course, Message, Student
from tests.support.campus import ADMIN, TA
from tests.support.lines import NEUTRAL
from tests.support.roster import (
    OWLS_AND_FOXES,
    address,
    change,
    choose,
    codes,
    everything,
    from_overview,
    import_roster,
    linked_class,
    move,
    sheet,
    upload,
)


async def link(campus, name, code, channel="general"):
    return (await campus.command(name, channel, "link", code=code)).text


async def test_a_code_works_once_however_it_is_typed_and_guesses_are_limited(campus):
    await import_roster(campus, {"Bo": "Owls", "Cleo": "Owls", "=1+1;@x": ""})
    mailed = await codes(campus)
    assert set(mailed) == {"Bo", "Cleo", "'=1+1;'@x"}
    assert not await campus.can_read("Bo", "owls")  # though the names are alike
    assert "linked to Bo Lund" in await link(campus, "Bo", f" {mailed['Bo'].lower().replace('-', '  ')}.", None)
    assert await campus.can_read("Bo", "owls")
    await campus.platform.set_access(campus.place("owls"), (await campus.rows(Account))[0].user, allowed=False)
    assert not await campus.can_read("Bo", "owls")
    assert "already linked" in await link(campus, "Bo", mailed["Cleo"])
    assert await campus.can_read("Bo", "owls")
    for _ in range(5):
        assert "wrong, or has been used" in await link(campus, "Cleo", mailed["Bo"])
    assert "Try again in 15 minutes" in await link(campus, "Cleo", mailed["Cleo"])
    waiting = (await from_overview(campus, "Who is unlinked")).text
    assert "Cleo Lund (cleo@example.edu): Owls" in waiting
    assert "Bo Lund" not in waiting
    await campus.wait(minutes=15)
    assert "Your team in" in await link(campus, "Cleo", mailed["Cleo"])


async def test_slack_links_by_address_those_who_come_later_too(slack):
    await slack.add_person("Eve", email="EVE@example.edu")
    await slack.add_person("Finn Lund", email="finn@elsewhere.example")
    await import_roster(slack, OWLS_AND_FOXES)
    await slack.add_person("Gus", email=address("Gus"))
    reads = [("Eve", "owls"), ("Finn Lund", "owls"), ("Gus", "foxes")]
    assert [await slack.can_read(*each) for each in reads] == [True, False, False]
    await slack.wait(minutes=10)
    assert [await slack.can_read(*each) for each in reads] == [True, False, True]
    await slack.add_person("Hana", email=address("Hana"))
    assert "within a minute" in (await slack.command("Hana", "general", "link")).text
    await slack.wait(minutes=1)
    assert await slack.can_read("Hana", "foxes")


async def test_linking_keeps_an_earlier_choice_and_history_and_makes_no_member_of_staff(campus):
    await campus.press("Dan", await campus.set_up_course(taking_part=["Bo"]), "Stay out")
    await campus.say("Bo", "otters", NEUTRAL)
    await import_roster(campus, {"Bo": "Otters", "Dan": "Owls", TA: "Owls"})
    assert "Use /deskmate link, and I erase" in (await campus.command("Dan", "general", "leave")).text
    for name, code in (await codes(campus)).items():
        await link(campus, name, code)
    assert "/deskmate link" not in (await campus.command("Dan", "general", "leave")).text
    [message] = await campus.rows(Message)
    students = {each.id: (each.name, each.email) for each in await campus.rows(Student)}
    choices = {each.choice: each.student_id for each in await campus.rows(Consent)}
    assert students[message.student_id] == students[choices[Choice.WITH_TIPS]] == ("Bo Lund", "bo@example.edu")
    assert students[choices[Choice.OUT]] == (None, None)
    assert len(students) == 3
    assert [await campus.can_read(name, "owls") for name in ("Dan", TA)] == [True, False]
    assert "nothing to import" in (await upload(campus, sheet({"Bo": "Otters", "Dan": "Owls", TA: "Owls"}))).text


async def test_staff_cannot_tell_who_opted_out_and_no_import_puts_them_back(campus):
    await linked_class(campus)
    respelt = sheet(OWLS_AND_FOXES | {"Eve": "Foxes"}).replace("Eve Lund", "Ève Lund")

    async def what_staff_see():
        files = (sheet(OWLS_AND_FOXES), respelt, sheet({"Gus": "Foxes"}))
        seen = [await upload(campus, each) for each in files]
        seen += [
            await campus.command(ADMIN, "staff", "roster"),
            await campus.command(ADMIN, "staff", "move", person="Eve"),
        ]
        return [(each.text, each.buttons) for each in seen]

    await choose(campus, "Eve", "owls", "Take part")
    before = await what_staff_see()
    await choose(campus, "Eve", "owls", "Stay out")
    assert await what_staff_see() == before

    await campus.press(ADMIN, await upload(campus, respelt), "Import")
    assert [await campus.can_read("Eve", channel) for channel in ("owls", "foxes")] == [False, True]
    await import_roster(campus, {"Finn": "Owls", "Gus": "Foxes", "Hana": "Foxes"})
    assert not await campus.can_read("Eve", "foxes")
    await import_roster(campus, OWLS_AND_FOXES)
    assert await campus.can_read("Eve", "owls")
    held = await everything(campus)
    assert "Finn Lund" in str(held)
    assert "ve Lund" not in str(held)
    assert address("Eve") not in str(held)
    [student_id] = [row["student_id"] for row in held["consents"]]
    [account] = [row["user"] for row in held["accounts"] if row["student_id"] == student_id]
    theirs = {
        name
        for name, rows in held.items()
        for row in rows
        if row.get("student_id") == student_id or account in row.values()
    }
    assert theirs == {"accounts", "consents", "memberships"}

    # Erasing their data does not keep a dropped student in the channel.
    campus.runs_jobs = False
    await change(campus, "Finn", "Drop from the course")
    await campus.command("Finn", "general", "leave")
    campus.runs_jobs = True
    await campus.settle()
    assert not await campus.can_read("Finn", "owls")
    assert not {"chores", "link_codes"} & (await everything(campus)).keys()


async def test_a_move_or_a_drop_leaves_past_reports_as_they_were(campus):
    await linked_class(campus)
    start = campus.now()
    for name, team in OWLS_AND_FOXES.items():
        await choose(campus, name, team.lower(), "Take part")
        await campus.say(name, team.lower(), NEUTRAL)
    await campus.wait(days=7)
    end = campus.now()

    async def members(until):
        [course] = await campus.rows(Course)
        async with campus.store.read() as session:
            figures = await gather(session, course, start, until)
        return [[(each.name, each.messages) for each in team.members] for team in figures.teams]

    before = await members(end)
    assert before == [[("Eve Lund", 1), ("Finn Lund", 1)], [("Gus Lund", 1), ("Hana Lund", 1)]]
    await campus.wait(minutes=1)
    await move(campus, "Eve", "Foxes")
    assert "Dropped" in (await change(campus, "Hana", "Drop from the course")).text
    assert await members(end) == before
    assert ("Eve Lund", 0) in (await members(end + timedelta(days=1)))[1]


async def test_an_admin_undoes_a_wrong_link_during_a_pause_and_lets_a_ta_in(campus):
    await import_roster(campus, {"Bo": "Owls", "Cleo": "Foxes"})
    mailed = await codes(campus)
    await link(campus, "Bo", mailed["Cleo"])
    paused = await campus.command(ADMIN, "staff", "pause")
    assert "once Deskmate is resumed" in (await change(campus, "Bo", "Undo a wrong link")).text
    await link(campus, "Bo", mailed["Bo"])
    assert [await campus.can_read("Bo", channel) for channel in ("owls", "foxes")] == [False, True]
    await campus.press(ADMIN, paused, "Resume")
    assert [await campus.can_read("Bo", channel) for channel in ("owls", "foxes")] == [True, False]
    await import_roster(campus, {"Bo": "Owls", "Cleo": "Foxes"})
    assert "linked to Cleo Lund" in await link(campus, "Cleo", (await codes(campus))["Cleo"])

    form = await campus.press(ADMIN, await campus.command(ADMIN, "staff", "add-staff", person=TA), "Choose their teams")
    await campus.submit(ADMIN, form, {"teams": "Foxes"})
    await from_overview(campus, "Let TAs into their teams' channels")
    assert [await campus.can_read(TA, channel) for channel in ("owls", "foxes")] == [False, True]
