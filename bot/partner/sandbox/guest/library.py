"""The standard library. Its files exist only at build time, so they are kept in memory."""

import importlib
import json
import sys
import zlib
from importlib.machinery import ModuleSpec
from pathlib import Path

# Imported into the snapshot. Any other module is compiled when a run asks for it.
_USUAL = """abc argparse array base64 bisect calendar cmath collections.abc contextlib copy csv dataclasses datetime
decimal difflib doctest encodings.ascii encodings.cp1252 encodings.latin_1 encodings.utf_8_sig enum fractions functools
hashlib heapq html io itertools json logging math numbers operator pathlib pickle pprint queue random re secrets
statistics string struct textwrap time timeit typing unicodedata unittest.mock urllib.parse uuid
_strptime _ast_unparse"""
_LEFT_OUT = {"ensurepip", "idlelib", "pydoc_data", "site-packages", "test", "tkinter", "turtledemo", "venv"}
_sources = {}


class _FromMemory:
    def find_spec(self, name, path=None, target=None):
        return ModuleSpec(name, self, is_package=_sources[name][0].name == "__init__.py") if name in _sources else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        file, packed = _sources[module.__spec__.name]
        module.__file__ = str(file)
        exec(compile(zlib.decompress(packed), str(file), "exec", dont_inherit=True), vars(module))


def take_in():
    for name in _USUAL.split():
        importlib.import_module(name)
    root = Path(json.__file__).parents[1]
    for file in root.rglob("*.py"):
        parts = file.relative_to(root).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if parts[0] not in _LEFT_OUT:
            _sources[name] = file, zlib.compress(file.read_bytes(), 1)
    sys.meta_path[-1] = _FromMemory()  # in place of the finder of files
