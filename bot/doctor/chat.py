"""`/deskmate doctor`."""

import asyncio
from dataclasses import replace
from functools import partial

from adapters.cards import Card, Pages, Part, pages
from adapters.platform import Platform
from bot.actions import Action, Request, Role
from bot.doctor import machine
from bot.doctor.course import NO_COURSE, CourseChecks
from bot.doctor.results import Result, Status, attempt, of_finding, verdict
from bot.partner.tools import Tools
from bot.settings import examine_settings
from storage.store import Store

_FOR_THE_OPERATOR = "Ask whoever runs Deskmate to run `deskmate doctor` on its machine, which names the cause."
_SANDBOX_SECONDS = 20


def actions(tools: Tools) -> tuple[Action, ...]:
    return (Action("doctor", Role.STAFF, partial(_examine, tools), "Check that everything works in this course"),)


async def _examine(tools: Tools, request: Request) -> Card | Pages:
    services, place = request.services, request.invocation.place
    platform, course = services.platforms[place.platform], request.known_course
    results = await attempt("Platform", _diagnosis(platform, place.space or request.course.space))
    if course:
        checks = CourseChecks(services.store, course, services.clock())
        results += await checks.on_platform(platform) + await checks.in_database()
    else:
        results.append(NO_COURSE)
    results += map(_without_details, await _machine(services.store, tools))

    faults = [each for status in (Status.FAILED, Status.WARNING) for each in results if each.status is status]
    faulty = {each.subject for each in faults}
    well = [each.subject for each in results if each.subject not in faulty]
    return pages(
        Part("heading", verdict(results)),
        *(f"{each.subject} ({each.status}): {each.detail}\nRemedy: {each.remedy}" for each in faults),
        f"In order: {', '.join(well)}." if well else "",
    )


async def _diagnosis(platform: Platform, space: str) -> list[Result]:
    return [of_finding(finding) for finding in await platform.diagnose(space)]


async def _machine(store: Store, tools: Tools) -> list[Result]:
    found = await asyncio.gather(
        attempt(machine.DATABASE, machine.database(store)),
        attempt(machine.KEY, machine.key(store)),
        attempt(machine.CLASSIFIER, machine.classifier(tools.classifier)),
        attempt(machine.SANDBOX, _sandbox(tools)),
        attempt(machine.MODEL, _model(tools)),
    )
    return [result for results in found for result in results]


async def _sandbox(tools: Tools) -> Result:
    if not tools.workbench.is_on:
        return machine.SANDBOX_OFF
    try:
        async with asyncio.timeout(_SANDBOX_SECONDS):
            return machine.sandbox_run(await tools.workbench.run(machine.SAMPLE_CODE))
    except TimeoutError:
        return Result(machine.SANDBOX, Status.WARNING)


async def _model(tools: Tools) -> Result:
    # Asking an embedded model whose file is absent would start its download.
    if tools.model.embedded and (file := machine.model_file(examine_settings()[0])).status is not Status.OK:
        return file
    return await machine.model_reply(tools.model)


def _without_details(result: Result) -> Result:
    """They hold the operator's paths and addresses."""
    if result.status is Status.OK:
        return replace(result, detail="")
    detail = "It does not work." if result.status is Status.FAILED else "It is not ready yet."
    return replace(result, detail=detail, remedy=_FOR_THE_OPERATOR)
