"""Where a sentence misreads a grid: it gives another cell's figure or words, or the wrong yes or no."""

import re
from collections.abc import Collection, Iterator
from itertools import islice

from calibrate.text.quantities import CARDINALS, Quantity
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.support.conflicts import ABSENT, Conflict, figure_term
from calibrate.text.support.facts import kind_of
from calibrate.text.support.grid import Cell, Grid, is_name, is_same, stems_of
from calibrate.text.support.mentions import Part, Phrase, parts_of
from calibrate.text.support.terms import is_negator, keys_in, terms_in

#: So many of the cells that a part speaks of are read.
_MOST_CELLS = 100
_DENIES = re.compile(r"\b(?:not(?! only)|never|cannot|unlike|except|exclud\w+)\b|n['’]t\b", re.IGNORECASE)
#: A wish or a condition does not say what a row has.
_SUPPOSES = re.compile(
    r"\b(?:if|unless|whether|needs?|wants?|upgrad\w+|switch\w*|to get)\b|\?", re.IGNORECASE
)
_EACH = re.compile(r"\b(?:all|every|both|neither|none)\b", re.IGNORECASE)


class GridReader:
    """Reads the sentences of one text in turn, so that "it" is the row that was last named."""

    def __init__(self, grid: Grid, asked: str, flags: Collection[str]) -> None:
        """``flags`` are the stems of JSON's yes-or-no fields. In a lone record, those are read elsewhere."""
        self._skipped = flags if len(grid.rows) == 1 else ()
        self._grid = grid
        self._topic: set[int] = set()
        self._asked = parts_of(asked, grid, set()) if self._may_speak_of(asked) else []
        self._topic = {row for part in self._asked for row in part.rows}
        #: The stems of the names in the last sentence, if it spoke of particular cells.
        self.settled: set[str] = set()

    def conflicts(self, sentence: str) -> list[Conflict]:
        verdict, rest = split_verdict(sentence)
        rest = rest.rjust(len(sentence))  # so that each figure keeps its place
        if not (self._may_speak_of(rest) or (self._asked and verdict is not None)):
            self._asked, self.settled = [], set()
            return []
        parts = parts_of(rest, self._grid, self._topic)
        asked, self._asked, self._topic = self._asked, [], parts[-1].rows
        self.settled, found = set(), list[Conflict]()
        if verdict is not None and len(asked) == 1 and not any(part.columns for part in parts):
            found += self._against_flags(asked[0], verdict, is_of_each=False)
        for part in parts:
            stated = [figure for phrase in part.phrases for figure in phrase.figures]
            for phrase in (phrase for phrase in part.phrases if not _is_denied(phrase)):
                found += filter(None, (self._other_figure(each, part, stated) for each in phrase.figures))
                found += self._other_words(phrase, part, rest)
        for part, claims in zip(parts, _polarities(parts), strict=True):
            is_of_each = bool(_EACH.search(rest)) or sum(bool(phrase.rows) for phrase in part.phrases) > 1
            found += [
                each for each in self._against_flags(part, claims, is_of_each) if not _SUPPOSES.search(rest)
            ]
        return [conflict._replace(in_cell=True) for conflict in found]

    def _may_speak_of(self, sentence: str) -> bool:
        """A quick test that most sentences fail: it names a row, or a column that it could get wrong."""
        grid, stems = self._grid, stems_of(sentence)
        if self._topic or any(names.may_be_in(stems) for names in grid.row_names.values()):
            return True
        for column in {column for mention in grid.column_names.mentions(stems) for column in mention.named}:
            if grid.columns[column][0].flag is None:
                if any(key[0].isdigit() or key in CARDINALS for key in stems) or sentence.endswith("?"):
                    return True
            elif stems_of(grid.headings[column])[-1] not in self._skipped:
                return True
        return False

    def _cells(self, rows: set[int], columns: set[int]) -> list[Cell]:
        """With no rows or no columns, those of all."""
        if rows:
            in_rows = (cell for row in sorted(rows) for cell in self._grid.rows[row])
            return list(
                islice((cell for cell in in_rows if not columns or cell.column in columns), _MOST_CELLS)
            )
        return [cell for column in sorted(columns) for cell in self._grid.columns[column][:_MOST_CELLS]]

    def _other_figure(self, figure: Quantity, part: Part, stated: list[Quantity]) -> Conflict | None:
        """The figure is in the grid, and the cells that are spoken of have another, which goes unsaid."""
        if not (part.rows or part.columns) or not (holders := self._grid.holders(figure)):
            return None
        kinds = {kind_of(figure), *(kind_of(value) for cell in holders for value in cell.figures)}
        for rows, columns in ((part.rows, part.columns), (part.rows, set()), (set(), part.columns)):
            if not (rows or columns):
                continue
            if any((not rows or c.row in rows) and (not columns or c.column in columns) for c in holders):
                return None
            rivals = [
                (c, value)
                for c in self._cells(rows, columns)
                for value in c.figures
                if kind_of(value) in kinds
            ]
            if not (rows and columns):  # only a cell in line with the figure's can have been meant
                rivals = [(c, value) for c, value in rivals if any(_in_line(c, held) for held in holders)]
            unsaid = [cell for cell, value in rivals if not any(is_same(each, value) for each in stated)]
            if rivals and len(unsaid) == len(rivals):
                return Conflict(figure_term(figure), unsaid[0].text, 1.0, figure)
        return None

    def _other_words(self, phrase: Phrase, part: Part, sentence: str) -> Iterator[Conflict]:
        """The words are another cell's, and the cell that is spoken of has none of the sentence's."""
        for column, holding in phrase.values if part.rows else ():
            if not part.rows.isdisjoint(holding):
                continue
            rivals = self._cells(part.rows, {column})
            terms = terms_in(self._cells({min(holding)}, {column})[0].value)
            in_rows = {key for cell in self._cells(part.rows, set()) for key in stems_of(cell.value)}
            said = set(stems_of(sentence)) - {term.key for term in terms}
            is_unsaid = all(
                (is_name(cell) or column in phrase.columns) and said.isdisjoint(keys_in(cell.value))
                for cell in rivals
            )
            if rivals and is_unsaid and (new := [term for term in terms if term.key not in in_rows]):
                yield Conflict(new[0], rivals[0].text, 1.0)

    def _against_flags(self, part: Part, claims: bool, is_of_each: bool) -> Iterator[Conflict]:
        grid = self._grid
        for column in sorted(part.features):
            cells = [cell for cell in self._cells(part.rows, {column}) if cell.flag is not None]
            if not (cells and (terms := terms_in(grid.headings[column]))) or terms[-1].key in self._skipped:
                continue
            self.settled.update(term.key for term in terms)
            self.settled.update(key for cell in cells for key in stems_of(grid.rows[cell.row][0].value))
            wrong = [cell for cell in cells if cell.flag != claims]
            if wrong and (is_of_each or len(wrong) == len(cells)):
                yield Conflict(terms[-1]._replace(denied=not claims), wrong[0].text, 1.0)


def _polarities(parts: list[Part]) -> Iterator[bool]:
    """Whether each part affirms. A bare name continues a list, as in "it has no backups, logs or SSO"."""
    affirms = True
    for part in parts:
        named = [phrase for phrase in part.phrases if phrase.columns] or part.phrases
        telling = [phrase for phrase in named if not phrase.is_bare or _is_denied(phrase)]
        if telling := telling or [phrase for phrase in part.phrases if not phrase.is_bare]:
            affirms = not _is_denied(telling[-1])
        yield affirms


def _is_denied(phrase: Phrase) -> bool:
    """After the last name only a verb's "not" denies: "it has backups at no cost" affirms them."""
    is_before = (
        phrase.lead[-2:-1] == ["non"]
        or phrase.lead[-3:-1] == ["out", "of"]
        or any(map(is_negator, phrase.lead))
    )
    return is_before or bool(_DENIES.search(phrase.text) or ABSENT.search(phrase.text))


def _in_line(cell: Cell, other: Cell) -> bool:
    return cell.row == other.row or cell.column == other.column
