"""The one-line assertion."""

from collections.abc import Sequence
from typing import Any

from calibrate.errors import InputError
from calibrate.scorers import PairScorer, registry
from calibrate.tolerances.check import Check
from calibrate.tolerances.tolerances import Tolerances
from calibrate.tolerances.verdict import Verdict


def assert_similar(
    actual: str,
    expected: str | Sequence[str],
    *,
    threshold: float,
    metric: str = "embedding",
    **settings: Any,
) -> Verdict:
    """Raise ``AssertionError`` unless ``actual`` is at least ``threshold`` similar to ``expected``.

    Of several expected texts, the closest counts. For a distance, ``threshold`` is the most allowed.
    Other keywords are the metric's settings. There is no default threshold: ``calibrate fit`` finds yours.
    """
    __tracebackhide__ = True
    scorer, _ = registry.resolve(metric)
    if not (issubclass(scorer, PairScorer) or scorer.costly) or scorer.direction == "band":
        raise InputError(f'"{metric}" is not a similarity. Use Check("{metric}", ...) in a Tolerances.')
    references = [expected] if isinstance(expected, str) else expected
    if not isinstance(references, Sequence) or not any(isinstance(r, str) and r.strip() for r in references):
        raise InputError(
            f"`expected` must be a text that is not blank, or a list of them, not {expected!r:.60}."
        )
    if not isinstance(actual, str):
        raise InputError(f"`actual` must be text, not {type(actual).__name__}.")
    if threshold is None:
        raise InputError("`threshold` must be a number. `calibrate fit` finds one from labelled examples.")
    bound: dict[str, Any] = {"max" if scorer.direction == "lower" else "min": threshold}
    return Tolerances([Check(metric, **bound, **settings)]).assert_passes(actual, reference=list(references))
