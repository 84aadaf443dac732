"""The figures of a source that a sentence may have calculated with, and what it may have counted."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import takewhile

from calibrate.text.quantities import Quantity
from calibrate.text.support.facts import Fact, facts_in
from calibrate.text.support.grid import Cell, Grid, is_name, stems_of
from calibrate.text.support.source import SourceIndex
from calibrate.text.support.terms import keys_in, terms_in

#: So many rows of a grid, or items of a list, are read.
_MOST_ROWS = 200
_MOST_STATEMENTS = 4
_ITEM = r"[^,;:.()]{1,40}"
_LIST = re.compile(rf"(?:, {_ITEM}){{0,20}},? (?:and|or) {_ITEM}")
_LEADS_TO_A_LIST = re.compile(r"[^,:(]{1,40}[:(]")
_PLURAL = re.compile(r"(?: [\w-]+){0,3}?(?: [a-z]+s| of| people| children)\b")
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]) ")
#: Beside such a column, the other figures are for one item.
_QUANTITY = re.compile(r"\b(?:qty|quantity|units|count)\b", re.IGNORECASE)


def pools_for(text: str, source: SourceIndex) -> list[list[Fact]]:
    """The facts that a text may draw on: all together, and each column's if the text names no column."""
    keys = keys_in(text)
    best = source.candidates(dict.fromkeys(sorted(keys), 1.0))[:_MOST_STATEMENTS] or [0]
    near = sorted({at for index in best for at in (index - 1, index, index + 1)})
    statements = [source.statements[at] for at in near if 0 <= at < len(source.statements)]
    facts = [fact for each in statements if not each.is_field for fact in facts_in(each.text)]
    pools = [facts]
    for grid in source.grids:
        stems = stems_of(text)
        mentions = next(filter(None, (names.mentions(stems) for names in grid.row_names.values())), [])
        named = [grid.rows[at] for at in sorted({row for mention in mentions for row in mention.named})]
        # One row may be compared with another that goes unnamed, as in "up on last year".
        columns = _facts_by_column(grid, named if len(named) > 1 else grid.rows)
        facts += [fact for column in columns for fact in column]
        if not any(keys & keys_in(heading) for heading in grid.headings[1:]):
            pools += filter(None, _facts_by_column(grid, named) if named else columns)
    return pools


def closest(facts: Sequence[Fact], keys: Set[str], fewest: int) -> list[Fact]:
    """Those whose shared stems no other's include; and if they are too few, the next such too.

    Of the prices of a lamp, a shade and a bulb, "the lamp and the shade" leaves the bulb's out.
    """
    chosen: list[Fact] = []
    while facts and len(chosen) < fewest:
        shared = {fact.keys & keys for fact in facts}
        best = {overlap for overlap in shared if not any(overlap < other for other in shared)}
        chosen += [fact for fact in facts if fact.keys & keys in best]
        facts = [fact for fact in facts if fact.keys & keys not in best]
    # A figure that is said twice of one thing counts once.
    return list({(fact.figure.amounts[0], fact.keys): fact for fact in chosen}.values())


def counts_of(figure: Quantity, sentence: str, asked: str, source: SourceIndex) -> Iterator[int]:
    """How many there are of what follows the figure: rows, rows of one value, or the items of a list."""
    rest, keys = sentence[figure.end :], keys_in(sentence) | keys_in(asked)
    nouns = {term.key for term in terms_in(rest)[:2]} or keys_in(asked)
    if not (_PLURAL.match(rest) or "many" in asked):
        return
    for grid in source.grids:
        yield from _counted_rows(grid, nouns, keys, affirms=not any(t.denied for t in terms_in(sentence)))
    for at in source.candidates(dict.fromkeys(sorted(keys), 1.0))[:2]:
        statement, *later = source.statements[at : at + _MOST_ROWS]
        name = statement.text.partition(":")[0]
        if statement.field is not None and nouns & keys_in(name):
            yield 1 + sum(each.text.startswith(f"{name}:") for each in later)
        elif nouns & source.keys[at] or len(source.keys[at] & keys) > 1:
            yield len(list(takewhile(lambda each: _BULLET.match(each.text), later)))
            # Most sentences have an "and".
            yield from (count for count in _listed(statement.text) if count > 2 or nouns & source.keys[at])
    if opening := _LEADS_TO_A_LIST.match(rest):
        yield from _listed(rest[opening.end() :])


def _facts_by_column(grid: Grid, rows: list[list[Cell]]) -> list[list[Fact]]:
    headings = list(map(keys_in, grid.headings))
    has_quantity = any(map(_QUANTITY.search, grid.headings))
    columns: list[list[Fact]] = [[] for _ in headings]
    for row in rows[:_MOST_ROWS]:
        names = keys_in(" ".join(cell.value for cell in row if is_name(cell)))
        for cell in (cell for cell in row if cell.column or not is_name(cell)):
            is_rate = has_quantity and not _QUANTITY.search(grid.headings[cell.column])
            keys = names | headings[cell.column]
            columns[cell.column] += [Fact(each, keys, is_rate, is_cell=True) for each in cell.figures]
    return columns


def _counted_rows(grid: Grid, nouns: Set[str], keys: Set[str], affirms: bool) -> Iterator[int]:
    if len(grid.rows) > _MOST_ROWS:
        return
    first, *headings = map(keys_in, grid.headings)
    columns = list(zip(headings, grid.columns[1:], strict=True))
    if any(nouns & heading and any(cell.figures for cell in cells) for heading, cells in columns):
        return  # "3 seats" is the value of a cell
    counts = [n for heading, cells in columns if (n := _matching(cells, keys, bool(heading & keys), affirms))]
    yield from counts
    # "Two of the three plans" gives both counts.
    is_of_all = not counts or not keys.isdisjoint(map(str, counts))
    if is_of_all and (nouns & first or not any(heading & keys for heading in headings)):
        yield len(grid.rows)


def _matching(cells: list[Cell], keys: Set[str], is_named: bool, affirms: bool) -> int:
    flags = sum(cell.flag is affirms for cell in cells) if is_named else 0
    return flags or sum(is_name(cell) and frozenset() < keys_in(cell.value) <= keys for cell in cells)


def _listed(text: str) -> Iterator[int]:
    for match in _LIST.finditer(text):
        yield len(re.findall(r",? (?:and|or) |, ", match[0])) + 1
