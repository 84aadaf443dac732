"""What the last comparison with a baseline showed to be wrong. An update that follows it accepts that."""

import json
from pathlib import Path
from typing import NamedTuple

from calibrate.files import checksum, write_atomic
from calibrate.goldens.store import ignored_folder
from calibrate.regression.decision import decide
from calibrate.regression.history.drift import over_ratio
from calibrate.regression.measurements import Measurements

#: The failures that say, without a test of chance, that answers got worse.
PLAINLY_WORSE = ("check", "critical", "guard", "retrieval")


class Seen(NamedTuple):
    #: Whether the answers were worse, or had drifted. With no rule, that they changed is all that is known.
    drop: bool = False
    #: The names of the ``ratio`` budgets that were exceeded.
    budgets: tuple[str, ...] = ()


def keep(found: Measurements, baseline: Path) -> None:
    decision, drift = decide(found), found.runs.drift
    kinds = {failure.kind for failure in decision.failures}
    has_changed = "review" in kinds and (found.agreement is not None or decision.verdict == "worse")
    drop = (
        has_changed or bool(kinds & {"regression", *PLAINLY_WORSE}) or bool(drift and drift.is_beyond_chance)
    )
    budgets = [each.budget.name for each in (*over_ratio(found), *(drift.over_budget if drift else ()))]
    if drop or budgets:
        write_atomic(
            _file(baseline), json.dumps({"baseline": _digest(baseline), "drop": drop, "budgets": budgets})
        )
    else:
        forget(baseline)


def read(baseline: Path) -> Seen:
    try:
        content = json.loads(_file(baseline).read_bytes())
        is_current = content["baseline"] == _digest(baseline)
        return Seen(content["drop"], tuple(content["budgets"])) if is_current else Seen()
    except (OSError, ValueError, KeyError, TypeError):
        return Seen()


def forget(baseline: Path) -> None:
    _file(baseline).unlink(missing_ok=True)


def _file(baseline: Path) -> Path:
    return ignored_folder(baseline.resolve().parent) / f"{baseline.name}.seen.json"


def _digest(baseline: Path) -> str:
    return checksum(baseline.read_text("utf-8", errors="replace"))
