"""The findings that do not keep the bot from working."""

from adapters.platform import Finding


class Advice(Finding):
    """An admin may have chosen it, as when an institution withholds a scope that only rosters need."""
