"""Keeps text that goes into a CSV file from being run by a spreadsheet."""


def as_text(cell: str) -> str:
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
