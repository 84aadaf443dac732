"""An LLM judge in a reviewer's place."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

from calibrate.display import Progress, excerpt
from calibrate.errors import InputError
from calibrate.goldens.labels import Label
from calibrate.goldens.row import Row
from calibrate.reviewing.sitting import Sitting
from calibrate.scorers import Metric
from calibrate.stats.bounds import Bounds
from calibrate.tolerances import Tolerances

#: For a judge with no threshold of its own. It is asked to give the middle grades for flaws and for doubt.
USUAL_BOUNDS = Bounds(min=0.7)
#: The outputs that a judge cannot grade may be the bad ones, so it may pass over only so many.
MOST_UNGRADED = 2
_SCORER = "judge"
_LOGGER = logging.getLogger("calibrate")


class Judge(NamedTuple):
    metric: Metric
    #: The grades that are a pass.
    bounds: Bounds

    @classmethod
    def configured(cls, tolerances: Tolerances, metrics: Mapping[str, Any]) -> "Judge":
        """The fit's judge, else a fixed check's, else one of a suite's ``metrics``, else the default."""
        for fitted in tolerances.thresholds.values():
            if fitted.signature.get("scorer", fitted.name) == _SCORER and _is_for_all(fitted.metric):
                # A fit gives no bounds to a judge that did not tell good outputs from bad.
                if fitted.bounds is None:
                    raise InputError(
                        f'the fit found no threshold at which "{fitted.name}" agrees with your labels.\n'
                        "Review without --judge, or give the judge better criteria and fit again."
                    )
                # The rule may not use the judge, and then nothing has looked for its examples yet.
                tolerances.only(fitted.name).require_fresh()
                return cls(fitted.metric, fitted.bounds)
        for check in tolerances.checks:
            if _is_for_all(check.metric) and not check.tags:
                return cls(check.metric, check.bounds)
        named = (name for name, settings in metrics.items() if settings.get("scorer", name) == _SCORER)
        name = next(named, _SCORER)
        scorer = Metric.build(name, metrics.get(name)).scorer.pinned()
        return cls(Metric(name, _SCORER, scorer), USUAL_BOUNDS)

    def grade(self, row: Row) -> tuple[Label | None, str]:
        """The label and the judge's reason; or ``None``, and why it gave no grade."""
        # The scorer announces each batch, and here every call is one.
        _LOGGER.addFilter(_is_warning)
        try:
            (score,) = self.metric.score([row])
        finally:
            _LOGGER.removeFilter(_is_warning)
        if score.value is None:
            return None, score.reason or "it gave no grade"
        return "pass" if self.bounds.contains(score.value) else "fail", score.reason or ""


def _is_warning(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING


def _is_for_all(metric: Metric) -> bool:
    """Whether this is a judge of the whole output."""
    return metric.scorer_name == _SCORER and metric.path is None


def review_by_judge(sitting: Sitting, judge: Judge) -> None:
    """Label until the review ends, or the judge has left too many outputs ungraded."""
    asked: set[str] = set()
    ungraded, progress = 0, Progress("Outputs judged")
    while (row := sitting.view().row) and ungraded <= MOST_UNGRADED:
        # An output comes back if people are tied on it, which a model's vote does not settle.
        if row.id in asked:
            sitting.skip(row.seen)
            continue
        asked.add(row.id)
        label, reason = judge.grade(row.texts)
        if label:
            sitting.label(row.seen, label, " ".join(reason.split()))
            progress.advance()
        else:
            ungraded += 1
            _LOGGER.warning("the judge gave an output no grade: %s", excerpt(reason, 200))
            sitting.skip(row.seen)
