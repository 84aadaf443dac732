"""A source's figures, each with the words that say what it measures."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from calibrate.text.clauses import clause_spans
from calibrate.text.lexicon import parts_of_speech
from calibrate.text.quantities import Quantity, agree, quantities_in
from calibrate.text.support.conflicts import Conflict, figure_term
from calibrate.text.support.source import SourceIndex
from calibrate.text.support.terms import ContentWord, terms_in, weights_of

_REFERS_BACK = re.compile(r"\W*(?:it|its|they|their|this|that|these|he|she|his|her)\b", re.IGNORECASE)
#: A sentence with more figures is a list, and is not read figure by figure.
MOST_FIGURES = 12
#: So few words beside a figure are its label, as in "Adults: $18".
_LABEL = 2
#: So many of the statements that are most like a claim may give its subject another figure.
_RIVALS = 3
_RATE = re.compile(
    r"\b(?:each|per|every|apiece|(?:hour|dai|night|week|month|year)ly|annual)\b", re.IGNORECASE
)
_YEAR = re.compile(r"(?:19|20)\d\d")
#: Kinds of figure that are points in time.
CLOCK, YEAR = "time of day", "year"


class Fact(NamedTuple):
    figure: Quantity
    #: The stems of its phrase, less those of figures.
    keys: frozenset[str]
    #: Whether it is the amount for each of something.
    is_rate: bool = False
    is_cell: bool = False
    #: Whether the phrase leaves its subject to an earlier one.
    refers_back: bool = False
    #: Whether a change starts or ends at it, as in "from 120 to 150".
    is_endpoint: bool = False


@lru_cache(maxsize=1024)
def facts_in(sentence: str) -> tuple[Fact, ...]:
    """A phrase with no figure belongs to the next that has one, or at the end, to the last."""
    figures = [figure for figure in quantities_in(sentence) if figure.firm]
    if not 0 < len(figures) <= MOST_FIGURES:
        return ()
    ends = [end for _, end in clause_spans(sentence, phrases=True)]
    cuts = sorted({next((end for end in ends if end >= figure.end), len(sentence)) for figure in figures})
    found: list[Fact] = []
    opening: list[ContentWord] = []
    for start, end in zip([0, *cuts[:-1]], [*cuts[:-1], len(sentence)], strict=True):
        text, in_clause = sentence[start:end], [figure for figure in figures if start <= figure.start < end]
        lead = terms_in(sentence[start : in_clause[0].start]) if in_clause and len(cuts) > 1 else []
        terms = [*terms_in(text), *_understood(lead, opening)]
        keys, opening = frozenset(term.key for term in terms if not term.key[0].isdigit()), opening or lead
        # In "3 boxes at $4 each", the last figure is the rate.
        rate = in_clause[-1] if in_clause and _RATE.search(text) else None
        refers_back = bool(_REFERS_BACK.match(text))
        for figure in in_clause:
            is_endpoint = sentence.endswith((" from ", " to "), 0, figure.start)
            found.append(Fact(figure, keys, figure is rate, refers_back=refers_back, is_endpoint=is_endpoint))
    return tuple(found)


def _understood(lead: list[ContentWord], opening: list[ContentWord]) -> list[ContentWord]:
    """What a phrase of one word before its figure takes from the first: the subject, or else the verb."""
    if len(lead) > 1 or len(opening) <= 1:
        return []
    is_verb = not lead or lead[0].key == "cost" or parts_of_speech().get(lead[0].word, "").startswith("VB")
    return opening[:-1] if is_verb else opening[-1:]


def misplaced_figures(sentence: str, terms: Sequence[ContentWord], source: SourceIndex) -> Iterator[Conflict]:
    """Figures that the source gives for another subject, while it gives this subject another figure."""
    numbers = {term.key for term in terms if term.key[0].isdigit() and term.key in source}
    if not numbers:
        return
    weights = {key: weight for key, weight in weights_of(terms).items() if not key[0].isdigit()}
    near = dict.fromkeys([*source.candidates(weights)[:_RIVALS], *source.candidates(weights_of(terms))])
    figures = {at: {key for key in source.keys[at] if key[0].isdigit()} for at in near}
    near = {at: None for at in near if figures[at] and not source.statements[at].is_field}
    holding = [at for at in near if figures[at] & numbers]
    shared = {at: source.keys[at] & weights.keys() for at in near}
    # A rival has more of the words than a holder, or stands beside it. Most figures have none.
    rivals = [at for at in near if any(shared[at] > shared[held] for held in holding)]
    if not rivals and all(len(figures[at]) == 1 for at in holding):
        return
    prose = [source.statements[at] for at in dict.fromkeys([*holding, *rivals])]
    ours = [fact for fact in facts_in(sentence) if figure_term(fact.figure).key in numbers]
    theirs = [(fact, each.text) for each in prose for fact in facts_in(each.text)] if ours else []
    for figure, keys, *_ in ours:
        alike = [(fact, text) for fact, text in theirs if kind_of(figure) == kind_of(fact.figure)]
        holders = [fact for fact, _ in alike if agree(figure, fact.figure)]
        rival, text = max(alike, key=lambda pair: len(pair[0].keys & keys), default=(None, ""))
        if not (rival and holders and all(_is_of_another(holder, rival, keys) for holder in holders)):
            continue
        if not any(agree(rival.figure, mine.figure) for mine in ours if mine.keys <= keys):
            yield Conflict(figure_term(figure), text, 1.0, figure)


def kind_of(figure: Quantity) -> str:
    """What it measures, such as "money"; blank for a bare number."""
    if figure.kind != "amount":
        return CLOCK if figure.kind == "time" else figure.kind
    unit = figure.amounts[0].unit
    return unit.kind.split()[0] if unit else YEAR if _YEAR.fullmatch(figure.text) else ""


def size_of(figure: Quantity) -> Decimal:
    """Its value in its kind's base unit."""
    unit = figure.amounts[0].unit
    return figure.value * (unit.size if unit and figure.kind == "amount" else 1)


def _is_of_another(holder: Fact, rival: Fact, keys: frozenset[str]) -> bool:
    """The two are worded alike, and where they differ, the claim has only the rival's words."""
    theirs, ours = holder.keys - rival.keys, rival.keys - holder.keys
    are_alike = holder.keys & rival.keys or max(len(holder.keys), len(rival.keys)) <= _LABEL
    is_close = 2 * len(rival.keys & keys) >= len(rival.keys)
    return bool(
        are_alike and is_close and theirs and ours & keys and not (theirs & keys or holder.refers_back)
    )
