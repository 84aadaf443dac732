"""Which metrics a fit tries."""

from collections.abc import Mapping, Sequence
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.scorers import Metric, table

COMPARING = (
    "embedding", "tfidf", "word_recall", "word_precision", "char_recall", "char_precision",
    "fuzzy", "numbers", "negation", "refusal", "words",
)  # fmt: skip
OUTPUT_ONLY = ("words", "sentences", "sentiment", "subjectivity", "refusal")
THOROUGH = ("entailment", "contradiction")


def choose_metrics(
    rows: Sequence[Row],
    names: Sequence[str] | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    thorough: bool = False,
) -> list[Metric]:
    """The named metrics; else those that the config describes; else a panel that suits the rows' fields."""
    settings = settings or {}
    chosen = list(names or settings or default_panel(rows)) + list(THOROUGH if thorough else ())
    chosen = [name if name in settings else _canonical(name) for name in chosen]
    if "blend" in chosen:
        raise InputError('"blend" is the name of a rule, not of a metric. Use --rule blend, or another name.')
    unfixed = [Metric.build(name, settings.get(name)) for name in dict.fromkeys(chosen)]
    return [metric.fixed_for(rows) for metric in unfixed]


def default_panel(rows: Sequence[Row]) -> tuple[str, ...]:
    return COMPARING if any(row.texts("reference") or row.texts("context") for row in rows) else OUTPUT_ONLY


def _canonical(name: str) -> str:
    return name.lower() if name.lower() in table.BUILT_IN else name
