"""Blind spots: what the rule still passes when good outputs are perturbed on purpose."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibrate.fitting.probing.alterations import ALTERATIONS, Alteration
from calibrate.fitting.probing.remedies import Remedies, can_be_probed, for_probing
from calibrate.fitting.result import Probe
from calibrate.goldens import Row
from calibrate.scorers.structure.reading import calls_as_reference
from calibrate.text.replies.answer import reply_of
from calibrate.tolerances import Check, Tolerances
from calibrate.tolerances.masking import masked_row

ROWS_PER_PROBE = 12
#: A probe takes no further row once it has this many characters, so long answers cost no more than short.
_CHARACTERS_PER_PROBE = 2500
_FEWEST_ROWS = 3
_ROWS_CONSIDERED = 200


def run_probes(remedies: Remedies, seed: int) -> tuple[Probe, ...]:
    if not can_be_probed(remedies.tolerances):
        return ()
    passed = [verdict.row for verdict in remedies.verdicts if verdict.passed and verdict.row.label == "pass"]
    passed.sort(key=lambda row: repr(row.content_key()))
    order = np.random.default_rng(seed).permutation(len(passed))[:_ROWS_CONSIDERED]
    # A change to the reasoning would be none to the answer.
    good = [replace(passed[index], output=reply_of(passed[index].output)) for index in order]
    if remedies.tolerances.needs_approved_answers:
        good = [
            _as_approved(passed[index], row, remedies.tolerances)
            for index, row in zip(order, good, strict=True)
        ]
    probes = (_probe(alteration, good, remedies) for alteration in ALTERATIONS)
    return tuple(probe for probe in probes if probe)


def _as_approved(scored: Row, row: Row, tolerances: Tolerances) -> Row:
    """A test would compare a spoiled output with the approved answer that it was made from, too."""
    approved, written = tolerances.approved, replace(scored, reference=None)
    if approved.references(written) != scored.reference:
        return row  # the reference is its own
    return replace(row, reference=approved.passing(replace(written, output="")) or row.reference)


def _probe(alteration: Alteration, good: Sequence[Row], remedies: Remedies) -> Probe | None:
    if not (pairs := _altered(alteration, good)):
        return None
    altered = [after for _, after in pairs]
    verdicts = for_probing(remedies.tolerances).replay(altered)
    missed = [pair for pair, verdict in zip(pairs, verdicts, strict=True) if verdict.passed]
    if not missed:
        return Probe(alteration.name, alteration.description, len(pairs), 0, None, None)
    remedy = remedies.best(alteration, altered, [after for _, after in missed])
    example = _example(missed, remedies.tolerances.masking_checks)
    return Probe(alteration.name, alteration.description, len(pairs), len(missed), example, remedy)


def _example(pairs: Sequence[tuple[Row, Row]], checks: Sequence[Check]) -> tuple[str, str] | None:
    """The shortest pair from a row with nothing to mask, since a check may not know an altered key."""
    for before, after in sorted(pairs, key=lambda pair: len(pair[0].output)):
        if masked_row(before, checks) == before:
            after = masked_row(after, checks)
            if before.output == after.output:
                return calls_as_reference(before), calls_as_reference(after)
            return before.output, after.output
    return None


def _altered(alteration: Alteration, good: Sequence[Row]) -> list[tuple[Row, Row]]:
    pairs: list[tuple[Row, Row]] = []
    characters = 0
    for row in good:
        if len(pairs) == ROWS_PER_PROBE or (
            len(pairs) >= _FEWEST_ROWS and characters >= _CHARACTERS_PER_PROBE
        ):
            break
        altered = alteration.apply(row, good) or row
        if (after := replace(row, output=altered) if isinstance(altered, str) else altered) != row:
            pairs.append((row, after))
            characters += len(row.output)
    return pairs
