"""An output as a reviewer gets it: with nothing that tells its run or its score."""

from dataclasses import replace

from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import MASKED_INPUT, PRIORITISED, REVIEW
from calibrate.goldens.row import HISTORY, TOOL_CALLS
from calibrate.regression.rows import own_numbers, without_call_ids

_ID_LENGTH = 12


def blind(row: Row, review: str) -> Row:
    """Only what a label is about, under an id that comes from it. ``review`` is the review's id."""
    extra = {name: row.extra[name] for name in (HISTORY, TOOL_CALLS, MASKED_INPUT) if name in row.extra}
    if TOOL_CALLS in extra:
        extra[TOOL_CALLS] = without_call_ids(extra[TOOL_CALLS])
    kept = Row(row.output, "", row.input, row.reference, row.context, extra=extra)
    if not row.output and not extra.get(TOOL_CALLS):
        # Its numbers are all that tell such a row from another.
        kept = replace(kept, scores=row.scores, extra={**own_numbers(row), **extra})
    # It was picked by its scores, so a fit must not take it for a random sample.
    marks = {PRIORITISED: True, REVIEW: review}
    return replace(kept, id=kept.content_key()[:_ID_LENGTH], extra={**kept.extra, **marks})
