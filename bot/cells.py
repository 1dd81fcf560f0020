"""Keeps text that goes into a CSV file from being run by a spreadsheet."""

import re

_EQUALS, _SIGNS = "=\uff1d", "+@\\-\uff0b\uff20\uff0d"
# A spreadsheet set to another separator starts a new cell after it, whatever the quotation marks.
# There, a wink and a sign after a space are prose, as in "fine; +1 from me ;-)".
_FORMULA = re.compile(rf'^(?=[\s"]*[{_EQUALS}{_SIGNS}])|(?<=[;|])(?=[\s"]*[{_EQUALS}]|"*[{_SIGNS}](?!\)))')


def as_text(cell: str) -> str:
    return _FORMULA.sub("'", cell)
