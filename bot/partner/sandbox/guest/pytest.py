"""Stands in for the parts of pytest that tests of exercises use most."""

import re
import unittest
from contextlib import contextmanager
from numbers import Number
from types import SimpleNamespace


def __getattr__(name):
    raise AttributeError(f"the sandbox has no pytest.{name}: only raises, approx, fail, skip and three marks")


def fail(reason=""):
    raise AssertionError(reason)


def skip(reason=""):
    raise unittest.SkipTest(reason)


@contextmanager
def raises(expected, *, match=None):
    caught = SimpleNamespace()
    try:
        yield caught
    except expected as error:
        caught.value, caught.type = error, type(error)
    else:
        kinds = expected if isinstance(expected, tuple) else (expected,)
        fail(f"{' or '.join(kind.__name__ for kind in kinds)} was not raised")
    if match is not None and not re.search(match, str(caught.value)):
        fail(f"the message {str(caught.value)!r} does not match {match!r}")


class approx:  # noqa: N801
    def __init__(self, expected, rel=None, abs=None):
        self._expected = expected
        self._relative = rel if rel is not None else 1e-6 if abs is None else 0
        self._absolute = 1e-12 if abs is None else abs

    def __repr__(self):
        return f"about {self._expected!r}"

    def __eq__(self, actual):
        return self._near(actual, self._expected)

    def _near(self, actual, expected):
        if isinstance(expected, dict):
            has_keys = isinstance(actual, dict) and actual.keys() == expected.keys()
            return has_keys and all(self._near(actual[key], expected[key]) for key in expected)
        if isinstance(expected, (list, tuple)):
            has_length = isinstance(actual, (list, tuple)) and len(actual) == len(expected)
            return has_length and all(map(self._near, actual, expected))
        if actual == expected or not isinstance(actual, Number) or not isinstance(expected, Number):
            return actual == expected
        tolerance = max(self._relative * abs(complex(expected)), self._absolute)
        return abs(complex(actual) - complex(expected)) <= tolerance < float("inf")


def _parametrize(argnames, argvalues, ids=None):
    is_text = isinstance(argnames, str)
    names = argnames.replace(",", " ").split() if is_text else argnames
    is_single = is_text and "," not in argnames
    rows = [dict(zip(names, [row] if is_single else row, strict=True)) for row in argvalues]

    def add_rows(test):
        test.parameter_rows = [*getattr(test, "parameter_rows", []), rows]
        return test

    return add_rows


mark = SimpleNamespace(
    parametrize=_parametrize,
    skip=lambda reason="": unittest.skip(reason),
    skipif=lambda condition, reason="": unittest.skipIf(condition, reason),
)
