"""A comparison of two runs as one page that needs no network."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from calibrate.display import count
from calibrate.regression import words
from calibrate.regression.comparison import Comparison
from calibrate.report.differences import with_middle_cut
from calibrate.report.html import templates
from calibrate.report.look import COLOURS
from calibrate.report.structure import MOST_FIELDS, changed_structure
from calibrate.runs.fields import field_rows

#: Past this many inputs the marks are small, and the SVG holds them as one image.
_CROWD = 500
_MOST_TAGS = 50
#: Each plot is narrow enough to be read on a phone, where they stand one above the other.
_SIZE_INCHES = (4.2, 3.9)
#: In the report's colours, which the page swaps in dark mode.
_STYLE = {
    "svg.hashsalt": "calibrate",
    "svg.fonttype": "none",
    "font.size": 11,
    "axes.titlesize": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": COLOURS["frame"],
    **dict.fromkeys(("text.color", "axes.labelcolor"), COLOURS["ink"]),
    **dict.fromkeys(("xtick.color", "ytick.color"), COLOURS["muted"]),
}
_LEGEND: dict[str, Any] = {"loc": "lower left", "frameon": False, "columnspacing": 0.8, "fontsize": 10}


def render_comparison(comparison: Comparison, old: Path, new: Path) -> str:
    """``old`` and ``new`` are the runs' files."""
    plots = [svg_of(partial(plot, comparison)) for plot in _plots(comparison)]
    names = (old.name, new.name) if old.name != new.name else (str(old), str(new))
    page = templates().get_template("comparison.html")
    return page.render(
        comparison=comparison,
        old=names[0],
        new=names[1],
        plots=plots,
        most_tags=_MOST_TAGS,
        words=words,
        fields=field_rows(words.field_columns(comparison), MOST_FIELDS),
        changed_structure=changed_structure,
        with_middle_cut=with_middle_cut,
    )


def page_parts(comparison: Comparison, old: Path, new: Path) -> tuple[Markup, Markup]:
    """The body of its page and the styles, for a page that holds several."""
    page = render_comparison(comparison, old, new)
    body, styles = (page.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0] for tag in ("body", "style"))
    return Markup(body), Markup(styles)


def _plots(comparison: Comparison) -> list[Callable[[Comparison, Axes], None]]:
    if not comparison.has_pass_rate:
        return [plot_agreement] if comparison.runs.spreads else []
    if len(comparison.inputs) <= len(comparison.unasked):
        return []
    return [plot_pairs, plot_changes] if comparison.knows_change else [plot_pairs]


def plot_agreement(comparison: Comparison, ax: Axes) -> None:
    """With no rule: how near the new answers are to the old ones, and how near those are to each other."""
    runs = (
        ("old samples", "chance", [row for each in comparison.inputs for row in each.old]),
        ("new answers", "pass", [row for each in comparison.inputs for row in each.new]),
    )
    for offset, (name, colour, rows) in zip((-0.04, 0.04), runs, strict=True):
        if shares := [row.agreement for row in rows if row.agreement is not None]:
            counts, edges = np.histogram(shares, bins=5, range=(0, 1))
            ax.bar(edges[:-1] + 0.1 + offset, counts / len(shares), 0.08, color=COLOURS[colour], label=name)
    ax.set(xlim=(0, 1), xlabel="Share of the old key words", ylabel="Answers")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_title("How near the answers are", loc="left", fontweight="bold", pad=24)
    ax.legend(bbox_to_anchor=(-0.03, 0.98), ncols=2, **_LEGEND)


def plot_pairs(comparison: Comparison, ax: Axes) -> None:
    """Each input's chance of passing, new against old. Those under the diagonal fell."""
    inputs = [each for each in comparison.inputs if not each.unasked]
    crowded = len(inputs) > _CROWD
    points = np.array([(each.old_chance, each.new_chance) for each in inputs])
    direction = np.array([each.direction for each in inputs])
    ax.axline((0, 0), slope=1, color=COLOURS["chance"], linewidth=1, zorder=0)
    for sign, name, colour, marker in (
        (0, "steady", "muted", "o"),
        (1, "rose", "pass", "^"),
        (-1, "fell", "fail", "v"),
    ):
        group = points[direction == sign]
        looks: dict[str, Any] = {
            "color": COLOURS[colour],
            "markersize": 2 if crowded else 7,
            "alpha": 0.7,
            "mew": 0,
        }
        ax.plot(*group.T, marker, label=f"{len(group):,} {name}", rasterized=crowded, **looks)
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="Old run", ylabel="New run")
    ax.set_title("Each input's chance of passing", loc="left", fontweight="bold", pad=24)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1])
        axis.set_major_formatter(PercentFormatter(1))
    ax.legend(bbox_to_anchor=(-0.06, 0.98), ncols=3, handletextpad=0, **_LEGEND)


def plot_changes(comparison: Comparison, ax: Axes) -> None:
    """How the inputs' changes are spread, with their mean and its interval."""
    change = comparison.change
    edges = np.linspace(-102.5, 102.5, 42)
    ax.hist([each.difference * 100 for each in comparison.inputs], edges.tolist(), color=COLOURS["chance"])
    low, high = change.interval
    ax.axvspan(low * 100, high * 100, color=COLOURS["pass"], alpha=0.2, linewidth=0, label="its interval")
    ax.axvline(change.mean * 100, color=COLOURS["pass"], label=f"mean {words.points(change.mean)}")
    ax.set(xlabel="Points of chance, new less old", ylabel="Inputs")
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    title = f"The change in {count(len(comparison.inputs), 'input')}"
    ax.set_title(title, loc="left", fontweight="bold", pad=24)
    ax.legend(bbox_to_anchor=(-0.03, 0.98), ncols=2, reverse=True, **_LEGEND)


def svg_of(plot: Callable[[Axes], None], inches: tuple[float, float] = _SIZE_INCHES) -> bytes:
    file = io.BytesIO()
    with matplotlib.style.context(["default", _STYLE]):
        figure = Figure(inches, layout="constrained")
        ax = figure.subplots()
        plot(ax)
        metadata = {"Title": ax.get_title("left"), "Date": None, "Creator": None}
        figure.savefig(file, format="svg", dpi=150, transparent=True, metadata=metadata)
    return file.getvalue()
