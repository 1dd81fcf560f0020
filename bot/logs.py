"""Logging that keeps students' text and the operator's tokens out of the log."""

import json
import logging
import traceback
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any


class _Discreet(logging.Formatter):
    def __init__(self, layout: str, secrets: Collection[str]) -> None:
        super().__init__(layout)
        self._secrets = [each for each in secrets if each]

    def formatException(self, ei: Any) -> str:  # noqa: N802
        # An exception's own message may quote the text that caused it.
        kind, _error, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__name__", "")

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for secret in self._secrets:
            line = line.replace(secret, "[hidden]")
        return line


class _AsJson(_Discreet):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        entry = {"time": time, "level": record.levelname, "logger": record.name, "message": super().format(record)}
        return json.dumps(entry)


def configure(*, verbose: bool = False, as_json: bool = False, secrets: Collection[str] = ()) -> None:
    layout = "%(asctime)s %(levelname)s %(message)s" if verbose and not as_json else "%(message)s"
    handler = logging.StreamHandler()
    handler.setFormatter((_AsJson if as_json else _Discreet)(layout, secrets))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(logging.INFO if verbose else logging.WARNING)
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
