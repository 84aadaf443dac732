"""A comparison of two runs as one page that needs no network."""

import base64
import io
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from calibrate.display import count
from calibrate.regression import words
from calibrate.regression.comparison import Comparison
from calibrate.report.drawing import COLOURS
from calibrate.report.html import templates

#: Past this many inputs the marks are small, and the SVG holds them as one image.
_CROWD = 500
_SIZE_INCHES = (9.5, 4.2)


def render_comparison(comparison: Comparison, old: str, new: str) -> str:
    """``old`` and ``new`` name the runs."""
    plot = base64.b64encode(_svg(comparison)).decode()
    page = templates().get_template("comparison.html")
    return page.render(comparison=comparison, old=old, new=new, words=words, plot=plot)


def plot_pairs(comparison: Comparison, ax: Axes) -> None:
    """Each input's chance of passing, new against old. Those under the diagonal fell."""
    moves = comparison.moves
    crowded = len(moves) > _CROWD
    points = np.array([(move.old_chance, move.new_chance) for move in moves])
    direction = np.array([np.sign(move.difference) * move.listed for move in moves])
    ax.axline((0, 0), slope=1, color=COLOURS["chance"], linewidth=1, zorder=0)
    for sign, name, colour, marker in (
        (0, "steady", "muted", "o"),
        (1, "rose", "pass", "^"),
        (-1, "fell", "fail", "v"),
    ):
        own = points[direction == sign]
        looks: dict[str, Any] = {
            "color": COLOURS[colour],
            "markersize": 2 if crowded else 6,
            "alpha": 0.7,
            "mew": 0,
        }
        ax.plot(*own.T, marker, label=f"{len(own):,} {name}", rasterized=crowded, **looks)
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel="Old run", ylabel="New run")
    ax.set_title("Each input's chance of passing", loc="left", fontweight="bold", pad=22)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="lower left", bbox_to_anchor=(-0.03, 0.98), ncols=3, frameon=False, handletextpad=0)


def plot_changes(comparison: Comparison, ax: Axes) -> None:
    """How the inputs' changes are spread, with their mean and its interval."""
    change = comparison.change
    edges = np.linspace(-102.5, 102.5, 42)
    ax.hist([move.difference * 100 for move in comparison.moves], edges.tolist(), color=COLOURS["chance"])
    low, high = change.interval
    ax.axvspan(low * 100, high * 100, color=COLOURS["pass"], alpha=0.2, linewidth=0, label="its interval")
    ax.axvline(change.mean * 100, color=COLOURS["pass"], label=f"mean {words.points(change.mean)}")
    ax.set(xlabel="Points of chance, new less old", ylabel="Inputs")
    ax.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    ax.set_title(
        f"The change in {count(len(comparison.moves), 'input')}", loc="left", fontweight="bold", pad=22
    )
    ax.legend(loc="lower left", bbox_to_anchor=(-0.02, 0.98), ncols=2, frameon=False, reverse=True)


def _svg(comparison: Comparison) -> bytes:
    file = io.BytesIO()
    plain = {"svg.hashsalt": "calibrate", "axes.spines.top": False, "axes.spines.right": False}
    with matplotlib.style.context(["default", plain]):
        figure = Figure(_SIZE_INCHES, layout="constrained")
        pairs, changes = figure.subplots(1, 2)
        plot_pairs(comparison, pairs)
        plot_changes(comparison, changes)
        figure.savefig(file, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return file.getvalue()
