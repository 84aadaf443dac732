"""The weights that a blend starts from.

Twenty-five labels cannot find a dozen weights from nothing, so they only choose among these and move them.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from calibrate.optimizer import tuning
from calibrate.optimizer.sample import ScoreColumn

#: Written by benchmarks/starting_weights.py: for each field that an output is compared with, by scorer.
TABLE = Path(__file__).with_name("starting_weights.json")
Weights = Mapping[str, Mapping[str, float]]


class Moments(NamedTuple):
    """What the labels say of standardised metrics."""

    #: The metrics' covariances with each other, and with the label.
    gram: np.ndarray
    signal: np.ndarray
    #: By how much a passing row leads a failing one, with a line for each such pair.
    leads: np.ndarray
    #: The number of rows in a balanced sample that says as much.
    rows: float


def table_keys(columns: Sequence[ScoreColumn]) -> list[tuple[str, str]]:
    """Tone counts for little beside a reference or a context, and is all there is without one."""
    compared = any(column.against in ("reference", "context") for column in columns)
    return [
        (column.against or ("output" if compared else "output alone"), column.scorer) for column in columns
    ]


def with_starts(columns: Sequence[ScoreColumn], weights: Weights | None = None) -> list[ScoreColumn]:
    """The columns with their weights from a table, by default the one fitted on the public sets."""
    table = _fitted() if weights is None else weights
    keyed = zip(columns, table_keys(columns), strict=True)
    return [replace(column, start=table.get(field, {}).get(scorer)) for column, (field, scorer) in keyed]


def against_approved(column: ScoreColumn) -> ScoreColumn:
    """The table's references are too short to show what a contradicted figure says of two whole outputs."""
    return replace(column, start=None) if column.scorer == "wrong_number" else column


@cache
def _fitted() -> Weights:
    return json.loads(TABLE.read_text(encoding="utf-8"))


def starting_weights(moments: Moments, columns: Sequence[ScoreColumn]) -> np.ndarray:
    """A few priors, averaged by how well each explains the labels.

    The likeliest beforehand is the usual shares. The others give one metric half of the blend, or all.
    """
    shares, alone = prior_shares(columns), np.eye(len(columns))
    surprises = _surprises(columns, shares)
    usual = shares if shares.any() else np.full(len(columns), 1 / len(columns))
    priors = np.vstack([usual, alone, (alone + usual) / 2])
    belief = np.concatenate(([1 - surprises.sum()], surprises / 2, surprises / 2))
    # Where the labels chose a metric's good end, they will seem to bear out any prior that leans on it.
    guessed = np.array([not column.one_sided and column.start is None for column in columns])
    belief /= tuning.GUESS_ODDS ** ((priors @ guessed) ** 2 / (priors * priors).sum(axis=1))
    slope, explained = _explained(moments, priors)
    unexplained = np.maximum(1 - explained, tuning.MIN_UNEXPLAINED)
    evidence = np.log(belief) - tuning.TEMPER * moments.rows / 2 * np.log(unexplained)
    chance = np.exp(evidence - evidence.max())
    averaged = (chance / chance.sum() * np.maximum(slope, tuning.MIN_SLOPE)) @ priors
    unexpected = np.array([not column.one_sided for column in columns]) * (1 - usual / tuning.SURE_SHARE)
    return averaged - tuning.ENTRY_COST * unexpected.clip(0)


def prior_shares(columns: Sequence[ScoreColumn]) -> np.ndarray:
    """Each metric's share of the blend, before any label is seen.

    Those that the table lacks have one vote for each family, so that near copies cannot outvote the rest.
    """
    unlisted = Counter(_family(column) for column in columns if column.start is None)

    def share(column: ScoreColumn) -> float:
        if column.blank:
            return 0.0
        if column.start is not None:
            return max(column.start, 0.0)
        if not column.one_sided:
            return tuning.OPEN_WEIGHT
        vote = tuning.VERDICT_WEIGHT if column.family in tuning.VERDICT_FAMILIES else tuning.USUAL_WEIGHT
        return vote / unlisted[_family(column)]

    shares = np.array([share(column) for column in columns])
    blank = np.array([column.blank for column in columns])
    shares = shares / (shares.sum() or 1.0) + tuning.BLANK_WEIGHT * blank
    return shares / (shares.sum() or 1.0)


def _family(column: ScoreColumn) -> tuple[str, str | None]:
    return column.family or column.name, column.against


def _surprises(columns: Sequence[ScoreColumn], shares: np.ndarray) -> np.ndarray:
    """For each metric, the chance that it matters far more than its share."""
    odds = np.array([tuning.PARAPHRASE_ODDS if column.family == "meaning" else 1.0 for column in columns])
    odds = odds + tuning.SHARE_ODDS * shares
    return tuning.SURPRISE * odds / odds.sum()


def _explained(moments: Moments, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each prior, the slope of the labels on its score, and the share of their variance explained."""
    from scipy.special import ndtri

    covariance = np.maximum(priors @ moments.signal, 0)
    slope = covariance / ((priors @ moments.gram) * priors).sum(axis=1).clip(1e-12)
    # The share is also read from the AUC, which a skewed score does not distort.
    wins = np.sign(moments.leads @ priors.T).sum(axis=0).clip(0) / (len(moments.leads) + 1)
    gap = 2**0.5 * ndtri((1 + wins) / 2)
    return slope, (slope * covariance + gap**2 / (4 + gap**2)) / 2
