"""Each candidate's last run, kept out of git for ``calibrate review SUITE --function``."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from calibrate.errors import InputError
from calibrate.files import checksum, shown, write_atomic
from calibrate.goldens import Row
from calibrate.goldens.store import ignored_folder
from calibrate.regression.measurements import Measurements
from calibrate.regression.review import last_run


def file_name(baseline: Path, function: str) -> str:
    """What a candidate's working files start with. The hash tells apart names that differ only in case."""
    plain = re.sub(r"\W+", "-", function, flags=re.ASCII)[-40:]
    return f"{baseline.name}.{plain}-{checksum(function)[:6]}"


def keep(found: Measurements, rows: Sequence[Row], baseline: Path, function: str) -> None:
    """A baseline has one last run, so each candidate gets a copy of the baseline."""
    copy = _copy(baseline, function)
    write_atomic(copy, baseline.read_bytes(), like=[baseline])
    last_run.keep(found, rows, copy)


def read(baseline: Path, function: str) -> last_run.LastRun:
    with suppress(OSError, InputError):
        if (copy := _copy(baseline, function)).read_bytes() == baseline.read_bytes():
            return last_run.read(copy)
    raise InputError(
        f"{function} has not been one of several candidates for {shown(baseline)} since that was recorded.\n"
        "Run them with `calibrate run --function A --function B`. For a single run, leave --function out."
    )


def _copy(baseline: Path, function: str) -> Path:
    return ignored_folder(baseline.resolve().parent) / file_name(baseline, function)
