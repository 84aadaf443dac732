"""Folds that keep each input's rows together and spread both labels."""

import numpy as np


def assign_folds(labels: np.ndarray, groups: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """A fold number for each row. Groups go, in random order, to the fold shortest of their labels."""
    size = int(groups.max()) + 1
    passing = (np.bincount(groups[labels], minlength=size) / max(labels.sum(), 1)).tolist()
    failing = (np.bincount(groups[~labels], minlength=size) / max((~labels).sum(), 1)).tolist()
    held = [[0.0, 0.0] for _ in range(folds)]
    fold_of = np.zeros(size, dtype=int)
    for group in rng.permutation(size).tolist():
        good, bad = passing[group], failing[group]
        crowding = [(p * good + f * bad, p + f) for p, f in held]
        fold_of[group] = fold = crowding.index(min(crowding))
        held[fold][0] += good
        held[fold][1] += bad
    return fold_of[groups]


def effective_count(groups: np.ndarray) -> float:
    """How many independent rows these are worth, taking rows of one input to be correlated by a half."""
    if not len(groups):
        return 0.0
    sizes = np.bincount(groups)
    typical_size = (sizes * sizes).sum() / len(groups)
    return float(len(groups) / (1 + (typical_size - 1) / 2))
