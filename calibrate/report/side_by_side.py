"""Several candidates as one page that needs no network."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from calibrate.regression.limits.words import amount
from calibrate.report.comparison_page import page_parts, svg_of
from calibrate.report.figures.drawing import font
from calibrate.report.html import templates
from calibrate.report.look import COLOURS
from calibrate.suites import reports as suite_reports
from calibrate.suites.candidates import reports
from calibrate.suites.candidates.table import Candidates, Line

_NAME_CHARACTERS = 26
_WIDTH_INCHES, _FRAME_INCHES, _ROW_INCHES = 4.2, 0.9, 0.55
_LOOKS = {None: ("muted", "s"), 0: ("pass", "o"), 1: ("fail", "X")}
_UNDECIDED = ("ink", "D")


def render_candidates(tables: Sequence[Candidates]) -> str:
    """For each suite: the table, its plot, and each candidate's own comparison."""
    bodies, styles = {}, None
    for table in tables:
        for result in table.results:
            if found := result.outcome.comparison:
                bodies[table.suite, result.name], styles = page_parts(
                    found, Path(table.old), Path(result.name)
                )
    plots = {table.suite: _plots(table) for table in tables}
    page = templates().get_template("candidates.html")
    return page.render(
        tables=tables, plots=plots, bodies=bodies, styles=styles, reports=reports, words=suite_reports.WORDS
    )


def _plots(table: Candidates) -> list[bytes]:
    lines = table.lines
    plots: list[Callable[[Axes], None]] = []
    if any(line.change for line in lines):
        plots.append(partial(plot_figures, lines, "change", "Change from the old run, in points"))
    if not table.has_pass_rate and any(line.changed for line in lines):
        plots.append(partial(plot_changed, lines))
    for name in ("latency", "cost"):
        if any(getattr(line, name) is not None for line in lines):
            plots.append(partial(plot_usage, lines, name))
    return [svg_of(plot, (_WIDTH_INCHES, _FRAME_INCHES + _ROW_INCHES * len(lines))) for plot in plots]


def plot_figures(lines: Sequence[Line], name: str, title: str, ax: Axes) -> None:
    """Each candidate's figure with its interval, beside a tick where an unchanged run would be."""
    labels = []
    for row, line in enumerate(lines):
        figure, (colour, marker) = getattr(line, name), _LOOKS.get(line.status, _UNDECIDED)
        unchanged = line.by_chance * 100 if name == "changed" else 0
        ax.plot([unchanged] * 2, [row - 0.2, row + 0.2], color=COLOURS["chance"], linewidth=1.5)
        if figure:
            ax.plot([end * 100 for end in figure.interval], [row, row], color=COLOURS[colour], linewidth=2)
        if figure or line.status is None:
            ax.plot(figure.value * 100 if figure else 0, row, marker, color=COLOURS[colour], markersize=8)
        status = "" if line.status is None else suite_reports.WORDS[line.status]
        labels.append(f"{status}, reviewed" if figure and figure.source in ("people", "judge") else status)
    _frame(ax, lines, labels, title)


def plot_changed(lines: Sequence[Line], ax: Axes) -> None:
    """The old run has no row, since a model that samples differs from itself too."""
    candidates = [line for line in lines if line.status is not None]
    plot_figures(candidates, "changed", "Answers that say something else, %", ax)
    ax.set_xlabel("A tick marks what sampling alone explains")


def plot_usage(lines: Sequence[Line], name: str, ax: Axes) -> None:
    values = [getattr(line, name) for line in lines]
    colours = [COLOURS["chance" if line.status is None else "muted"] for line in lines]
    ax.barh(range(len(lines)), [value or 0 for value in values], 0.3, color=colours)
    ax.set_xlim(left=0)
    ax.xaxis.set_major_formatter(lambda value, _: amount(name, value) if value else "0")
    labels = ["not given" if value is None else amount(name, value) for value in values]
    _frame(ax, lines, labels, "Mean latency" if name == "latency" else "Mean cost of an output")


def _frame(ax: Axes, lines: Sequence[Line], labels: Sequence[str], title: str) -> None:
    """Names stand over their rows, which leaves the plot its width on a phone."""
    across = ax.get_yaxis_transform()
    for row, (line, label) in enumerate(zip(lines, labels, strict=True)):
        ax.text(0, row - 0.28, _shortened(line.name), transform=across, **font(size=10.5))
        ax.text(1, row - 0.28, label, transform=across, ha="right", **font("muted", 10))
    ax.set(ylim=(len(lines) - 0.6, -0.7), yticks=[])
    ax.spines["left"].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.set_title(title, loc="left", fontweight="bold")


def _shortened(name: str) -> str:
    half = _NAME_CHARACTERS // 2
    return name if len(name) <= _NAME_CHARACTERS else f"{name[: half - 1]}…{name[-half:]}"
