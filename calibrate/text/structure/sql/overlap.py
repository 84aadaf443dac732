"""How much of a reference query another one has, for where people accept other ways to the same answer."""

from typing import Any

from sqlglot import exp

from calibrate.text.structure.sql import comparable

Node = Any

_OPERATORS = (exp.Binary, exp.AggFunc, exp.Between, exp.In, exp.Not)
_AGGREGATES = (exp.Min, exp.Max, exp.Sum, exp.Avg)
_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)


def overlap(output: str, reference: str, dialect: str | None = None) -> float:
    """The mean recall of the reference's tables, columns, values, selected and filter columns and operators.

    It is 0 for other kinds of statement, and where the output contradicts the reference: in a condition, an
    aggregate, a limit or the direction of a sort. So it is where a filter is widened by OR, or is gone.
    """
    got, expected = comparable(output, reference, dialect)
    if list(map(_kind, got)) != list(map(_kind, expected)):
        return 0.0
    if _contradicts(got, expected) or _is_widened(got, expected) or _lacks_a_filter(got, expected):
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
    matched = _nodes(statements, exp.Is, exp.Like, exp.In, exp.Between)
    return {
        *((node.this.sql(), _operator(node), node.expression.sql()) for node in compared),
        *((node.this.sql(), _operator(node), node.key) for node in matched),
        *(
            (node.this.sql(), "sorted", str(node.args.get("desc")))
            for node in _nodes(statements, exp.Ordered)
        ),
        *((node.this.sql(), "aggregated", node.key) for node in _nodes(statements, *_AGGREGATES)),
        *(("", "limit", each.args["limit"].sql()) for each in statements if each.args.get("limit")),
    }


def _operator(condition: Node) -> str:
    is_negated = bool(condition.find_ancestor(exp.Not)) != bool(condition.args.get("negate"))
    return "not " * is_negated + str(condition.key)


def _lacks_a_filter(got: list[Node], expected: list[Node]) -> bool:
    """Whether the output has neither the column nor the value of one of the reference's conditions."""

    def names(node: Node) -> set[str]:
        return {each.name for each in node.find_all(exp.Column, exp.Literal)}

    used = {name for statement in got for name in names(statement)}
    filters = (node for node in _nodes(expected, exp.Predicate) if node.find_ancestor(exp.Where, exp.Having))
    return any(node.find(exp.Literal) and used.isdisjoint(names(node)) for node in filters)


def _is_widened(got: list[Node], expected: list[Node]) -> bool:
    """Whether a condition that every row must meet has become one side of an OR."""

    def conditions(statements: list[Node], *, optional: bool) -> set[str]:
        found = _nodes(statements, exp.Predicate)
        return {node.sql() for node in found if bool(node.find_ancestor(exp.Or)) == optional}

    required = conditions(expected, optional=False) - conditions(got, optional=False)
    return not required.isdisjoint(conditions(got, optional=True))
