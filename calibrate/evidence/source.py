"""The sentences of a source, each with its place, and the search for those that bear on a claim."""

import json
import math
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from calibrate.evidence.passages import laid_out
from calibrate.evidence.words import Span, without_item_numbers
from calibrate.text.quantities import Quantity, Stated, quantities_in, scales_in
from calibrate.text.support import source_of
from calibrate.text.support.statements import Statement
from calibrate.text.support.terms import Weights

#: A sentence of a passage that the claim cites wins against one that holds this much more.
_CITED_BONUS = 1.3
#: A sentence is evidence if it holds this share of the claim, or else this many of its terms.
_LEAST_SHARE, _ENOUGH_TERMS = 0.25, 3
#: A further sentence is evidence if it adds this share of the claim.
_FURTHER_SHARE = 0.2
_MOST_SENTENCES = 2
#: So many sentences of a cited passage are read besides those that the index finds.
_MOST_CITED = 100
_ENDING = re.compile(r"'?s$")
#: In laid-out JSON, a line that holds a value: it neither opens nor closes an object or an array.
_VALUE_LINE = re.compile(r"^ *+(.*[^\[\]{},\n]),?$", re.MULTILINE)


class Quote(NamedTuple):
    """A sentence of a passage, or a field of its JSON."""

    passage: int
    start: int
    end: int
    #: Where in the passage it says something other than the claim does, such as another figure.
    differences: tuple[Span, ...] = ()


class Source:
    """A sentence is known by its number, counted through all the passages."""

    def __init__(self, passages: Sequence[str], asked: str = "") -> None:
        self.passages = tuple(map(laid_out, passages))
        self.index = source_of(self.passages)
        self.scales = scales_in(asked, *passages)
        self.quotes: list[Quote] = []
        self._sentences_of: dict[int, range] = {}
        numbered = zip(self.index.passage_of, self.index.statements, strict=True)
        for passage, group in groupby(numbered, key=lambda pair: pair[0]):
            statements, first = [statement for _, statement in group], len(self.quotes)
            locate = _sentence_spans if statements[0].field is None else _field_spans
            self.quotes += [Quote(passage, *span) for span in locate(self.passages[passage], statements)]
            self._sentences_of[passage] = range(first, len(self.quotes))
        #: The yes-or-no and the null fields of JSON.
        self.flags = [at for at, statement in enumerate(self.index.statements) if statement.called]
        self._unnumbered = [without_item_numbers(text) for text in self.passages]
        self._stated: dict[int, Stated] = {}
        self._figures: dict[int, tuple[Quantity, ...]] = {}

    def text(self, sentence: int) -> str:
        passage, start, end, _ = self.quotes[sentence]
        return self.passages[passage][start:end]

    def figures(self, sentence: int) -> tuple[Quantity, ...]:
        if sentence not in self._figures:
            passage, start, end, _ = self.quotes[sentence]
            self._figures[sentence] = quantities_in(self._unnumbered[passage][start:end])
        return self._figures[sentence]

    def states(self, sentence: int, figure: Quantity) -> bool:
        if sentence not in self._stated:
            self._stated[sentence] = Stated(self.figures(sentence), self.scales)
        return figure in self._stated[sentence]

    def has(self, sentence: int, key: str) -> bool:
        return key in self.index.keys[sentence]

    def spells(self, word: str) -> bool:
        """Whether a folded word, less a plural or possessive ending, stands anywhere."""
        return _ENDING.sub("", word) in self._words

    @cached_property
    def _words(self) -> set[str]:
        return {term.word for statement in self.index.statements for term in statement.terms}

    @cached_property
    def all_figures(self) -> Stated:
        return Stated([one for at in range(len(self.quotes)) for one in self.figures(at)], self.scales)

    def held(self, weights: Weights, *sentences: int) -> float:
        """The weight of the terms that these sentences have."""
        keys = set().union(*(weights.keys() & self.index.keys[sentence] for sentence in sentences))
        return math.fsum(weights[key] for key in keys)

    def with_neighbours(self, sentence: int) -> list[int]:
        in_passage = self._sentences_of[self.quotes[sentence].passage]
        return [at for at in (sentence - 1, sentence, sentence + 1) if at in in_passage]

    def best_in(self, passage: int, weights: Weights) -> int | None:
        """The passage's sentence that holds most of the terms, if any has one."""
        in_passage = self._sentences_of.get(passage, range(0))
        found = [
            *in_passage[:_MOST_CITED],
            *(at for at in self.index.candidates(weights) if at in in_passage),
        ]
        sharing = [at for at in found if not self.index.keys[at].isdisjoint(weights)]
        return max(sharing, key=lambda at: self.held(weights, at), default=None)

    def evidence(self, weights: Weights, cited: Collection[int] = ()) -> list[int]:
        """The sentence that holds most of the terms, and then one that holds much of the rest."""
        chosen: list[int] = []
        total, rest = sum(weights.values()), weights
        while len(chosen) < _MOST_SENTENCES and (best := self._best(rest, cited)) is not None:
            shared = rest.keys() & self.index.keys[best]
            share = self.held(rest, best) / total
            if chosen:
                is_near = best in self.with_neighbours(chosen[0]) or self.quotes[best].passage in cited
                is_evidence = share >= _FURTHER_SHARE and (is_near or len(shared) > 1)
            else:
                is_evidence = share >= _LEAST_SHARE or len(shared) >= _ENOUGH_TERMS
            if not is_evidence:
                break
            chosen.append(best)
            rest = {key: weight for key, weight in rest.items() if key not in shared}
        return chosen

    def _best(self, weights: Weights, cited: Collection[int]) -> int | None:
        def worth(sentence: int) -> tuple[float, int]:
            bonus = _CITED_BONUS if self.quotes[sentence].passage in cited else 1
            # Of equals, the shortest is the quickest to read.
            return bonus * self.held(weights, sentence), -len(self.index.keys[sentence])

        found = [*(self.best_in(passage, weights) for passage in cited), *self.index.candidates(weights)]
        return max((sentence for sentence in found if sentence is not None), key=worth, default=None)


def _sentence_spans(text: str, statements: Sequence[Statement]) -> Iterator[Span]:
    end = 0
    for statement in statements:
        start = text.index(statement.text, end)
        end = start + len(statement.text)
        yield start, end


def _field_spans(text: str, statements: Sequence[Statement]) -> Iterator[Span]:
    """A value's line is parted among its sentences."""
    lines = [line.span(1) for line in _VALUE_LINE.finditer(text)]
    for field, group in groupby(statements, key=lambda statement: statement.field or 0):
        start, end = lines[field]
        _, *later = group
        for statement in later:
            written = json.dumps(statement.text, ensure_ascii=False)[1:-1]
            following = max(text.find(written, start + 1, end), start)
            yield start, start + len(text[start:following].rstrip())
            start = following
        yield start, end
