"""Held-out accuracy against the share of rows that go to the second stage."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from calibrate.display import excerpt
from calibrate.report.figures.drawing import font, line, style, titles, write
from calibrate.report.look import COLOURS
from calibrate.report.shown import TradeOff

_ROOM = 0.04


def escalation_axes(trade_off: TradeOff, ax: Axes) -> None:
    style(ax)
    heights = [*(each.balanced_accuracy for each in trade_off.curve), *trade_off.interval]
    ax.set(xlim=(-_ROOM, 1 + _ROOM), ylim=(min(heights) - _ROOM, min(max(heights) + _ROOM, 1.015)))
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1])
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel("Rows escalated", **font())
    ax.set_ylabel("Balanced accuracy, held out", **font())


def draw_escalation(trade_off: TradeOff, ax: Axes) -> None:
    """The line is for bands of fixed widths. The mark is the fit's own choice, with its 95% interval."""
    name = excerpt(trade_off.metric, 20)
    titles(ax, f"Escalating to {name}", "From the rule alone (left) to the second stage alone (right)")
    shares, accuracies = zip(*trade_off.curve, strict=True)
    line(ax, shares, accuracies, "pass", linewidth=1.8, marker="o", ms=3.5)
    share, accuracy = trade_off.share or 0.0, trade_off.accuracy
    line(ax, [share, share], trade_off.interval, "fail", linewidth=1.2, marker="_", ms=7)
    line(ax, [share], [accuracy], "fail", marker="o", ms=11, mec=COLOURS["paper"], mew=2)
    chosen = f"chosen: {share:.0%} of rows" if trade_off.share is not None else "chosen: no band"
    side, gap = ("left", 0.03) if share < 0.5 else ("right", -0.03)
    write(ax, share + gap, trade_off.interval[0], chosen, "fail", ha=side, weight="bold")
