"""``fit`` and its result."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibrate.errors import InputError, nearest
from calibrate.fitting.job import last_fit, resumed
from calibrate.fitting.kept import Options
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.pipeline import calibrate
from calibrate.fitting.result import Calibration
from calibrate.fitting.suite import RuleName, load_suite
from calibrate.goldens import Row
from calibrate.importers.read import GoldenSet, as_rows, read_goldens
from calibrate.optimizer.objective import Goal
from calibrate.report.summary import summarise
from calibrate.tolerances import Check, Tolerances
from calibrate.user_code import name_of, require_storable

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
        from calibrate.report.folder import save_fit

        path = Path(out) / "tolerances.toml"
        save_fit(self._calibration, path)
        return path

    def plot_roc(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """One metric's ROC curve with its threshold marked, or with no name, all the curves."""
        from calibrate.report.figures import plots
        from calibrate.report.shown import FitPlots

        ax = ax or plots.new_axes()
        if metric is None:
            plots.plot_all_roc(FitPlots.of(self._calibration), ax)
        else:
            plots.plot_roc(self._metric(metric), ax)
        return ax

    def plot_scores(self, metric: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """The two labels' scores with the threshold drawn; with no name, the rule's."""
        from calibrate.report.figures import plots

        ax = ax or plots.new_axes()
        plots.plot_scores(self._metric(metric), ax)
        return ax

    def _metric(self, name: str | None) -> MetricResult:
        from calibrate.report.shown import WHOLE_RULE, plotted

        known = {metric.name: metric for metric in reversed(plotted(self._calibration))}
        name = name or (WHOLE_RULE if WHOLE_RULE in known else next(iter(self.tolerances.rule.bounds)))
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
    escalate: str | Callable[..., Any] | None = None,
    config: str | Path | Mapping[str, Any] | None = None,
    checks: Sequence[Check | str | Mapping[str, Any]] | None = None,
    objective: Goal | None = None,
    cost_ratio: float | None = None,
    max_false_pass: float | None = None,
    max_false_fail: float | None = None,
    confidence: float | None = None,
    tags: Sequence[str] | str | None = None,
    probes: bool = True,
    seed: int | None = None,
    out: str | Path | None = None,
    fresh: bool = False,
) -> FitResult:
    """Tune thresholds on labelled rows: a golden set or its path, plain dicts, or a DataFrame.

    The keywords are the flags of ``calibrate fit``, and win over the config's. ``checks`` are added to the
    config's. Nothing is written unless ``out`` names a folder. A fit of the same set that is there already
    passes on the options that are not given, unless ``fresh`` is true. A list, even an empty one, replaces
    that fit's. ``escalate`` is a metric, or a function from a row to a number from 0 to 1, that decides the
    rows near the cut.
    """
    suite = load_suite(config)
    if out is not None and callable(escalate):
        require_storable(name_of(escalate))
    keys = {
        "rule": rule,
        "escalate": escalate,
        "thorough": thorough,
        "objective": objective,
        "cost_ratio": cost_ratio,
        "max_false_pass": max_false_pass,
        "max_false_fail": max_false_fail,
        "confidence": confidence,
        "seed": seed,
        "tags": _listed(tags) or None,
        "probes": probes and suite.probes,
        "panel": _listed(metrics) or None,
    }
    if isinstance(rows, str | Path):
        known = None
    else:
        known = rows if isinstance(rows, GoldenSet) else GoldenSet(as_rows(rows, every_row=False))
    path = Path(str(rows)) if known is None else known.path
    old = None if out is None or fresh else last_fit(Path(out) / "tolerances.toml", path, known or ())
    if old and known is not None:
        old.fitted = replace(old.fitted, reading={})  # these rows have been read already
    lists = {"checks": checks, "tags": tags, "panel": metrics}
    replaced = [key for key in lists if lists[key] is not None or _has_key(config, key)]
    suite, reading, kept = resumed(old, suite, Options(keys, _listed(checks), replaced=replaced))
    if kept:
        logging.getLogger("calibrate").warning("Kept from the last fit: %s (fresh=True forgets these).", kept)
    goldens = read_goldens(path, **reading) if known is None else known
    result = FitResult(calibrate(goldens, suite, old.baseline if old else None))
    if out is not None:
        result.save(out)
    return result


def _has_key(config: object, key: str) -> bool:
    """A config in code, unlike a file, leaves no record by which a refit could follow its edits."""
    return isinstance(config, Mapping) and key in config


def _listed(items: Any) -> list[Any]:
    """One item may stand for a list of it."""
    return [items] if isinstance(items, str | Check | Mapping) or callable(items) else list(items or ())
