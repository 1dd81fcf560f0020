from tests.support.campus import ADMIN, STUDENTS, TA
from tests.support.lines import NEUTRAL, OTHERING


async def report(campus):
    await campus.wait(minutes=1)
    await campus.command(TA, "staff", "report")
    *_, digest, files = await campus.posts("staff")
    return digest.text, files.files["report.html"].decode()


async def test_asking_again_soon_does_not_reveal_the_label_of_the_latest_message(campus):
    await campus.set_up_course()
    for student in STUDENTS[:3]:
        await campus.say(student, "otters", NEUTRAL)
    assert "0 exclusive" in (await report(campus))[1]
    await campus.say("Bo", "otters", OTHERING)
    digest, page = await report(campus)
    assert "4 messages" in digest
    assert "exclusive" not in digest
    assert "1 exclusive" not in page
    await campus.wait(hours=25)
    assert "1 exclusive" in (await report(campus))[1]


async def test_somebody_who_only_chose_to_stay_out_is_known_to_be_unseen(campus):
    await campus.press("Dan", await campus.set_up_course(), "Stay out")
    _, page = await report(campus)
    assert "Not everyone here takes part" in page
    assert "Dan" not in page


async def test_a_visitor_from_another_team_is_not_called_silent(campus):
    await campus.set_up_course(taking_part=STUDENTS)
    await campus.command(ADMIN, "herons", "add-team")
    await campus.wait(days=8)
    await campus.say("Dan", "herons", NEUTRAL)
    for student in ["Ana Ruiz", "Bo"] * 16:
        await campus.say(student, "otters", NEUTRAL)
    assert "otters: Cleo wrote nothing" in (await report(campus))[0]
