"""The result that users get: the measurements of two runs, and the decision on them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from calibrate.goldens import Row
from calibrate.goldens.labels import Label
from calibrate.regression import words
from calibrate.regression.answers.words import LABELS_WOULD_ADD
from calibrate.regression.decision import Decision, Failure, decide
from calibrate.regression.measurements import Example, Measurements
from calibrate.regression.review import words as review_words
from calibrate.regression.review.engine import MAX_LABELS, Review
from calibrate.regression.sensitivity import measured_sensitivity


class Comparison(Measurements):
    """Get one from ``Tolerances.compare``. ``print`` it for the account that ``calibrate compare`` gives."""

    @cached_property
    def _decision(self) -> Decision:
        return decide(self)

    @property
    def failures(self) -> list[Failure]:
        """Why the run does not pass. Each has a ``kind``, a ``message`` and the inputs' ``ids``."""
        return self._decision.failures

    @property
    def status(self) -> int:
        """0 passes, 1 fails, and 3 is undecided."""
        return self._decision.status

    @property
    def is_decided_by_labels(self) -> bool:
        """Whether a review's labels decided, or failed to, so that the headline gives their estimate."""
        return review_words.headline(self.people, self._decision) is not None

    @property
    def verdict(self) -> str:
        """What the scores alone say: ``"worse"``, ``"better"`` or ``"same"``. Gate on ``status``."""
        return self._decision.verdict

    @property
    def headline(self) -> str:
        return words.headline(self, self._decision)

    @property
    def review_offer(self) -> review_words.Offer | None:
        return review_words.offer(self, self._decision)

    def review(self, ask: Callable[[Row], Label | None], max_labels: int = MAX_LABELS) -> "Comparison":
        """Ask about the outputs whose labels narrow the answer most, and return the comparison after them.

        ``ask`` gets a row of either run, and gives ``"pass"``, ``"fail"``, or ``None`` to skip it. Where a
        run is a file, the labels are saved beside it as they are given.
        """
        return Review(self, max_labels).ask(ask)

    def summary(self) -> dict[str, Any]:
        """What ``compare --json`` prints."""
        gaps = ("only_old", "only_new", "failed_calls", "unscored_old", "unscored")
        return {
            "status": self.status,
            "failures": [failure._asdict() | {"ids": list(failure.ids)} for failure in self.failures],
            "verdict": self.verdict,
            "alpha": self.settings.alpha,
            "margin": self.settings.margin,
            "inputs": len(self.inputs),
            **self._scores(),
            "people": self._people(),
            "worse": self.worse,
            "better": self.better,
            "changed": self.changed,
            "unstable": self.unstable,
            "labels_would_add": None if self.tolerances.rule.clauses else LABELS_WOULD_ADD,
            "references": self._references(),
            "newly_failed_checks": self.newly_failed_checks(),
            "boilerplate": [each._asdict() for each in self.runs.boilerplate] if self.settings.text else [],
            "passages_changed": self.passages_changed,
            "usage": {name: {"old": old, "new": new} for name, (old, new) in self.usage.items()},
            "budgets": [each.to_dict() for each in self.runs.spendings],
            "drift": self.runs.drift and self.runs.drift.to_dict(),
            "setup": {name: {"old": old, "new": new} for name, (old, new) in self.setup.items()},
            "fell_most": [self._example(example) for example in self.examples],
            "fields": self.runs.fields.to_dict() if self.runs.fields and self.settings.text else {},
            "tags": {tag: group._asdict() | self._unknown_rates() for tag, group in self.tags().items()},
            **({"unasked": self.unasked} if self.tolerances.rule.stage else {}),
            **{key: getattr(self.gaps, key) for key in gaps},
        }

    def _scores(self) -> dict[str, Any]:
        """Each is ``None`` where there is no pass rate."""
        sensitivity, inputs = measured_sensitivity(self), len(self.inputs)
        smaller = sensitivity.next_step(inputs)
        scores = {
            "old_pass_rate": self.overall.old_pass_rate,
            "new_pass_rate": self.overall.new_pass_rate,
            "change": self.change.mean,
            "interval": list(self.change.interval),
            "p_value": self.change.p_value,
            "detectable": sensitivity.detectable(inputs),
            "smaller": smaller and {"detectable": smaller[0], "more_inputs": smaller[1]},
        }
        if not self.knows_change:
            scores |= dict.fromkeys(("change", "interval"))
        return scores | self._unknown_rates() if self.has_pass_rate else dict.fromkeys(scores)

    def _unknown_rates(self) -> dict[str, None]:
        return dict.fromkeys(("old_pass_rate", "new_pass_rate") if self.unasked else ())

    def _references(self) -> dict[str, int] | None:
        if (found := self.borrowing) is None:
            return None
        return {"approved": found.approved, "unapproved": found.unapproved, "none": found.nothing}

    def _people(self) -> dict[str, Any] | None:
        if self.people is None or not self.people.labels:
            return None
        about = {"change": self.people.change, "interval": list(self.people.interval)}
        return about | {"labels": self.people.labels, "by_model": self.people.by_model}

    def _example(self, example: Example) -> dict[str, Any]:
        each = example.compared
        about = {"id": each.id, "change": each.difference, "failed": list(each.worst_new.failed)}
        texts = {"input": example.input, "old": example.old, "new": example.new}
        return about | {"reason": example.reason} | (texts if self.settings.text else {})

    def __str__(self) -> str:
        reasons = [each.message for each in self.failures]
        offer = self.review_offer.lines() if self.review_offer else []
        return "\n".join([self.headline, *reasons, *words.account(self), *offer])

    def __repr__(self) -> str:
        return f"Comparison(status={self.status}, verdict={self.verdict!r}, inputs={len(self.inputs)})"
