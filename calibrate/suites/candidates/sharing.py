"""A comparison as one of several, which share the chance of a false alarm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from calibrate.regression.comparison import Comparison
from calibrate.regression.decision import PASSED, Decision, Failure, decide
from calibrate.regression.history.drift import with_drift
from calibrate.regression.measure import measure
from calibrate.tolerances.gate_settings import GateSettings

_ALONE = (
    "Alone, it would not pass. Among several candidates that may be chance, so review it or run it alone."
)


@dataclass(frozen=True, repr=False)
class _OneOfSeveral(Comparison):
    #: Why it would not pass alone.
    doubts: Sequence[Failure] = ()

    @cached_property
    def _decision(self) -> Decision:
        decision = decide(self)
        return decision._replace(failures=decision.failures or list(self.doubts))


def as_one_of(candidates: int, alone: Comparison, baseline: Path | None = None) -> Comparison:
    """The comparison under Bonferroni's correction, which may turn a failure into a doubt but not a pass.

    With a ``baseline``, the drift from its last reviewed run is measured again too.
    """
    keywords = alone.settings.keywords()
    keywords |= {"alpha": alone.settings.alpha / candidates, "text": alone.settings.text}
    runs = replace(alone.runs, settings=GateSettings(**keywords), drift=None)
    found = measure(_OneOfSeveral, runs, alone.labels, alone.origin)
    found = with_drift(found, baseline) if baseline else found
    if alone.status == PASSED:
        return found
    return replace(
        found, doubts=[Failure("review", f"{each.message} {_ALONE}", each.ids) for each in alone.failures]
    )
