"""Finds a writer's own sentences in a message, leaving out code, links, quotes and pasted output."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# A run-on longer than this is judged in pieces, so that none of it falls off the model's input.
MAX_WORDS = 60


@dataclass(frozen=True)
class Sentence:
    text: str
    """As written, for quoting."""
    prose: str
    """What the model reads: spans that are not the writer's own words are replaced."""


_BLOCKS = (
    re.compile(r'```.*?(?:```|\Z)|""".*?"""', re.DOTALL),
    re.compile(r"^Traceback \(most recent call last\):.*(?:\n[ \t].*)*(?:\n\S.*)?", re.MULTILINE),
    # Discord's quote of all that follows, unless it is Python's prompt.
    re.compile(r"^>>> (?![^\n]*[(=+\[]).*", re.DOTALL | re.MULTILINE),
    # The indented body of a line of code.
    re.compile(
        r"^(?:def|class|for|while|if|elif|else|try|except|with)\b.*:[ \t]*(?:\n[ \t]+[^-*•\s].*)+", re.MULTILINE
    ),
)
_QUOTE_OVER_LINES = re.compile(r'(?<!\S)["“](?=\w)[^"“”]+["”](?!\w)')
# However much code follows, a line that opens or closes with plain words is somebody talking.
_TALK = re.compile(
    r"^(?!(?:for|if|while|with|def|class|const|let|var|int|void|public|private|static|from|import|git|sudo|npm|pip)\b)"
    r"[A-Za-z']+ [a-z']+ [a-z']+ |[a-z] [a-z']+ [a-z']+\?$"
)

_QUOTED_LINE = re.compile(r"\s*>(?![.:_<])")  # but not >_< or >:(
_NOT_PROSE = re.compile(
    r"""
    ^(?:\ {4}|\t)(?!\s*(?:[-*•]|\d+[.)])\s)          # indented, but not a nested list
    | ^\s*(?:\$\ |\#include|\#!|\#\ |//|/\*|PS\ \w:|\w:\\|[\w.-]+@[\w.-]+[: ]\S*\ ?[$%\#])
    | ^\s*(?:async\ )?(?:def|function|fn|func)\ \w+\s*\(
    | ^\s*class\ \w+\s*(?:[({]|:\s*$|extends)
    | ^\s*(?:import\ [\w.]+(?:\ as\ \w+)?;?|from\ [\w.]+\ import\ .+)\s*$
    | ^\s*(?:for\ [\w, ]+\ in\ (?:\S+|.*\))|while\ True|with\ \w+\(.*
           |(?:if|elif|while)\ .*(?:[<>(\[]|==|!=).*|else|try|except\b.*):\s*$
    | ^\s*(?:(?:const|let|var|int)\ )?[\w.\[\]]+\s*[-+*/]?=\s*(?:[^\s)(=]|\(.*\))
    | ^\s*[\w.]+\(.*\);?\s*$
    | [{}]\s*$ | [\w)\]]\);\s*$
    | ^\s*(?:git\ (?:add|checkout|clone|commit|merge|pull|push|rebase|reset|stash)\ (?:-|origin|\.|\S+\s*$)
           |(?:pip3?|npm|apt|apt-get|brew)\ install\ \S+\s*$|sudo\ )
    | ^\s*(?:[\w.]*(?:Error|Exception|Warning)|error(?:\[\w+\])?|fatal|warning|hint|remote|usage):\s
    | ^\s*(?:npm\ (?:ERR!|WARN|error)|\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|FAILED|PASSED|CONFLICT)\b[\]: ])
    | ^\s*(?:File\ ".*",\ line\ \d+|at\ [\w.$<>]+\ ?\(.*\)|[\w./\\-]+\.\w+:\d+[: ]|E\ {3}|\(use\ ")
    | ^\s*\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d
    """,
    re.VERBOSE,
)

_SPAN = re.compile(
    r"""
    (?P<code>``[^`\n]+``|`[^`\n]+`)
    | (?P<link>(?:\bhttps?://|\bwww\.|(?<![\w.-])[\w.-]+\.(?:com|org|net|io|edu)/)\S*[^\s.,!?)])
    | (?P<quote>(?<!\w)"[^"\n]+"|“[^“”\n]+”|«[^«»\n]+»|(?<!\w)['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w))+['’](?!\w))
    | (?P<aside>(?<!\w)@\w(?:[\w.'-]*\w)?[,:]?|(?<!\w):[a-z][a-z0-9_+-]*:)
    """,
    re.VERBOSE,
)
# A stand-in keeps the grammar whole: "delete `x.py`" is still an order.
_STAND_INS = {"code": "this", "link": "this", "quote": "this", "aside": ""}

# These two open with the mark and then look behind it, which lets the search skip every other character.
_BOUNDARY = re.compile(r"[.!?…](?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\b[DM]r.)(?<!\bProf.)[)*_]*\s+")
_EMPHASIS = re.compile(r"[*~|_](?!(?<=\w_)\w)")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")
_PIECE = re.compile(rf"\S+(?:\s+\S+){{,{MAX_WORDS - 1}}}")
_LETTER = re.compile(r"[^\W\d_]")


def split(message: str) -> list[Sentence]:
    # JSON can carry half of a surrogate pair, which the tokenizer refuses.
    text = message.encode(errors="replace").decode().replace("\r\n", "\n")
    for block in _BLOCKS:
        text = block.sub("\n", text)
    text = _QUOTE_OVER_LINES.sub(lambda quote: quote[0].replace("\n", " "), text)
    return [sentence for line in text.splitlines() if _is_prose(line[:300]) for sentence in _cut(_BULLET.sub("", line))]


def prose_of(sentence: str) -> str:
    return _plain(_SPAN.sub(lambda span: _STAND_INS[str(span.lastgroup)], sentence))


def wording(sentence: str) -> str:
    """The same for sentences that differ only in case, spacing, punctuation or whom they mention."""
    return re.sub(r"@\S+|[\W_]", "", sentence.casefold())


def _is_prose(line: str) -> bool:
    return not _QUOTED_LINE.match(line) and bool(_TALK.search(line) or not _NOT_PROSE.search(line))


def _plain(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", text).split())


def _cut(line: str) -> Iterator[Sentence]:
    # Masking keeps offsets, and hides the full stops and spaces inside a quote or a link.
    masked = _SPAN.sub(lambda span: "x" * len(span[0]), line)
    start = 0
    for end in [*(boundary.end() for boundary in _BOUNDARY.finditer(masked)), len(line)]:
        for piece in _PIECE.finditer(masked, start, end):
            written = line[piece.start() : piece.end()]
            has_spans = written != piece[0]  # few do, and searching for them again is the slowest step
            if _LETTER.search(_SPAN.sub("", written) if has_spans else written):
                yield Sentence(written, prose_of(written) if has_spans else _plain(written))
        start = end
