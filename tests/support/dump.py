"""Everything in a store, decrypted, as somebody who holds the key could search it."""

from sqlalchemy import select

from storage.base import Row

# What stands in an export for each table of a student's.
IN_EXPORT = {
    "students": "name",
    "accounts": "account",
    "consents": "consent",
    "memberships": "teams",
    **dict.fromkeys(("messages", "utterances"), "messages"),
    **dict.fromkeys(("nudges", "nudge_causes"), "nudges"),
    **dict.fromkeys(("pairings", "guests", "turns"), "pairings"),
    "offers": "requests_to_pair",
    "help_requests": "requests_for_help",
    "model_use": "model_requests",
    "raised_flags": "flags_in_reports",
}
NOT_IN_EXPORT = {"outbox": "a card is dropped as it is sent"}
NOT_IN_EXPORT |= {"link_codes": "a code is deleted as it links an account"}


async def dump(store):
    async with store.read() as session:
        found = {
            name: (await session.execute(select(each))).mappings().all() for name, each in Row.metadata.tables.items()
        }
    return {name: [dict(row) for row in rows] for name, rows in found.items() if rows}
