"""The store's error, apart from the store so that catching it does not load SQLAlchemy."""


class StoreError(Exception):
    """The database or its key cannot be used. The message names the cause and the remedy."""
