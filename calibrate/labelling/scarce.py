"""Finding the unlabelled rows that most likely have the rarer label."""

import re
from collections import Counter
from collections.abc import Sequence

from calibrate.goldens.row import Row

#: Order stays random until one label leads the other by this many.
LEAD = 3
#: Only so many rows are scored for each pick, so that the next row is never slow to come.
_POOL = 200
_METRICS = ("char_recall", "char_precision")


class ScarceFinder:
    """Ranks by overlap with the reference or context; with neither, by likeness to labelled outputs."""

    def __init__(self) -> None:
        self._overlaps: dict[str, tuple[float | None, ...]] = {}

    def pick(self, pool: Sequence[Row], rows: Sequence[Row]) -> Row | None:
        """The likeliest row of ``pool``, or ``None`` while the labels of ``rows`` are about even."""
        passing, failing = ([row for row in rows if row.label == label] for label in ("pass", "fail"))
        if abs(len(passing) - len(failing)) < LEAD or not pool:
            return None
        pool, towards_pass = pool[:_POOL], len(passing) < len(failing)
        passing, failing = passing[:_POOL], failing[:_POOL]
        leanings = self._by_overlap(pool, passing, failing) or _by_wording(pool, passing, failing)
        if len(set(leanings.values())) < 2:
            return None
        return pool[(max if towards_pass else min)(leanings, key=leanings.__getitem__)]

    def _by_overlap(
        self, pool: Sequence[Row], passing: Sequence[Row], failing: Sequence[Row]
    ) -> dict[int, float]:
        """Each metric counts for more as it separates the labels so far."""
        values = [self._overlap(row) for row in pool]
        weights = []
        for at in range(len(_METRICS)):
            good, bad = (
                [v for row in side if (v := self._overlap(row)[at]) is not None]
                for side in (passing, failing)
            )
            gap = sum(good) / len(good) - sum(bad) / len(bad) if good and bad else 0
            weights.append(0.1 + max(gap, 0))
        return {
            index: sum(weight * (value or 0) for weight, value in zip(weights, scores, strict=True))
            for index, scores in enumerate(values)
            if None not in scores
        }

    def _overlap(self, row: Row) -> tuple[float | None, ...]:
        from calibrate.scorers import Metric

        key = row.content_key()
        if key not in self._overlaps:
            self._overlaps[key] = tuple(Metric.build(name).score([row])[0].value for name in _METRICS)
        return self._overlaps[key]


def _by_wording(pool: Sequence[Row], passing: Sequence[Row], failing: Sequence[Row]) -> dict[int, float]:
    """The mean, over an output's words, of how much more often passing outputs use them."""
    good, bad = (Counter(word for row in side for word in _words(row)) for side in (passing, failing))
    return {
        index: sum(good[w] / max(len(passing), 1) - bad[w] / max(len(failing), 1) for w in words) / len(words)
        for index, row in enumerate(pool)
        if (words := sorted(_words(row)))
    }


def _words(row: Row) -> set[str]:
    return set(re.findall(r"\w+", row.output[:5000].casefold()))
