"""`/deskmate roster`: where things stand, who is unlinked, and their codes."""

from adapters.cards import Button, Card, File, Part, Reply, card, pages
from bot.actions import Action, Request, Role
from bot.course.roster import codes, listing, uploading
from bot.words import counted
from storage import courses, roster_chores

_UNLINKED, _RETRY, _LET_STAFF_IN = "roster-unlinked", "roster-retry", "roster-staff"
_ALL_LINKED = "Everybody on the roster is linked to an account."


async def _show(request: Request) -> Reply:
    if request.known_course is None:
        return uploading.FORM
    course = request.course
    async with request.services.store.read() as session:
        status, duties = await listing.status(session, course.id), await courses.duties(session, course.id)
    if not (status.students or status.problems):
        return uploading.FORM
    offered = (
        (Button("Upload a roster", uploading.UPLOAD, primary=True), True),
        (Button("Who is unlinked", _UNLINKED), status.unlinked),
        (codes.BUTTON, status.unlinked),
        (Button("Try again", _RETRY), status.problems),
        (Button("Let TAs into their teams' channels", _LET_STAFF_IN), duties),
    )
    return card(
        Part("heading", f"{course.name}: the roster"),
        *status.lines,
        "Deskmate is paused, so I link nobody by e-mail and change no channel." if course.paused else "",
        buttons=tuple(button for button, applies in offered if applies),
    )


async def _list_unlinked(request: Request) -> Reply:
    async with request.services.store.read() as session:
        waiting = await listing.waiting(session, request.course.id)
    if not waiting:
        return card(_ALL_LINKED)
    return pages(
        Part("heading", f"{counted(len(waiting), 'student')} with no account yet"), "\n".join(map(str, waiting))
    )


async def _give_codes(request: Request) -> Card:
    async with request.services.store.write() as session:
        if not (waiting := await listing.waiting(session, request.course.id)):
            return card(_ALL_LINKED)
        request.log(session, f"Exported {counted(len(waiting), 'link code')}")
    no_address = sum(not each.email for each in waiting)
    return card(
        f"Here is a code for each student with no account yet, {len(waiting):,} in all. Send each student only their "
        "own, since whoever types a code gets into that team's channel. For the e-mail:",
        Part("quote", f"Join {request.course.name} and type /deskmate link followed by your code. It works once."),
        f"The roster has no e-mail address for {no_address:,} of them. "
        "Any username or number that it has is under “login”."
        if no_address
        else "",
        files=(File("link-codes.csv", codes.sheet(waiting)),),
    )


async def _try_again(request: Request) -> Card:
    course, now = request.course, request.services.clock()
    async with request.services.store.write() as session:
        await roster_chores.try_again(session, course.id, now)
        watch = await roster_chores.watch(session, course.id, request.invocation.caller.id)
        watch.emails_due_at, watch.owes_done = now, True
    return card("I am trying again, and will send you a direct message about how it went.")


async def _let_staff_in(request: Request) -> Card:
    course, now = request.course, request.services.clock()
    async with request.services.store.write() as session:
        duties = await courses.duties(session, course.id)
        for user, team_ids in duties.items():
            for team_id in team_ids:
                await roster_chores.owe_access(session, team_id, user, now, allowed=True)
        await roster_chores.watch(session, course.id, request.invocation.caller.id)
        request.log(session, f"Let {counted(len(duties), 'TA')} into their teams' channels")
    return card(f"I am letting {counted(len(duties), 'TA')} into the channels of the teams that they look after.")


ACTIONS = (
    Action("roster", Role.ADMIN, _show, "Import a class roster, get link codes, and see who is unlinked"),
    Action(_UNLINKED, Role.ADMIN, _list_unlinked),
    Action(codes.BUTTON.action, Role.ADMIN, _give_codes),
    Action(_RETRY, Role.ADMIN, _try_again),
    Action(_LET_STAFF_IN, Role.ADMIN, _let_staff_in),
)
