"""Where a metric looks for its earlier results before it scores. The gate sets this while it compares."""

from collections.abc import Sequence
from contextvars import ContextVar
from typing import TYPE_CHECKING, Protocol

from calibrate.goldens.row import Row
from calibrate.scorers.base import Score

if TYPE_CHECKING:
    from calibrate.scorers.metric import Metric


class ResultStore(Protocol):
    def scores(self, metric: "Metric", rows: Sequence[Row]) -> list[Score]:
        """One score for each row: a known one, else that of ``metric.score_anew``."""


STORE: ContextVar[ResultStore | None] = ContextVar("result_store", default=None)
