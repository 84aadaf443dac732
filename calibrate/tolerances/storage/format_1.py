"""The migration of format 1 as the first release wrote it: no options, no criteria, and a wider seal.

Each part is applied where it is needed and not on loading, because recovering options builds every scorer.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from calibrate.errors import CalibrateError
from calibrate.goldens import Row
from calibrate.scorers import Metric
from calibrate.stats.rule import Rule
from calibrate.tolerances.storage.evidence import Evidence, seal

Signature = Mapping[str, Any]

# The first release's default panels, its --thorough, its model and its objectives' words.
_PANELS = (
    "embedding tfidf key_recall key_precision char_recall char_precision fuzzy numbers wrong_number negation "
    "refusal words",
    "words sentences sentiment warmth subjectivity refusal",
    "words sentences sentiment warmth subjectivity refusal on_topic",
)
_THOROUGH = {"entailment", "contradiction"}
_MODEL = "Xenova/all-MiniLM-L6-v2"
_GOALS = {"best accuracy": "accuracy", "best F1": "f1"}
_NUMBERS = {
    "max_false_pass": (r"at most (\S+)% false passes", 100),
    "max_false_fail": (r"at most (\S+)% false fails", 100),
    "confidence": (r"with (\S+)% confidence", 100),
    "cost_ratio": (r"weighing (\S+) times", 1),
}
# What a fit finds out for itself.
_PINNED = ("version", "revision", "source")


def fit_options(fitted: Evidence, rule: Rule, signatures: Mapping[str, Signature]) -> dict[str, Any]:
    """The options of a fit: those that it stored, or else those that would lead to its rule and metrics."""
    if fitted.options is not None:
        return fitted.options
    options: dict[str, Any] = {"seed": fitted.seed or 0, "tags": fitted.tags}
    options["rule"] = rule.kind if rule.kind in ("best", "all") else None
    options["objective"] = _GOALS.get(fitted.objective or "")
    for key, (pattern, whole) in _NUMBERS.items():
        if number := re.search(pattern, fitted.objective or ""):
            options[key] = round(float(number[1]) / whole, 10)
    shaped = {term.name for term in rule.terms if term.name != term.metric}
    signatures = {name: signature for name, signature in signatures.items() if name not in shaped}
    usual_model = signatures.get("embedding", {}).get("model", _MODEL) == _MODEL
    if usual_model and any(signatures.keys() - _THOROUGH == set(panel.split()) for panel in _PANELS):
        return options | {"thorough": signatures.keys() >= _THOROUGH}
    return options | {"metrics": {name: _given(name, signature) for name, signature in signatures.items()}}


def rows_as_fitted(fitted: Evidence, rows: Sequence[Row]) -> Sequence[Row]:
    """The golden rows as the fit's digest covers them. The first release read no criteria."""
    return [replace(row, labels={}) for row in rows] if fitted.options is None else rows


def scorer_seal(signature: Signature) -> str:
    """The first release's seal of a metric, which also covered settings that change no score."""
    return seal(signature)


def _given(name: str, signature: Signature) -> dict[str, Any]:
    """The settings of a signature that the metric's name alone would not give."""
    try:
        usual = {"against": "reference"} | Metric.build(name).signature()
    except CalibrateError:
        usual = {}
    return {key: value for key, value in signature.items() if key not in _PINNED and usual.get(key) != value}
