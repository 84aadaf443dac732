"""Held-out accuracy against the share of rows that go to the second stage."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from calibrate.display import excerpt
from calibrate.fitting.result import Calibration
from calibrate.report import second_stage
from calibrate.report.drawing import COLOURS, font, line, style, titles, write

_ROOM = 0.04


def has_plot(calibration: Calibration) -> bool:
    """Where nearly all rows of a label were picked by their scores, accuracy is unmeasured."""
    second = calibration.second_stage
    return bool(second and second.curve) and not math.isnan(calibration.held_out.balanced_accuracy)


def escalation_axes(calibration: Calibration, ax: Axes) -> None:
    assert calibration.second_stage
    style(ax)
    heights = [
        *(each.balanced_accuracy for each in calibration.second_stage.curve),
        *calibration.held_out.interval,
    ]
    ax.set(xlim=(-_ROOM, 1 + _ROOM), ylim=(min(heights) - _ROOM, min(max(heights) + _ROOM, 1.015)))
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1])
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel("Rows escalated", **font())
    ax.set_ylabel("Balanced accuracy, held out", **font())


def draw_escalation(calibration: Calibration, ax: Axes) -> None:
    """The line is for bands of fixed widths. The mark is the fit's own choice, with its 95% interval."""
    assert calibration.second_stage
    name, held_out = excerpt(calibration.second_stage.metric.name, 20), calibration.held_out
    titles(ax, f"Escalating to {name}", "From the rule alone (left) to the second stage alone (right)")
    shares, accuracies = zip(*calibration.second_stage.curve, strict=True)
    line(ax, shares, accuracies, "pass", linewidth=1.8, marker="o", ms=3.5)
    share, accuracy = second_stage.share(calibration), held_out.balanced_accuracy
    line(ax, [share, share], held_out.interval, "fail", linewidth=1.2, marker="_", ms=7)
    line(ax, [share], [accuracy], "fail", marker="o", ms=11, mec=COLOURS["paper"], mew=2)
    chosen = f"chosen: {share:.0%} of rows" if calibration.tolerances.rule.stage else "chosen: no band"
    side, gap = ("left", 0.03) if share < 0.5 else ("right", -0.03)
    write(ax, share + gap, held_out.interval[0], chosen, "fail", ha=side, weight="bold")
