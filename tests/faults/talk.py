"""What the trial's students and TAs do."""

import asyncio
from collections import Counter, defaultdict, deque

from tests.support.lines import INCLUSIVE, NEUTRAL, OTHERING

_PLAIN = (INCLUSIVE, NEUTRAL, "the tests pass on my machine", "thanks, that helps a lot", "the meeting is at noon")
_FOR_PARTNER = (
    "we have to count the words in a file",
    "I think we could keep a dictionary of the counts",
    "what is the difference between a list and a tuple?",
    "my idea is to split each line on its spaces",
)
_SHARES = {"plain": 90, "slight": 2, "mention": 1, "follow up": 2, "direct": 5}
_CHANGED = 0.05


class Talk:
    def __init__(self, courses, random):
        self._courses, self._random = courses, random
        self.slights = True
        self.done = Counter()
        self.report_answers = defaultdict(list)
        self._changeable, self._threads = deque(maxlen=100), deque(maxlen=10)
        # One student of every other team.
        self._pairing = [(course, users[0]) for course in courses for users in list(course.teams.values())[::2]]

    def open(self):
        """A first direct message is the one kind that cannot be read after a break."""
        for course, user in self._pairing:
            self._say(course, course.site.inbox(user), user, _FOR_PARTNER[0])
        for course in self._courses:
            for kind in ("slight", "slight", "mention"):
                self.say(kind, course)
            self.ask_for_report(course)

    async def go_on(self, messages, seconds):
        loop = asyncio.get_running_loop()
        began = loop.time()
        for number in range(messages):
            await asyncio.sleep(began + seconds * number / messages - loop.time())
            [kind] = self._random.choices(list(_SHARES), list(_SHARES.values()))
            self.say(kind)
            if self._changeable and self._random.random() < _CHANGED:
                self._change()
        await asyncio.sleep(began + seconds - loop.time())

    def say(self, kind, course=None):
        choice = self._random.choice
        course = course or choice(self._courses)
        channel, users = choice(list(course.teams.items()))
        user, answered = choice(users), [each for each in self._threads if each[0].site.is_answered(*each[1:3])]
        if kind == "slight" and self.slights:
            self._say(course, channel, user, OTHERING)
        elif kind == "mention":
            thread = self._say(course, channel, user, f"{course.site.mention} {_FOR_PARTNER[0]}")
            self._threads.append((course, channel, thread, user))
        elif kind == "follow up" and answered:
            course, channel, thread, user = choice(answered)
            self._say(course, channel, user, choice(_FOR_PARTNER), thread)
        elif kind == "direct":
            course, user = choice(self._pairing)
            self._say(course, course.site.inbox(user), user, choice(_FOR_PARTNER))
        else:
            self._changeable.append((course.site, channel, self._say(course, channel, user, self._plain())))

    def ask_for_report(self, course=None):
        course = course or self._random.choice(self._courses)
        self.report_answers[course].append(course.site.command(course.ta, course.report_channel, "report"))

    def _say(self, course, channel, user, text, thread=None):
        self.done["messages"] += 1
        return course.site.say(channel, user, text, thread)

    def _plain(self):
        sentences = self._random.sample(_PLAIN, self._random.randint(1, 2))
        return ". ".join([*sentences, f"It is on page {self._random.randrange(10**6)}."])

    def _change(self):
        site, channel, message_id = chosen = self._random.choice(self._changeable)
        if self._random.random() < 0.6:
            self.done["edits"] += 1
            site.edit(channel, message_id, self._plain())
        else:
            self.done["deletions"] += 1
            self._changeable.remove(chosen)
            site.delete(channel, message_id)
