"""The names in a SQL statement, brought to one form, so that an alias is no difference."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from sqlglot import exp

Node = Any

_SCOPES = (exp.Select, exp.Update, exp.Delete)


def resolve_names(statement: Node) -> Node:
    """The statement with its names in lower case, and each alias replaced by what it stands for."""
    for name in statement.find_all(exp.Identifier):
        if not _may_be_text(name):
            name.set("this", name.this.lower())
            name.set("quoted", not name.this.isidentifier())
    _number_ctes(statement)
    _replace_table_aliases(statement)
    for select in list(statement.find_all(exp.Select)):
        _replace_column_aliases(select)
        _unify_joined_columns(select)
    return statement


def unqualified(statements: Iterable[Node]) -> set[str]:
    """The columns that are written without a table somewhere, and with one table at most elsewhere."""
    tables = defaultdict(set)
    for column in (column for each in statements for column in each.find_all(exp.Column)):
        if not _joined_columns(column.parent):
            tables[column.name].add(column.table)
    return {name for name, written in tables.items() if "" in written and len(written) <= 2}


def unqualify(statement: Node, names: Collection[str]) -> Node:
    """The statement with no table before these columns, except where two of one name are compared."""
    for column in statement.find_all(exp.Column):
        if column.name in names and not _joined_columns(column.parent):
            column.set("table", None)
    return statement


def _may_be_text(name: Node) -> bool:
    """SQLite and MySQL read the right side of ``town = "Leeds"`` as text, in which case counts."""
    column = name.parent
    is_bare = name.quoted and isinstance(column, exp.Column) and not column.table
    return bool(is_bare and isinstance(column.parent, exp.Predicate) and column.arg_key != "this")


def _number_ctes(statement: Node) -> None:
    names = {cte.alias: f"with_{at}" for at, cte in enumerate(statement.find_all(exp.CTE), 1)}
    for table in statement.find_all(exp.Table):
        if table.name in names and not table.db:
            table.set("alias", exp.TableAlias(this=exp.to_identifier(table.alias_or_name)))
            table.set("this", exp.to_identifier(names[table.name]))
    for cte in statement.find_all(exp.CTE):
        cte.args["alias"].set("this", exp.to_identifier(names[cte.alias]))


def _replace_table_aliases(statement: Node) -> None:
    """A table that is used twice is numbered. A query of one table needs none before its columns."""
    scopes: dict[int, dict[str, str]] = {}
    uses: Counter[str] = Counter()
    for source in list(statement.find_all(exp.Table, exp.Subquery)):
        if isinstance(source, exp.Subquery) and not isinstance(source.parent, exp.From | exp.Join):
            continue
        name = source.name if isinstance(source, exp.Table) else "subquery"
        uses[name] += 1
        numbered = f"{name}_{uses[name]}" if uses[name] > 1 else name
        scopes.setdefault(id(source.find_ancestor(*_SCOPES)), {})[source.alias_or_name] = numbered
        if not source.alias_column_names:
            source.set("alias", None)
    for column in statement.find_all(exp.Column):
        scope = innermost = column.find_ancestor(*_SCOPES)
        while scope is not None and column.table not in scopes.get(id(scope), {}):
            scope = scope.find_ancestor(*_SCOPES)
        if scope is not None and column.table:
            tables = scopes[id(scope)]
            is_alone = scope is innermost and len(tables) == 1
            column.set("table", None if is_alone else exp.to_identifier(tables[column.table]))


def _replace_column_aliases(select: Node) -> None:
    """An outer query reads a subquery's columns by their names, so those stay."""
    selected = [each.unalias() for each in select.expressions]
    aliases = {each.alias: each.unalias() for each in select.expressions if each.alias}
    for clause in filter(None, map(select.args.get, ("group", "having", "order"))):
        for column in list(clause.find_all(exp.Column)):
            if not column.table and column.name in aliases and not column.find_ancestor(exp.AggFunc):
                column.replace(aliases[column.name].copy())
        for item in clause.expressions:
            position = item.this if isinstance(item, exp.Ordered) else item
            if position.is_int and 1 <= position.to_py() <= len(selected):
                position.replace(selected[position.to_py() - 1].copy())
    if not select.find_ancestor(exp.From, exp.Join, exp.CTE, exp.Create):
        select.set("expressions", selected)


def _unify_joined_columns(select: Node) -> None:
    """Where an inner join makes two columns equal, either may be written."""
    same: dict[str, Node] = {}
    for join in select.args.get("joins") or ():
        if not join.side and (pair := _joined_columns(join.args.get("on"))):
            first, second = sorted(pair, key=lambda column: column.sql())
            same[second.sql()] = same.get(first.sql(), first)
    for column in list(select.find_all(exp.Column)) if same else ():
        if column.sql() in same and not column.find_ancestor(exp.Join):
            column.replace(same[column.sql()].copy())


def _joined_columns(node: Node) -> list[Node]:
    """The two columns of ``a.id = b.id``."""
    sides = [node.this, node.expression] if isinstance(node, exp.EQ) else []
    return sides if all(isinstance(side, exp.Column) and side.table for side in sides) else []
