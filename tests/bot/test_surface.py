"""What programs and people have come to rely on stays, and is documented."""

import re
from pathlib import Path

import pytest
import typer

from bot.app import Deskmate
from bot.cli.main import app
from bot.clock import system_clock
from bot.course.settings.declared import SETTINGS
from bot.services import Services
from bot.settings import Settings
from tests.support.command import ROOT
from tests.support.keys import KEYS

PINNED = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
PAGES = [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]


def command_line(command, typed):
    yield from (f"{typed} {flag}" for each in command.params for flag in each.opts if flag.startswith("-"))
    if hasattr(command, "commands"):
        for name, each in command.commands.items():
            yield from command_line(each, f"{typed} {name}")
    else:
        yield typed


async def test_no_command_flag_or_setting_comes_or_goes_unnoticed(store, tools):
    chat = Deskmate(Services(store, system_clock, tools.classifier), tools).commands
    assert {
        *command_line(typer.main.get_command(app), "deskmate"),
        *(f"/deskmate {command.name}" for command in chat),
        *(f"DESKMATE_{name.upper()}" for name in Settings.model_fields),
        *(f"setting {name}" for name in SETTINGS),
    } == PINNED


def test_each_of_them_is_documented():
    quoted = " ".join(re.findall(r"`+([^`]+)`+", " ".join(page.read_text(encoding="utf-8") for page in PAGES)))
    assert {line.split()[-1] for line in PINNED} - set(re.findall(r"[\w-]+", quoted)) == set()


def test_every_command_with_json_has_its_keys_pinned():
    assert {found[1] for line in PINNED if (found := re.fullmatch("deskmate (.*) --json", line))} <= KEYS.keys()


@pytest.mark.parametrize("name", KEYS)
def test_the_reference_lists_every_key(name):
    """Each output has a section under its name, or else a row that starts with it."""
    [part] = re.findall(r"(?ms)^## JSON$.*?^## ", (ROOT / "docs" / "reference.md").read_text(encoding="utf-8"))
    title = f"`{re.escape(name)}(?: --json)?`"
    [listing] = re.findall(rf"(?ms)^### {title}$.*?^(?=#)|^\| {title} [^\n]*", part)
    assert {key for path in KEYS[name] for key in path} - {"*", *re.findall(r"`(\w+)`", listing)} == set()


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []
