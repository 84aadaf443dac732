"""The sentence that costs a row most on the clause at issue, found by scoring the row again without it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from rapidfuzz import fuzz, process, utils

from calibrate.evidence.words import Span
from calibrate.goldens.row import Row
from calibrate.scorers import Metric, Scorer, registry
from calibrate.scorers.pairs import PairScorer
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import Clause
from calibrate.text.replies.answer import reply_of
from calibrate.text.words import sentences
from calibrate.tolerances import Tolerances, Verdict
from calibrate.tolerances.verdict import Finding

#: A longer text is tried in so many runs of sentences, and the worst run then in its own.
_MOST_TRIED = 8
#: Scoring a longer row many times would hold up the fit.
_MOST_CHARACTERS = 50_000
_NO_GAIN = 1e-9
#: From 0 to 100.
_LEAST_LIKENESS = 70


class Blame(NamedTuple):
    #: The name of the clause or check.
    finding: str
    #: A sentence of the output, or one of a reference that the output leaves out.
    field: Literal["output", "reference"]
    span: Span
    #: Which of the row's references it is in.
    reference: int = 0


def blame_of(verdict: Verdict, tolerances: Tolerances) -> Blame | None:
    """For the first failed finding that a sentence explains; if none failed, for one that should have."""
    found = (_blame(verdict, finding, tolerances) for finding in _at_issue(verdict))
    return next(filter(None, found), None)


def _at_issue(verdict: Verdict) -> list[Finding]:
    required = [finding for finding in verdict.findings if finding.required and finding.value is not None]
    if failed := [finding for finding in required if not finding.passed]:
        return failed
    labelled = [finding for finding in required if verdict.row.labels.get(finding.name) == "fail"]
    others = [finding for finding in required if not finding.fixed and finding.name not in verdict.row.labels]
    return labelled or others


def _blame(verdict: Verdict, finding: Finding, tolerances: Tolerances) -> Blame | None:
    if finding.second_stage:
        return _named(verdict.row, finding)
    if finding.fixed:
        metrics = {check.name: check.metric for check in tolerances.checks if check.name == finding.name}
        clause = Clause.on(finding.name, finding.bounds)
    else:
        clause = next(clause for clause in tolerances.rule.clauses if clause.name == finding.name)
        metrics = {term.metric: tolerances.thresholds[term.metric].metric for term in clause.terms}
    quick = {name: metric for name, metric in metrics.items() if _is_quick(metric)}
    # A model is too slow to ask again. Where one objects most, it has named the sentence.
    return _named(verdict.row, finding) or _costliest(verdict, clause, quick)


def _is_quick(metric: Metric) -> bool:
    """Whether it is built in, reads the row's texts, and needs no model."""
    name = registry.spelled(metric.scorer_name)
    is_built_in = name in registry.BUILT_IN and name not in registry.GROUPS["Your own"]
    return is_built_in and type(metric.scorer).prefetch is Scorer.prefetch


def _costliest(verdict: Verdict, clause: Clause, metrics: Mapping[str, Metric]) -> Blame | None:
    """The sentence whose removal from the output, or addition from a reference, helps the clause most."""
    row = verdict.row
    texts = (row.output, *row.texts("reference"), *row.texts("context"))
    if not metrics or sum(map(len, texts)) > _MOST_CHARACTERS:
        return None

    def margin(output: str) -> float:
        shaped = {term.name: verdict.scores.get(term.name) for term in clause.terms}
        for term in (term for term in clause.terms if term.metric in metrics):
            value = metrics[term.metric].score([replace(row, output=output)])[0].value
            shaped[term.name] = None if value is None else term.shape.apply(value)
        return -float("inf") if None in shaped.values() else _margin(clause.weigh(shaped), clause.bounds)

    def margin_after(blame: Blame) -> float:
        start, end = blame.span
        if blame.field == "output":
            return margin(row.output[:start] + row.output[end:])
        return margin(f"{row.output}\n{row.texts('reference')[blame.reference][start:end]}")

    scorers = [metric.scorer for metric in metrics.values()]
    reads_reference = any(isinstance(one, PairScorer) and one.field_of(row) == "reference" for one in scorers)
    tried: dict[Blame, float] = {}
    for candidates in _candidates(row, clause.name, reads_reference):
        while len(candidates) > _MOST_TRIED:
            size = -(-len(candidates) // _MOST_TRIED)
            runs = [candidates[at : at + size] for at in range(0, len(candidates), size)]
            candidates = max(runs, key=lambda run: margin_after(_spanning(run)))
        tried |= {blame: margin_after(blame) for blame in candidates}
        # The reference's own words help almost any output, so they are not tried if a removal is enough.
        if not verdict.passed and max(tried.values(), default=-1) >= 0:
            break
    best = max(tried, key=tried.__getitem__, default=None)
    return best if best and tried[best] > margin(row.output) + _NO_GAIN else None


def _candidates(row: Row, name: str, reads_reference: bool) -> Iterator[list[Blame]]:
    """The sentences of the reply, and of each reference."""
    reply_at = max(row.output.rfind(reply_of(row.output)), 0)
    yield [Blame(name, "output", span) for span in _sentence_spans(row.output, reply_at)]
    for at, reference in enumerate(row.texts("reference")[:_MOST_TRIED] if reads_reference else ()):
        yield [Blame(name, "reference", span, at) for span in _sentence_spans(reference)]


def _spanning(run: list[Blame]) -> Blame:
    return run[0]._replace(span=(run[0].span[0], run[-1].span[1]))


def _sentence_spans(text: str, end: int = 0) -> Iterator[Span]:
    for sentence in sentences(text[end:]):
        start = text.index(sentence, end)
        end = start + len(sentence)
        yield start, end


def _margin(value: float, bounds: Bounds) -> float:
    """How far inside its bounds a value lies. It is negative outside them."""
    sides = bounds.to_table()
    return min(value - sides.get("min", -float("inf")), sides.get("max", float("inf")) - value)


def _named(row: Row, finding: Finding) -> Blame | None:
    """Where the sentence that the scorer named stands, in the output or else in a reference."""
    if span := _find(finding.sentence, row.output):
        return Blame(finding.name, "output", span)
    for at, reference in enumerate(row.texts("reference")):
        if span := _find(finding.sentence, reference):
            return Blame(finding.name, "reference", span, at)
    return None


def _find(sentence: str, text: str) -> Span | None:
    """The closest sentence of the text, since a scorer reads it without its Markdown and citations."""
    spans = list(_sentence_spans(text)) if sentence else []
    written = [text[start:end] for start, end in spans]
    found = process.extractOne(
        sentence, written, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=_LEAST_LIKENESS
    )
    return spans[found[2]] if found else None
