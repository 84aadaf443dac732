"""Records of one kind as a grid, whose rows and columns can be found by the names that prose gives them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from calibrate.text.quantities import Quantity, agree, claimed
from calibrate.text.replies.yes_no import flag_of
from calibrate.text.stems import stem
from calibrate.text.support.records import LONGEST_VALUE, Record
from calibrate.text.support.terms import terms_in
from calibrate.text.words import words

_ASIDE = re.compile(r"\([^()]*\)")
#: What names a row: words or a year, and in the first column an id too.
_NAME, _CODE = re.compile(r"[^\W\d]|(?:19|20)\d\d$"), re.compile(r"#?\d[\d-]{2,}")
#: With more words beside it, a figure is part of something else, such as an address.
_WORDS_BESIDE = 2
_LETTERS = {"y": True, "n": False}
#: So many cells with the same digits are tried.
_MOST_HOLDERS = 200
_MOST_FIELDS = 60


class Cell(NamedTuple):
    row: int
    column: int
    value: str
    #: What to quote for it.
    text: str

    @property
    def flag(self) -> bool | None:
        return _flag(self.value)

    @property
    def figures(self) -> list[Quantity]:
        return _figures(self.value) if len(self.value.split()) <= LONGEST_VALUE else []


class Mention(NamedTuple):
    """The words from ``start`` to ``end`` name these rows or columns."""

    start: int
    end: int
    named: set[int]
    #: False for one word of a longer name.
    is_whole: bool


class Names:
    """The names of rows or of columns. A word that only one name has may stand for it."""

    def __init__(self, names: Iterable[tuple[int, str]], by_last_word: bool = False) -> None:
        self._whole: dict[tuple[str, ...], set[int]] = defaultdict(set)
        keys = {}
        for number, name in names:
            bare = _ASIDE.sub(" ", name)
            if len(bare.split()) <= LONGEST_VALUE and 0 < len(stems := stems_of(bare)) <= LONGEST_VALUE:
                self._whole[stems].add(number)
                terms = terms_in(bare)[-1 if by_last_word else 0 :]
                keys[stems] = {term.key for term in terms if term.key.isalpha()}
        times = Counter(key for name_keys in keys.values() for key in name_keys)
        self._parts = {
            key: self._whole[name] for name, name_keys in keys.items() for key in name_keys if times[key] == 1
        }
        self._openings = {name[0] for name in self._whole}

    def may_be_in(self, stems: Sequence[str]) -> bool:
        return not (self._openings.isdisjoint(stems) and self._parts.keys().isdisjoint(stems))

    def mentions(self, stems: Sequence[str]) -> list[Mention]:
        """The longest name counts: "Pro Plus" does not name "Pro"."""
        if not self.may_be_in(stems):
            return []
        found, at = [], 0
        while at < len(stems):
            ends = range(min(at + LONGEST_VALUE, len(stems)), at, -1) if stems[at] in self._openings else ()
            if end := next((end for end in ends if tuple(stems[at:end]) in self._whole), 0):
                found.append(Mention(at, end, self._whole[tuple(stems[at:end])], True))
            elif stems[at] in self._parts:
                found.append(Mention(at, at + 1, self._parts[stems[at]], False))
            at = end or at + 1
        return found


class Grid:
    def __init__(self, records: Sequence[Record]) -> None:
        self.headings = list(dict.fromkeys(field.name for record in records for field in record))
        numbers = {name: number for number, name in enumerate(self.headings)}
        self.rows = [
            [Cell(row, numbers[name], value, text) for name, value, text in record]
            for row, record in enumerate(records)
        ]
        self.columns: list[list[Cell]] = [[] for _ in self.headings]
        for cell in (cell for row in self.rows for cell in row):
            self.columns[cell.column].append(cell)

    @cached_property
    def column_names(self) -> Names:
        """Nearly every sentence speaks of a lone record, so more is needed to name one of its fields."""
        return Names(enumerate(self.headings), by_last_word=len(self.rows) == 1)

    @cached_property
    def row_names(self) -> dict[int, Names]:
        """By column, for those whose cells may name a row."""
        columns = self.columns if len(self.rows) > 1 else []  # a lone record needs no name
        named = [[(cell.row, cell.value) for cell in cells if is_name(cell)] for cells in columns]
        return {column: Names(names) for column, names in enumerate(named) if names}

    def holders(self, figure: Quantity) -> list[Cell]:
        """The cells that give this figure. A heading may hold its scale, as "Revenue ($M)" does."""
        same = self._by_digits.get(_digits(figure), [])[:_MOST_HOLDERS]
        return [cell for cell, value in same if is_same(figure, value)]

    @cached_property
    def _by_digits(self) -> dict[tuple[int, ...], list[tuple[Cell, Quantity]]]:
        found = defaultdict(list)
        for cell in (cell for row in self.rows for cell in row):
            for figure in cell.figures:
                found[_digits(figure)].append((cell, figure))
        return found


def grids_of(records: Iterable[Record]) -> list[Grid]:
    """Records that open with the same field are of one kind, whichever passage they are in."""
    kinds = defaultdict(list)
    for record in filter(None, records):
        kinds[record[0].name].append(record[:_MOST_FIELDS])
    return [Grid(alike) for alike in kinds.values()]


@lru_cache(maxsize=1024)
def stems_of(text: str) -> tuple[str, ...]:
    return tuple(map(stem, words(text)))


@lru_cache(maxsize=1024)
def _flag(value: str) -> bool | None:
    return _LETTERS.get(value.lower(), flag_of(value))


@lru_cache(maxsize=1024)
def _figures(value: str) -> list[Quantity]:
    figures = claimed(value)
    beside = len(value.split()) - sum(len(figure.text.split()) for figure in figures)
    return figures if beside <= _WORDS_BESIDE else []


def is_name(cell: Cell) -> bool:
    is_code = not cell.column and _CODE.fullmatch(cell.value)
    return bool(is_code or _NAME.match(cell.value)) and cell.flag is None


def is_same(figure: Quantity, in_cell: Quantity) -> bool:
    is_scaled = figure.scaled and not in_cell.scaled
    return agree(figure, in_cell) or (is_scaled and _digits(figure) == _digits(in_cell))


def _digits(figure: Quantity) -> tuple[int, ...]:
    return figure.value.normalize().as_tuple().digits
