"""The plots. Each draws a computed result on the Axes that it is given. Sizes are in points."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from calibrate.display import count, excerpt
from calibrate.fitting.metric_result import MetricResult
from calibrate.report.figures.drawing import HAIRLINE, font, line, note, style, titles, write
from calibrate.report.look import COLOURS, bounds_text, score_limits
from calibrate.report.shown import WHOLE_RULE, FitPlots

# The small curves stand in a grid. Each is a unit square, with room beside it and for its name above.
_CELL_WIDTH, _CELL_HEIGHT = 1.22, 1.3
_CELL_NAME = 17
_MOST_COLUMNS = 5


# Each label has a strip of the score plot: a swarm of marks under a heading. These are shares of its height.
_STRIP, _HEADING, _SWARM_HALF_WIDTH = 0.5, 0.1, 0.17
_SWARM_BINS = 52
_SWARM_HEIGHT = 186
#: Past this many rows the marks are small, and an SVG holds them as one image, which keeps the report light.
_CROWD = 300


def new_axes() -> Axes:
    """For a notebook or a script, which pyplot shows."""
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def plot_roc(metric: MetricResult, ax: Axes) -> None:
    """A metric's ROC curve, with its threshold marked."""
    roc_axes(ax)
    draw_roc(metric, ax)


def plot_scores(metric: MetricResult, ax: Axes) -> None:
    """A strip of dots for each label, with crosses for the rows that are misjudged."""
    score_axes(ax)
    draw_scores(metric, ax)


def roc_axes(ax: Axes) -> None:
    """What every ROC plot has."""
    style(ax)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
    ax.set_xlabel("Bad outputs let through (false-pass rate, FPR)", **font())
    ax.set_ylabel("Good outputs passed (TPR)", **font())
    line(ax, [0, 1], [0, 1], "chance", dashes=(4, 4))


def draw_roc(metric: MetricResult, ax: Axes) -> None:
    title = f"{_name(metric)}: ROC curve"
    if metric.auc is None or metric.auc_interval is None:
        titles(ax, title, f"No curve: no {'passing' if len(metric.failing) else 'failing'} row has a score")
        return
    low, high = metric.auc_interval
    subtitle = {
        "high": f"AUC {metric.auc:.2f} (95% interval {low:.2f} to {high:.2f})",
        "low": f"AUC {metric.auc:.2f}. Low scores pass, so read it as {1 - metric.auc:.2f}",
        "band": f"A band passes, which the AUC ({metric.auc:.2f}) does not measure",
    }
    titles(ax, title, subtitle[metric.side])
    line(ax, *metric.roc(), "pass", linewidth=1.8)
    if metric.bounds:
        _dot(ax, *metric.point, size=11)
        note(ax, 0.97, 0.17, f"● threshold {bounds_text(metric.bounds)}", "fail", weight="bold")
        note(ax, 0.97, 0.11, f"false passes: {metric.false_pass:,} of {len(metric.failing):,}")
        note(ax, 0.97, 0.05, f"false fails: {metric.false_fail:,} of {len(metric.passing):,}")
    else:
        x, y = (0.05, 0.91) if _area(metric) < 0.5 else (0.97, 0.05)
        note(ax, x, y, metric.note or "no threshold", "muted", weight="bold")


def curves_grid(fit: FitPlots) -> tuple[list[MetricResult], int, int]:
    """The results that have a curve, the rule's first, and the grid's columns and rows."""
    curved = [metric for metric in fit.metrics if metric.auc is not None]
    curved.sort(key=lambda metric: metric.name not in fit.in_rule)
    columns = min(max(len(curved), 1), _MOST_COLUMNS)
    return curved, columns, max(math.ceil(len(curved) / columns), 1)


def plot_all_roc(fit: FitPlots, ax: Axes) -> None:
    """A small ROC curve for each metric, since a dozen in one chart cannot be told apart."""
    curved, columns, rows = curves_grid(fit)
    ax.set_axis_off()
    ax.set(xlim=(-0.05, _MOST_COLUMNS * _CELL_WIDTH - 0.1), ylim=(-0.05 - (rows - 1) * _CELL_HEIGHT, 1.25))
    axes = "Across: bad outputs let through. Up: good outputs passed. The rule's metrics are bold."
    titles(ax, "ROC curves on the golden rows", axes if curved else "No curves: no row is labelled fail")
    for place, metric in enumerate(curved):
        left, bottom = place % columns * _CELL_WIDTH, -(place // columns) * _CELL_HEIGHT
        is_in_rule, (bad, good) = metric.name in fit.in_rule, metric.roc()
        line(ax, left + np.array([0, 1, 1, 0, 0, 1]), bottom + np.array([0, 1, 0, 0, 1, 1]), "frame")
        colour, width, weight = ("pass", 1.8, "bold") if is_in_rule else ("muted", 1.2, "normal")
        line(ax, left + bad, bottom + good, colour, linewidth=width, label=metric.name)
        if metric.bounds:
            _dot(ax, left + metric.point[0], bottom + metric.point[1], size=7)
        write(ax, left, bottom + 1.07, excerpt(metric.name, _CELL_NAME), size=8, weight=weight)
        area = "a band" if metric.side == "band" else f"area {_area(metric):.2f}"
        write(ax, left + 0.96, bottom + 0.06, area, "muted", size=8, ha="right")


def score_axes(ax: Axes) -> None:
    """What every plot of scores has."""
    style(ax)
    ax.set(ylim=(0, 1), yticks=[])
    ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.ticklabel_format(axis="x", scilimits=(-3, 6))


def draw_scores(metric: MetricResult, ax: Axes) -> None:
    low, high = score_limits(metric)
    ax.set_xlim(low, high)
    asides = [f"{count(metric.unscored, 'row')} unscored"] if metric.unscored else []
    if metric.stopped.any():
        asides.append("□ fails another part of the rule")
    if metric.escalated.any():
        asides.append("◇ decided by the second stage")
    ax.set_xlabel(f"Score ({'; '.join(asides)})" if asides else "Score", **font())

    subtitle = "Not in the rule" if metric.labels.all() else f"No threshold: {metric.note or 'no separation'}"
    if bounds := metric.bounds:
        subtitle = f"Threshold {bounds_text(bounds)}; the blue range passes"
        cuts = {side: np.clip(cut, low, high) for side, cut in bounds.to_table().items()}
        left, right = cuts.get("min", low), cuts.get("max", high)
        ax.add_artist(Rectangle((left, 0), right - left, 1, color=COLOURS["pass"], alpha=0.12, linewidth=0))
        for cut in cuts.values():
            line(ax, [cut, cut], [0, 1], "ink", linewidth=1.35, solid_capstyle="butt")
    titles(ax, f"{_name(metric)}: scores", subtitle)
    _strip(metric, ax, "pass")
    _strip(metric, ax, "fail")


def _strip(metric: MetricResult, ax: Axes, label: str) -> None:
    good = label == "pass"
    in_strip = (metric.labels == good) & ~np.isnan(metric.outcomes) & ~np.isnan(metric.scores)
    top = 1 if good else _STRIP
    rows = len(metric.scores)
    size = 6.75 if rows <= 80 else 4.5 if rows <= _CROWD else 2.7

    low, high = ax.get_xlim()
    x = metric.scores[in_strip].clip(low, high)
    y = top - (_STRIP + _HEADING) / 2 + _swarm(x, (low, high), size / _SWARM_HEIGHT)
    wrong = (metric.outcomes[in_strip] != good) & bool(metric.bounds)
    for chosen, look in (
        (~wrong, {"marker": "o", "ms": size, "mew": 0, "alpha": 0.75}),
        (wrong, {"marker": "x", "ms": size, "mew": size / 4}),
        (metric.stopped[in_strip], {"marker": "s", "ms": size * 1.6, "mew": HAIRLINE, "mfc": "none"}),
        (metric.escalated[in_strip], {"marker": "D", "ms": size * 1.4, "mew": HAIRLINE, "mfc": "none"}),
    ):
        if chosen.any():
            line(ax, x[chosen], y[chosen], label, linestyle="", rasterized=rows > _CROWD, **look)

    heading = Rectangle(
        (low, top - _HEADING), high - low, _HEADING, color=COLOURS["heading"], lw=0, zorder=2.1
    )
    ax.add_artist(heading)
    baseline = top - 0.68 * _HEADING
    judged = len(metric.passing if good else metric.failing)
    note(ax, 0.015, baseline, f"{judged:,} labelled {label}", label, weight="bold")
    if metric.bounds and judged:
        errors = metric.false_fail if good else metric.false_pass
        one, many = ("false fail", "false fails") if good else ("false pass", "false passes")
        note(ax, 0.985, baseline, f"{errors:,} {one if errors == 1 else many} (×)", label)


def _swarm(scores: np.ndarray, limits: tuple[float, float], dot: float) -> np.ndarray:
    """Offsets that stack close scores side by side, so that the strip is thickest where most of them are."""
    low, high = limits
    offsets = np.zeros(len(scores))
    bins = ((scores - low) / (high - low) * _SWARM_BINS).astype(int)
    sizes = np.bincount(bins)
    shuffle = np.random.default_rng(0).permutation
    for index in np.flatnonzero(sizes > 1):
        size = sizes[index]
        half = min(dot * (size - 1) / 2, _SWARM_HALF_WIDTH * math.sqrt(size / sizes.max()))
        offsets[bins == index] = shuffle(np.linspace(-half, half, size))
    return offsets


def _name(metric: MetricResult) -> str:
    if not metric.stands_alone and metric.name != WHOLE_RULE:
        return f"{excerpt(metric.name, 15)}, {WHOLE_RULE}"
    return excerpt(metric.name, 28)


def _area(metric: MetricResult) -> float:
    """The area under the curve as it is drawn."""
    return 1 - (metric.auc or 0) if metric.side == "low" else metric.auc or 0


def _dot(ax: Axes, x: float, y: float, size: float) -> None:
    line(ax, [x], [y], "fail", marker="o", ms=size, mec=COLOURS["paper"], mew=size / 5.5, clip_on=False)
