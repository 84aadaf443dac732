"""SQL as JSON values, clause by clause, in which ways of writing one query come out equal.

Importing this package loads sqlglot, which is slow.
"""

import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError

from calibrate.display import excerpt
from calibrate.errors import InputError, nearest
from calibrate.text.formats import markdown
from calibrate.text.formats.json_ import Unreadable
from calibrate.text.structure.calls import compare
from calibrate.text.structure.differences import Diff
from calibrate.text.structure.sql.canonical import canonical
from calibrate.text.structure.sql.names import resolve_names, unqualified, unqualify

MAX_CHARACTERS = 20_000
MAX_DEPTH = 100
#: It reads most of what the others write: backticks, brackets, ``::`` and ``ILIKE``.
DEFAULT_DIALECT = "sqlite"

Node = Any

#: It also ends the backtracking of the parser, which doubles with each JOIN that has no ON.
_MAX_NODES = 10_000
_STATEMENTS = (exp.Query, exp.DML, exp.DDL, exp.Drop, exp.Alter, exp.TruncateTable)
_CLAUSES = {"expressions": "select", "group": "group_by", "order": "order_by", "this": "target"}
_IN_ORDER = ("select", "order_by", "then")
_TOO_DEEP = "the SQL is nested too deep"
_PLAIN_JOINS = ("", "INNER", "OUTER", "CROSS")

# It warns of each statement that it cannot read, which the output's reason says already.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())


class NotSql(Unreadable):
    """The text is not SQL."""


def require_dialect(name: str) -> None:
    known = [each.value for each in sqlglot.Dialects if each.value]
    if name not in known:
        raise InputError(f'there is no dialect "{excerpt(name)}".{nearest(name, known)}')


@lru_cache(maxsize=256)
def parse(text: str, dialect: str | None = None) -> list[Node]:
    """The statements of a text, bare or in a code fence. Copy one before changing it. Raises ``NotSql``."""
    text = ";\n".join(markdown.bodies(text, "sql", "sqlite", "postgresql", "mysql")) or text
    if len(text) > MAX_CHARACTERS:
        raise NotSql(f"the SQL is longer than {MAX_CHARACTERS:,} characters")
    try:
        parsed = sqlglot.parse(text, read=dialect or DEFAULT_DIALECT, max_nodes=_MAX_NODES)
        statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
        if not statements or not all(isinstance(each, _STATEMENTS) for each in statements):
            raise NotSql("not valid SQL: it is not a query, or a change to a table")
        if any(_depth(each) > MAX_DEPTH for each in statements):
            raise NotSql(_TOO_DEEP)
        return [resolve_names(each) for each in statements]
    except ParseError as error:
        raise NotSql(f"not valid SQL: {_reason(error)}") from None
    except SqlglotError as error:
        raise NotSql(f"not valid SQL: {excerpt(str(error))}") from None
    except RecursionError:
        raise NotSql(_TOO_DEEP) from None


def compare_texts(output: str, reference: str, dialect: str | None = None) -> Diff:
    """How two texts differ, by clause, such as ``where[]``. A bad reference raises ``NotSql``."""
    parse(reference, dialect)
    try:
        sides = comparable(output, reference, dialect)
    except NotSql as error:
        return Diff(error=str(error))
    ours, theirs = ([_clauses(each, dialect or DEFAULT_DIALECT) for each in side] for side in sides)
    for statements in (ours, theirs):
        statements[0]["then"] = statements[1:] or None
    diff = compare(_with_lists(ours[0], theirs[0]), _with_lists(theirs[0], ours[0]))
    kept = [d for d in diff.differences if d.kind != "list order" or d.field.split(".")[-1] in _IN_ORDER]
    return replace(diff, differences=tuple(kept))


@lru_cache(maxsize=256)
def comparable(output: str, reference: str, dialect: str | None = None) -> list[list[Node]]:
    """The statements of both, in canonical form. A column has its table only if it has one everywhere."""
    got, expected = parse(output, dialect), parse(reference, dialect)
    bare = unqualified([*got, *expected])
    return [[canonical(unqualify(each.copy(), bare)) for each in side] for side in (got, expected)]


def _reason(error: ParseError) -> str:
    if not error.errors:
        return excerpt(str(error))
    first = error.errors[0]
    what = re.sub(r"<class '[\w.]*\.(\w+)'>|(?: but got)? <Token.*", r"\1", first["description"])
    return f'{excerpt(what)} at line {first["line"]}, near "{excerpt(first["highlight"] or "", 30)}"'


def _depth(statement: Node) -> int:
    level, depth = [statement], 0
    while level := [child for node in level for child in node.iter_expressions()]:
        depth += 1
    return depth


def _with_lists(clauses: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """A clause that only the other query has is empty here, so that each of its items is a difference."""
    return {key: [] for key, value in other.items() if isinstance(value, list)} | {
        key: value for key, value in clauses.items() if value is not None
    }


def _clauses(statement: Node, dialect: str) -> dict[str, Any]:
    def written(node: Node) -> str:
        if not isinstance(node, exp.Expression):
            return str(node)
        return str(node.sql(dialect, comments=False, unsupported_level=ErrorLevel.IGNORE))

    clauses: dict[str, Any] = {} if isinstance(statement, exp.Select) else {"statement": statement.key}
    for name, part in statement.args.items():
        name = _CLAUSES.get(name, name.rstrip("_"))
        if not part or name in ("from", "joins"):
            continue
        if name in ("where", "having"):
            clauses[name] = sorted(map(written, _conditions(part.this)))
        elif name == "order_by" or (name == "group_by" and not any(map(part.args.get, ("rollup", "cube")))):
            clauses[name] = [written(each) for each in part.expressions] or [written(part)]
        elif isinstance(part, list):
            clauses["set" if isinstance(statement, exp.Update) else name] = [written(each) for each in part]
        else:
            clauses[name] = written(part)
    return clauses | _sources(statement, written)


def _sources(statement: Node, written: Callable[[Node], str]) -> dict[str, Any]:
    """The tables and the conditions that join them. Their order counts only with an outer join."""
    clauses: dict[str, Any] = {}
    sources = [statement.args["from_"].this] if statement.args.get("from_") else []
    tables, conditions = list(map(written, sources)), list[str]()
    for join in statement.args.get("joins") or ():
        kind = " ".join(word for word in (join.method, join.side, join.kind) if word not in _PLAIN_JOINS)
        tables.append(f"{kind} JOIN {written(join.this)}" if kind else written(join.this))
        joined_on = [*_conditions(join.args.get("on")), *(join.args.get("using") or ())]
        # A condition of an outer join belongs to that join, and filters no row.
        conditions += [
            f"{written(each)} (of {tables[-1]})" if join.side else written(each) for each in joined_on
        ]
    if sources and any(join.side for join in statement.args.get("joins") or ()):
        clauses["first_table"] = tables[0]
    return clauses | {"from": sorted(tables), "on": sorted(conditions)}


def _conditions(node: Node) -> Iterator[Node]:
    """The parts that AND joins."""
    if isinstance(node, exp.And):
        yield from (each.unnest() for each in node.flatten())
    elif node is not None and node != exp.true():
        yield node.unnest()
