"""Each candidate's last run, kept out of git for ``calibrate review SUITE --function``."""

import re
from collections.abc import Sequence
from pathlib import Path

from calibrate.errors import InputError
from calibrate.files import shown
from calibrate.goldens import Row
from calibrate.regression.measurements import Measurements
from calibrate.regression.review import last_run
from calibrate.stamps import checksum


def file_name(baseline: Path, function: str) -> str:
    """What a candidate's working files start with. The hash tells apart names that differ only in case."""
    plain = re.sub(r"\W+", "-", function, flags=re.ASCII)[-40:]
    return f"{baseline.name}.{plain}-{checksum(function)[:6]}"


def keep(found: Measurements, rows: Sequence[Row], baseline: Path, function: str) -> None:
    last_run.keep(found, rows, baseline, file_name(baseline, function))


def read(baseline: Path, function: str) -> last_run.LastRun:
    try:
        return last_run.read(baseline, file_name(baseline, function))
    except InputError:
        raise InputError(
            f"{function} has not been one of several candidates for {shown(baseline)} since that was "
            "recorded.\nRun them with `calibrate run --function A --function B`. For a single run, leave "
            "--function out."
        ) from None
