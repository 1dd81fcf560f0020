"""Tells what kind of talk each file holds, and hands it to its reader."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from adapters.files import discord_csv, discord_json, slack_export, talk_table, transcripts
from adapters.files.archives import File, files_in
from adapters.files.talk import Channel, NotTalk, Reading
from adapters.platform import AdapterError

_REMEDY = (
    "Give a Slack export, DiscordChatExporter's JSON or CSV, a .vtt transcript, or a table with speaker and text "
    "columns."
)
_OWN_OUTPUT = ("report.html", "report.json", "report.csv", "utterances.csv")
# Other files, such as pictures and recordings, are passed over without a word.
_COULD_HOLD_TALK = (".json", ".zip", ".txt", ".html", ".docx", ".xls", ".ods", ".srt")


def read_exports(paths: Sequence[Path], reading: Reading) -> Iterator[Channel]:
    """Read each channel's messages before asking for the next."""
    with ExitStack() as open_zips:
        discord: list[File] = []
        discord_tables: list[File] = []
        others: list[File] = []
        listed = {path: files_in(path, open_zips) for path in paths}
        for file in {file.path: file for files in listed.values() for file in files}.values():
            if discord_json.is_export(file):
                discord.append(file)
            elif _is_table(file) and discord_csv.is_export(file):
                discord_tables.append(file)
            elif file.named or file.path.name not in _OWN_OUTPUT:
                others.append(file)
        slack, others = slack_export.find(others)
        talk = [file for file in others if transcripts.is_transcript(file) or _is_table(file)]
        known = {file.path for files in (discord, discord_tables, talk, *slack) for file in files}
        for path, files in listed.items():
            if not any(file.path in known for file in files):
                raise AdapterError(f"{path} holds no talk that Deskmate can read. {_REMEDY}")
        if unknown := [file for file in others if file.path not in known and file.suffix in _COULD_HOLD_TALK]:
            more = f" and {len(unknown) - 1:,} more of no known format" if unknown[1:] else ", of no known format"
            reading.warnings.append(f"Passed over {unknown[0]}{more}.")

        yield from slack_export.read(slack, reading)
        from_json = set()
        for channel in discord_json.read(discord, reading):
            from_json.add(channel.id)
            yield channel
        yield from discord_csv.read(discord_tables, from_json, reading)
        for file in talk:
            try:
                yield from (transcripts if transcripts.is_transcript(file) else talk_table).read(file, reading)
            except NotTalk as error:
                if file.named:
                    raise
                reading.warnings.append(f"Passed over: {error}")


def _is_table(file: File) -> bool:
    if file.named and file.suffix not in talk_table.SUFFIXES:
        return file.suffix in ("", ".txt", ".tab")
    return file.suffix in talk_table.SUFFIXES
