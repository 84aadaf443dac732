"""Which parts of a rule read facts and which read tone, and whether it can judge changed answers."""

from typing import Literal

from calibrate.regression.checks import is_budget, is_of_fact
from calibrate.scorers.base import Scorer
from calibrate.scorers.tone.classifier import LabelChance
from calibrate.stats.rule import Clause
from calibrate.tolerances import Tolerances

Weakness = Literal["unproven", "tone"]

_TONE_FAMILIES = ("sentiment", "subjectivity", "politeness", "wording")


def facts_and_form(tolerances: Tolerances) -> tuple[Tolerances | None, Tolerances | None]:
    """The part that reads an output less its boilerplate, and the part that reads all of it."""
    clauses = tolerances.rule.clauses
    checks = [check for check in tolerances.checks if not is_budget(check)]
    tone = [clause for clause in clauses if _is_about_tone(tolerances, clause)]
    return (
        tolerances.part([c for c in clauses if c not in tone], [c for c in checks if is_of_fact(c)]),
        tolerances.part(tone, [check for check in checks if not is_of_fact(check)]),
    )


def weakness_of(tolerances: Tolerances) -> Weakness | None:
    """Why the rule cannot be left to judge changed answers. ``None`` if it can, or if there is no rule."""
    if not (clauses := tolerances.rule.clauses):
        return None
    if all(_is_about_tone(tolerances, clause) for clause in clauses):
        return "tone"
    return None if tolerances.fitted.status in ("usable", "promising") else "unproven"


def _is_about_tone(tolerances: Tolerances, clause: Clause) -> bool:
    scorers = [tolerances.thresholds[term.metric].metric.scorer for term in clause.terms]
    return 2 * sum(map(_reads_tone, scorers)) > len(scorers)


def _reads_tone(scorer: Scorer) -> bool:
    return scorer.family in _TONE_FAMILIES or isinstance(scorer, LabelChance)
