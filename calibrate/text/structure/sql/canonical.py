"""One form for the ways of writing an expression."""

import re
from functools import reduce
from typing import Any

from sqlglot import exp

Node = Any

_MIRRORED = {exp.LT: exp.GT, exp.GT: exp.LT, exp.LTE: exp.GTE, exp.GTE: exp.LTE}
_SYMMETRIC = (exp.EQ, exp.NEQ, exp.Add, exp.Mul)
_QUOTED_NUMBER = re.compile(r"0|[1-9]\d*(?:\.\d+)?")


def canonical(statement: Node) -> Node:
    """Brackets only where operators nest, operands in one order, and no number in quotation marks."""
    for node in reversed(list(statement.find_all(exp.Paren))):
        node.replace(node.this)
    for node in reversed(list(statement.walk())):
        if isinstance(node, exp.Literal) and isinstance(node.parent, exp.Predicate):
            node.set("is_string", node.is_string and not _QUOTED_NUMBER.fullmatch(node.this))
        elif isinstance(node, exp.Ordered):
            node.set("desc", node.args.get("desc") or None)
        elif isinstance(node, exp.In) and node.expressions:
            node.set("expressions", sorted(node.expressions, key=_rank))
        elif isinstance(node, exp.Connector) and type(node.parent) is not type(node):
            node = node.replace(_in_order(node))
        elif _can_be_mirrored(node) and _rank(node.expression) < _rank(node.this):
            mirrored = _MIRRORED.get(type(node), type(node))
            node = node.replace(mirrored(this=node.expression, expression=node.this))
        if _needs_brackets(node):
            node.replace(exp.Paren(this=node.copy()))
    return statement


def _in_order(chain: Node) -> Node:
    """A chain of AND or of OR, sorted. ``a = 1 OR a = 2`` becomes ``a IN (1, 2)``."""
    parts = sorted(chain.flatten(unnest=False), key=_rank)
    if isinstance(chain, exp.Or) and all(type(p) is exp.EQ and p.this == parts[0].this for p in parts):
        return exp.In(this=parts[0].this, expressions=sorted((p.expression for p in parts), key=_rank))
    return reduce(lambda left, right: type(chain)(this=left, expression=right), parts)


def _can_be_mirrored(node: Node) -> bool:
    """The ``=`` of ``SET a = b`` is no comparison."""
    is_assignment = node.arg_key == "expressions" and isinstance(node.parent, exp.Update | exp.OnConflict)
    return type(node) in (*_MIRRORED, *_SYMMETRIC) and not is_assignment


def _rank(node: Node) -> tuple[bool, str]:
    """Values go on the right."""
    return not node.find(exp.Column), node.sql(comments=False)


def _needs_brackets(node: Node) -> bool:
    operators, parent = (exp.Binary, exp.Unary, exp.Between, exp.In), node.parent
    if not isinstance(node, operators) or isinstance(node, exp.Paren | exp.Neg):
        return False
    if isinstance(parent, exp.Connector):
        return isinstance(node, exp.Connector) and type(node) is not type(parent)
    return isinstance(parent, operators) and not isinstance(parent, exp.Paren)
