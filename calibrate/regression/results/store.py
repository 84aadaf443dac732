"""The costly results that one comparison knows, from its runs' files and from its own scoring."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from calibrate.goldens import Row
from calibrate.regression.results.entries import (
    Key,
    from_entries,
    row_hash,
    safe_reason,
    signature_of,
    to_entry,
    with_entries,
)
from calibrate.regression.rows import masked_apart
from calibrate.scorers import Metric, Score
from calibrate.scorers.custom.column import Column
from calibrate.scorers.reuse import STORE
from calibrate.tolerances import Tolerances
from calibrate.tolerances.escalation import in_range
from calibrate.tolerances.tolerances import rule_metrics

_WITHHELD = Score(None, "not asked again")


def costly_metrics(tolerances: Tolerances) -> list[Metric]:
    """The metrics and checks whose results are kept. A function's are not without ``cache = true``.

    A second stage is there because it is costly, so its results are kept unless they come with the row.
    """
    metrics = [*rule_metrics(tolerances), *(check.metric for check in tolerances.checks)]
    return [each for each in metrics if _is_costly(each, tolerances)]


def _is_costly(metric: Metric, tolerances: Tolerances) -> bool:
    if (stage := tolerances.rule.stage) and stage.metric == metric.name:
        return not isinstance(metric.scorer, Column)
    return metric.scorer.costly and getattr(metric.scorer, "cache", True)


class _Use(NamedTuple):
    """A result that was asked for: its entry, and the masked input and output that it is about."""

    entry: dict[str, Any]
    asked: tuple[str, ...]
    output: str


class Results:
    """While it is ``in_use``, a costly metric scores only the rows that it has no result for.

    With ``ask=False`` it scores none, and those rows count as failures.
    """

    def __init__(self, tolerances: Tolerances, *, ask: bool = True) -> None:
        self._checks, self._ask = tolerances.masking_checks, ask
        self._metrics = {metric.name: metric for metric in costly_metrics(tolerances)}
        self._stage = tolerances.rule.stage
        self._signatures: dict[str, str] = {}
        #: Failures are here too, so that a judge that is down is not waited for twice. They are not stored.
        self._known: dict[Key, Score] = {}
        self._used: dict[Key, _Use] = {}
        self._failed_ids: set[str] = set()

    @classmethod
    def current(cls, tolerances: Tolerances) -> "Results":
        """The one that is in use, else a new one."""
        store = STORE.get()
        return store if isinstance(store, Results) else cls(tolerances)

    def __bool__(self) -> bool:
        """Whether the tolerances have any costly metric."""
        return bool(self._metrics)

    @contextmanager
    def in_use(self) -> Iterator["Results"]:
        token = STORE.set(self)
        try:
            yield self
        finally:
            STORE.reset(token)

    def load(self, fields: Iterable[object]) -> None:
        """Add the results in these values of rows' ``RESULTS`` field."""
        for entries in fields if self else ():
            for key, score in from_entries(entries).items():
                self._known.setdefault(key, score)

    def scores(self, metric: Metric, rows: Sequence[Row]) -> list[Score]:
        if not rows or self._metrics.get(metric.name) != metric:
            return metric.score_anew(rows)
        keys = [self._key(metric, row) for row in rows]
        new = {key: row for key, row in zip(keys, rows, strict=True) if key not in self._known}
        scores = metric.score_anew(list(new.values())) if self._ask else [_WITHHELD] * len(new)
        if self._stage and metric.name == self._stage.metric:
            scores = [in_range(score, metric.scorer.noise) for score in scores]
        self._known.update(zip(new, scores, strict=True))
        for key, row in zip(keys, rows, strict=True):
            if self._known[key].value is None:
                self._failed_ids.add(row.id)
            else:
                self._note_use(metric, key, row)
        return [self._known[key] for key in keys]

    def knows(self, metric: Metric, row: Row) -> bool:
        return self._key(metric, row) in self._known

    def has_failed_on(self, row_id: str) -> bool:
        """Whether a costly metric was asked about a row with this id, and gave no score."""
        return row_id in self._failed_ids

    def keep_known(self, rows: Iterable[Row]) -> None:
        """Count the known results of these rows as used, without scoring any."""
        for row in rows:
            for metric in self._metrics.values():
                key = self._key(metric, row)
                if key in self._known and self._known[key].value is not None:
                    self._note_use(metric, key, row)

    def forget_uses(self) -> None:
        """Start a new list of the results to store. They all stay known."""
        self._used.clear()

    def attached_to(self, rows: Sequence[Row]) -> list[Row]:
        """The masked rows with every result that was used: on its own row, else its input's, else the first.

        A result of another output, such as a golden row, goes without its reason.
        """
        if not self._used or not rows:
            return list(rows)
        places: dict[tuple[object, ...], int] = {}
        for index, row in enumerate(rows):
            places.setdefault((row.input_key(), row.output), index)
            places.setdefault((row.input_key(),), index)
        entries = defaultdict(list)
        for _, use in sorted(self._used.items()):
            if (index := places.get((use.asked, use.output), -1)) >= 0:
                entries[index].append(use.entry)
            else:
                bare = {name: value for name, value in use.entry.items() if name != "reason"}
                entries[places.get((use.asked,), 0)].append(bare)
        return [with_entries(row, entries[index]) for index, row in enumerate(rows)]

    def _key(self, metric: Metric, row: Row) -> Key:
        if metric.name not in self._signatures:
            self._signatures[metric.name] = signature_of(metric)
        return Key(self._signatures[metric.name], row_hash(metric, row, self._checks))

    def _note_use(self, metric: Metric, key: Key, row: Row) -> None:
        if key in self._used or not metric.scorer.is_repeatable():
            return
        value, reason = self._known[key]
        entry = to_entry(metric.name, key, Score(value, safe_reason(reason, row, self._checks)))
        safe = masked_apart(row, self._checks)
        self._used[key] = _Use(entry, safe.input_key(), safe.output)
