"""``fit`` and its result."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibrate.errors import CalibrateError, InputError, nearest
from calibrate.files import is_edited, write_atomic, write_if_changed
from calibrate.fitting.pipeline import calibrate
from calibrate.fitting.result import Calibration, MetricResult
from calibrate.fitting.suite import RuleName, load_suite
from calibrate.goldens import Row
from calibrate.importers.read import GoldenSet, as_rows, read_goldens
from calibrate.optimizer.objective import Goal
from calibrate.report.summary import summarise
from calibrate.tolerances import Check, Tolerances
from calibrate.tolerances.evidence import mark
from calibrate.tolerances.loading import read_tolerances

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FitResult:
    """The tuned tolerances, and the evidence for them."""

    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration

    @property
    def tolerances(self) -> Tolerances:
        return self._calibration.tolerances

    def summary(self) -> dict[str, Any]:
        """What ``calibrate fit --json`` prints."""
        return summarise(self._calibration)

    def save(self, out: str | Path) -> Path:
        """Write ``tolerances.toml``, ``report.html`` and ``figures/`` into a folder; returns the first."""
        path = Path(out) / "tolerances.toml"
        save_fit(self._calibration, path)
        return path

    def plot_roc(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """One metric's ROC curve with its threshold marked, or with no name, all the curves."""
        from calibrate.report import plots

        ax = ax or plots.new_axes()
        if metric is None:
            plots.plot_all_roc(self._calibration, ax)
        else:
            plots.plot_roc(self._metric(metric), ax)
        return ax

    def plot_scores(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The two labels' scores with the threshold drawn; with no name, the rule's."""
        from calibrate.report import plots

        ax = ax or plots.new_axes()
        plots.plot_scores(self._metric(metric or next(iter(self.tolerances.rule.bounds))), ax)
        return ax

    def _metric(self, name: str) -> MetricResult:
        from calibrate.report.shown import plotted

        known = {metric.name: metric for metric in reversed(plotted(self._calibration))}
        if name not in known:
            raise InputError(f'"{name}" was not in the fit.{nearest(name, known)} It has {", ".join(known)}.')
        return known[name]

    def __rich_console__(self, *_: Any) -> Any:
        from calibrate.report.terminal import render

        return render(self._calibration)

    def __str__(self) -> str:
        from io import StringIO

        from rich.console import Console

        page = StringIO()
        Console(file=page, width=110, color_system=None, force_jupyter=False).print(self)
        return "\n".join(line.rstrip() for line in page.getvalue().splitlines())

    def __repr__(self) -> str:
        return f"FitResult(status={self._calibration.held_out.status!r}, rule={str(self.tolerances.rule)!r})"

    def _repr_html_(self) -> str:
        from calibrate.report.html import render_notebook

        return render_notebook(self._calibration)


def fit(
    rows: Iterable[Row | Mapping[str, Any]] | str | Path,
    *,
    metrics: Sequence[str | Callable[..., Any]] | str | None = None,
    thorough: bool | None = None,
    rule: RuleName | None = None,
    config: str | Path | Mapping[str, Any] | None = None,
    checks: Sequence[Check | str | Mapping[str, Any]] = (),
    objective: Goal | None = None,
    cost_ratio: float | None = None,
    max_false_pass: float | None = None,
    max_false_fail: float | None = None,
    confidence: float | None = None,
    tags: Sequence[str] | str = (),
    probes: bool = True,
    seed: int | None = None,
    out: str | Path | None = None,
) -> FitResult:
    """Tune thresholds on labelled rows: a golden set or its path, plain dicts, or a DataFrame.

    The keywords are the flags of ``calibrate fit``, and win over the config's. ``checks`` stands for
    ``--add-check``. Nothing is written unless ``out`` names a folder.
    """
    suite = load_suite(config)
    suite = suite.overridden(
        rule=rule,
        thorough=thorough,
        objective=objective,
        cost_ratio=cost_ratio,
        max_false_pass=max_false_pass,
        max_false_fail=max_false_fail,
        confidence=confidence,
        seed=seed,
        tags=_listed(tags) or None,
        probes=probes and suite.probes,
        panel=_listed(metrics) or None,
        checks=_listed(checks),
    )
    if isinstance(rows, str | Path):
        rows = read_goldens(rows)
    result = FitResult(
        calibrate(rows if isinstance(rows, GoldenSet) else GoldenSet(as_rows(rows, every_row=False)), suite)
    )
    if out is not None:
        result.save(out)
    return result


def _listed(items: Any) -> list[Any]:
    """One item may stand for a list of it."""
    return [items] if isinstance(items, str | Check | Mapping) or callable(items) else list(items or ())


def save_fit(calibration: Calibration, path: Path) -> None:
    """Write the tolerances at ``path``, and the report and figures beside them."""
    from calibrate.report.figure_files import render_figures
    from calibrate.report.html import render_html

    # Everything is drawn before anything is written, so that a failure leaves earlier results whole.
    figures = render_figures(calibration)
    report = render_html(calibration, figures)
    _keep_if_not_ours(path, calibration)
    _drop_old_figures(path, keep=figures)
    for name, content in figures.items():
        write_if_changed(path.parent / "figures" / name, content)
    write_if_changed(path.parent / "report.html", report)
    calibration.tolerances.save(path)


def _is_same_set(old: Tolerances, calibration: Calibration) -> bool:
    new = calibration.tolerances
    if (old.fitted.hash, old.fitted.columns) == (new.fitted.hash, new.fitted.columns):
        return True
    if old.goldens or new.goldens:
        return old.goldens == (new.goldens and new.goldens.resolve())
    # Rows given in code have no path, and the file knows only those that its rule misjudged.
    return any(mark(row) in old.fitted.misjudged for row in calibration.rows)


def _keep_if_not_ours(path: Path, calibration: Calibration) -> None:
    """Only an untouched fit of the same golden set is replaced without a word and a copy."""
    if not path.is_file():
        return
    content, theirs = path.read_bytes(), None
    with suppress(CalibrateError):
        old = read_tolerances(path)
        theirs = None if _is_same_set(old, calibration) else old.goldens or "other rows given in code"
    if is_edited(content.decode(errors="replace")):
        suffix, cause, advice = "edited", "had been edited", "Put your own checks in a --config file."
    elif theirs:
        suffix, cause, advice = "replaced", f"was fitted on {theirs}", "Give each golden set its own folder."
    else:
        return
    copies = (path.with_name(f"{path.name}.{suffix}{number or ''}") for number in range(10**6))
    copy = next(copy for copy in copies if not copy.exists())
    write_atomic(copy, content)
    logging.getLogger("calibrate").warning("%s %s, and is kept as %s. %s", path, cause, copy.name, advice)


def _drop_old_figures(tolerances: Path, keep: Iterable[str]) -> None:
    """Remove the plots of the last fit's metrics, which would otherwise pass for this one's."""
    from calibrate.report.figure_files import file_stems

    with suppress(CalibrateError, OSError):
        old = read_tolerances(tolerances)
        stems = file_stems([*(clause.name for clause in old.rule.clauses if clause.blended), *old.thresholds])
        drawn = {
            f"{plot}_{stem}.{form}" for stem in stems for plot in ("roc", "scores") for form in ("png", "svg")
        }
        for name in drawn.difference(keep):
            (tolerances.parent / "figures" / name).unlink(missing_ok=True)
