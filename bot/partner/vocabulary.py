"""The ingredients of a piece of Python, and the plain words that name them."""

import re

# Naming one of these can be the whole answer to an exercise.
_TELLING = {
    "%": r"modul|\bmod\b|remainder",
    "//": r"(?:integer|floor|whole) divi",
    "::-1": r"revers|backwards|slic",
    "Counter": r"\bcounter\b",
    "abs": r"absolute",
    "casefold": r"(?<!and )(?<!or )lower(?!.?case (?:and|or) | and | or )|casefold",
    "enumerate": r"enumerat",
    "isalnum": r"alphanumeric|isalnum",
    "isalpha": r"isalpha|is a letter",
    "isdigit": r"isdigit|is a digit",
    "join": r"\bjoin",
    "lower": r"(?<!and )(?<!or )lower(?!.?case (?:and|or) | and | or )",
    "reversed": r"revers|backwards",
    "round": r"\bround",
    "set": r"\b(?:a|the|to|use|using) sets?\b|(?:remov|drop|rid of)\w* (?:\w+ )?(?:duplicates|dupes)",
    "sort": r"\bsort",
    "sorted": r"\bsort",
    "split": r"\bsplit",
    "strip": r"\bstrip|\btrim",
    "upper": r"(?<!and )(?<!or )upper(?!.?case (?:and|or) | and | or )|capitali[sz]",
    "zip": r"\bzip",
}
_EVERYDAY = {
    "%": r"even|odd|divisible|multiple|wrap",
    "//": r"divi|half",
    "append": r"append|add|put|push|stick|collect|keep",
    "dict": r"dict|map",
    "else": r"else|otherwise",
    "elif": r"elif|else|otherwise|\bif\b",
    "float": r"float|number|decimal|infinity",
    "for": r"loop|\bfor\b|each|every|iterat|through|\bover\b",
    "get": r"\bget|default|count|increment|add",
    "if": r"\bif\b|when|check|unless|only|skip|case|guard",
    "int": r"\bint|number",
    "items": r"item|pair|key",
    "len": r"\blen|how many|size|empty|count|index|indices|position|number of|short|long|fewer",
    "list": r"list|copy",
    "max": r"max|largest|biggest|highest|greatest",
    "min": r"min|smallest|lowest|least",
    "range": r"range|loop|times|index|indices|from",
    "return": r"return|give|gives back|send back|result is|answer is",
    "set": r"\bset\b|unique|distinct",
    "str": r"\bstr|text",
    "sum": r"\bsum|total|add",
    "while": r"while|until|as long as|repeat|keep",
}
_STRING_OR_COMMENT = re.compile(r"(\"\"\"|''').*?\1|\"[^\"\n]*\"|'[^'\n]*'|#[^\n]*", re.DOTALL)
_INGREDIENT = re.compile(r"(?<!def )\b[A-Za-z_]\w*(?=\()|\b(?:for|while|if|elif|else|return|try|import)\b|::-1|//|%")
_GRAMMAR = {"and", "in", "not", "or"}


def ingredients(code: str) -> set[str]:
    """What it calls, its control flow, and its more unusual operators."""
    return set(_INGREDIENT.findall(_STRING_OR_COMMENT.sub('""', code))) - _GRAMMAR


def asks_for(words: str, ingredient: str) -> bool:
    """Generous, since students describe a step in many ways."""
    patterns = filter(None, [re.escape(ingredient), _TELLING.get(ingredient), _EVERYDAY.get(ingredient)])
    return re.search("|".join(patterns), words, re.IGNORECASE) is not None


def gives_away(words: str, ingredient: str) -> bool:
    pattern = _TELLING.get(ingredient, "(?!)")
    name = re.escape(ingredient)
    return re.search(rf"{pattern}|\b{name}\(|[`.]{name}\b|\b{name}\W* (?:method|function)", words, re.I) is not None
