"""Checks of one course. They name nothing of the operator's, and no student's choice or nudge."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from adapters.events import Place
from adapters.platform import AdapterError, Failure, Platform
from bot import report_channel
from bot.catching_up.absence import GRACE
from bot.doctor.results import Result, Status, attempt, failure, of_finding
from bot.words import counted, listed
from storage import courses, gaps, health, reading
from storage.store import Store
from storage.tables import Course, GapReason, Team

TEAMS, REPORTS, CARDS, GAPS = "Team channels", "Report channel", "Deliveries", "Gaps"
LOOKS_BACK = timedelta(days=7)
_ADD_TEAMS = "Import a roster with /deskmate roster, or run /deskmate add-team in each team's channel."
NO_COURSE = Result("Course", Status.WARNING, "None is set up yet.", _ADD_TEAMS)
_OVERDUE = timedelta(minutes=10)
_SECONDS_A_TEAM = 2  # Slack describes about 50 channels a minute
_CHANNEL_NAME = re.compile(r"#[^\s:]+")
_UNDELIVERED = {
    Failure.INBOX_CLOSED: (
        "met a closed inbox",
        "Remind the class that pairing and tips need direct messages from this server or workspace.",
    ),
    Failure.REFUSED: ("met a refusal", "Mend any channel or permission that fails here. They are not sent again."),
}
_LOST = ("could not be sent in time", "Keep Deskmate running and online. For a lost report, run /deskmate report.")


@dataclass(frozen=True)
class CourseChecks:
    store: Store
    course: Course
    now: datetime

    async def on_platform(self, platform: Platform) -> list[Result]:
        async with self.store.read() as session:
            teams = await courses.teams(session, self.course.id)
        results = await attempt(TEAMS, self._teams(platform, teams), extra_seconds=_SECONDS_A_TEAM * len(teams))
        if (channel := self.course.report_channel) is None:
            remedy = "Run /deskmate reports in a channel that only staff can read."
            return [*results, Result(REPORTS, Status.WARNING, "None is set, so no weekly report is sent.", remedy)]
        results += await attempt(REPORTS, self._reports(platform, channel))
        return results + await attempt(report_channel.SUBJECT, self._readers(platform, channel))

    async def in_database(self) -> list[Result]:
        return [
            *await attempt("Course", self._standing()),
            *await attempt(CARDS, self._cards()),
            *await attempt(GAPS, self._gaps()),
        ]

    async def _teams(self, platform: Platform, teams: Sequence[Team]) -> list[Result]:
        if not teams:
            return [Result(TEAMS, Status.WARNING, "The course has no teams.", _ADD_TEAMS)]
        names_by_result: dict[Result, list[str]] = {}
        for team in teams:
            names_by_result.setdefault(await self._access(platform, team.channel), []).append(team.name)
        working = names_by_result.pop(Result(TEAMS), [])
        return [Result(TEAMS, detail=f"{len(working)} of {len(teams)} work.")] * bool(working) + [
            replace(result, detail=f"{result.detail} That goes for {counted(len(names), 'team')}: {listed(names)}.")
            for result, names in names_by_result.items()
        ]

    async def _access(self, platform: Platform, channel: str | None) -> Result:
        """Equal for teams with the same fault, so that it is told once."""
        if channel is None:
            return Result(TEAMS, Status.WARNING, "There is no channel yet.", "Run /deskmate roster to see why.")
        try:
            await platform.check_channel(self._place(channel))
        except AdapterError as error:
            return failure(TEAMS, _CHANNEL_NAME.sub("the channel", str(error)))
        return Result(TEAMS)

    async def _reports(self, platform: Platform, channel: str) -> Result:
        return Result(REPORTS, detail=f"#{(await platform.check_channel(self._place(channel))).channel}")

    async def _readers(self, platform: Platform, channel: str) -> Result:
        return of_finding(await report_channel.exposure_on(platform, self.store, self.course, channel))

    async def _standing(self) -> list[Result]:
        async with self.store.read() as session:
            absence = await reading.absence(session, self.course.id)
        if absence:
            detail = (
                f"The bot has been out of its server or workspace since {self._local(absence.since)}. "
                f"The course and all its data will be deleted on {self._local(absence.since + GRACE)}."
            )
            remedy = "To keep it, invite the bot again or put the right token in .env, and run Deskmate."
            return [Result("Course", Status.FAILED, detail, remedy)]
        if self.course.paused:
            return [Result("Course", Status.WARNING, "It is paused.", "An admin resumes it in /deskmate settings.")]
        return []

    async def _cards(self) -> list[Result]:
        async with self.store.read() as session:
            failed = await health.failed_cards(session, self.course.id, self.now - LOOKS_BACK)
            waiting = await health.waiting_cards(session, self.course.id, self.now - _OVERDUE)
        results = []
        lost = failed.total() - sum(failed[kind] for kind in _UNDELIVERED)
        for number, (what, remedy) in [*((failed[kind], told) for kind, told in _UNDELIVERED.items()), (lost, _LOST)]:
            if number:
                detail = f"In the last {LOOKS_BACK.days} days, {counted(number, 'message')} {what}."
                results.append(Result(CARDS, Status.WARNING, detail, remedy))
        if waiting:
            remedy = "Check that Deskmate is running and online. It keeps trying."
            results.append(Result(CARDS, Status.FAILED, f"{counted(waiting, 'message')} still to be sent.", remedy))
        return results or [Result(CARDS)]

    async def _gaps(self) -> list[Result]:
        async with self.store.read() as session:
            names = {team.id: team.name for team in await courses.teams(session, self.course.id)}
            stalled = {each.team_id: each.stalled for each in await reading.backlogs(session, self.course.id)}
            found = await gaps.overlapping(session, self.course.id, self.now - LOOKS_BACK, self.now)
        results = []
        for is_stalled, status, what, remedy in (
            (False, Status.WARNING, "I have yet to read", "Keep Deskmate running: it reads them by itself."),
            (True, Status.FAILED, "I could not read", "Give me access to those channels. I try again every hour."),
            (None, Status.WARNING, "It is too late to read", "Allow for it in the report, which discloses it too."),
        ):
            missed = [
                gap for gap in found if gap.reason is GapReason.OFFLINE and stalled.get(gap.team_id or 0) is is_stalled
            ]
            if missed:
                teams = sorted({names.get(gap.team_id or 0, "every team") for gap in missed})
                who = "every team" if len(teams) == len(names) > 1 else listed(teams)
                detail = f"{what} what {who} said in a break that began on {self._local(missed[0].starts_at)}."
                results.append(Result(GAPS, status, detail, remedy))
        return results or [Result(GAPS)]

    def _place(self, channel: str) -> Place:
        return Place(self.course.platform, self.course.space, channel)

    def _local(self, moment: datetime) -> str:
        local = moment.astimezone(ZoneInfo(self.course.time_zone))
        return f"{local.day} {local:%b at %H:%M %Z}"
