"""What a fit writes about itself, under ``[evidence]``."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from calibrate.fitting.suite import Suite
from calibrate.fitting.training.rules import FittedRule
from calibrate.goldens import labels_digest
from calibrate.goldens.labels import MODEL
from calibrate.importers.read import GoldenSet
from calibrate.optimizer.held_out import Estimate
from calibrate.settings import build
from calibrate.tolerances import Verdict
from calibrate.tolerances.staleness import columns_digest
from calibrate.tolerances.storage.evidence import Evidence, HeldOut, row_marks


def evidence_of(
    goldens: GoldenSet, suite: Suite, fitted: FittedRule, verdicts: Sequence[Verdict]
) -> Evidence:
    metrics = [each.metric for each in fitted.metrics.values()] + [check.metric for check in suite.checks]
    outcomes = Counter((verdict.row.label, verdict.passed) for verdict in verdicts)
    labels = Counter(verdict.row.label for verdict in verdicts)
    aim = {key: value for key, value in asdict(suite.aim()).items() if value is not None and key != "goal"}
    marked = list(zip(row_marks([verdict.row for verdict in verdicts]), verdicts, strict=True))
    return Evidence(
        hash=labels_digest(goldens),
        columns=columns_digest(goldens, metrics),
        rows=len(verdicts),
        passing=labels["pass"],
        failing=labels["fail"],
        model_labelled=sum((verdict.row.labelled_by or "").lower() == MODEL for verdict in verdicts),
        objective=str(suite.aim()),
        seed=suite.seed,
        status=fitted.held_out.status,
        rule={
            "false_pass": outcomes["fail", True],
            "false_fail": outcomes["pass", False],
            "unscored": outcomes["pass", None] + outcomes["fail", None],
        },
        misjudged=tuple(sorted(mark for mark, v in marked if v.passed == (v.row.label == "fail"))),
        unscored=tuple(sorted(mark for mark, verdict in marked if verdict.passed is None)),
        held_out=_held_out(fitted.held_out),
        criteria={
            name: {"status": errors.status} | _held_out(errors).to_table()
            for name, errors in fitted.criteria.items()
        },
        tags=suite.tags,
        reading=goldens.reading,
        encoding=goldens.encoding,
        guarantee=aim if suite.confidence else None,
        options=suite.stored(),
        flags=tuple(suite.flags() or ()),
        configured=suite.configured(),
    )


def _held_out(estimate: Estimate) -> HeldOut:
    """The figures that were measured, rounded."""
    figures = {key: np.round(value, 4) for key, value in vars(estimate).items() if key != "status"}
    return build(
        HeldOut, {key: figure.tolist() for key, figure in figures.items() if not np.isnan(figure).any()}
    )
