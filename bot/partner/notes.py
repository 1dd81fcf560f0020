"""Plain facts about first-year Python. A small model gets these wrong unless it is reminded of them."""

import re

# The first that fits is used, so the more particular come first.
_NOTES = {
    r"//|%|double slash|percent|modul|floor div": (
        "// divides and drops the fraction, % gives the remainder, and / always gives a float."
    ),
    r"keyerror": "A KeyError means that the dictionary has no such key.",
    r"indexerror|out of (?:range|bounds)": (
        "That error means an index is past the end, and the last one is the length minus 1."
    ),
    r"to unpack": "That error means the number of values differs from the number of names on the left.",
    r"item assignment|immutable|mutable": (
        "Strings and tuples can't be changed in place, while lists and dictionaries can."
    ),
    r"nonetype|\bnone\b": "None stands for no value, and it's what a function gives if it ends without a return.",
    r"unboundlocal|\bscope|\bglobal|\blocal\b": (
        "A variable that is set inside a function exists only during that call."
    ),
    r"\breturn.*\bprint|\bprint.*\breturn": (
        "print only shows a value, while return hands it to the caller and ends the function."
    ),
    r"\bpop\b": "pop takes an item out by position, the last by default, while remove takes out the first equal value.",
    r"\bsorted\b|\.sort\b": "sorted gives a new list, while the sort method reorders the list itself and gives None.",
    r"\bappend.*\bextend|\bextend": "append adds one item, while extend adds each item of another list.",
    r"negative ind|index -\d|\[-\d\]": "A negative index counts from the end, so -1 is the last item.",
    r"\bslic": "A slice runs from its start up to but not including its end, and never fails for being out of range.",
    r"\]\[|nested list|list of lists": (
        "The first index picks the inner list, which is the row, and the second an item in it."
    ),
    r"same object|alias|\bcopy\b|\bis\b and ==|== and is": (
        "Two names can share one list, so a change shows through both unless you copy it."
    ),
    r"\brange\b": "range starts at 0 unless told otherwise, and stops just before its end value.",
    r"\benumerate": "enumerate gives each item together with its position, counting from 0.",
    r"\bzip\b": "zip pairs up the items of two sequences, and stops at the end of the shorter.",
    r"\.get\b|\bget\(": "get looks a key up, and gives a default instead of an error if it's missing.",
    r"\bitems\(|\.items": "items gives each key of a dictionary together with its value.",
    r"\bord\b|\bchr\b": "ord gives a character's number, chr goes back, and the letters have consecutive numbers.",
    r"\bmax\b|\bmin\b": "max and min take either a list or several values, and give the largest or the smallest.",
    r"\bsplit\b": "split cuts a string at a separator, or at any spaces by default, and gives a list of strings.",
    r"\bjoin\b": "join glues a list of strings together, with its own string between them.",
    r"\bbreak\b|\bcontinue\b": "break leaves the loop at once, while continue skips to its next round.",
    r"\belif\b": "Separate ifs are all checked, while an elif is checked only if those above it were false.",
    r"\bself\b|__init__": "self is the object that a method was called on, and Python passes it in for you.",
    r"quotes?\b|quote marks": "Quotes mark a string, so '4' is text while 4 is a number.",
    r"\btuples?\b": "A tuple is like a list that can't be changed, which suits a fixed group of values.",
    r"\ba set\b|\bsets\b": "A set holds each value once, in no particular order.",
    r"\bfloats?\b|\bround": "Floats are approximate, and round sends a half to the nearest even number.",
}


def note_on(question: str) -> str:
    text = question[:600].casefold()
    return next((note for topic, note in _NOTES.items() if re.search(topic, text)), "")
