"""One run: the student's code as a program, or as a module under test."""

import ast
import builtins
import linecache
import sys
import types

from . import asserts, channel, collect, explain, watch
from .explain import CODE_FILE

testing = False
_limits = {}
_reserve = [bytearray(2**20)]  # given up when memory runs out, so that there is room to say so


def run(code, tests, stdin, limits):
    global testing
    testing = tests is not None
    _limits.update(limits)
    channel.allow_output(limits["output"])
    channel.open_streams(stdin)
    for file, source in {CODE_FILE: code, **(tests or {})}.items():
        explain.lines[file] = source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        linecache.cache[file] = (len(source), None, [f"{line}\n" for line in explain.lines[file]], file)
    watch.start_clock(limits["seconds"], _out_of_time)
    try:
        if testing:
            _test(code, tests)
        else:
            _import(code, "__main__")
    except BaseException as error:
        if testing or not isinstance(error, SystemExit) or error.code not in (None, 0):
            _stop_if_out_of_memory(error)
            summary = explain.summary(error, testing)
            channel.end("stop", error=summary, line=explain.line_of(error), text=explain.traceback(error, summary))
    channel.end("finish")


def _import(code, name):
    compiled = compile(watch.with_clock(ast.parse(code, CODE_FILE)), CODE_FILE, "exec", dont_inherit=True)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = CODE_FILE
    if testing:
        sys.modules["starter"] = module
        watch.returns_of(compiled)
    exec(compiled, vars(module))
    return module


def _test(code, tests):
    trees = {file: ast.parse(source, file) for file, source in tests.items()}
    channel.tell("plan", tests=collect.distinct(name for tree in trees.values() for name in collect.foreseen(tree)))
    asserts.pair = _import(code, "solution")
    found = []
    for file, tree in trees.items():
        module = sys.modules[file.removesuffix(".py")] = types.ModuleType(file.removesuffix(".py"))
        module.__file__ = file
        # A student's `sum = 0` must not take the built-in away from the tests.
        vars(module).update(
            (name, value)
            for name, value in vars(asserts.pair).items()
            if not name.startswith("__") and (callable(value) or name not in vars(builtins))
        )
        channel.open_streams()
        exec(compile(asserts.rewritten(tree, file), file, "exec", dont_inherit=True), vars(module))
        found += collect.tests_in(module)
    names = collect.distinct(name for name, _ in found)
    channel.tell("plan", tests=names)
    for name, (_, test) in zip(names, found, strict=True):
        _run_one(name, test)


def _run_one(name, test):
    channel.open_streams()
    watch.forget_returns()
    asserts.begin(name)
    try:
        test()
    except collect.SkipTest:
        channel.tell("skip", tests=[name])
    except BaseException as error:
        _stop_if_out_of_memory(error)
        case, report = explain.failure(error, *asserts.failed_with(error))
        channel.tell("case", case={"test": name, "passed": False, **case}, text=f"FAILED {name}\n{report}\n")
    else:
        channel.tell("case", case={"test": name, "passed": True, **asserts.first_passed()})


def _stop_if_out_of_memory(error):
    if isinstance(error, MemoryError):
        _reserve.clear()
        # Unwinding can run out of memory again, and then only an earlier error knows the line.
        while not (line := explain.line_of(error)) and error.__context__:
            error = error.__context__
        case = asserts.unfinished()
        channel.end("stop", error=_limits["too_big"], line=line, case=case and case | {"line": line})


def _out_of_time(frame):
    case = asserts.unfinished()
    case = case and case | {"line": frame.f_lineno, "variables": explain.variables(frame)}
    channel.end("stop", error=_limits["too_slow"], line=frame.f_lineno, case=case)
