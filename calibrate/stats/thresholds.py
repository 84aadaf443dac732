"""Where to cut: exactly, or on smoothed counts, and how far the cut moves when the labels are resampled."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from calibrate.stats.bounds import Bounds
from calibrate.stats.outliers import winsorised
from calibrate.stats.sweep import Sweep

#: From counts of false passes and false fails to their cost.
Loss = Callable[[np.ndarray, np.ndarray], np.ndarray]
Side = Literal["min", "max"]

_TIE = 1e-12
# A band must gain 10 points of balanced accuracy over one bound, and each side must stop two bad rows.
_BAND_GAIN, _BAND_ROWS = 0.2, 2
_BAND_CANDIDATES = 200
# A smoothed cut blurs each score by this many standard deviations at this many rows, and less with more.
_BLUR, _BLUR_ROWS, _BLUR_DECAY = 1.2, 25, 0.4
# It tries about this many gaps, and this many points between the labels' means.
_GRID_GAPS, _GRID_POINTS = 60, 41
# A gap within this share of the blur counts as close to it.
_NEAR = 0.2
# A threshold's range comes from this many resamples, over about this many gaps at most.
_RESAMPLES, _RESAMPLED_GAPS = 200, 5000


class Cut(NamedTuple):
    bounds: Bounds
    loss: float


def errors(sweep: Sweep, side: Side) -> tuple[np.ndarray, np.ndarray]:
    """False passes and false fails for a bound in each gap."""
    if side == "min":
        return sweep.failing - sweep.failing_under, sweep.passing_under
    return sweep.failing_under, sweep.passing - sweep.passing_under


def separates(sweep: Sweep, side: Side) -> bool:
    """Whether any bound on this side passes good rows more often than bad ones."""
    lead = sweep.failing_under * sweep.passing - sweep.passing_under * sweep.failing
    return bool((lead > 0 if side == "min" else lead < 0).any())


def cheapest(sweep: Sweep, side: Side, losses: np.ndarray) -> Cut:
    """The bound at the midpoint of the gap with the least loss; of equals, the widest gap."""
    tied = np.flatnonzero(losses <= losses.min() + _TIE)
    gap = int(tied[np.argmax(sweep.above[tied] - sweep.below[tied])])
    return Cut(Bounds(**{side: sweep.cut(gap)}), float(losses[gap]))


def one_bound(sweep: Sweep, side: Side, loss: Loss) -> Cut | None:
    """The exact best bound, or ``None`` if none does better than chance."""
    return cheapest(sweep, side, loss(*errors(sweep, side))) if separates(sweep, side) else None


def band_or_bound(sweep: Sweep, loss: Loss) -> Cut | None:
    """Two bounds where bad rows clearly lie on both sides, else the better single one."""
    singles = [cut for side in ("min", "max") if (cut := one_bound(sweep, side, loss))]
    single = min(singles, key=lambda cut: cut.loss, default=None)
    if single is None or single.loss < _BAND_GAIN - _TIE:
        return single
    low, high = _band_edges(sweep, "min")[:, None], _band_edges(sweep, "max")[None, :]
    if not (low < high).any():
        return single
    false_pass = np.maximum(sweep.failing_under[high] - sweep.failing_under[low], 0)
    false_fail = np.minimum(
        sweep.passing_under[low] + sweep.passing - sweep.passing_under[high], sweep.passing
    )
    losses = np.where(low < high, loss(false_pass, false_fail), np.inf)
    first, second = np.unravel_index(np.argmin(losses), losses.shape)
    if losses[first, second] > single.loss - _BAND_GAIN + _TIE:
        return single
    return Cut(Bounds(sweep.cut(low[first, 0]), sweep.cut(high[0, second])), float(losses[first, second]))


def _band_edges(sweep: Sweep, side: Side) -> np.ndarray:
    """The gaps that could be this edge of a band, least overlap first."""
    false_pass, false_fail = errors(sweep, side)
    gaps = np.flatnonzero(sweep.failing - false_pass >= _BAND_ROWS)
    overlap = false_pass[gaps] * sweep.passing + false_fail[gaps] * sweep.failing
    return gaps[np.argsort(overlap, kind="stable")[:_BAND_CANDIDATES]]


def smoothed_minimum(scores: np.ndarray, labels: np.ndarray, sweep: Sweep, loss: Loss) -> Cut:
    """A lower bound chosen as if each score were a little uncertain.

    With few labels the exact cut chases single rows. The blur narrows as labels grow.
    """
    from scipy.special import ndtr

    false_pass, false_fail = errors(sweep, "min")
    losses = loss(false_pass, false_fail)
    scores = winsorised(scores)
    passing, failing = scores[labels], scores[~labels]
    blur = _BLUR * (_BLUR_ROWS / len(scores)) ** _BLUR_DECAY * np.sqrt((passing.var() + failing.var()) / 2)
    if not blur or not separates(sweep, "min"):
        return cheapest(sweep, "min", losses)
    step = max(1, len(sweep.below) // _GRID_GAPS)
    between = np.linspace(failing.mean(), passing.mean(), _GRID_POINTS)
    grid = np.concatenate(((sweep.below[::step] + sweep.above[::step]) / 2, between))[:, None]
    blurred = loss(ndtr((failing - grid) / blur).sum(axis=1), ndtr((grid - passing) / blur).sum(axis=1))
    at = float(grid[np.argmin(blurred), 0])
    # Of the gaps close by, the best on the rows themselves. A clean split always counts as close.
    distance = np.maximum(sweep.below - at, at - sweep.above)
    near = np.flatnonzero((distance <= max(distance.min(), _NEAR * blur)) | (false_pass + false_fail == 0))
    gap = int(near[np.lexsort((distance[near], losses[near].round(9)))[0]])
    margin = (sweep.above[gap] - sweep.below[gap]) / 10
    at = float(np.clip(at, sweep.below[gap] + margin, sweep.above[gap] - margin))
    return Cut(Bounds(min=sweep.cut(gap, at, slack=0.05)), float(losses[gap]))


def resampled_range(
    sweep: Sweep, side: Side, loss: Loss, rng: np.random.Generator
) -> tuple[float, float] | None:
    """The span of the gaps that hold 95% of the best cuts, over bootstrap samples of each label."""
    if not len(sweep.below) or not sweep.passing or not sweep.failing:
        return None
    draws, step = _RESAMPLES, 1 + len(sweep.below) // _RESAMPLED_GAPS

    def under(total: int, counts: np.ndarray) -> np.ndarray:
        shares = np.diff(counts[::step], prepend=0, append=total) / total
        return rng.multinomial(total, shares, size=draws).cumsum(axis=1)[:, :-1]

    passing, failing = under(sweep.passing, sweep.passing_under), under(sweep.failing, sweep.failing_under)
    counts = (sweep.failing - failing, passing) if side == "min" else (failing, sweep.passing - passing)
    losses = loss(*counts)
    gaps = step * np.sort(np.argmin(losses + _TIE * rng.random(losses.shape), axis=1))
    return float(sweep.below[gaps[draws // 40]]), float(sweep.above[gaps[-1 - draws // 40]])
