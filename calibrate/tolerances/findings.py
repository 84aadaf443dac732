"""One row's scores held against a clause of the rule, with the reason for a miss."""

from collections.abc import Iterator, Mapping, Sequence

from calibrate.display import number
from calibrate.scorers.base import Score
from calibrate.stats.rule import Clause, Rule, Term
from calibrate.tolerances.verdict import Finding

_MOST_CULPRITS = 3
#: A metric is named when it costs the blend at least this share of what the worst one does.
_CULPRIT_SHARE = 0.25


def rule_findings(
    rule: Rule, scores: Mapping[str, Sequence[Score]], rows: int
) -> Iterator[tuple[dict[str, float | None], list[Finding]]]:
    """For each of that many rows, the values of the rule's terms and a finding for each clause."""
    shaped = {
        term.name: scores.get(term.name) or [term_score(term, score) for score in scores[term.metric]]
        for term in rule.terms
    }
    for index in range(rows):
        of_row = {name: column[index] for name, column in shaped.items()}
        values = {name: score.value for name, score in of_row.items()}
        yield values, [clause_finding(clause, of_row) for clause in rule.clauses]


def term_score(term: Term, score: Score) -> Score:
    """A metric's score in the shape that the term reads it."""
    return score if score.value is None else score.changed(term.shape.apply(score.value), score.reason)


def clause_finding(clause: Clause, scores: Mapping[str, Score]) -> Finding:
    """``scores`` are shaped, and named as the terms are."""
    if not clause.blended:
        score = scores[clause.name]
        return Finding(clause.name, score.value, clause.bounds, score.reason, sentence=score.sentence)
    values: dict[str, float] = {}
    for term in clause.terms:
        value, reason = scores[term.name]
        if value is None:
            return Finding(clause.name, None, clause.bounds, f"{term.name} has no score ({reason})")
        values[term.name] = value
    total = clause.weigh(values)
    if clause.bounds.contains(total):
        return Finding(clause.name, total, clause.bounds, scale=clause.shown_scale)
    culprits = _culprits(clause, values)
    detail = _explained(clause, culprits, values, scores)
    sentence = scores[culprits[0]].sentence if culprits else ""
    return Finding(clause.name, total, clause.bounds, detail, scale=clause.shown_scale, sentence=sentence)


def _culprits(clause: Clause, values: Mapping[str, float]) -> list[str]:
    """The terms that cost the clause most against a typical good output, worst first."""
    weights = clause.weights
    losses = {name: weights[name] * (usual - values[name]) for name, usual in clause.typical.items()}
    worst = sorted((name for name in losses if losses[name] > 0), key=lambda name: -losses[name])
    return [name for name in worst[:_MOST_CULPRITS] if losses[name] >= _CULPRIT_SHARE * losses[worst[0]]]


def _explained(
    clause: Clause, culprits: list[str], values: Mapping[str, float], scores: Mapping[str, Score]
) -> str:
    notes = []
    for name in culprits:
        reason = f"; {scores[name].reason}" if scores[name].reason else ""
        usual = f"good outputs have about {number(clause.typical[name])}"
        notes.append(f"{name} {number(values[name])} ({usual}{reason})")
    how = "pulled down" if clause.shown_scale > 0 else "pushed up"
    return f"{how} by {', '.join(notes)}" if notes else ""
