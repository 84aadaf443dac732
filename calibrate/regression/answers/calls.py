"""Whether tool calls changed where the old ones were stable, as they may be while the words vary."""

from collections import Counter
from collections.abc import Sequence

from calibrate.regression.answers.samples import Spread
from calibrate.regression.rows import ComparedInput

#: Each order of tools that only one old input had excuses so many inputs with an order that none had.
_EXCUSED_BY_EACH_RARE = 2


def beyond_chance(
    changed: Sequence[tuple[ComparedInput, Spread]],
    spreads: Sequence[Spread],
    inputs: Sequence[ComparedInput],
    *,
    is_resampled: bool,
) -> list[str]:
    """The ids of ``changed``, the inputs with other calls than before, that sampling does not explain."""
    if not changed:
        return []
    ids = [each.id for each, _ in changed]
    if is_resampled:
        return [] if any(spread.has_odd_calls for spread in spreads) else ids
    calling = [each for each in inputs if any(row.calls for row in (*each.old, *each.new))]
    most_calls_stayed = 2 * sum(each.calls_changed for each in calling) < len(calling)
    most_replies_stayed = 2 * sum(spread.has_same_reply for _, spread in changed) > len(changed)
    if most_calls_stayed or most_replies_stayed:
        return ids
    # With one sample of each input, the other inputs show how freely the model picks its tools.
    seen = Counter(spread.old_tools for spread in spreads)
    unseen = [each.id for each, spread in changed if not spread.new_tools <= seen.keys()]
    return unseen if len(unseen) > _EXCUSED_BY_EACH_RARE * list(seen.values()).count(1) else []
