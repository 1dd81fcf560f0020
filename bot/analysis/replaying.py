"""Loads exports into a throwaway store, scores them there, and gathers the report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from bot import scoring
from bot.analysis.choices import Choices
from bot.analysis.loading import load
from bot.analysis.utterances import write_utterances
from bot.clock import system_clock
from bot.offline import throwaway_store
from bot.reports.figures import CourseFigures
from bot.reports.gathering import gather
from bot.services import Services
from classifier.model import Classifier
from storage import reports

_LONGER_THAN_A_COURSE = timedelta(days=2 * 365)
_EVERYTHING = Choices()


async def analyze(
    paths: Sequence[Path],
    classifier: Classifier,
    progress: Callable[[int, int], None],
    choices: Choices = _EVERYTHING,
    *,
    warn: Callable[[str], None] = lambda warning: None,
    utterances: Path | None = None,
) -> CourseFigures:
    """`progress` is told how many messages have been scored, and how many have been read."""
    async with throwaway_store() as store:
        services = Services(store, system_clock, classifier, replays=True)
        async with store.write() as session:
            loaded = await load(services, session, paths, choices, lambda read: progress(0, read))

        scored = 0
        while await scoring.due(services):
            await scoring.score_batch(services, 0)
            scored = min(scored + scoring.BATCH_SIZE, loaded.messages)
            progress(scored, loaded.messages)
        async with store.read() as session:
            span = await reports.time_span(session, loaded.course.id)
            assert span
            start, end = span[0], span[1] + timedelta(microseconds=1)
            figures = await gather(session, loaded.course, start, end, from_export=True, untimed=loaded.untimed)
            if utterances:
                await write_utterances(session, loaded, utterances)
    if end - start > _LONGER_THAN_A_COURSE:
        loaded.warnings.append(
            f"The messages run from {start.year} to {end.year}, and the flags cover only their last week. "
            "If a date is wrong, correct it or give --since and --until."
        )
    for warning in dict.fromkeys(loaded.warnings):
        warn(warning)
    return replace(figures, skipped=loaded.skipped)
