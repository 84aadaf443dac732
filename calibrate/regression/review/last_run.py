"""The last run that was held to a baseline, kept out of git for ``calibrate review``."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from calibrate.errors import InputError
from calibrate.files import shown, write_atomic
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import RESULTS
from calibrate.goldens.jsonl import as_json
from calibrate.goldens.store import ignored_folder
from calibrate.regression.measurements import Measurements
from calibrate.regression.storing import storable
from calibrate.stamps import file_checksum
from calibrate.tolerances.gate_settings import GateSettings


class LastRun(NamedTuple):
    rows: Sequence[Row]
    settings: GateSettings
    #: The ids of its new leaks, by check. The rows are masked, and no longer show them.
    leaks: Mapping[str, list[str]]


def keep(found: Measurements, rows: Sequence[Row], baseline: Path, name: str | None = None) -> None:
    """A run with a ``name`` is kept apart from the baseline's own last run."""
    stored = [storable(row, found.tolerances, found.settings.budgets) for row in rows]
    content = {
        "baseline": file_checksum(baseline),
        "settings": found.settings.keywords(),
        "leaks": found.runs.leaks,
        "rows": [as_json(row.to_dict()) for row in found.runs.results.attached_to(stored)],
    }
    write_atomic(_file(baseline, name), json.dumps(content), like=[baseline])


def read(baseline: Path, name: str | None = None) -> LastRun:
    try:
        content = json.loads(_file(baseline, name).read_bytes())
        if content["baseline"] == file_checksum(baseline):
            rows = list(map(Row.from_dict, content["rows"]))
            return LastRun(rows, GateSettings(**content["settings"]), content["leaks"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise InputError(
        f"no run has been compared with {shown(baseline)} on this machine since it was recorded.\n"
        "Run `calibrate run`, or your regression test, and then review what it found."
    )


def results_of(baseline: Path) -> list[object]:
    """The costly results of the last run, if there is one, so that accepting it pays for none again."""
    if not baseline.is_file():
        return []
    try:
        return [row.extra.get(RESULTS) for row in read(baseline).rows]
    except InputError:
        return []


def _file(baseline: Path, name: str | None) -> Path:
    return ignored_folder(baseline.resolve().parent) / f"{name or baseline.name}.last-run.json"
