"""Which metrics a fit tries."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from calibrate.errors import InputError
from calibrate.fitting.classes import are_classes
from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING
from calibrate.goldens.conversation import given_sources
from calibrate.goldens.labels import USUAL_WORDS
from calibrate.scorers import Metric, registry
from calibrate.scorers.custom.column import Column
from calibrate.scorers.language import language_warning, many_are_foreign
from calibrate.scorers.matching.final_answer import has_final_answers
from calibrate.scorers.structure.reading import Form, expected_calls, form_of
from calibrate.text.calls import are_calls
from calibrate.text.formats import json_
from calibrate.text.words import count_words

_LOG = logging.getLogger("calibrate")

#: Each metric's settings, by its name.
Panel = dict[str, dict[str, Any]]

# The parts of the default panel, by what the rows have.
SIMILARITY = ("embedding", "tfidf")
WITH_REFERENCE = (
    "key_recall", "key_precision", "completeness", "char_recall", "fuzzy",
    "numbers", "wrong_number", "negation",
)  # fmt: skip
WITH_CONTEXT = ("unsupported", "weakest_claim", "support", "wrong_details")
CONTEXT_ONLY = ("key_recall", "key_precision")
OUTPUT_ONLY = ("sentences", "warmth", "subjectivity")
EVERY_OUTPUT = ("sentiment", "politeness", "refusal", "words", "wording")
#: Two outputs of one input share the question's words and differ in their asides, which mislead these.
NOT_WITH_APPROVED = ("tfidf", "char_recall", "fuzzy", "numbers")
THOROUGH = ("entailed", "contradicted")

# Metrics of the default panel that are a scorer with settings.
PRESETS: Panel = {"on_topic": {"scorer": "embedding", "against": "input"}}

#: A field is read when at least this share of the rows has it. A metric that scores fewer cannot compete.
_ENOUGH = 0.5
_ROWS_READ = 200
#: From this many words, a context's embedding takes a fifth of a fit's time, and no blend keeps it.
_LONG_CONTEXT = 150


def choose_metrics(
    rows: Sequence[Row],
    names: Sequence[str] | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    thorough: bool = False,
    warn: Callable[[str], None] = _LOG.warning,
    *,
    approved: bool = False,
) -> list[Metric]:
    """The named metrics; else those that the config describes; else a panel that suits the rows' fields.

    ``approved`` says that the rows' references are approved answers.
    """
    if not names and not settings:
        names = _score_columns(rows)
        settings = None if names else default_panel(rows, approved=approved)
    metrics = [metric.fixed_for(rows) for metric in build_metrics(names or settings, settings, thorough)]
    if warning := language_warning(metrics, rows):
        warn(warning)
    return metrics


def build_metrics(
    names: Any, settings: Mapping[str, Mapping[str, Any]] | None, thorough: bool
) -> list[Metric]:
    """Metrics for names, or for functions, each once."""
    tables = PRESETS | {name: {**PRESETS.get(name, {}), **table} for name, table in (settings or {}).items()}
    metrics: dict[str, tuple[Any, Metric]] = {}
    for name in [*names, *(THOROUGH if thorough else ())]:
        spelled = name if name in tables or callable(name) else registry.spelled(str(name))
        if spelled == "blend":
            raise InputError(
                '"blend" is the name of a rule, not of a metric. Use --rule blend, or another name.'
            )
        metric = Metric.build(spelled, tables.get(spelled))
        if metrics.setdefault(metric.name, (spelled, metric))[0] != spelled:
            raise InputError(
                f'two metrics are both called "{metric.name}". Give each function a name of its own.'
            )
    return [metric for _, metric in metrics.values()]


def default_panel(rows: Sequence[Row], *, approved: bool = False) -> Panel:
    """Metrics for every field that the rows have, less those that do not suit their form or language."""
    if not approved and are_classes(rows):
        return {"equals": {}}
    form = _reference_form(rows)
    if form == "sql":
        return {"fields": {}, "sql_similarity": {}}
    if form == "calls":
        return {"fields": {}, "tool_match": {}} | _reply_panel(rows)
    return _text_panel(rows, approved, has_json_references=form == "json")


def _reference_form(rows: Sequence[Row]) -> Form | None:
    """What most references are written in, if not prose."""
    compared = [row for row in rows if row.texts("reference") or expected_calls(row)][:_ROWS_READ]
    forms = Counter(map(form_of, compared))
    return next((form for form, total in forms.items() if 2 * total > len(compared)), None)


def _reply_panel(rows: Sequence[Row]) -> Panel:
    """Metrics for what an agent said beside its calls. None of them reads calls as a reference."""
    if 2 * sum(bool(row.output.strip()) and not are_calls(row.output) for row in rows) <= len(rows):
        return {}
    if all(expected_calls(row) and not any(map(are_calls, row.texts("reference"))) for row in rows):
        return _text_panel(rows)
    panel = _text_panel([replace(row, reference=None) for row in rows])
    kept = (*WITH_CONTEXT, *OUTPUT_ONLY, *EVERY_OUTPUT)
    return {name: {"against": "context"} if name in WITH_CONTEXT else {} for name in panel if name in kept}


def _text_panel(rows: Sequence[Row], approved: bool = False, *, has_json_references: bool = False) -> Panel:
    structured = _json_panel(rows, has_json_references)
    names = [*_comparing(rows, prose=not structured), *(("sentiment",) if structured else EVERY_OUTPUT)]
    panel: Panel = {name: {} for name in names} | structured
    if "on_topic" in panel:
        panel["tfidf"] = {"against": "input"}
    if not many_are_foreign(rows):
        unsuited = NOT_WITH_APPROVED if approved and not structured else ()
        return {name: table for name, table in panel.items() if name not in unsuited}
    # The embedding stays: it is weaker in another language, but not blind.
    kept = [name for name in panel if name in ("embedding", "on_topic") or not _is_english_only(name)]
    if "wrong_details" in panel:
        kept.append("numbers")
    return {name: panel.get(name, {}) for name in kept}


def _score_columns(rows: Sequence[Row]) -> list[str]:
    """The metrics of rows that have numbers and no text."""
    if any(row.output.strip() for row in rows):
        return []
    names = {name for row in rows for name in (*row.scores, *row.extra)}.difference(BOOKKEEPING)
    # A column of verdicts in words may be a copy of the labels, so it is read only when it is named.
    verdicts = {name for row in rows for name, value in row.extra.items() if _is_a_verdict(value)}
    numeric = (Column(column=name) for name in sorted(names - verdicts))
    return [
        f"column:{each.column}"
        for each in numeric
        if 2 * sum(score.value is not None for score in each.score(rows)) > len(rows)
    ]


def _is_a_verdict(value: Any) -> bool:
    is_word = isinstance(value, str) and not any(map(str.isdigit, value))
    return is_word and USUAL_WORDS.knows(value) and USUAL_WORDS.read(value) is not None


def _comparing(rows: Sequence[Row], prose: bool) -> list[str]:
    """Where some rows have a reference and others a context, each is compared with what it has."""
    if not any(row.texts("reference") or row.texts("context") for row in rows):
        with_inputs = ("on_topic", "tfidf") if _share(rows, "input") >= _ENOUGH else ()
        # Tools' results are a context, but a rule that read them could not score a row that has none.
        with_results = WITH_CONTEXT if prose and all(map(given_sources, rows)) else ()
        return [*with_inputs, *with_results, *(OUTPUT_ONLY if prose else ())]
    references, contexts = _share(rows, "reference"), _share(rows, "context")
    names = ["tfidf"] if not references and _has_long_contexts(rows) else [*SIMILARITY]
    if references and not prose:
        names += ["numbers"]
    elif references:
        names += WITH_REFERENCE
    if references == 1 and prose and has_final_answers(rows):
        names += ["final_answer"]
    if contexts:
        names += [*WITH_CONTEXT, *(CONTEXT_ONLY if prose else ())]
    return names


def _has_long_contexts(rows: Sequence[Row]) -> bool:
    lengths = [sum(map(count_words, row.texts("context"))) for row in rows]
    return median(lengths) >= _LONG_CONTEXT


def _json_panel(rows: Sequence[Row], has_json_references: bool) -> Panel:
    """The JSON metrics, if most good outputs are JSON. A code fence is allowed if a good one has it."""
    good = [row for row in rows if row.label != "fail"][:_ROWS_READ]
    outputs = [row.output for row in good if json_.is_record(row.output)]
    if 2 * len(outputs) <= len(good):
        return {}
    settings = {} if all(output.lstrip().startswith(("{", "[")) for output in outputs) else {"extract": True}
    if not has_json_references:
        return {"json": settings}
    return {"json": settings, "json_similarity": settings, "fields": {"extract": bool(settings)}}


def _share(rows: Sequence[Row], field: str) -> float:
    return sum(bool(row.texts(field)) for row in rows) / max(len(rows), 1)


def _is_english_only(name: str) -> bool:
    return Metric.build(name).scorer.english_only
