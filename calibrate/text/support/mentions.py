"""Which rows and columns of a grid each part of a sentence speaks of."""

import re
from dataclasses import dataclass, field

from calibrate.text.clauses import clause_spans
from calibrate.text.quantities import Quantity, quantities_in
from calibrate.text.support.grid import Grid, Mention, stems_of
from calibrate.text.support.terms import ContentWord, terms_in
from calibrate.text.words import words

#: After these a column's name is a rate, as in "per seat".
_RATES = ("per", "each")
_IN_LISTS = ("a", "an", "the", "both", "or", "also")
#: A rarer word before one word of a name makes it another thing: "email support" is not "phone support".
_MODIFIER = 0.55
#: With these a sentence turns from the row that was spoken of to another, which it may not name.
_TURNS = re.compile(
    r"\b(?:other|another|next|\w{3,}est|\w{3,}er (?:one|plan)|than|all|every|both|rest|from)\b", re.I
)


@dataclass
class Phrase:
    text: str
    rows: set[int]
    columns: set[int]
    #: Its figures, less those that are part of a name.
    figures: list[Quantity]
    #: Where its other words are a cell's text: the column, and the rows.
    values: list[tuple[int, set[int]]]
    #: Its words up to the last name of a row or column.
    lead: list[str]
    #: Whether it has nothing but names, as "Solo" has in "Solo and Team cost more".
    is_bare: bool
    #: Whether it has no other terms, as in "but Solo does not".
    is_elliptical: bool


@dataclass
class Part:
    """Phrases in a row that speak of the same cells."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def features(self) -> set[int]:
        """The columns that it affirms or denies: those that it names, or leaves to be understood."""
        is_own = any(phrase.columns for phrase in self.phrases)
        return self.columns if is_own or all(phrase.is_elliptical for phrase in self.phrases) else set()


def parts_of(sentence: str, grid: Grid, topic: set[int]) -> list[Part]:
    """A part that names no row or no column has those before it. ``topic`` are the rows so far."""
    parts = [Part()]
    for phrase in _phrases(sentence, grid):
        last = parts[-1]
        is_new = (phrase.rows and last.rows) or (phrase.columns and last.columns)
        if is_new and not all(earlier.is_bare for earlier in last.phrases):
            parts.append(last := Part())
        last.rows |= phrase.rows
        last.columns |= phrase.columns
        last.phrases.append(phrase)
    named = next((part.rows for part in parts if part.rows), None)
    rows = named or (set() if _TURNS.search(sentence) else topic)
    columns: set[int] = set()
    for part in parts:
        rows, columns = part.rows, part.columns = part.rows or rows, part.columns or columns
    return parts


def _phrases(sentence: str, grid: Grid) -> list[Phrase]:
    """The first column that the sentence has a cell of names its rows. Later columns tell those apart."""
    spans = [span for span in clause_spans(sentence, phrases=True) if words(sentence[slice(*span)])]
    whole = stems_of(sentence)
    naming = [column for column, names in grid.row_names.items() if names.mentions(whole)]
    figures, found, at = quantities_in(sentence), [], 0
    for start, end in spans:
        first = at
        while at < len(figures) and figures[at].start < end:
            at += 1
        found.append(_phrase(sentence[start:end], [f for f in figures[first:at] if f.firm], grid, naming))
    return found


def _phrase(text: str, figures: list[Quantity], grid: Grid, naming: list[int]) -> Phrase:
    written, stems = words(text), stems_of(text)
    by_column = {
        column: [one for one in grid.row_names[column].mentions(stems) if _stands(one, written, stems)]
        for column in naming
    }
    names = by_column.pop(naming[0]) if naming else []
    taken = {at for one in names for at in range(one.start, one.end)}
    headings = [
        one
        for one in grid.column_names.mentions(stems)
        if one.start not in taken and _stands(one, written, stems)
        if not (one.start and written[one.start - 1] in _RATES)
    ]
    rows = {row for one in names for row in one.named}
    values = [
        (column, one.named)
        for column, in_column in by_column.items()
        for one in in_column
        if one.is_whole and one.start not in taken
    ]
    for _, holding in values:
        rows = (rows & holding) or rows
    in_names = {written[at] for at in taken}
    in_any = {stems[at] for one in (*names, *headings) for at in range(one.start, one.end)}
    in_any |= set(stems_of(grid.headings[0]))
    columns = {column for one in headings for column in one.named}
    return Phrase(
        text,
        rows,
        columns - {0, *naming[:1]} if len(grid.rows) > 1 else columns,
        [figure for figure in figures if not in_names.issuperset(words(figure.text))],
        values,
        written[: max((one.end for one in (*names, *headings)), default=0)],
        is_bare=all(key in in_any or key in _IN_LISTS for key in stems),
        is_elliptical=all(term.key in in_any or term.word in in_names for term in terms_in(text)),
    )


def _stands(mention: Mention, written: list[str], stems: tuple[str, ...]) -> bool:
    if mention.is_whole or not mention.start:
        return True
    before = written[mention.start - 1]
    is_term = before.isalpha() and terms_in(before)
    return not is_term or ContentWord(before, stems[mention.start - 1], False).weight < _MODIFIER
