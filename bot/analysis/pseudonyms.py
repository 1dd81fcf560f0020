"""Replaces the names, mentions and addresses in what a team wrote."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

SOMEBODY = "[name]"

_LINK = re.compile(r"(?:\b(?:https?://|www\.)|(?<![\w.@-])[\w.-]{1,100}\.(?:com|org|net|io|edu)/)\S*[^\s.,!?)]", re.I)
_ADDRESS = re.compile(r"(?<![\w.+'-])[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_MENTION = r"(?<!\w)@(?P<mention>\w(?:[\w.-]*\w)?)(?:#\d{4})?(?P<surname>(?: [A-ZÀ-Þ][^\W\d_]+){1,2})?"
_WORD = re.compile(r"[^\W_]+(?:['’]t\b)?")  # Don is not in "don't"
_LABEL = r"(?P<label>[A-Z][a-z]+ (?:[A-Z]|\d{1,3})\b)"  # Student 4, or Ana L
_MENTION_OR_WORD = re.compile(f"{_MENTION}|{_LABEL}|{_WORD.pattern}")
_REPEATED = re.compile(r"(\bSpeaker\d+\b|\[name\])(?:[ _.'’-](?:[A-Z]['’])?\1(?!\d))+")
# Scripts from here on are written without spaces, or with marks that cut a word in pieces.
_UNSPACED = re.compile(r"[\u0900-\u1cff\u3040-\ud7a3]{2,}")
_EVERYBODY = ("everyone", "here", "channel")
# Display names hold these, but they name nobody.
_NO_NAME = frozenset(
    """speaker student participant member user guest deleted unknown team group driver navigator ta tutor teacher
    instructor prof dr mr mrs ms he him his she her hers they them their the and of iphone ipad phone laptop
    ll re ve""".split()  # noqa: SIM905
)
# Names that are everyday words too. In lower case they are kept, unless somebody in that very team has the name.
_ALSO_WORDS = frozenset(
    """art best bill black brown case chance code cook day dev else good grace grant green guy hall hope hunter king
    lane large law list little long love low mark max min new page park price python ray read real rich rose round
    run self set short small sum sun test white wood young""".split()  # noqa: SIM905
)
# These are kept in lower case even then: the talk would be unreadable without them.
_GRAMMAR = frozenset(
    "am an are as at be by can do go hi if in is it just may me my no not ok on or so to us we will you".split()  # noqa: SIM905
)


class Pseudonyms:
    """A teammate's name becomes their pseudonym. One that could be anybody else's becomes `SOMEBODY`."""

    def __init__(self, people: Iterable[tuple[int | None, Collection[str]]]) -> None:
        self._numbers: dict[int, int] = {}
        self._bearers: defaultdict[str, set[int | None]] = defaultdict(set)
        self._handles: defaultdict[str, set[int | None]] = defaultdict(set)
        for student_id, names in people:
            for name in names:
                self._handles[_handle(name)].add(student_id)
                for word in _words_of(_composed(name)):
                    self._bearers[word].add(student_id)

    def of(self, student_id: int) -> str:
        """Numbered as they come up, which gives no roster's order away."""
        return f"Speaker{self._numbers.setdefault(student_id, len(self._numbers) + 1)}"

    def text(self, text: str, team: set[int]) -> str:
        def stand_in(bearers: set[int | None]) -> str:
            teammates = team & bearers
            return self.of(teammates.pop()) if len(teammates) == 1 else SOMEBODY

        def word(found: re.Match[str]) -> str:
            folded = _folded(found[0])
            bearers = self._bearers.get(folded) or self._bearers.get(folded.rstrip("0123456789"))
            if not bearers:
                return found[0]
            is_word = folded in _GRAMMAR or (folded in _ALSO_WORDS and team.isdisjoint(bearers))
            return found[0] if is_word and found[0].islower() else stand_in(bearers)

        def unspaced(run: re.Match[str]) -> str:
            at, kept = 0, []
            while at < len(run[0]):
                starts = (run[0][at : at + length] for length in range(12, 1, -1))
                name = next((start for start in starts if _folded(start) in self._bearers), "")
                kept.append(stand_in(self._bearers[_folded(name)]) if name else run[0][at])
                at += len(name) or 1
            return "".join(kept)

        def mention_or_word(found: re.Match[str]) -> str:
            if found["label"]:
                bearers = self._handles.get(_handle(found[0]))
                return stand_in(bearers) if bearers else _WORD.sub(word, found[0])
            if not (mention := found["mention"]):
                return word(found)
            after = _WORD.sub(word, found["surname"] or "")
            if mention in _EVERYBODY:
                return f"@{mention}{after}"
            bearers = self._handles.get(_handle(mention)) or self._bearers.get(_folded(mention))
            # Where the name is unknown, so is its length: the capitalised words after it go too.
            return stand_in(bearers) + after if bearers else SOMEBODY

        # Set apart, so that a person called Link or Email does not change them.
        parts = re.split(r"(\[(?:link|email)\])", _ADDRESS.sub("[email]", _LINK.sub("[link]", _composed(text))))
        parts[::2] = [_UNSPACED.sub(unspaced, _MENTION_OR_WORD.sub(mention_or_word, part)) for part in parts[::2]]
        return _REPEATED.sub(r"\1", "".join(parts))


def _words_of(name: str) -> Iterator[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)  # AnaLee is also Ana
    for word in {*_WORD.findall(name), *_WORD.findall(spaced), *_UNSPACED.findall(name)}:
        for form in {word, word.rstrip("0123456789")}:
            if len(form) > 1 and not form.isdigit() and _folded(form) not in _NO_NAME:
                yield _folded(form)


def _handle(name: str) -> str:
    return re.sub(r"[\W_]", "", _folded(name))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _folded(word: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.casefold()))
