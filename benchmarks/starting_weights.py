"""Fit the weights that a blend starts from, on the committed score matrices of the public sets.

python benchmarks/starting_weights.py     # rewrites calibrate/optimizer/starting_weights.json

One weight for each scorer and compared field serves every set, as a logistic regression on standardised
scores. A set has only its own slope and cut, and each family of sets counts alike.
"""

import json
from collections import Counter
from functools import cache

import numpy as np
from protocol import FAMILIES, Scored
from scipy.optimize import minimize
from scipy.special import expit

from calibrate.optimizer import tuning
from calibrate.optimizer.blend import standardised
from calibrate.optimizer.priors import TABLE, Weights, table_keys
from calibrate.scorers import Metric
from calibrate.stats.rule import Shape

#: How firmly a weight is held to the usual one, and a set's slope to 1.
PULL, SLOPE_PULL = 0.6, 0.01
#: The log-odds that a weight of 1 gives a standard deviation.
SCALE = 2.0
#: No metric starts so low that it could never lead a panel of the user's own.
MIN_WEIGHT = 0.005


@cache
def tables_of(name: str) -> list[tuple[list[tuple[str, str]], np.ndarray, np.ndarray]]:
    """For the default panel, and the thorough one if it differs: keys, standardised scores and labels."""
    tables = {}
    for thorough in (False, True):
        sample = Scored.load(name, thorough=thorough, by_name=True).sample
        columns = [column for column in sample.columns if not column.blank]
        values = [
            Shape("logit" if column.probability else None).apply(sample.scores[column.name])
            * (-1 if column.direction == "lower" else 1)
            for column in columns
        ]
        scaled, _ = standardised(np.column_stack(values), sample.labels, columns)
        tables[len(columns)] = table_keys(columns), scaled, sample.labels
    return list(tables.values())


@cache
def fit_weights(without: str | None = None) -> Weights:
    """The table, from every set but those of the family ``without``."""
    names = [name for name, family in FAMILIES.items() if family != without]
    relatives = Counter(FAMILIES[name] for name in names)
    keys = sorted({key for name in names for columns, _, _ in tables_of(name) for key in columns})
    signed = [Metric.build(scorer).scorer.direction not in ("higher", "lower") for _, scorer in keys]
    # Nothing is expected of a metric with no good end, nor of tone where there is content to judge.
    aside = [field in ("output", "input") for field, _ in keys]
    usual = np.where(np.logical_or(signed, aside), 0, tuning.USUAL_WEIGHT)
    sets = []
    for name in names:
        for columns, scaled, labels in tables_of(name):
            balance = np.where(labels, 0.5 / labels.sum(), 0.5 / (~labels).sum())
            say = balance / relatives[FAMILIES[name]] ** 0.5 / len(tables_of(name))
            sets.append(([keys.index(key) for key in columns], SCALE * scaled, labels, say))

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, slopes, cuts = np.split(values, [len(keys), len(keys) + len(sets)])
        off = weights - usual
        total = PULL * off @ off + SLOPE_PULL * (slopes - 1) @ (slopes - 1)
        by_weight, by_slope, by_cut = 2 * PULL * off, 2 * SLOPE_PULL * (slopes - 1), np.zeros(len(sets))
        for index, (places, scaled, labels, say) in enumerate(sets):
            blend = scaled @ weights[places]
            odds = slopes[index] * blend - cuts[index]
            total += say @ np.logaddexp(0, np.where(labels, -odds, odds))
            error = say * (expit(odds) - labels)
            np.add.at(by_weight, places, slopes[index] * error @ scaled)
            by_slope[index] += error @ blend
            by_cut[index] -= error.sum()
        return total, np.concatenate([by_weight, by_slope, by_cut])

    start = np.repeat([tuning.USUAL_WEIGHT, 1, 0], [len(keys), len(sets), len(sets)])
    bounds = (
        [(None if is_signed else MIN_WEIGHT, None) for is_signed in signed]
        + [(0, None)] * len(sets)
        + [(None, None)] * len(sets)
    )
    found = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B", tol=1e-12).x
    table: dict[str, dict[str, float]] = {}
    for (field, scorer), weight in zip(keys, found, strict=False):
        table.setdefault(field, {})[scorer] = round(float(weight), 3)
    return table


def without_its_family(data: Scored) -> Scored:
    """The set, starting from weights that neither it nor its relatives had a part in."""
    return data.starting_from(fit_weights(without=FAMILIES[data.name]))


if __name__ == "__main__":
    TABLE.write_text(json.dumps(fit_weights(), indent=2) + "\n")
