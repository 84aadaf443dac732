"""Keeping one wild value from deciding a mean or a spread."""

import numpy as np

#: The bulk of the values is all but this share at each end.
_TAIL = 0.1
#: A value is held within this many of the bulk's widths of it.
_FENCE = 0.5


def winsorised(values: np.ndarray) -> np.ndarray:
    """The values, or each column of them, with outliers clipped to a fence on either side of the bulk."""
    if len(values) < 4:
        return values
    ordered, tail = np.sort(values, axis=0), max(1, int(_TAIL * len(values)))
    low, high = ordered[tail], ordered[-1 - tail]
    # Where the bulk is one value, as with a rare flag, only a lone extreme can be told from the signal.
    flat = low == high
    low, high = np.where(flat, ordered[1], low), np.where(flat, ordered[-2], high)
    margin = np.where(low == high, np.inf, _FENCE * high - _FENCE * low)
    return np.clip(values, low - margin, high + margin)
