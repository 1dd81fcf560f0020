"""Takes what the readers give, keeps what was asked for, and notes the teams and people in it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from adapters.events import MessagePosted, Person
from adapters.files.exports import read_exports
from adapters.files.talk import ORIGIN, Channel, Reading, tidy
from adapters.terminal import printable
from bot.analysis.choices import Choices, matches
from bot.errors import Refusal
from storage.spool import Spooled

MAX_TEAMS = 5_000
MAX_PEOPLE = 50_000
MAX_CHARACTERS = 100_000
_MAX_NAME = 200
_FAR_FUTURE = datetime(2200, 1, 1, tzinfo=UTC)


@dataclass
class Speaker:
    number: int
    id: str
    name: str


@dataclass
class Group:
    """A team, before it is stored."""

    number: int
    name: str
    origin: str
    timed: bool
    members: set[str] = field(default_factory=set)
    last: datetime = ORIGIN


class Collector:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self.reading = Reading(choices.zone, choices.date_order)
        self.groups: dict[str, Group] = {}
        self.people: dict[str, Speaker] = {}

    def messages(self, paths: Sequence[Path]) -> Iterator[Spooled]:
        names = set()
        for channel in read_exports(paths, self.reading):
            names.add(channel.name)
            if not self._choices.wants(channel.name):
                self.reading.skipped["other_channel"] += sum(1 for _ in self._noting_names(channel))
                continue
            group = self._group(channel)
            group.members.update(self._speaker(person).id for person in channel.members)
            for message in self._noting_names(channel):
                found = message if isinstance(message, str) else self._kept(group, message)
                if isinstance(found, str):
                    self.reading.skipped[found] += 1
                else:
                    yield found
        _require(self._choices.channels, names, "--channel", "channels")
        _require(self._choices.skip_channels, names, "--skip-channel", "channels")
        if self._choices.staff:
            known = {person.name for person in self.people.values()}.union(*self.reading.aliases.values())
            _require(self._choices.staff, known, "--staff", "people")

    def names_of(self, person: Speaker) -> set[str]:
        return {person.name, *self.reading.aliases.get(person.id, ())}

    def _noting_names(self, channel: Channel) -> Iterator[MessagePosted | str]:
        """Somebody whose own messages are left out can still be named in those that are kept."""
        for message in channel.messages:
            if not isinstance(message, str):
                self.reading.aliases[message.author.id].add(message.author.name)
            yield message

    def _kept(self, group: Group, message: MessagePosted) -> Spooled | str:
        if not ORIGIN <= message.sent_at < _FAR_FUTURE:
            return "unreadable_time"
        day = message.sent_at.astimezone(self.reading.zone).date()
        if group.timed and day > self._choices.until:
            return "outside_dates"
        # Somebody who wrote before the first day and never since is a silent member.
        speaker = self._speaker(message.author)
        group.members.add(speaker.id)
        if group.timed and day < self._choices.since:
            return "outside_dates"
        if len(message.text) > MAX_CHARACTERS:
            return "too_long"
        at = message.sent_at.astimezone(UTC)
        group.last = max(group.last, at)
        thread, reply_to = message.place.thread, message.reply_to
        return Spooled(group.number, speaker.number, message.id, thread, reply_to, message.text, at)

    def _group(self, channel: Channel) -> Group:
        if channel.id not in self.groups:
            if len(self.groups) == MAX_TEAMS:
                raise Refusal(f"The input has over {MAX_TEAMS:,} teams. Choose some with --channel.")
            self.groups[channel.id] = Group(len(self.groups), _name(channel.name), "", channel.timed)
        group = self.groups[channel.id]
        group.origin = group.origin or _name(channel.origin)
        return group

    def _speaker(self, person: Person) -> Speaker:
        if person.id not in self.people:
            if len(self.people) == MAX_PEOPLE:
                raise Refusal(f"The input has over {MAX_PEOPLE:,} people. Choose some teams with --channel.")
            self.people[person.id] = Speaker(len(self.people), person.id, _name(person.name))
        speaker = self.people[person.id]
        if speaker.name == speaker.id:  # a list of members gave only the id
            speaker.name = _name(person.name)
        return speaker


def _name(name: str) -> str:
    return printable(tidy(name))[:_MAX_NAME]


def _require(patterns: Sequence[str], names: Collection[str], option: str, what: str) -> None:
    for pattern in patterns:
        if not matches([pattern], names):
            some = ", ".join(name[:40] for name in sorted(names)[:12]) + (" and more" if len(names) > 12 else "")
            raise Refusal(f'{option} "{pattern}" matches none of the {what}: {some}. Check its spelling.')
