"""The small things that make a close copy of the source wrong."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from calibrate.display import excerpt
from calibrate.goldens.row import Row
from calibrate.scorers.base import Score, row_languages
from calibrate.scorers.grounding.claims import SHOWN, ClaimScorer
from calibrate.scorers.grounding.names import names_in, unknown_names
from calibrate.text.quantities import Stated, claimed, quantities_in, scales_in
from calibrate.text.support import Claim, source_of
from calibrate.text.support.arithmetic import Arithmetic
from calibrate.text.support.conflicts import figure_term
from calibrate.text.support.premises import premises


class _Detail(NamedTuple):
    certainty: float
    claim: Claim
    fault: str


class WrongDetails(ClaimScorer):
    """Names and numbers that the context lacks, and words that reverse it: 0 is none, 0.69 one, 1.1 two.

    It is the logarithm of one plus their count. A reversal is a "not" added or dropped, an opposite such
    as "fell" for "rose", a claim against the yes or no of a table or a record, or a value taken from another
    row. One that the context leaves room for counts in part. Numbers may be rounded or converted, or be a
    sum, difference, product, percentage or count of those that the sentence speaks of.
    """

    direction = "lower"
    family = "details"
    english_only = True

    def judge(self, row: Row, passages: tuple[str, ...]) -> Score:
        claims, sources, field = self.claims(row, passages), (*passages, row.input or ""), self.field_of(row)
        details = [
            *_new_numbers(claims, passages, row, field),
            *_reversals(claims, field),
            *_new_names(claims, sources, field),
        ]
        if not details:
            return Score(0.0)
        worst = max(details, key=lambda detail: detail.certainty)
        others = f" (and {len(details) - 1:,} more)" if len(details) > 1 else ""
        return Score(
            math.log1p(sum(detail.certainty for detail in details)),
            f'in "{excerpt(worst.claim.text, SHOWN)}", {worst.fault}{others}',
        )


def _new_numbers(
    claims: Sequence[Claim], passages: tuple[str, ...], row: Row, field: str
) -> Iterator[_Detail]:
    asked, languages = row.input or "", row_languages(row)
    given = {each.text: (each, claim) for claim in claims for each in claimed(claim.text, languages)}
    index = source_of(passages)
    # A figure that its evidence has needs no further search, unless a heading may give it a unit.
    if not index.grids:
        given = {
            text: (quantity, claim)
            for text, (quantity, claim) in given.items()
            if quantity not in Stated(quantities_in(claim.evidence, languages))
        }
    if not given:
        return
    known = [quantity for text in passages for quantity in quantities_in(text, languages)]
    stated = Stated(known + premises(asked, row.output, languages), scales_in(*passages, asked))
    derived = {text for claim in claims for text in claim.derived}
    arithmetic = Arithmetic(index, asked)
    for quantity, claim in given.values():
        if quantity.text in derived or quantity in stated:
            continue
        # Digits that the source has in another unit were not tried as a result.
        if not (figure_term(quantity).key in index and arithmetic.follows(quantity, claim.text)):
            yield _Detail(1.0, claim, f'"{excerpt(quantity.text)}" is not in the {field}')


def _new_names(claims: Sequence[Claim], sources: Sequence[str], field: str) -> Iterator[_Detail]:
    # The markup is gone, so any sentence may have been a heading, with capitals that make no names.
    given = {name: claim for claim in claims if claim.unsupported for name in names_in(f"# {claim.text}")}
    for name in unknown_names(given, sources):
        yield _Detail(1.0, given[name], f'"{excerpt(name)}" is not in the {field}')


def _reversals(claims: Sequence[Claim], field: str) -> Iterator[_Detail]:
    for claim in claims:
        for term, against, certainty, figure, _ in claim.conflicts:
            said = figure.text if figure else f"not {term.word}" if term.denied else term.word
            yield _Detail(certainty, claim, f'"{said}" goes against the {field}: "{excerpt(against)}"')
