"""An input's approved answers, which serve as the reference of a row that has none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from calibrate.goldens import Row
from calibrate.scorers import Metric
from calibrate.scorers.base import PairScorer
from calibrate.tolerances.verdict import Finding

#: One prompt, such as "Summarise this", that is used with this many documents is a test case for each.
INSTRUCTION_CONTEXTS = 5
#: A row is compared with at most this many answers.
_MOST = 8

Key = tuple[str, ...]


class ApprovedAnswers:
    """The passing outputs of a golden set, by input.

    No row is given its own output, nor a copy that differs in white space, so a golden output scores in a
    test what it scored in the fit. An output that any row labels fail is given to none.
    """

    def __init__(self, goldens: Iterable[Row]) -> None:
        rows = [row for row in goldens if row.label and row.input_key()]
        contexts = defaultdict(set)
        for row in rows:
            contexts[row.input_key()].add(_context(row))
        self._instructions = {key for key, own in contexts.items() if len(own) >= INSTRUCTION_CONTEXTS}
        self._failed = {(self._key(row), _bare(row.output)) for row in rows if row.label == "fail"}
        self._passing = self._by_input(row for row in rows if row.label == "pass")

    def passing(self, row: Row) -> tuple[str, ...]:
        """The golden set's passing outputs for the row's input, less the row's own."""
        answers, own = self._passing.get(self._key(row), {}), _bare(row.output)
        return tuple(answer for bare, answer in answers.items() if bare != own)[:_MOST]

    def is_failed(self, row: Row) -> bool:
        """Whether the row's own output is one that was labelled fail for its input."""
        return (self._key(row), _bare(row.output)) in self._failed

    def filled(self, rows: Sequence[Row]) -> list[Row]:
        """The rows with their approved answers as references. One that gains none is returned as it is."""
        found = [() if row.texts("reference") else self.passing(row) for row in rows]
        return [replace(row, reference=own) if own else row for row, own in zip(rows, found, strict=True)]

    def _key(self, row: Row) -> Key:
        key = row.input_key()
        return (*key, _context(row)) if key in self._instructions else key

    def _by_input(self, rows: Iterable[Row]) -> dict[Key, dict[str, str]]:
        """For each input, one of each set of copies, by its text without white space."""
        answers: dict[Key, dict[str, str]] = defaultdict(dict)
        for row in sorted(rows, key=lambda row: row.output):
            key, bare = self._key(row), _bare(row.output)
            if bare and (key, bare) not in self._failed:
                answers[key].setdefault(bare, row.output)
        return dict(answers)


def lacks_reference(metric: Metric, row: Row) -> bool:
    """Whether the metric compares an output with its reference, and the row has nothing in its place."""
    scorer = metric.scorer
    return isinstance(scorer, PairScorer) and scorer.field_of(row) == "reference" and not scorer.targets(row)


def without_answer(finding: Finding) -> Finding:
    """The finding of a row that had nothing to be compared with."""
    return replace(
        finding,
        detail="the row has no reference, and its input no other approved answer. "
        "Give it a reference, or label another output of that input as pass",
    )


def _bare(text: str) -> str:
    return "".join(text.split())


def _context(row: Row) -> str:
    return _bare("".join(row.texts("context")))
