"""Doing a fit again: the options that it stored, the command that repeats it, and whether that is due."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from calibrate.display import shell_line
from calibrate.errors import CalibrateError
from calibrate.files import shown
from calibrate.fitting.suite import Suite, flags_of, load_suite
from calibrate.goldens import Row, labels_digest
from calibrate.settings import plain
from calibrate.stamps import is_stamped
from calibrate.tolerances import Tolerances
from calibrate.tolerances.loading import read_tolerances
from calibrate.tolerances.staleness import describe
from calibrate.tolerances.storage import format_1
from calibrate.tolerances.storage.evidence import are_marked


def suite_of(tolerances: Tolerances) -> Suite:
    """The options that a fit was made with."""
    signatures = {name: threshold.signature for name, threshold in tolerances.thresholds.items()}
    suite = load_suite(format_1.fit_options(tolerances.fitted, tolerances.rule, signatures))
    return replace(suite, checks=tolerances.checks)


def refit_command(tolerances: Tolerances) -> str:
    """The command that repeats a fit with every option that it had."""
    fitted, path, goldens = tolerances.fitted, tolerances.path or Path("tolerances.toml"), tolerances.goldens
    config = tolerances.config
    flags = ["--config", shown(config), *fitted.flags] if config and config.is_file() else None
    flags = flags_of(suite_of(tolerances)) if flags is None else flags
    # --out names a folder, so it cannot refit a file of another name.
    if flags is None or path.name != "tolerances.toml":
        return shell_line(["calibrate", "fit", shown(path)])
    flags += reading_flags(fitted.reading)
    source = shown(goldens) if goldens and goldens.exists() else "GOLDENS"
    return shell_line(["calibrate", "fit", source, *flags, "--out", shown(path.parent)])


def reading_flags(reading: Mapping[str, Any]) -> list[str]:
    flags = []
    for key, given in reading.items():
        if isinstance(given, dict):
            given = [f"{field}={column}" for field, column in given.items()]
        for value in given if isinstance(given, list) else [given]:
            flags += [f"--{key.replace('_', '-')}", value]
    return flags


def is_fit_file(path: Path) -> bool:
    """Whether a fit wrote the file, though it may since have been edited or broken."""
    try:
        return b"[evidence]" in (content := path.read_bytes()) or is_stamped(content.decode(errors="replace"))
    except OSError:
        return False


def is_fit_of(old: Tolerances, goldens: Path | None, rows: Sequence[Row], columns: str | None = None) -> bool:
    """Whether ``old`` was fitted on this golden set, or on an earlier state of it.

    ``columns`` is the digest of the rows' ``column:`` numbers, where that is known.
    """
    if old.fitted.hash == labels_digest(rows) and columns in (None, old.fitted.columns):
        return True
    if old.goldens or goldens:
        return old.goldens == (goldens and goldens.resolve())
    # Rows given in code have no path, and the file knows only those that its rule misjudged.
    return any(are_marked([row for row in rows if row.label], old.fitted.misjudged))


def out_of_date(path: Path, goldens: Path, suite: Suite, reading: Mapping[str, Any]) -> list[str]:
    """Why the fit at ``path`` is not what these would give, in a few words each. Nothing is scored."""
    if not path.is_file():
        return ["not fitted"]
    try:
        old = read_tolerances(path)
        if old.goldens != goldens.resolve():
            return ["fitted on another golden set"]
        found = describe(old, replay=False)
        wanted = Tolerances(suite.checks, rule=old.rule).checks
        same = suite_of(old).stored() == suite.stored() and repr(old.checks) == repr(wanted)
    except CalibrateError as error:
        return [error.summary]
    same = same and old.fitted.reading == {key: value for key, value in plain(reading).items() if value}
    reasons = {
        f"golden set {found.goldens}": found.goldens != "unchanged",
        "baseline changed": found.baseline_changed,
        "options changed": not same,
        "scorers changed": bool(found.scorers or found.other_scorers),
    }
    return [reason for reason, holds in reasons.items() if holds]
