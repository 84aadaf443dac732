"""What the plots and the pages around them share: colours, sizes and signs. It needs no Matplotlib."""

from typing import NamedTuple

import numpy as np

from calibrate.fitting.metric_result import MetricResult
from calibrate.stats.bounds import Bounds

#: Every colour of the plots. The hues are Okabe and Ito's, and none carries a meaning alone.
COLOURS = {
    "paper": "#ffffff",
    "ink": "#1c2430",
    "muted": "#566070",
    "chance": "#a9b1bc",
    "frame": "#c5ccd5",
    "grid": "#e3e7ec",
    "heading": "#f1f3f6",
    "pass": "#0072b2",
    "fail": "#c45500",
}
# The limits of what Matplotlib can scale an axis to.
_LARGEST, _SMALLEST, _FINEST_SHARE = 1e305, 1e-280, 1e-12


class Frame(NamedTuple):
    """The picture's size, and the plot's place in it from the upper left, in points."""

    width: float
    height: float
    left: float
    top: float
    plot_width: float
    plot_height: float


SCORES_FRAME = Frame(345, 270, 15, 43.5, 315, 186)


def bounds_text(bounds: Bounds | None) -> str:
    return with_signs(str(bounds)) if bounds else "none"


def with_signs(text: str) -> str:
    return text.replace(">=", "≥").replace("<=", "≤")


def score_limits(metric: MetricResult) -> tuple[float, float]:
    """The ends of the score axis: a margin round the scores and the threshold."""
    cuts = list(metric.bounds.to_table().values()) if metric.bounds else []
    values = np.concatenate([metric.scores[~np.isnan(metric.scores)], cuts]).clip(-_LARGEST, _LARGEST)
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    if low == high:
        margin = max(abs(low) / 10, 0.5)
    else:
        margin = max((high - low) / 20, abs(high) * _FINEST_SHARE, _SMALLEST)
    return low - margin, high + margin
