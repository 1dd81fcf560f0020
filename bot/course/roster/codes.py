"""Single-use codes that link an account to a roster entry, and the sheet of them for a mail merge."""

import csv
import io
import re
import secrets
import unicodedata

from adapters.cards import Button
from bot.cells import as_text
from bot.course.roster.listing import Waiting
from storage.store import Store
from storage.tables.rosters import LinkCode

BUTTON = Button("Link codes", "roster-codes")
# No vowels, so no words, and nothing that looks like something else.
_ALPHABET = "23456789BCDFGHJKMNPQRSTVWXZ"
_LENGTH = 10


def new_code(store: Store, login: str) -> LinkCode:
    letters = "".join(secrets.choice(_ALPHABET) for _ in range(_LENGTH))
    return LinkCode(code=f"{letters[:5]}-{letters[5:]}", fingerprint=fingerprint(store, letters), login=login or None)


def fingerprint(store: Store, typed: str) -> str:
    """Whatever its case and punctuation, and even if the whole command was pasted in front of it."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", typed).upper())
    return store.fingerprint(f"link code {letters[-_LENGTH:]}")


def sheet(waiting: list[Waiting]) -> bytes:
    stream = io.StringIO()
    rows = [(each.name, each.email, each.team, each.code, each.login) for each in waiting]
    safe = (map(as_text, row) for row in rows)
    csv.writer(stream).writerows([("name", "email", "team", "code", "login"), *safe])
    return stream.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
