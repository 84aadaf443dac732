"""A fit's folder: the tolerances, the report and the figures, written together and over nobody's work."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from calibrate.errors import CalibrateError, InputError
from calibrate.files import draft_targets, write_atomic, write_together
from calibrate.fitting.refit import is_fit_file, is_fit_of
from calibrate.fitting.result import Calibration
from calibrate.report import html
from calibrate.report.figures.names import file_stems, is_our_figure
from calibrate.report.figures.process import Figures
from calibrate.report.shown import WHOLE_RULE
from calibrate.stamps import is_edited, is_stamped, stamped
from calibrate.tolerances import Tolerances
from calibrate.tolerances.loading import read_tolerances
from calibrate.tolerances.storage.toml_ import to_toml

_REPORT = "report.html"
#: The footer of every release's report.
_REPORT_MARK = "Written by calibrate. This file holds text from the golden set"
_IGNORE = f"# Written by calibrate: the report holds the golden set's text.\n/{_REPORT}*\n/.{_REPORT}.*.tmp\n"
_COMMENT_END = "-->\n"


def save_fit(calibration: Calibration, path: Path, drawing: Figures | None = None) -> None:
    """Write the tolerances at ``path``, and the report and figures beside them, or change nothing."""
    tolerances, folder, ignore = calibration.tolerances, path.parent, path.parent / ".gitignore"
    report, old = folder / _REPORT, None
    with suppress(CalibrateError):
        old = read_tolerances(path) if path.is_file() else None
    drawn = (drawing or Figures()).files(calibration)
    figures = {folder / "figures" / name: content for name, content in drawn.items()}
    old_figures = _our_figures(folder, old)
    changed = [figure for figure, content in figures.items() if _content(figure) != content]
    _require_ours(path, report, [figure for figure in changed if figure not in old_figures])
    replaced = _worth_keeping(path, old, calibration)
    copies = {original: _free_name(original, suffix) for original, (suffix, _) in replaced.items()}
    files: dict[Path, str | bytes] = {} if ignore.exists() else {ignore: _IGNORE}
    files |= {copy: original.read_bytes() for original, copy in copies.items()}
    files |= figures
    files[report] = stamped(f"{html.render_html(calibration, drawn)}\n<!--\n") + _COMMENT_END
    files[path] = to_toml(tolerances.to_document(folder))
    write_together(
        files,
        like=[tolerances.goldens, tolerances.config, *copies],
        remove=[*old_figures, *(each for each in draft_targets(folder / "figures") if not each.exists())],
        skip_unchanged=True,
    )
    _extend_ignore_file(ignore)
    for original, (_, cause) in replaced.items():
        logging.getLogger("calibrate").warning(
            "%s %s It is kept as %s.", original, cause, copies[original].name
        )


def _content(path: Path) -> bytes:
    """Empty where there is no file."""
    try:
        return path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Nothing was changed.") from None


def _text(path: Path) -> str:
    return _content(path).decode(errors="replace").replace("\r\n", "\n")


def _our_figures(folder: Path, old: Tolerances | None) -> list[Path]:
    """The plots of the last fit, which would pass for this one's if they stayed."""
    if old is None:
        return []
    blends = [clause.name for clause in old.rule.clauses if clause.blended]
    stems = file_stems([*blends, *old.thresholds, WHOLE_RULE])
    names = ["all_roc", "escalation", *(f"{plot}_{stem}" for stem in stems for plot in ("roc", "scores"))]
    paths = [folder / "figures" / f"{name}.{form}" for name in names for form in ("png", "svg")]
    # Figures have carried a mark for as long as reports have had a checksum.
    have_marks = is_stamped(_text(folder / _REPORT))
    return [path for path in paths if not have_marks or is_our_figure(_content(path))]


def _require_ours(tolerances: Path, report: Path, figures: list[Path]) -> None:
    theirs = [path for path in figures if (content := _content(path)) and not is_our_figure(content)]
    if (page := _text(report)) and not is_stamped(page):
        # Earlier releases wrote neither a checksum nor a mark on the figures.
        theirs = [] if _REPORT_MARK in page else [report]
    if _content(tolerances).strip() and not is_fit_file(tolerances):
        theirs.insert(0, tolerances)
    if theirs:
        raise InputError(
            f"{theirs[0]} was not written by a fit, and would be replaced. Nothing was changed.\n"
            "Move it, or give --out another folder."
        )


def _worth_keeping(path: Path, old: Tolerances | None, new: Calibration) -> Mapping[Path, tuple[str, str]]:
    """The files that a person edited or another set's fit wrote, with a suffix for the copy and why."""
    found, report = {}, path.with_name(_REPORT)
    if _content(path).strip() and is_edited(_text(path)):
        found[path] = "edited", "had been edited."
    elif old and not is_fit_of(old, new.tolerances.goldens, new.rows, new.tolerances.fitted.columns):
        theirs = old.goldens or "other rows given in code"
        found[path] = "replaced", f"was fitted on {theirs}; give each golden set its own folder."
    if is_stamped(page := _text(report)) and is_edited(page.removesuffix(_COMMENT_END)):
        found[report] = "edited", "had been edited."
    return found


def _free_name(path: Path, suffix: str) -> Path:
    names = (path.with_name(f"{path.name}.{suffix}{number or ''}") for number in count())
    return next(name for name in names if not name.exists())


def _extend_ignore_file(path: Path) -> None:
    """Add the report to the user's own ``.gitignore``, unless that has a line about it, for or against."""
    try:
        lines = [line.strip().strip(b"!/*") for line in _content(path).splitlines()]
        if _REPORT.encode() not in lines:
            write_atomic(path, _content(path).removesuffix(b"\n") + b"\n" + _IGNORE.encode())
    except InputError:
        logging.getLogger("calibrate").warning("%s could not be written. Add %s to it.", path, _REPORT)
