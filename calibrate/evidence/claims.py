"""Each claim of a text with its evidence in a source, and marks on what that does not bear out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from calibrate.evidence.details import reversals, swapped_words, wrong_comparisons, wrong_figures, wrong_names
from calibrate.evidence.passages import Citation
from calibrate.evidence.rivals import Difference
from calibrate.evidence.source import Quote, Source
from calibrate.text.quantities import quantities_in
from calibrate.text.support import Claim, support_of, terms_in
from calibrate.text.support.terms import Weights, weights_of

#: In the search for evidence a figure counts for little, or a wrong one would find its own support.
_FIGURE_WEIGHT = 0.3
#: A claim is marked whole if the source lacks this share of its weight, and this much in all.
_NEW_SHARE, _NEW_WEIGHT = 0.6, 1.5
#: A longer run of text with no full stop is not read word by word.
_LONGEST_CLAIM = 1500
#: A citation of a further passage leads to its top.
_MOST_CITED = 5
_LIST_MARKER = re.compile(r"[-*+•#>]+\s+")


class Mark(NamedTuple):
    start: int
    end: int
    #: The sentence that says otherwise, or else the closest one.
    quote: Quote | None = None
    #: True for a whole claim of which the source has little; false for a figure, a name or a word.
    is_whole: bool = False


class CheckedClaim(NamedTuple):
    start: int
    end: int
    #: The sentences that conflict with it, and then those that support it. None, if nothing comes close.
    evidence: list[Quote]
    marks: list[Mark]
    #: The closest sentence of each passage that it cites, by the passage's position.
    cited: dict[int, Quote]
    #: From 0, when one place in the source says it all, toward 1.
    doubt: float


def claims_of(text: str, source: Source, asked: str) -> list[Claim]:
    """The sentences that say something, those that only repeat the question included."""
    new = {claim.start: claim.unsupported for claim in support_of(text, source.passages, asked)}
    claims = support_of(text, source.passages)
    return [replace(claim, unsupported=new.get(claim.start, ())) for claim in claims]


def check(
    claim: Claim, source: Source, asked: str, citations: Sequence[Citation] = (), *, by_word: bool = False
) -> CheckedClaim:
    """What only repeats the question is left unmarked, unless the source says otherwise.

    ``by_word`` also marks a word in another's place. That suits two answers, and not a context, which a good
    answer rewords.
    """
    cited = list(dict.fromkeys(at for one in citations for at in one.passages if at is not None))[
        :_MOST_CITED
    ]
    weights = _search_weights(claim)
    evidence = source.evidence(weights, cited)
    differences = list(_differences(claim, source, evidence, asked, by_word))
    against = [each.sentence for each in differences if each.sentence is not None]
    quotes = {at: _quote(source, at, differences) for at in [*against, *evidence]}
    closest = quotes[evidence[0]] if evidence else None
    marks = [
        Mark(claim.start + start, claim.start + end, closest if sentence is None else quotes[sentence])
        for (start, end), sentence, _ in differences
    ]
    # An unmarked figure agrees with the source, however it is written.
    in_figures = {term.key for figure in quantities_in(claim.text) for term in terms_in(figure.text)}
    new = sum(term.weight for term in claim.unsupported if term.key not in in_figures)
    if not marks and new >= max(_NEW_WEIGHT, _NEW_SHARE * claim.weight) and not is_heading(claim.text):
        marker = _LIST_MARKER.match(claim.text)
        marks = [Mark(claim.start + (marker.end() if marker else 0), claim.end, closest, is_whole=True)]
    in_cited = [source.quotes[at] for one in cited if (at := source.best_in(one, weights)) is not None]
    targets = {quote.passage: quote for quote in [*in_cited, *reversed(quotes.values())]}
    return CheckedClaim(claim.start, claim.end, list(quotes.values()), marks, targets, claim.doubt)


def is_heading(sentence: str) -> bool:
    """Whether it only leads into what follows."""
    return sentence.startswith("#") or sentence.rstrip("*_ ").endswith(":")


def _search_weights(claim: Claim) -> Weights:
    return {
        key: _FIGURE_WEIGHT if key[0].isdigit() else weight for key, weight in weights_of(claim.terms).items()
    }


def _differences(
    claim: Claim, source: Source, evidence: Sequence[int], asked: str, by_word: bool
) -> Iterator[Difference]:
    if len(claim.text) > _LONGEST_CLAIM:
        return
    yield from wrong_figures(claim, source, evidence, asked)
    yield from reversals(claim, source, evidence)
    yield from wrong_names(claim, source, evidence)
    yield from wrong_comparisons(claim, source, evidence)
    if by_word:
        yield from swapped_words(claim, source, evidence)


def _quote(source: Source, sentence: int, differences: Sequence[Difference]) -> Quote:
    quote = source.quotes[sentence]
    theirs = {each.theirs for each in differences if each.sentence == sentence and each.theirs}
    spans = [(quote.start + start, quote.start + end) for start, end in sorted(theirs)]
    return quote._replace(differences=tuple(spans))
