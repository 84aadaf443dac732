"""An input's approved answers, which serve as the reference of a row that has none."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from calibrate.goldens import Row
from calibrate.importers.read import iter_stored_rows
from calibrate.scorers import Metric
from calibrate.scorers.pairs import PairScorer
from calibrate.scorers.structure.reading import calls_as_reference
from calibrate.tolerances.check import has_tag
from calibrate.tolerances.storage.evidence import mark, seal
from calibrate.tolerances.verdict import Finding

#: One prompt, such as "Summarise this", that is used with this many documents is a test case for each.
INSTRUCTION_CONTEXTS = 5
#: A row is compared with at most this many answers.
_MOST = 8

Key = tuple[str, ...]
#: For each input, one of each set of copies, by its text without white space.
Answers = dict[Key, dict[str, str]]


class ApprovedAnswers:
    """The passing outputs of a golden set, and the outputs of a baseline, by input.

    No row is given its own output, nor a copy that differs in white space, so a golden output scores in a
    test what it scored in the fit. An output that any row labels fail is given to none. With ``tags``, only
    the passing outputs that have one count. With ``of_calls``, an answer is the output's tool calls, as JSON.
    """

    def __init__(
        self,
        goldens: Iterable[Row],
        baseline: Iterable[Row] = (),
        tags: Sequence[str] = (),
        *,
        of_calls: bool = False,
    ) -> None:
        self.of_calls = of_calls
        self._goldens = [row for row in goldens if row.label and row.input_key()]
        self._recorded, self._tags = [row for row in baseline if row.input_key()], tags
        self._instructions = _instructions(self._goldens) | _instructions(self._recorded)
        failing = (row for row in (*self._goldens, *self._recorded) if row.label == "fail")
        self._failed = {(self._key(row), self._identity(row)) for row in failing}
        self._passing = self._by_input(r for r in self._goldens if r.label == "pass" and has_tag(r, tags))
        self._baseline = self._by_input(self._recorded)
        self._given = {self._key(row): texts for row in self._goldens if (texts := row.texts("reference"))}

    def golden_reference(self, row: Row) -> tuple[str, ...]:
        """The reference that the golden set gives for the row's input, if it gives one."""
        return self._given.get(self._key(row), ())

    def passing(self, row: Row) -> tuple[str, ...]:
        """The golden set's passing outputs for the row's input, less the row's own."""
        return self._others(self._passing, row)

    def all_passing(self, row: Row) -> tuple[str, ...]:
        """The golden set's passing outputs for the row's input, with the row's own if that is one."""
        return tuple(self._passing.get(self._key(row), {}).values())[:_MOST]

    def references(self, row: Row) -> tuple[str, ...]:
        """``passing``, else the baseline's other outputs; none for a row with a reference of its own."""
        return () if row.texts("reference") else self.passing(row) or self._others(self._baseline, row)

    def is_approved(self, row: Row) -> bool:
        """Whether the row's own output is one that the golden set passes for its input."""
        return self._identity(row) in self._passing.get(self._key(row), {})

    def is_failed(self, row: Row) -> bool:
        """Whether the row's own output is one that was labelled fail for its input."""
        return (self._key(row), self._identity(row)) in self._failed

    def filled(self, rows: Sequence[Row]) -> list[Row]:
        """The rows with their approved answers as references. One that gains none is returned as it is."""
        return [replace(row, reference=texts) if (texts := self.references(row)) else row for row in rows]

    def without(self, rows: Iterable[Row]) -> "ApprovedAnswers":
        """The answers that there would be if nobody had labelled these golden rows."""
        hidden = {row.content_key() for row in rows}
        rest = (row for row in self._goldens if row.content_key() not in hidden)
        return ApprovedAnswers(rest, self._recorded, self._tags, of_calls=self.of_calls)

    def for_calls(self) -> "ApprovedAnswers":
        """The same answers, as their tool calls."""
        return ApprovedAnswers(self._goldens, self._recorded, self._tags, of_calls=True)

    def answer_in(self, row: Row) -> str:
        """The row's output, as it would serve for a reference."""
        return calls_as_reference(row) if self.of_calls else row.output

    def digest(self) -> str:
        """A hash of what each labelled row is compared with. Other outputs of the baseline do not move it."""
        rows = (row for row in self._goldens if has_tag(row, self._tags))
        return seal(sorted((mark(row), self.references(row)) for row in rows))

    def _others(self, answers: Answers, row: Row) -> tuple[str, ...]:
        identity = self._identity(row)
        return tuple(text for key, text in answers.get(self._key(row), {}).items() if key != identity)[:_MOST]

    def _identity(self, row: Row) -> str:
        return bare(row.output + calls_as_reference(row) if self.of_calls else row.output)

    def _key(self, row: Row) -> Key:
        key = row.input_key()
        return (*key, _context(row)) if key in self._instructions else key

    def _by_input(self, rows: Iterable[Row]) -> Answers:
        answers: Answers = defaultdict(dict)
        for row in sorted(rows, key=lambda row: (row.output, self._identity(row))):
            key, text = self._key(row), self._identity(row)
            if text and (key, text) not in self._failed:
                answers[key].setdefault(text, self.answer_in(row))
        return dict(answers)


def review_file(run: Path) -> Path:
    """Where a review keeps its labels, beside a baseline or a run."""
    return run.with_suffix(".review.jsonl")


def baseline_rows(path: Path | None) -> list[Row]:
    """A baseline's rows, with those that its review labelled fail. One that is not recorded yet has none."""
    if path is None or not path.is_file():
        return []
    review = review_file(path)
    reviewed = iter_stored_rows(review) if review.is_file() else ()
    return [*iter_stored_rows(path), *(row for row in reviewed if row.label == "fail")]


def lacks_reference(metric: Metric, row: Row) -> bool:
    """Whether the metric compares an output with its reference, and the row has nothing in its place."""
    scorer = metric.scorer
    return isinstance(scorer, PairScorer) and scorer.field_of(row) == "reference" and not scorer.targets(row)


@dataclass(frozen=True, slots=True)
class _Approved(Finding):
    """An output that is its input's only approved answer has no score, and counts as its label."""

    @property
    def passed(self) -> bool:
        return True

    def comparison(self) -> str:
        return f"{self.name} is not scored, since this output is the approved answer"


def without_reference(found: Finding, *, is_approved: bool) -> Finding:
    """In place of the finding of a row that had nothing to be compared with."""
    if is_approved:
        return _Approved(found.name, None, found.bounds, required=found.required, fixed=found.fixed)
    way_out = "Give it a reference, or add a good output for that input to the golden set"
    return replace(
        found, detail=f"the row has no reference, and its input no other approved answer. {way_out}"
    )


def _instructions(rows: Iterable[Row]) -> set[Key]:
    contexts = defaultdict(set)
    for row in rows:
        contexts[row.input_key()].add(_context(row))
    return {key for key, seen in contexts.items() if len(seen) >= INSTRUCTION_CONTEXTS}


def bare(text: str) -> str:
    """Copies of an output that differ in white space are the same answer."""
    return "".join(text.split())


def _context(row: Row) -> str:
    return bare("".join(row.texts("context")))
