"""Reads an assert's source: what it tests, and what it expects."""

import ast
import builtins
from dataclasses import dataclass

_PAIRS = {"assertEqual", "assertIs", "assertListEqual", "assertDictEqual", "assertSetEqual", "assertTupleEqual"}
_SINGLES = {"assertTrue": True, "assertFalse": False, "assertIsNone": None}
_WRAPPERS = {"approx", "set", "frozenset", "list", "tuple", "dict", "range", "float", "str", "Decimal", "Fraction"}
_EXPECTING = ("expect", "want", "correct")
_NOT_REPEATABLE = (ast.Await, ast.NamedExpr, ast.Starred, ast.Yield, ast.YieldFrom)


@dataclass
class Site:
    source: str
    operands: tuple = ()  # the nodes whose values are recorded
    tested: int | None = None  # which of them is under test
    expected: ast.expr | None = None
    call: str | None = None


def site_of(statement, before, source, names):
    """`before` is the statement above, if any, and `names` are the pair's. None if the statement checks nothing."""
    if isinstance(statement, ast.With):
        checks = any(_name(item.context_expr).startswith(("raises", "assertRaises")) for item in statement.items)
        return Site(_text(statement, source)) if checks else None
    if isinstance(statement, ast.Assert):
        operands, expected = _of_assert(statement.test)
    elif isinstance(statement, ast.Expr) and _is_unittests(statement.value):
        operands, expected = _of_method(statement.value)
    else:
        return None
    site = Site(_text(statement, source), tuple(operands))
    if expected is not None:
        site.tested = max(range(len(operands)), key=lambda index: _likely_tested(operands[index], names))
        site.expected = expected if len(operands) == 1 else operands[1 - site.tested]
        site.call = _call(operands[site.tested], before, source, names)
    return site


def can_repeat(node):
    """Whether evaluating it once more changes nothing."""
    return not any(
        isinstance(each, _NOT_REPEATABLE) or (isinstance(each, ast.Call) and _name(each) not in _WRAPPERS)
        for each in ast.walk(node)
    )


def _of_assert(test):
    match test:
        case ast.Compare(left, [operator], [right]):
            return [left, right], right if isinstance(operator, (ast.Eq, ast.Is)) else None
        case ast.UnaryOp(ast.Not(), ast.Call() as operand):
            return [operand], ast.Constant(False)
        case ast.Call() if _name(test) not in ("all", "any", "callable", "hasattr", "isclose", "isinstance"):
            return [test], ast.Constant(True)
    return [], None


def _of_method(call):
    if not any(isinstance(argument, ast.Starred) for argument in call.args):
        if call.func.attr in _PAIRS and len(call.args) >= 2:
            return call.args[:2], call.args[1]
        if call.func.attr in _SINGLES and call.args:
            return call.args[:1], ast.Constant(_SINGLES[call.func.attr])
    return [], None


def _is_unittests(node):
    match node:
        case ast.Call(ast.Attribute(ast.Name("self"), method)):
            return method.startswith(("assert", "fail"))
    return False


def _likely_tested(node, names):
    mentioned = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
    is_call = not can_repeat(node)
    is_pairs = any(name in names or name in ("solution", "starter") for name in mentioned)
    # Beside a variable, `Point(1, 2)` is the expected value.
    is_constructor = is_call and isinstance(node, ast.Call) and _name(node)[:1].isupper()
    is_wanted = _name(node) == "approx" or any(name.lower().startswith(_EXPECTING) for name in mentioned)
    is_variable = any(name not in _WRAPPERS for name in mentioned)
    return not is_wanted, is_variable, not is_constructor, is_call and is_pairs, _is_result(node), is_call


def _is_result(node):
    return isinstance(node, ast.Name) and node.id.lower().startswith(("result", "actual", "got", "out"))


def _call(node, before, source, names):
    match node, before:
        case ast.Name(used), ast.Assign([ast.Name(assigned)], ast.Call() as call) if used == assigned:
            # By now the call may have changed a variable that it was given, so it must have been given none.
            has_variables = sum(isinstance(each, ast.Name) for each in ast.walk(call)) > 1
            node = node if has_variables else call
    match node:
        case ast.Call(ast.Name(function)) if function in names or not hasattr(builtins, function):
            return _text(node, source)
        case ast.Call(ast.Attribute(ast.Name("solution" | "starter" as module))):
            return _text(node, source).removeprefix(f"{module}.")
    return None


def _name(node):
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "id", None) or getattr(function, "attr", "")


def _text(node, source):
    """On one line, and as written if it was on one."""
    if node.lineno != node.end_lineno:
        return " ".join(line.strip() for line in ast.unparse(node).split("\n"))
    return source[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()
