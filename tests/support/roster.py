"""What an admin and their students do with a roster."""

import csv
import io

from openpyxl import Workbook

from tests.support.campus import ADMIN
from tests.support.dump import dump

OWLS_AND_FOXES = {"Eve": "Owls", "Finn": "Owls", "Gus": "Foxes", "Hana": "Foxes"}


def address(account):
    return f"{account.lower().replace(' ', '.')}@example.edu"


def sheet(teams):
    """The roster calls each student by more than their account does."""
    return "name,email,team\n" + "".join(f"{name} Lund,{address(name)},{team}\n" for name, team in teams.items())


def workbook_of(lines):
    book, stream = Workbook(), io.BytesIO()
    for line in lines:
        book.active.append(line.split(","))
    book.save(stream)
    return stream.getvalue()


async def upload(campus, content, name="class.csv"):
    form = await campus.command(ADMIN, "staff", "roster")
    if form.form is None:
        form = await campus.press(ADMIN, form, "Upload a roster")
    content = content.encode() if isinstance(content, str) else content
    return await campus.submit(ADMIN, form, {}, files={"file": (name, content)})


async def import_roster(campus, teams):
    return await campus.press(ADMIN, await upload(campus, sheet(teams)), "Import")


async def from_overview(campus, label):
    return await campus.press(ADMIN, await campus.command(ADMIN, "staff", "roster"), label)


def codes_in(reply):
    rows = csv.DictReader(io.StringIO(reply.files["link-codes.csv"].decode("utf-8-sig")))
    return {row["name"].removesuffix(" Lund"): row["code"] for row in rows}


async def codes(campus):
    return codes_in(await from_overview(campus, "Link codes"))


async def linked_class(campus, teams=OWLS_AND_FOXES):
    for name in teams:
        await campus.add_person(name)
    await import_roster(campus, teams)
    for name, code in (await codes(campus)).items():
        await campus.command(name, "general", "link", code=code)


async def choose(campus, name, channel, label):
    await campus.press(name, (await campus.posts(channel))[0], label)


async def change(campus, name, label):
    return await campus.press(ADMIN, await campus.command(ADMIN, "staff", "move", person=name), label)


async def move(campus, name, team):
    return await campus.submit(ADMIN, await change(campus, name, "Move to a team"), {"team": team})


async def everything(campus):
    """Every row, but for those that only show time passing."""
    return {name: rows for name, rows in (await dump(campus.store)).items() if name != "heartbeats"}
