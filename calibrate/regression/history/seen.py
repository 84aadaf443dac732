"""What the last comparison with a baseline showed to be wrong. An update to the same run accepts that.

It is the same run if it has the outputs that were shown or, since a model may sample, the same code.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from calibrate.files import write_atomic
from calibrate.goldens import Row
from calibrate.goldens.store import ignored_folder
from calibrate.regression.decision import decide
from calibrate.regression.history.drift import over_ratio
from calibrate.regression.limits.budgets import number_of
from calibrate.regression.measurements import Measurements
from calibrate.runs.surroundings import files_under, variables
from calibrate.stamps import checksum, file_checksum

#: The failures that say, without a test of chance, that answers got worse.
PLAINLY_WORSE = ("check", "critical", "guard", "retrieval")
#: Baselines, labels and reports, which are written between a run and its update.
_NO_CODE = (".jsonl", ".gitattributes", ".html", ".xml")


class Seen(NamedTuple):
    #: Whether the answers were worse, or had drifted. With no rule, that they changed is all that is known.
    drop: bool = False
    #: The names of the ``ratio`` budgets that were exceeded.
    budgets: tuple[str, ...] = ()


def keep(found: Measurements, baseline: Path, function: str = "") -> None:
    """``function`` names what made the outputs, where that is known."""
    decision, drift = decide(found), found.runs.drift
    kinds = {failure.kind for failure in decision.failures}
    has_changed = "review" in kinds and (found.agreement is not None or decision.verdict == "worse")
    drop = (
        has_changed or bool(kinds & {"regression", *PLAINLY_WORSE}) or bool(drift and drift.is_beyond_chance)
    )
    budgets = [each.budget.name for each in (*over_ratio(found), *(drift.over_budget if drift else ()))]
    if not drop and not budgets:
        forget(baseline)
        return
    outputs = _outputs(list(map(found.runs.new.given, found.runs.new.rows)), budgets)
    about = {"baseline": file_checksum(baseline), "code": _code(function), "outputs": outputs}
    write_atomic(_file(baseline), json.dumps(about | {"drop": drop, "budgets": budgets}))


def read(baseline: Path, rows: Sequence[Row], function: str = "") -> Seen:
    """What has been shown of these rows, or of the code that made them."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(_file(baseline).read_bytes())
        if kept["baseline"] != file_checksum(baseline):
            return Seen()
        shown, given = kept["outputs"], _outputs(rows, kept["budgets"])
        # An update may take further samples, and the gate may have asked a critical input again.
        is_shown = all(set(shown[key]) & set(given[key]) for key in given if key in shown)
        if (is_shown and shown.keys() & given.keys()) or (kept["code"] and kept["code"] == _code(function)):
            return Seen(kept["drop"], tuple(kept["budgets"]))
    return Seen()


def forget(baseline: Path) -> None:
    _file(baseline).unlink(missing_ok=True)


def _outputs(rows: Sequence[Row], budgets: Sequence[str]) -> dict[str, list[str]]:
    """By a hash of each input, a hash of each of its outputs with the numbers that were over budget."""
    outputs: dict[str, list[str]] = {}
    for row in (row for row in rows if row.no_output is None):
        numbers = [number_of(name, row) for name in budgets]
        outputs.setdefault(checksum(repr(row.input_key() or row.id)), []).append(
            checksum(repr([row.output, numbers]))
        )
    return outputs


def _code(function: str) -> str | None:
    """A hash of the current folder's files and of the environment. ``None`` if there are too many files."""
    if (files := files_under(Path.cwd())) is None:
        return None
    code = {path: state for path, state in files.items() if not path.endswith(_NO_CODE)}
    return checksum(repr([function, sorted((code | variables()).items())]))


def _file(baseline: Path) -> Path:
    return ignored_folder(baseline.resolve().parent) / f"{baseline.name}.seen.json"
