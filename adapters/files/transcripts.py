"""Reads the WebVTT transcripts of Zoom and Teams.

Speech is cut as in Ubani, Nielsen and Li, "Detecting Exclusive Language During Pair Programming": an utterance is a
sentence, or a fragment before a pause of at least 500 ms.
"""

import hashlib
import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from adapters.events import MessagePosted
from adapters.files.archives import File
from adapters.files.talk import ORIGIN, Channel, NotTalk, Reading, name_key, place_in, speaker_in, tidy
from adapters.files.text import decode, read_at_most

MAX_BYTES = 64 * 2**20
PAUSE_MS = 500

_STAMP = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,9}))?"
_TIMING = re.compile(rf"(-?){_STAMP}\s*-->\s*(-?){_STAMP}(?:\s.*)?")
_CUE_ID = re.compile(r"\d+|[\da-f-]{36}\S*", re.IGNORECASE)
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b", re.IGNORECASE)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?(?:\s([^<>]*))?>")
# Only real tags: what is said may hold "a < b and c > d".
_MARKUP = re.compile(r"</?(?:[cibuv]|ruby|rt|lang(?: [\w-]+)?)(?:\.[\w.-]+)?>|<[\d:.]{9,13}>")
_ENTITY = re.compile(r"&#?\w{1,10};")
_NAME_FIRST = re.compile(r"([^:]{1,80}?) ?:(?: (.*))?")
_SENTENCE_END = re.compile(
    r"(?:(?<!\.)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[DM][rs])(?<!\bMrs)(?<!\bProf)\.|[!?])[\"”’)]*(?: |$)|[。！？] ?"  # noqa: RUF001
)
# In chat an ellipsis ends a sentence, so the classifier would cut the utterance again there.
_HESITATION = re.compile(r" ?(?:…|\.\.\.) ")


@dataclass(frozen=True)
class _Cue:
    start: int
    end: int
    """Both in milliseconds."""
    text: str
    speaker: str = ""


def is_transcript(file: File) -> bool:
    return file.suffix == ".vtt" or (file.named and file.start.startswith("WEBVTT"))


def read(file: File, reading: Reading) -> Iterator[Channel]:
    with file.open() as stream:
        text = decode(read_at_most(stream, MAX_BYTES, str(file), "Give one meeting a file."), str(file))
    stray: list[int] = []
    cues = list(_cues(text, stray))
    if not cues:
        raise NotTalk(f"{file} has no timed cues. Give the .vtt transcript that Zoom or Teams saves.")
    attributed = _by_voice(cues) if any(_VOICE.search(cue.text) for cue in cues) else _by_name(cues)
    spoken = list(_continued(sorted((cue for cue in attributed if cue.text), key=lambda cue: cue.start)))
    nameless = sum(not cue.speaker for cue in spoken)
    if nameless == len(spoken):
        raise NotTalk(f"{file} names no speakers. Give the meeting's transcript, not its captions.")
    reading.skipped.update(malformed=len(stray), no_author=nameless)
    if stray:
        reading.warnings.append(f"{file}, line {stray[0]} is in no cue. Passages like it are left out: {len(stray):,}.")
    if nameless > len(spoken) / 10:
        reading.warnings.append(
            f"{nameless:,} of the {len(spoken):,} cues in {file} name no speaker, and are left out."
        )

    worded = (said for said in _utterances(spoken) if any(map(str.isalnum, said.text)))
    utterances = sorted(worded, key=lambda cue: cue.start)
    channel_id = f"transcript:{hashlib.sha256(ascii(utterances).encode()).hexdigest()[:12]}"
    messages = (
        MessagePosted(
            place_in(channel_id),
            str(number),
            speaker_in(channel_id, said.speaker),
            said.text,
            ORIGIN + timedelta(milliseconds=said.start - utterances[0].start),
        )
        for number, said in enumerate(utterances)
    )
    name = file.path.stem.removesuffix(".transcript")
    yield Channel(channel_id, name, messages, timed=False, origin=file.path.parent.name)


def _cues(text: str, stray: list[int]) -> Iterator[_Cue]:
    """Adds to `stray` the line of each passage that belongs to no cue."""
    lines = [(number, line.strip().lstrip("\ufeff")) for number, line in enumerate(text.split("\n"), start=1)]
    lines = [(number, line) for number, line in lines if line]
    timings = [index for index, (_, line) in enumerate(lines) if _TIMING.fullmatch(line)]
    for first, after in zip([-1, *timings], [*timings, len(lines)], strict=True):
        passages: list[list[str]] = []
        for index in range(first + 1, after):
            number, line = lines[index]
            begins = index == first + 1 or number > lines[index - 1][0] + 1
            is_last = index == after - 1 and after < len(lines)
            follows_timing = first >= 0 and index == first + 1 and number == lines[first][0] + 1
            if is_last and not follows_timing and (_CUE_ID.fullmatch(line) or (begins and passages)):
                break  # the next cue's id
            if begins:
                passages.append([])
                if (first < 0 or len(passages) > 1) and not _NOT_A_CUE.match(line):
                    stray.append(number)
            passages[-1].append(line)
        if first >= 0 and passages and (timing := _TIMING.fullmatch(lines[first][1])):
            start, end = _milliseconds(*timing.groups("")[:5]), _milliseconds(*timing.groups("")[5:])
            yield _Cue(start, max(start, end), tidy(" ".join(passages[0])))


def _milliseconds(sign: str, hours: str, minutes: str, seconds: str, fraction: str) -> int:
    # Older Teams files pad nothing: 0:0:2.90 is 2 seconds and 90 milliseconds.
    thousandths = fraction.rjust(3, "0") if len(hours) == 1 else fraction.ljust(3, "0")
    total = ((int(hours or 0) * 60 + int(minutes)) * 60 + int(seconds)) * 1000 + int(thousandths[:3])
    return -total if sign else total


def _plain(markup: str) -> str:
    return tidy(_ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", markup)))


def _by_voice(cues: Sequence[_Cue]) -> Iterator[_Cue]:
    """Teams puts each speaker's words in a tag, and a cue may hold several."""
    for cue in cues:
        parts = ["", *_VOICE.split(cue.text)]
        for speaker, said in zip(parts[::2], parts[1::2], strict=True):
            yield replace(cue, speaker=_plain(speaker or ""), text=_plain(said))


def _by_name(cues: Sequence[_Cue]) -> Iterator[_Cue]:
    """Zoom puts "Name: " first, but not where it could not tell who spoke. Then a colon is just a colon."""
    splits = [_NAME_FIRST.fullmatch(_plain(cue.text)) for cue in cues]
    uses = Counter(split[1] for split in splits if split)
    for cue, split in zip(cues, splits, strict=True):
        if split and (uses[split[1]] > 1 or sum(word[0].islower() for word in split[1].split()[1:]) < 2):
            yield replace(cue, speaker=split[1], text=split[2] or "")
        else:
            yield replace(cue, text=_plain(cue.text))


def _continued(cues: Sequence[_Cue]) -> Iterator[_Cue]:
    """A nameless cue that carries on a sentence with no pause is the same speaker's."""
    before = None
    for cue in cues:
        if before and not cue.speaker and cue.start - before.end < PAUSE_MS and before.text[-1] not in ".!?":
            cue = replace(cue, speaker=before.speaker)
        yield (before := cue)


def _utterances(cues: Sequence[_Cue]) -> Iterator[_Cue]:
    # Kept by speaker, so that somebody else's "mm-hm" does not cut a sentence in two.
    unfinished: dict[str, list[_Cue]] = {}
    for cue in (cue for cue in cues if cue.speaker):
        pieces = unfinished.setdefault(name_key(cue.speaker), [])
        if pieces and cue.start - pieces[-1].end >= PAUSE_MS:
            yield _finish(pieces)
        start = 0
        for end in [*(boundary.end() for boundary in _SENTENCE_END.finditer(cue.text)), None]:
            if words := cue.text[start:end].strip():
                at = cue.start + (cue.end - cue.start) * start // len(cue.text)
                pieces.append(replace(cue, start=at, text=words))
                if end:
                    yield _finish(pieces)
            start = end or 0
    yield from (_finish(pieces) for pieces in unfinished.values() if pieces)


def _finish(pieces: list[_Cue]) -> _Cue:
    whole = replace(pieces[0], text=_HESITATION.sub(", ", " ".join(piece.text for piece in pieces)))
    pieces.clear()
    return whole
