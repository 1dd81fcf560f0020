"""Every action, tried by every kind of caller. A new action fails here until it is given its place."""

from adapters.cards import Button, card
from adapters.events import Invocation, Person, Place
from storage import courses, students
from storage.tables import Choice, Course, Team
from tests.support.campus import ADMIN, TA
from tests.support.dump import dump
from tests.support.lines import OTHERING

FOR_ANYONE = """
    help join take-part leave me export-own offer-erasure ask-ta preview-request send-request cancel-request
    pair exercises pair-now pair-wait pair-cancel pair-join run-tests swap-roles hint sum-up show-code end-pairing
    tip-wrong tip-snooze tip-stop
    link
"""
FOR_STAFF = "remove-exercise contacts pause resume answer-request send-answer report doctor"
FOR_STAFF += " my-teams flag-seen flag-snooze flag-reopen team-note save-team-note"
FOR_ADMINS = """
    add-team remove-team confirm-remove-team add-staff remove-staff list-staff edit-duties save-duties
    settings edit-settings save-settings audit-log export-settings offer-settings-import import-settings
    reports save-reports end-term export-term purge-term
    roster roster-unlinked roster-codes roster-retry roster-staff roster-upload roster-read roster-preview roster-import
    roster-cancel move move-choose move-save move-drop move-unlink add-category add-category-confirm
"""
REFUSALS = ("That is for course staff", "That is for admins")


async def test_each_role_can_do_just_what_it_should(campus):
    """Through buttons made for the purpose, as an old or forged one would come."""
    await campus.set_up_course()
    anyone, staff, admins = FOR_ANYONE.split(), FOR_STAFF.split(), FOR_ADMINS.split()
    names = [action.name for action in campus.bot.actions]
    assert sorted(names) == sorted(anyone + staff + admins)
    [course], [team] = await campus.rows(Course), await campus.rows(Team)
    platform, place = (
        campus.bot.services.platforms[course.platform],
        Place(course.platform, course.space, team.channel),
    )
    for start in range(0, len(names), 25):
        buttons = tuple(Button(name, name, "0") for name in names[start : start + 25])
        await platform.send(place, card("Try these", buttons=buttons), f"try-{start}")
    posts = await campus.posts("otters")

    campus.runs_jobs = False
    for user, allowed in (("Bo", anyone), (TA, anyone + staff), (ADMIN, names)):
        refused = []
        for post in posts[1:]:
            await campus.wait(minutes=1)
            for name in post.buttons:
                answer = await campus.press(user, post, name)
                refused += [name] * any(refusal in answer.text for refusal in REFUSALS)
        assert sorted(refused) == sorted(set(names) - set(allowed)), user


async def test_a_member_of_another_course_sees_and_changes_nothing_of_this_one(campus):
    """Even as that course's admin, TA and student at once, and with this course's row ids."""
    await campus.set_up_course()
    await campus.say("Bo", "otters", OTHERING)
    await campus.wait(minutes=1)
    await campus.pair_with_deskmate("Bo", "count the narwhal")
    await campus.say("Bo", None, "```python\nnarwhal = 1\n```")
    await campus.press("Cleo", await campus.command("Cleo", "otters", "pair", task="narwhal"), "Wait for a classmate")
    for user, label in (("Bo", "Send with my name"), ("Cleo", None)):
        shown = await campus.submit(user, await campus.command(user, "otters", "ask-ta"), {"text": "narwhal"})
        if label:
            await campus.press(user, shown, label)
    await campus.command(TA, "staff", "report")
    [course] = await campus.rows(Course)
    before, olga = await dump(campus.store), Person("999", "Olga")

    for action in campus.bot.actions:
        for argument in ("1", "2", "1 1", "2 1"):
            async with campus.store.write() as session:
                other = await courses.ensure(session, course.platform, "777", "Another course")
                await courses.add_staff(session, other.id, olga.id, olga.name)
                await students.opt_in(
                    session, other.id, olga.id, olga.name, Choice.WITH_TIPS, campus.bot.services.clock()
                )
            place = Place(course.platform, "777", "778")
            invocation = Invocation(action.name, place, olga, True, argument, fields={"text": "hi", "teams": ""})
            answer = await campus.bot.on_invocation(invocation)
            shown = " ".join(each.plain_text for each in getattr(answer, "cards", [answer]) if hasattr(each, "parts"))
            assert not [secret for secret in ("narwhal", "otters", "Cleo", TA, "know git") if secret in shown], (
                action.name
            )

    async with campus.store.write() as session:
        await courses.remove(session, other.id)
    assert await dump(campus.store) == before
