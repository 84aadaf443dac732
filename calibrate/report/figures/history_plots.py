"""The figures of a suite's accepted baselines, from the first to the last."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from calibrate.regression.history.log import Record
from calibrate.report.comparison_page import svg_of
from calibrate.report.look import COLOURS

_TITLES = {"pass_rate": "Pass rate", "latency": "Mean latency, in seconds", "cost": "Mean cost of an output"}
_SIZE_INCHES = (4.2, 2.9)
#: Past this many baselines, the marks are small.
_CROWD = 40


def history_plots(records: Sequence[Record]) -> list[bytes]:
    """An SVG for each figure that two or more baselines have."""
    names = [name for name in _TITLES if sum(getattr(each, name) is not None for each in records) > 1]
    return [svg_of(partial(plot_history, records, name), _SIZE_INCHES) for name in names]


def plot_history(records: Sequence[Record], name: str, ax: Axes) -> None:
    """The line of pass rates breaks where the rule or the inputs changed."""
    points = [(n, getattr(each, name), each) for n, each in enumerate(records, 1)]
    points = [point for point in points if point[1] is not None]
    colour = COLOURS["pass"]
    for _, stretch in groupby(points, key=lambda point: name == "pass_rate" and point[2].rule_and_inputs):
        numbers, values, _ = zip(*stretch, strict=True)
        size = 2 if len(points) > _CROWD else 5
        ax.plot(numbers, values, "o-", color=colour, markersize=size)
    if anchors := [(n, value) for n, value, each in points if each.is_anchor]:
        ax.plot(*zip(*anchors, strict=True), "o", color=COLOURS["ink"], markersize=11, fillstyle="none")
    ax.set(xlabel="Baseline", xlim=(0.5, len(records) + 0.5))
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    values = [value for _, value, _ in points]
    if name == "pass_rate":
        ax.set_ylim(max(min(values) - 0.1, -0.03), min(max(values) + 0.1, 1.03))
        ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    else:
        ax.set_ylim(0, max(values) * 1.15 or 1)
    ax.set_title(_TITLES[name], loc="left", fontweight="bold")
