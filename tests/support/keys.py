"""Holds real output to the keys in tests/bot/json_keys.toml."""

import json
import tomllib
from pathlib import Path

_FILE = Path(__file__).parents[1] / "bot" / "json_keys.toml"
KEYS = {name: set(paths.split()) for name, paths in tomllib.loads(_FILE.read_text()).items()}


def _paths(value, prefix, known):
    if isinstance(value, list):
        for each in value:
            yield from _paths(each, prefix, known)
    elif isinstance(value, dict):
        for key, each in value.items():
            path = prefix + ("*" if f"{prefix}*" in known else key)
            yield path
            yield from _paths(each, f"{path}.", known)


def _with_parents(paths):
    return {path.rsplit(".", levels)[0] for path in paths for levels in range(path.count(".") + 1)}


def pinned(name, output):
    """Returns the output, parsed. It must be full enough to show every key."""
    value = json.loads(output) if isinstance(output, str | bytes) else output
    known = _with_parents(KEYS[name])
    found = set(_paths(value, "", known))
    assert found == known, f"{name} has gained {sorted(found - known)} and lost {sorted(known - found)}"
    return value
