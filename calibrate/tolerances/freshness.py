"""Whether the scorers behind a file's verdicts are still those of its fit."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from calibrate.display import count
from calibrate.errors import RefitWarning, StaleError
from calibrate.tolerances.check import Check
from calibrate.tolerances.threshold import Pin, Threshold, pin_changes, pin_corrections


class FittedScorers(NamedTuple):
    """Some of a file's scorers, as the fit recorded them."""

    tuned: Sequence[Threshold]
    pinned: Sequence[tuple[Check, Pin]]

    def changes(self) -> list[str]:
        tuned = [text for each in self.tuned for text in each.changes() or each.corrections()]
        return tuned + [text for each in self.pinned for text in pin_changes(*each) or pin_corrections(*each)]

    def corrections(self) -> list[str]:
        tuned = [text for each in self.tuned for text in each.corrections()]
        return tuned + [text for each in self.pinned for text in pin_corrections(*each)]


def require_unchanged(
    changes: Sequence[str], corrected: Sequence[str], path: Path | None
) -> RefitWarning | None:
    """Raise ``StaleError`` for any change but an upgrade's correction, which gives a warning."""
    name = path or "The tolerances"
    if stale := [change for change in changes if change not in corrected]:
        raise StaleError(
            f"{name}: {'; '.join(stale)}.\n"
            "No output was judged. Run `calibrate fit` on the golden set again to recalibrate."
        )
    if not corrected:
        return None
    return RefitWarning(
        f"{name} was fitted before an upgrade corrected {count(len(corrected), 'scorer')} "
        "that it uses. It still judges, but verdicts may have moved. `calibrate status` on it "
        "lists them, and gives the command to refit."
    )
