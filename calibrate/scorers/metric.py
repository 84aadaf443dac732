"""A metric: a scorer with its settings, under the name that the user knows it by."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from calibrate.display import excerpt
from calibrate.errors import CalibrateError, InputError
from calibrate.goldens.bookkeeping import NO_TEXT
from calibrate.goldens.row import Row
from calibrate.scorers import registry
from calibrate.scorers.base import Absent, Score, Scorer
from calibrate.scorers.reuse import STORE
from calibrate.settings import build, checked
from calibrate.stats.rule import AS_IT_IS, Shape
from calibrate.text.formats import json_

if TYPE_CHECKING:
    from calibrate.optimizer.learning import Learner


@dataclass(frozen=True)
class Metric:
    name: str
    scorer_name: str
    scorer: Scorer
    #: From the settings ``scale`` and ``around``.
    shape: Shape = AS_IT_IS
    #: Score this part of a JSON output.
    path: str | None = None

    @classmethod
    def build(
        cls,
        name: str | Callable[..., Any],
        settings: Mapping[str, Any] | None = None,
        *,
        also: Sequence[str] = (),
    ) -> "Metric":
        """A metric from a name and a table of settings, in which ``scorer`` defaults to the name.

        A function may stand for either. ``also`` are keys that the caller took, for a misspelling's sake.
        """
        rest = dict(settings or {})
        scorer = rest.pop("scorer", name)
        if callable(name) or callable(scorer) or callable(rest.get("function")):
            from calibrate.user_code import name_of, short_name

            name = short_name(name) if callable(name) else name
            scorer = name_of(scorer) if callable(scorer) else scorer
            rest |= {"function": name_of(rest["function"])} if callable(rest.get("function")) else {}
        if hasattr(rest.get("model"), "encode") and not isinstance(rest["model"], str):
            from calibrate.models.encoders.own import passed_name

            rest["model"] = passed_name(rest["model"])
        scorer_name = checked("scorer", scorer, str)
        scorer_class, implied = registry.resolve(scorer_name)
        with _about(name):
            scale = checked("scale", rest.pop("scale", None), Literal["logit"] | None)
            around = checked("around", rest.pop("around", None), float | None)
            if (path := checked("path", rest.pop("path", None), str | None)) is not None:
                json_.parse_path(path)
            return cls(
                name,
                scorer_name,
                build(scorer_class, rest | implied, ("scorer", "path", *also)),
                Shape(scale, around),
                path,
            )

    def fixed_for(self, rows: Sequence[Row]) -> "Metric":
        """The metric as a fit stores it: its compared field chosen and its model pinned."""
        with _about(self.name):
            return replace(self, scorer=self.scorer.bound_to(rows).pinned())

    def signature(self) -> dict[str, Any]:
        """Every field that decides the values. ``build`` takes it back, less ``version``."""
        reading = {"path": self.path, **vars(self.shape)}
        shape = {key: value for key, value in reading.items() if value is not None}
        return {"scorer": self.scorer_name, "version": self.scorer.version, **self.scorer.settings(), **shape}

    def score(self, rows: Sequence[Row]) -> list[Score]:
        """One score for each row. A crash, a NaN or a call that gave no output leaves that row unscored."""
        store = STORE.get()
        return self.score_anew(rows) if store is None else store.scores(self, rows)

    def score_anew(self, rows: Sequence[Row]) -> list[Score]:
        """``score``, without a look at the results that a baseline holds."""
        parts = [self._to_score(row) for row in rows]
        scores = iter(_guarded(self.scorer, [part for part in parts if isinstance(part, Row)]))
        return [self._finished(next(scores)) if isinstance(part, Row) else part for part in parts]

    def learner(self, rows: Sequence[Row], masked: Sequence[Row]) -> "Learner":
        """The scorer's learner, over the rows as it reads them. A row with nothing to score is empty."""

        def viewed(row: Row) -> Row:
            return self.scorer.viewed(self.part_scored(row) or replace(row, output=""))

        return self.scorer.learner(list(map(viewed, rows)), list(map(viewed, masked)))

    def part_scored(self, row: Row) -> Row | None:
        """The row narrowed to the metric's ``path``, or ``None`` if it has nothing to score."""
        part = self._to_score(row)
        return part if isinstance(part, Row) else None

    def _to_score(self, row: Row) -> Row | Score:
        if row.no_output:
            return Score(None, row.no_output)
        if row.extra.get(NO_TEXT) and not row.output and self._needs_text():
            return Score(None, "the file has no column of outputs. Name it with --map output=COLUMN")
        return row if self.path is None else _narrowed(row, self.path)

    def _needs_text(self) -> bool:
        """A column's number needs none, and the user's own code may not."""
        name = registry.spelled(self.scorer_name)
        return name in registry.BUILT_IN and name not in ("column", "function")

    def _finished(self, score: Score) -> Score:
        if score.value is None:
            return score
        if not math.isfinite(score.value):
            return Score(None, f"the scorer returned {score.value}")
        value = self.shape.apply(float(score.value))
        return score if value is score.value else score.changed(value, score.reason)


def score_metrics(metrics: Sequence[Metric], rows: Sequence[Row]) -> dict[str, list[Score]]:
    """Each metric's scores, by name."""
    return {metric.name: metric.score(rows) for metric in metrics}


def _narrowed(row: Row, path: str) -> Row | Absent:
    """The row with the part at ``path`` for its output, and for each reference that has such a part."""

    def part(reference: str) -> str:
        try:
            return json_.text_at(reference, path)
        except json_.NotJson:
            return reference

    try:
        output = json_.text_at(row.output, path)
    except json_.NotJson as error:
        return Absent(None, str(error))
    return replace(row, output=output, reference=tuple(map(part, row.texts("reference"))) or None)


def _guarded(scorer: Scorer, rows: Sequence[Row]) -> list[Score]:
    try:
        return scorer.score([scorer.viewed(row) for row in rows]) if rows else []
    except CalibrateError:
        raise
    except Exception as error:
        if len(rows) == 1:
            return [Score(None, f"the scorer raised {type(error).__name__}: {excerpt(str(error), 200)}")]
        return [_guarded(scorer, [row])[0] for row in rows]


@contextmanager
def _about(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.at(place=f'metric "{name}"') from None
