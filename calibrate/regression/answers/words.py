"""A comparison with no rule, or with borrowed references, in words."""

from calibrate.display import count, some
from calibrate.goldens import Row
from calibrate.regression.answers.agreement import Agreement
from calibrate.regression.answers.fairness import Borrowing
from calibrate.regression.answers.structure import against_old
from calibrate.scorers.structure.fields import Fields
from calibrate.text.structure import summary
from calibrate.tolerances.fields import FieldReader

LABELS_WOULD_ADD = (
    "Label 20 to 30 outputs and fit a rule, and the gate can tell answers that got better from those that "
    "did not, where now it only sees that they changed."
)
DIFFERENCES = {
    "call": "its tool calls are not the same",
    "value": "its JSON or SQL is not the same",
    "figure": "it gives another figure",
    "negation": "one says yes, and the other no",
    "opening": "it opens with another word, which may be a yes for a no",
    "moved_figure": "its figures have changed places",
    "dropped_figure": "it no longer gives a figure",
    "added_figure": "it gives a figure that the old answer did not",
    "lost_figure": "it no longer gives the figure",
    "name": "it no longer has a name",
    "words": "it shares few key words with the old answer",
}
_WEAKNESSES = {"unproven": "is not proven", "tone": "reads only tone"}
FEWER_KEY_WORDS = "it has fewer of the old answer's key words"


def changes_in_words(new: Row, old: Row, rule: FieldReader | None) -> str:
    """Where the calls or the JSON of two masked rows differ, in brackets. "Expected" is the old value."""
    compared = against_old(new, old)
    diff = (rule and rule.diff(compared)) or Fields(allow={}).diff(compared)
    return f" ({said})" if diff and (said := summary(diff)) else ""


def unchanged(agreement: Agreement, inputs: int) -> str:
    """The rest of the headline of a run that passes."""
    if not agreement.new_answers:
        return f"the old run has the same answer for {'each of ' * (inputs > 1)}{count(inputs, 'input')}"
    if agreement.varied:
        return "the new answers are about as near the old ones as those are to each other"
    return f"{agreement.new_answers:,} of {count(inputs, 'answer')} changed, mostly in wording"


def summary_lines(agreement: Agreement, inputs: int) -> list[tuple[str, str]]:
    """Two lines, which name no input."""
    changed = len(agreement.changed)
    verb = "say" if changed > 1 else "says"
    amount = f"{changed:,}" if changed else "none"
    change = f"{amount}{_in_a_sample(agreement)} {verb} something different"
    if agreement.varied and changed:
        change += f"; sampling alone would explain about {agreement.changed_by_chance:.0f}"
    return [("Answers", f"{agreement.new_answers:,} of {inputs:,} are new"), ("Changed", change)]


def changed_line(agreement: Agreement) -> tuple[str, str]:
    inputs = count(len(agreement.changed), "input") + _in_a_sample(agreement)
    return "Says something else", f"{inputs}: {some(agreement.changed)}"


def _in_a_sample(agreement: Agreement) -> str:
    return f" in a sample of {agreement.read:,}" if agreement.has_unread else ""


def weak_rule_line(weakness: str) -> tuple[str, str]:
    return "Rule", f"{_WEAKNESSES[weakness]}, so the answers were also compared as they are with no rule"


def references_line(borrowing: Borrowing) -> tuple[str, str]:
    parts = (
        (borrowing.approved, "an approved answer"),
        (borrowing.unapproved, "an old answer that nobody has approved"),
        (borrowing.nothing, "none, since no old answer is good"),
    )
    listed = "; ".join(f"for {count(inputs, 'input')}, {what}" for inputs, what in parts if inputs)
    return "Reference", f"{listed}. An output that is the reference counts as passing"
