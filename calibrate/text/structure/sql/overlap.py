"""How much of a reference query another one has, for where people accept other ways to the same answer."""

from typing import Any

from sqlglot import exp

from calibrate.text.structure.sql import comparable

Node = Any

_OPERATORS = (exp.Binary, exp.AggFunc, exp.Between, exp.In, exp.Not)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)


def overlap(output: str, reference: str, dialect: str | None = None) -> float:
    """The mean recall of the reference's tables, columns, values, selected and filter columns and operators.

    It is 0 for other kinds of statement, and where a condition or the direction of a sort is contradicted.
    """
    got, expected = comparable(output, reference, dialect)
    if list(map(_kind, got)) != list(map(_kind, expected)) or _contradicts(got, expected):
        return 0.0
    ours, theirs = _parts(got), _parts(expected)
    recalls = [
        len(mine & wanted) / len(wanted) if wanted else 1.0 for mine, wanted in zip(ours, theirs, strict=True)
    ]
    return sum(recalls) / len(recalls)


def _kind(statement: Node) -> str:
    return "query" if isinstance(statement, exp.Query) else statement.key


def _nodes(statements: list[Node], *kinds: Any) -> list[Node]:
    """How tables are joined is left out: there are many right ways."""
    return [node for each in statements for node in each.find_all(*kinds) if not node.find_ancestor(exp.Join)]


def _parts(statements: list[Node]) -> list[set[str]]:
    columns = _nodes(statements, exp.Column)
    selected = [item for each in statements for item in each.expressions]
    # What a count counts seldom matters, as in COUNT(*) and COUNT(id).
    shown = [node for node in _nodes(selected, exp.Column, exp.Count) if not node.find_ancestor(exp.Count)]
    return [
        {table.name for each in statements for table in each.find_all(exp.Table)},
        {column.name for column in columns},
        {value.name for value in _nodes(statements, exp.Literal) if not value.find_ancestor(exp.Limit)},
        {node.name if isinstance(node, exp.Column) else node.key for node in shown},
        {column.name for column in columns if column.find_ancestor(exp.Where, exp.Having)},
        {node.key for node in _nodes(statements, *_OPERATORS) if not isinstance(node, exp.And)},
    ]


def _contradicts(got: list[Node], expected: list[Node]) -> bool:
    """Whether something is compared with the same value in another way, or with another value."""
    ours, theirs = _claims(got), _claims(expected)
    return any(
        subject == other_subject and (operator == other_operator or value == other_value)
        for subject, operator, value in ours - theirs
        for other_subject, other_operator, other_value in theirs - ours
    )


def _claims(statements: list[Node]) -> set[tuple[str, str, str]]:
    compared = [
        node for node in _nodes(statements, *_COMPARISONS) if isinstance(node.expression, exp.Literal)
    ]
    return {(node.this.sql(), node.key, node.expression.sql()) for node in compared} | {
        (node.this.sql(), "sorted", str(node.args.get("desc"))) for node in _nodes(statements, exp.Ordered)
    }
