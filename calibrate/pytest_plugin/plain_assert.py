"""Whether a failed ``assert`` asked only that a verdict be true. In doubt, it asked for something else."""

import ast
from collections.abc import Mapping
from textwrap import dedent
from typing import Any

import pytest

from calibrate.tolerances import Verdict


def asserts_a_verdict(error: BaseException) -> bool:
    entry = pytest.ExceptionInfo.from_exception(error).traceback[-1]
    try:
        statement = ast.parse(dedent(str(entry.statement))).body[0]
    except (SyntaxError, IndexError, AssertionError):  # pytest asserts that the source can be read.
        return False
    return isinstance(statement, ast.Assert) and _is_verdict(statement.test, entry.locals)


def _is_verdict(node: ast.expr, names: Mapping[str, Any]) -> bool:
    match node:
        case ast.Name(name):
            value = names.get(name)
            return isinstance(value[0] if isinstance(value, list) and value else value, Verdict)
        case ast.Call(ast.Attribute(attr="check" | "check_many")):
            return True
        case (
            ast.Attribute(inner, "passed")
            | ast.Call(ast.Name("all" | "bool" | "list"), [inner])
            | ast.Compare(inner, [ast.Is() | ast.Eq()], [ast.Constant(True)])
            | ast.NamedExpr(value=inner)
        ):
            return _is_verdict(inner, names)
        case ast.GeneratorExp(item, [loop]) | ast.ListComp(item, [loop]):
            is_passed = isinstance(item, ast.Attribute) and item.attr == "passed"
            return _is_verdict(item, names) or (is_passed and _is_verdict(loop.iter, names))
    return False
