"""Holds real output to the keys in tests/bot/json_keys.toml."""

import json
import tomllib
from itertools import product
from pathlib import Path


def _spelt_out(paths):
    """Each path as a tuple of keys, with all that lead up to it."""
    whole = [each for path in paths.split() for each in product(*(step.split("|") for step in path.split(".")))]
    return {path[: length + 1] for path in whole for length in range(len(path))}


_FILE = Path(__file__).parents[1] / "bot" / "json_keys.toml"
KEYS = {name: _spelt_out(paths) for name, paths in tomllib.loads(_FILE.read_text()).items()}


def _paths(value, parent, known):
    if isinstance(value, list):
        for each in value:
            yield from _paths(each, parent, known)
    elif isinstance(value, dict):
        for key, each in value.items():
            path = (*parent, "*" if (*parent, "*") in known else key)
            yield path
            yield from _paths(each, path, known)


def pinned(name, output):
    """Returns the output, parsed. It must be full enough to show every key."""
    value = json.loads(output) if isinstance(output, str | bytes) else output
    known = KEYS[name]
    found = set(_paths(value, (), known))
    assert found == known, f"{name} has gained {sorted(found - known)} and lost {sorted(known - found)}"
    return value
