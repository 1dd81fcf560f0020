"""`deskmate exercise add`, `list` and `remove`, on the bot's own database."""

import json
from pathlib import Path

import typer

from bot.cli.course_choice import known_courses, one_of
from bot.cli.tables import print_rows
from bot.partner import exercise as exercises
from bot.partner import library
from bot.partner.workbench import workbench_for
from bot.settings import Settings
from storage import uploads
from storage.store import open_store


async def add(settings: Settings, source: str, course_name: str | None, title: str | None, *, as_json: bool) -> None:
    exercise, path = exercises.load(source), Path(source).resolve()
    name = library.checked_name((path.stem if path.is_file() else path.name) if title is None else title)
    async with open_store(settings.home, settings.database_url) as store:
        course, workbench = one_of(await known_courses(store), course_name), workbench_for(settings)
        try:
            verdict = await library.check(exercise, workbench)
        finally:
            await workbench.close()
        async with store.write() as session:
            replaced = await library.add(session, course.id, name, exercise)
    result = {"name": name, "course": course.name, "replaced": replaced, "check": verdict}
    typer.echo(json.dumps(result) if as_json else library.receipt(name, verdict, replaced=replaced))


async def list_all(settings: Settings, course_name: str | None, *, as_json: bool) -> None:
    """Before there is a course, those that ship."""
    names, added = exercises.shipped_names(), set()
    async with open_store(settings.home, settings.database_url) as store:
        if (known := await known_courses(store)) or course_name:
            course = one_of(known, course_name)
            async with store.read() as session:
                names, added = await library.names(session, course.id), set(await uploads.names(session, course.id))
    print_rows([{"name": name, "source": "added" if name in added else "shipped"} for name in names], as_json=as_json)


async def remove(settings: Settings, title: str, course_name: str | None, *, as_json: bool) -> None:
    async with open_store(settings.home, settings.database_url) as store:
        course = one_of(await known_courses(store), course_name)
        async with store.write() as session:
            name = await library.remove(session, course.id, title)
    result = {"name": name, "course": course.name}
    typer.echo(json.dumps(result) if as_json else f"{name} is removed. Pairings that have begun keep it.")
