"""Logging that keeps students' text out of the log."""

import logging
import traceback
from typing import Any


class _WithoutErrorText(logging.Formatter):
    def formatException(self, ei: Any) -> str:  # noqa: N802
        # An exception's own message may quote the text that caused it.
        kind, _error, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__name__", "")


def configure(*, verbose: bool = False) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutErrorText("%(asctime)s %(levelname)s %(message)s" if verbose else "%(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(logging.INFO if verbose else logging.WARNING)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
