"""The error that a user is meant to read."""


class Refusal(Exception):
    """The message names the cause and the remedy."""
