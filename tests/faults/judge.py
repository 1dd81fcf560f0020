"""Holds what the platforms show against what the database holds. The outbox's word counts only for a dropped nudge."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from bot.catching_up.replay import STILL_WAITING
from classifier.sentences import split
from storage.tables import Message, Nudge, NudgeCause, Outgoing, Pairing, Report, Team, Turn, Utterance
from tests.support.lines import OTHERING
from tests.support.rows import rows

_NUDGE_BUTTON = re.compile(r"tip-wrong:(\d+)")
_REPORT_PARTS = ("Team report", "The chart, and the full report")


@dataclass
class Tally:
    owed: int = 0
    lost: list = field(default_factory=list)
    duplicated: list = field(default_factory=list)

    def expect(self, what, found, owed=1):
        self.owed += owed
        self.lost += [what] * (owed - found)
        self.duplicated += [what] * (found - owed)


@dataclass
class Verdict:
    tallies: dict = field(default_factory=lambda: defaultdict(Tally))
    apart: Counter = field(default_factory=Counter)
    """Counts that are no faults."""

    @property
    def faults(self):
        return [
            f"{kind}: {how} {what}"
            for kind, tally in self.tallies.items()
            for how, cases in (("lost", tally.lost), ("duplicated", tally.duplicated))
            for what in cases
        ]


@dataclass(frozen=True)
class Evidence:
    held: dict
    """Each table's rows."""
    records: list
    """What the platforms hold."""
    courses: list
    report_answers: dict
    """For each course, what came back each time that its TA asked for a report."""


async def gather(store, courses, talk):
    # Turns before their pairings, since the bot may be writing.
    tables = (Message, Nudge, NudgeCause, Outgoing, Turn, Pairing, Report, Team, Utterance)
    held = {table: await rows(store, table) for table in tables}
    records = [record for site in {course.site for course in courses} for record in site.records()]
    return Evidence(held, records, courses, talk.report_answers)


def judge(evidence):
    held, courses = evidence.held, evidence.courses
    said, posts = ([each for each in evidence.records if each.by_bot is by_bot] for by_bot in (False, True))
    team_channels = {channel for course in courses for channel in course.teams}
    report_channels = {course.report_channel for course in courses}
    verdict = Verdict()
    _team_talk(verdict, held, [each for each in said if each.channel in team_channels])
    to_partner = [each for each in said if each.channel not in team_channels or each.thread or "<@" in each.text]
    _turns(verdict, held, to_partner)
    _nudges(verdict, held, posts)
    others = [each for each in posts if not nudge_in(each)]
    _replies(verdict, held, [each for each in others if each.channel not in report_channels])
    for course in courses:
        in_channel = [each for each in others if each.channel == course.report_channel]
        _reports(verdict, held, course, evidence.report_answers[course], in_channel)
    return verdict


def _team_talk(verdict, held, said):
    channels, stored, scored = {team.id: team.channel for team in held[Team]}, defaultdict(list), defaultdict(list)
    for message in held[Message]:
        stored[channels[message.team_id], message.external_id].append(message)
    for utterance in held[Utterance]:
        scored[utterance.message_id].append(utterance.text)
    for record in said:
        text = re.sub(r"<@\w+>", "@Deskmate", record.text)
        found_rows = stored.pop((record.channel, record.id), [])
        copies = [each for each in found_rows if each.text == text]
        unlike = "".join(f", stored as “{each.text}”" for each in found_rows if each.text != text)
        verdict.tallies["team messages, as they now read"].expect(record.id + unlike, len(copies))
        for message in copies:
            verdict.apart["team messages that were read after a break, not heard live"] += message.backfilled
            owed, found = Counter(each.text for each in split(message.text)), Counter(scored[message.id])
            for sentence in owed | found:
                verdict.tallies["sentences scored"].expect(record.id, found[sentence], owed[sentence])
    for _, message_id in stored:
        verdict.tallies["team messages, as they now read"].lost.append(f"the deletion of {message_id}")


def _turns(verdict, held, said):
    channels = {pairing.id: pairing.channel for pairing in held[Pairing]}
    stored = Counter((channels[turn.pairing_id], turn.external_id) for turn in held[Turn])
    for record in said:
        verdict.tallies["messages to the partner"].expect(record.id, stored[record.channel, record.id])


def _replies(verdict, held, posts):
    """One reply may answer several messages, so one is owed for each that was answered, and for a pairing's last."""
    tally, shown, turns = verdict.tallies["replies"], defaultdict(list), defaultdict(list)
    for post in posts:
        shown[post.channel, post.thread].append(_letters(post.text))
    for turn in held[Turn]:
        turns[turn.pairing_id].append(turn)
    for pairing in held[Pairing]:
        replies, place = [turn for turn in turns[pairing.id] if turn.move], (pairing.channel, pairing.thread)
        answered = Counter(turn.reply_to_id for turn in replies)
        tally.duplicated += [f"an answer to turn {turn}" for turn, times in answered.items() if times > 1]
        heard = [turn for turn in turns[pairing.id] if not turn.move]
        if heard and heard[-1].id not in answered:
            if pairing.last_turn_at - heard[-1].said_at > STILL_WAITING:
                verdict.apart["pairings whose last message was read too late for a reply"] += 1
            else:
                tally.expect(f"an answer to turn {heard[-1].id}", 0)
        owed = Counter(_letters(turn.text) for turn in replies)
        found = Counter(
            max((text for text in owed if text in post), key=len, default=post) for post in shown.pop(place, [])
        )
        for text in owed | found:
            tally.expect(f"{text[:60]} in {place}", found[text], owed[text])
    tally.duplicated += [f"{text[:60]} in {place}" for place, texts in shown.items() for text in texts]


def _letters(text):
    """The same under either platform's markup."""
    return re.sub(r"[\W_]", "", text)


def nudge_in(post):
    found = _NUDGE_BUTTON.search(post.buttons)
    return int(found[1]) if found else 0


def _nudges(verdict, held, posts):
    tally = verdict.tallies["nudges"]
    shown = Counter(filter(None, map(nudge_in, posts)))
    caused = Counter(cause.message_id for cause in held[NudgeCause])
    for message in held[Message]:
        if message.text != OTHERING:
            continue
        if message.backfilled:
            verdict.apart["slights read after a break, which get no nudge"] += 1
        elif caused[message.id] != 1:
            tally.expect(f"the nudge for {message.external_id}", caused[message.id])
    in_doubt = {row.nudge_id for row in held[Outgoing] if (row.state, row.failure) == ("failed", "in_doubt")}
    for nudge in held[Nudge]:
        if nudge.id in in_doubt and not shown[nudge.id]:
            verdict.apart["nudges dropped in doubt"] += 1
        else:
            tally.expect(f"nudge {nudge.id}", shown.pop(nudge.id, 0))
    tally.duplicated += [f"nudge {nudge_id}, which has no row" for nudge_id in shown.elements()]


def _reports(verdict, held, course, answers, posts):
    """A report is owed once it is ordered, even if the TA never got the answer that says so."""
    promised = sum("on its way" in str(each) for each in answers)
    ordered = sum(report.course_id == course.id for report in held[Report])
    owed = min(max(promised, ordered), len(answers))
    found = Counter(next((part for part in _REPORT_PARTS if part in post.text), post.text) for post in posts)
    for part in {*_REPORT_PARTS, *found}:
        owed_part = owed * (part in _REPORT_PARTS)
        verdict.tallies["report cards"].expect(f"“{part[:60]}” of course {course.id}", found[part], owed_part)
