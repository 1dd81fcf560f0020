"""Tells whether a pair works in a language other than Python, which the sandbox cannot run."""

import re

from bot.partner.syntax import error_in

_BY_SYNTAX = {
    "Java": r"\bpublic (?:static|class)\b|System\.out\.",
    "C or C++": r"^#include\b|\bstd::|^(?:int|void|double|float|char) \*?\w+\(.*\)\s*\{",
    "JavaScript": r"\bfunction\b[ \w]*\(|\bconsole\.log\(|^[ \t]*(?:const|let|var) \w+ = .*(?:;|=>)",
    "SQL": r"(?i:\Aselect\b[\s\S]+\bfrom\b)",
    "R": r"^\w+ <- ",
    "another language": r";[ \t]*$|\)[ \t]*\{[ \t]*$",
}
_NAMED = re.compile(
    r"\b(java|javascript|typescript|c\+\+|c#|golang|kotlin|haskell|php|sql|matlab|(?<=in )(?:rust|swift|ruby|js"
    r"|(?-i:[CR])))"
    r"(?![\w+#])",
    re.IGNORECASE,
)


def other_language(code: str, task: str) -> str | None:
    found = None if "python" in task.casefold() else _NAMED.search(task)
    named = found and (found[1].upper() if len(found[1]) < 4 else found[1].title().replace("script", "Script"))
    if not code.strip():
        return named
    if re.search(r"^[ \t]*def \w+\(", code, re.MULTILINE) or (error_in(code) is None and "<-" not in code):
        return None
    return named or next((name for name, sign in _BY_SYNTAX.items() if re.search(sign, code, re.MULTILINE)), None)
