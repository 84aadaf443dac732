"""A judge's examples, found again in the golden set. The tolerances file holds only their hashes."""

from collections.abc import Callable, Iterable, Sequence
from typing import cast

from calibrate.display import count
from calibrate.goldens import Row
from calibrate.tolerances.check import Check, leak_checks
from calibrate.tolerances.masking import masked_row
from calibrate.tolerances.threshold import Threshold


def missing_examples(
    judges: Iterable[Threshold],
    thresholds: Iterable[Threshold],
    checks: Sequence[Check],
    read_goldens: Callable[[], Sequence[Row]] | None,
) -> list[str]:
    """A sentence for each of ``judges`` that lacks some of its examples. The others can then score.

    ``thresholds`` and ``checks`` are all of the file's, and say what the fit masked. With no golden set
    to read, only the process that made the fit has the examples.
    """
    judges = [each for each in judges if each.signature.get("example_hashes")]
    if not judges:
        return []
    from calibrate.scorers.custom.judge_examples import Candidates, count_unknown

    rows = [row for row in read_goldens() if row.label] if read_goldens else []
    masking = leak_checks([each.metric for each in thresholds], checks)
    masked = [masked_row(row, masking) for row in rows]
    sentences = []
    for judge in judges:
        hashes = judge.metric.scorer.settings()["example_hashes"]
        candidates = cast(Candidates, judge.metric.learner(rows, masked))
        if lost := candidates.find(hashes) if read_goldens else count_unknown(hashes):
            sentences.append(
                f"{count(lost, 'example')} of {judge.name} {'was' if lost == 1 else 'were'} edited after "
                "the fit, or cannot be found in the golden set"
            )
    return sentences
