"""Finds a file's tests, in the order of its lines. Each is a name, and a function that raises if the test fails."""

import ast
import inspect
import unittest
from collections import Counter
from functools import partial
from itertools import product
from math import prod
from unittest import SkipTest


def foreseen(tree):
    """The tests' names from the source alone, for a run that stops before the file is imported."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            if node.name.startswith("Test") or any("Test" in ast.unparse(base) for base in node.bases):
                yield from foreseen(node)
        elif isinstance(node, ast.FunctionDef) and _is_test(node.name, in_class=isinstance(tree, ast.ClassDef)):
            marks = [each for each in node.decorator_list if isinstance(each, ast.Call) and len(each.args) > 1]
            rows = [mark.args[1] for mark in marks if getattr(mark.func, "attr", "") == "parametrize"]
            yield from [node.name] * prod(len(getattr(each, "elts", [None])) for each in rows)


def distinct(names):
    names = list(names)
    totals, seen = Counter(names), Counter()
    return [f"{name}[{seen.update([name]) or seen[name]}]" if totals[name] > 1 else name for name in names]


def tests_in(module):
    found = []
    for name, value in vars(module).items():
        if getattr(value, "__module__", None) != module.__name__:
            continue  # the pair's own tests are in scope too, and do not count
        if inspect.isfunction(value) and _is_test(name):
            found.append((_line(value), [(name, partial(_call, value, row)) for row in _rows(value)]))
        elif inspect.isclass(value) and (name.startswith("Test") or issubclass(value, unittest.TestCase)):
            found.append((value.__firstlineno__, _tests_of_class(value)))
    return [test for _, tests in sorted(found, key=lambda each: each[0]) for test in tests]


def _is_test(name, in_class=False):
    return name.startswith("test" if in_class else "test_")


def _line(function):
    return inspect.unwrap(function).__code__.co_firstlineno


def _rows(*marked):
    tables = [table for each in marked for table in getattr(each, "parameter_rows", [])]
    return [{name: value for row in rows for name, value in row.items()} for rows in product(*tables)]


def _tests_of_class(owner):
    methods = [(name, each) for name, each in inspect.getmembers(owner, inspect.isfunction) if _is_test(name, True)]
    methods.sort(key=lambda method: _line(method[1]))
    run = _run_unittest if issubclass(owner, unittest.TestCase) else _run_method
    return [(name, partial(run, owner, name, row)) for name, method in methods for row in _rows(owner, method)]


def _call(function, row):
    if not hasattr(function, "__wrapped__"):  # a decorator such as mock.patch supplies its own
        for name, parameter in inspect.signature(function).parameters.items():
            if name not in row and parameter.default is parameter.empty and "*" not in str(parameter):
                raise TypeError(f"the test asks for the fixture {name}, and the sandbox has no fixtures")
    outcome = function(**row)
    if inspect.iscoroutine(outcome) or inspect.isgenerator(outcome):
        outcome.close()
        raise TypeError("a test cannot be async or yield")


def _set_up_once(owner, name):
    if "is_set_up" not in vars(owner):
        if getattr(owner, "__unittest_skip__", False):
            raise SkipTest
        getattr(owner, name, lambda: None)()
        owner.is_set_up = True


def _run_method(owner, name, row):
    _set_up_once(owner, "setup_class")
    instance = owner()
    _hook(instance, "setup_method", name)
    try:
        _call(getattr(instance, name), row)
    finally:
        _hook(instance, "teardown_method", name)


def _hook(instance, name, test):
    if hook := getattr(instance, name, None):
        hook(*[getattr(instance, test)][: len(inspect.signature(hook).parameters)])


def _run_unittest(owner, name, row):
    _set_up_once(owner, "setUpClass")
    result = _FirstProblem()
    owner(name).run(result)
    if result.problem:
        raise result.problem
    if result.unexpectedSuccesses:
        raise AssertionError("the test was expected to fail")
    if result.skipped:
        raise SkipTest


class _FirstProblem(unittest.TestResult):
    problem = None

    def addError(self, test, err):  # noqa: N802
        self.problem = self.problem or err[1]

    addFailure = addError  # noqa: N815

    def addSubTest(self, test, subtest, err):  # noqa: N802
        if err:
            self.addError(test, err)
