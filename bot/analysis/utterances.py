"""Writes each scored sentence, under pseudonyms, in the columns that ConvoKit asks for."""

import csv
from datetime import timedelta
from pathlib import Path

from adapters.files.talk import ORIGIN
from bot.analysis.loading import Loaded
from bot.analysis.pseudonyms import Pseudonyms
from bot.cells import as_text
from storage import spool
from storage.store import Session

COLUMNS = (
    *("id", "conversation_id", "speaker", "reply_to", "timestamp", "text", "meta.message_id", "meta.timed"),
    *("meta.label", "meta.kind", "meta.confident", "meta.inclusive", "meta.neutral", "meta.exclusive", "meta.model"),
)
_NONE = "None"  # as ConvoKit spells it


async def write_utterances(session: Session, loaded: Loaded, file: Path) -> None:
    pseudonyms = Pseudonyms(loaded.names)
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w", encoding="utf-8-sig", newline="") as out:
        writer = csv.writer(out)
        writer.writerow(COLUMNS)
        written = 0
        for number, (team_id, members) in enumerate(loaded.members.items(), start=1):
            timed = team_id not in loaded.untimed
            previous, zero = _NONE, ORIGIN
            async for page in spool.utterances(session, team_id):
                for said in page:
                    if previous == _NONE and not timed:
                        zero = said.sent_at
                    written += 1
                    speaker, text = pseudonyms.of(said.student_id), pseudonyms.text(said.text, members)
                    writer.writerow(
                        [
                            *(f"u{written}", f"Team{number}", speaker, previous),
                            (said.sent_at - zero) // timedelta(milliseconds=1),
                            as_text(text),
                            *(f"m{said.message_id}", timed, said.label, said.kind or "none", said.confident),
                            *(f"{score:.4f}" for score in (said.inclusive, said.neutral, said.exclusive)),
                            said.model_version,
                        ]
                    )
                    previous = f"u{written}"
