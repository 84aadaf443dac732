"""Passages, indexed so that finding what bears on a claim takes the same time however long they are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial

from calibrate.text.nearest import TermIndex
from calibrate.text.stems import ENGLISH, stem, stemming_language
from calibrate.text.support.grid import Grid, grids_of
from calibrate.text.support.statements import Statement, read_passage
from calibrate.text.support.terms import ContentWord, Weights

#: Two terms stand together when they are at most this far apart.
_NEAR = 3
#: So many statements that share rare terms with a claim are weighed, and the best few kept.
_READ_IN_FULL, _CANDIDATES = 12, 6
_MOST_GRIDS = 8
#: A stem of at least so many letters is related to one that adds at most so many.
_OPENING, _LONGEST_ENDING = 5, 2


class SourceIndex:
    def __init__(self, passages: Sequence[str]) -> None:
        read = [read_passage(passage) for passage in passages]
        found = [(at, each) for at, (statements, _) in enumerate(read) for each in statements]
        self._records = [record for _, records in read for record in records]
        self.passage_of = [at for at, _ in found]
        self.statements = [statement for _, statement in found]
        #: The stems of each statement.
        self.keys: list[set[str]] = []
        #: Each stem, with whether it is denied, as it is said somewhere.
        self.said: set[tuple[str, bool]] = set()
        #: The yes-or-no and the null fields of JSON, by the stem that prose would call them, and by value.
        self.flags: dict[str, dict[bool | None, str]] = defaultdict(dict)
        self._pairs: set[tuple[str, str]] = set()
        for statement in self.statements:
            self._add(statement)
        self.stems = {key for key, _ in self.said}
        self._index = TermIndex(self.keys)
        self.language = stemming_language(passages[0]) if passages else ENGLISH
        foreign = () if self.language == ENGLISH else self.statements
        self._forms = {stem(term.word, self.language): term.key for each in foreign for term in each.terms}

    @cached_property
    def grids(self) -> list[Grid]:
        """The largest few."""
        return sorted(grids_of(self._records), key=lambda grid: -len(grid.rows))[:_MOST_GRIDS]

    def aligned(self, terms: list[ContentWord]) -> list[ContentWord]:
        """The terms, each new one with the key of a related word of the source, if there is one."""
        return [term if term.key in self.stems else term._replace(key=self._related(term)) for term in terms]

    def _related(self, term: ContentWord) -> str:
        """Another form in the source's language, or one stem with more to it: "deliver" and "delivery"."""
        if self._forms:
            return self._forms.get(stem(term.word, self.language), term.key)
        for key in self._by_opening.get(term.key[:_OPENING], ()) if term.key.isalpha() else ():
            shorter, longer = sorted((key, term.key), key=len)
            if longer.startswith(shorter) and len(longer) - len(shorter) <= _LONGEST_ENDING:
                return key
        return term.key

    @cached_property
    def _by_opening(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for key in sorted(key for key in self.stems if len(key) >= _OPENING and key.isalpha()):
            found[key[:_OPENING]].append(key)
        return {opening: keys[:_READ_IN_FULL] for opening, keys in found.items()}

    def __contains__(self, key: str) -> bool:
        return key in self.stems

    def joins(self, first: str, second: str) -> bool:
        """Whether some statement has these two stems close together."""
        return (first, second) in self._pairs or (second, first) in self._pairs

    def candidates(self, weights: Weights) -> list[int]:
        """The statements that hold most of these terms, best first."""
        near = self._index.nearest(weights, _READ_IN_FULL)
        return sorted(near, key=lambda index: (-self._held(weights, (index,)), index))[:_CANDIDATES]

    def window(self, weights: Weights) -> tuple[int, ...]:
        """The statement, or the two in a row, that hold most of these terms."""
        weights = {key: weight for key, weight in weights.items() if key in self.stems}
        best = self.candidates(weights)
        if best and self.keys[best[0]].issuperset(weights):
            return (best[0],)
        both = [(at, at + 1) for index in best for at in (index - 1, index) if self._runs_on(at)]
        return max([(index,) for index in best[:1]] + both, key=partial(self._held, weights), default=())

    def cover(self, weights: Weights) -> Iterator[int]:
        """Statements from anywhere, each holding most of the terms that those before it lack."""
        while best := self.candidates(weights):
            yield best[0]
            weights = {key: weight for key, weight in weights.items() if key not in self.keys[best[0]]}

    def _held(self, weights: Weights, window: tuple[int, ...]) -> float:
        first, last = self.keys[window[0]], self.keys[window[-1]]
        return sum([weight for key, weight in weights.items() if key in first or key in last])

    def _runs_on(self, index: int) -> bool:
        return 0 <= index < len(self.keys) - 1 and self.passage_of[index] == self.passage_of[index + 1]

    def _add(self, statement: Statement) -> None:
        keys = [term.key for term in statement.terms]
        self.keys.append(set(keys))
        self.said.update([(term.key, term.denied) for term in statement.terms])
        for gap in range(1, _NEAR + 1):
            self._pairs.update(zip(keys, keys[gap:], strict=False))
        for key in statement.called:
            self.flags[key].setdefault(statement.value, statement.text)


@lru_cache(maxsize=64)
def source_of(passages: tuple[str, ...]) -> SourceIndex:
    return SourceIndex(passages)
