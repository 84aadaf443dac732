"""The figures, names and words of a claim that its source lacks, or in whose place it has another."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from calibrate.evidence.rivals import Detail, Difference, rival_of
from calibrate.evidence.slots import (
    is_between_same_terms,
    is_same_measure,
    is_same_slot,
    may_be_one_name,
    new_names,
    shares_a_term,
)
from calibrate.evidence.source import Source
from calibrate.evidence.words import Span, Word, blanked, neighbours, weights_around, words_of
from calibrate.scorers.grounding.names import names_in
from calibrate.text.quantities import Quantity, Stated, quantities_in
from calibrate.text.replies.yes_no import flag_of
from calibrate.text.support import Claim, ContentWord, is_negator
from calibrate.text.support.opposites import opposites
from calibrate.text.support.rarity import rarity
from calibrate.text.words import fold

#: The share of a claim's other terms that a sentence must hold to speak against a figure, and against a word.
_SAME_SUBJECT, _CLOSE_COPY = 0.5, 0.75
#: In a longer list, a figure or a name is only looked up, and not weighed against others.
_MOST_WEIGHED = 12
#: A commoner word in another's place is most often a rewording.
_LEAST_RARITY = 0.4
# A lone > also starts a quotation, and a lone < a tag.
_COMPARISON = re.compile(r"[<>!=]==?|<>|[≤≥≠]|(?<=[\w)] )[<>](?= )|[<>](?= ?[-$€£]?\d)|(?<=\b\w)[<>](?=\w\b)")
_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!="}


def wrong_figures(claim: Claim, source: Source, evidence: Sequence[int], asked: str) -> Iterator[Difference]:
    """Those that no sentence states, and those that only a sentence on another subject does."""
    figures, words = quantities_in(claim.text), words_of(claim.text)
    ours, given = Stated(figures, source.scales), Stated(quantities_in(asked), source.scales)
    frame = _without(figures, claim.text)
    subject = words_of(frame)

    def rivals_in(figure: Quantity, sentence: int) -> list[Span]:
        theirs = source.text(sentence)
        their_frame = _without(source.figures(sentence), theirs)
        return [
            (other.start, other.end)
            for other in source.figures(sentence)
            if other.firm and other not in ours and is_same_measure(figure, claim.text, other, theirs)
            if shares_a_term((figure.start, figure.end), frame, (other.start, other.end), their_frame)
        ]

    def weighed(figure: Quantity) -> Difference | None:
        span, is_in = (figure.start, figure.end), partial(source.states, figure=figure)
        figure_keys = {
            word.key: 1.0 for word in words if word.key and figure.start <= word.start < figure.end
        }
        detail = Detail(span, figure_keys, weights_around(span, subject), is_in, partial(rivals_in, figure))
        return rival_of(detail, source, evidence, _SAME_SUBJECT)

    for figure in (figure for figure in figures if figure.firm and figure.text not in claim.derived):
        span = figure.start, figure.end
        is_in = partial(source.states, figure=figure)
        if len(figures) <= _MOST_WEIGHED and (rival := weighed(figure)):
            yield rival
        elif figure not in given and not any(map(is_in, evidence)) and figure not in source.all_figures:
            theirs = rivals_in(figure, evidence[0]) if evidence and len(figures) <= _MOST_WEIGHED else []
            if len(theirs) == 1:
                yield Difference(span, evidence[0], theirs[0])
            # A bare number in words, as in "there are two ways", is most often the writer's own count.
            elif theirs or figure.amounts[0].unit or not figure.text.isalpha():
                yield Difference(span)


def wrong_names(claim: Claim, source: Source, evidence: Sequence[int]) -> Iterator[Difference]:
    """Those that the source lacks, and those that it only has on another subject."""
    words, lacking = words_of(claim.text), {term.key for term in claim.unsupported}
    names = _names(claim.text)
    unknown = {name for name in names if name.key in lacking}

    def rivals_in(name: Word, sentence: int) -> list[Span]:
        ours, theirs = claim.text, source.text(sentence)
        return [
            other
            for name_span in new_names(names, ours, theirs)
            if name_span[0] <= name.start < name_span[1]
            for other in new_names(_names(theirs), theirs, ours)
            if is_same_slot(name_span, ours, other, theirs)
            and not may_be_one_name(ours[slice(*name_span)], theirs[slice(*other)])
        ]

    def weighed(name: Word) -> Difference | None:
        span, is_in = (name.start, name.end), partial(source.has, key=name.key)
        # The rest of a new name says nothing of its place.
        around = weights_around(span, [word for word in words if word not in unknown])
        detail = Detail(span, {name.key: 1.0}, around, is_in, partial(rivals_in, name))
        return rival_of(detail, source, evidence, _CLOSE_COPY)

    for name in names:
        if len(names) <= _MOST_WEIGHED and (rival := weighed(name)):
            yield rival
        elif name.key in lacking and not source.spells(name.folded) and not _may_be_plain(name, claim.text):
            yield Difference((name.start, name.end))


def swapped_words(claim: Claim, source: Source, evidence: Sequence[int]) -> Iterator[Difference]:
    """In a close copy of a sentence, a new word between the same two words.

    It may well be a synonym, so the sentence is not said to conflict with it.
    """
    if not evidence:
        return
    ours, theirs = words_of(claim.text), words_of(source.text(evidence[0]))
    lacking = {term.key for term in claim.unsupported if rarity(term.key) >= _LEAST_RARITY}
    known = {word.key for word in ours}
    gaps = [neighbours(word[:2], theirs) for word in theirs if word.key and word.key not in known]
    for word in (word for word in ours if word.key in lacking and word.key.isalpha()):
        if neighbours(word[:2], ours) in gaps and _is_close_copy(claim, word, source, evidence[0]):
            yield Difference((word.start, word.end))


def wrong_comparisons(claim: Claim, source: Source, evidence: Sequence[int]) -> Iterator[Difference]:
    """A sign of comparison in whose place the closest sentence has another."""
    theirs = source.text(evidence[0]) if evidence else ""
    signs = {_SPELLINGS.get(sign[0], sign[0]): sign.span() for sign in _COMPARISON.finditer(theirs)}
    for sign in _COMPARISON.finditer(claim.text):
        if signs and _SPELLINGS.get(sign[0], sign[0]) not in signs:
            rivals = [span for span in signs.values() if shares_a_term(sign.span(), claim.text, span, theirs)]
            yield Difference(sign.span(), evidence[0], rivals[0]) if rivals else Difference(sign.span())


def reversals(claim: Claim, source: Source, evidence: Sequence[int]) -> Iterator[Difference]:
    """A word that the source denies or has the opposite of, with the claim's own "not" before it."""
    words, statements = words_of(claim.text), source.index.statements
    near = [at for sentence in evidence for at in source.with_neighbours(sentence)]
    for term, against, certainty, figure, in_cell in claim.conflicts:
        word = next((word for word in words if word.key == term.key), None)
        sentence = next((at for at in [*near, *source.flags] if statements[at].text == against), None)
        if (figure or in_cell) and (wrong := figure or word):
            yield Difference((wrong.start, wrong.end), sentence)
            continue
        if word is None or sentence is None:
            continue
        if statements[sentence].called:
            # With a "not" elsewhere in the claim, it is unclear what the claim says of this field.
            is_clear = _first_denied(claim.terms) == term.key or not any(
                is_negator(one.folded) for one in words
            )
            is_sure, theirs = certainty == 1, _flag_value(source.text(sentence)) if is_clear else None
        else:
            # A "not" surely applies to the first term after it, and may not reach a later one.
            denied = _first_denied(claim.terms) or _first_denied(statements[sentence].terms)
            is_reached = not source.has(sentence, term.key) or denied == term.key
            is_sure = is_reached and _is_close_copy(claim, word, source, sentence)
            theirs = _contrary(term, word, claim.text, source.text(sentence))
        if is_sure:
            denials = [
                one for one in words if term.denied and one.end <= word.start and is_negator(one.folded)
            ]
            yield from (Difference((one.start, one.end), sentence, theirs) for one in [*denials[-1:], word])


def _without(figures: Sequence[Quantity], text: str) -> str:
    """Neither another figure nor its unit says what a figure is about."""
    return blanked(text, [(figure.start, figure.end) for figure in figures])


def _first_denied(terms: Sequence[ContentWord]) -> str | None:
    return next((term.key for term in terms if term.denied), None)


def _is_close_copy(claim: Claim, word: Word, source: Source, sentence: int) -> bool:
    around = weights_around((word.start, word.end), words_of(claim.text))
    return source.held(around, sentence) >= _CLOSE_COPY * sum(around.values())


def _contrary(term: ContentWord, word: Word, ours: str, theirs: str) -> Span | None:
    """In the word's place: its opposite, or the same word with a "not" that only one of the two has."""
    words, keys = words_of(theirs), (term.key, *opposites(term.word))
    for other in words:
        if other.key not in keys or not is_between_same_terms(word[:2], ours, other[:2], theirs):
            continue
        if other.key != term.key or term.denied:
            return other.start, other.end
        if denials := [one for one in words if one.end <= other.start and is_negator(one.folded)]:
            return denials[-1].start, other.end
    return None


def _flag_value(field: str) -> Span | None:
    """A null says nothing either way."""
    value = words_of(field)[-1]
    return None if flag_of(value.folded) is None else value[:2]


def _names(sentence: str) -> list[Word]:
    # Any sentence may be a heading, with capitals that make no names.
    names = set(map(fold, names_in(f"# {sentence}")))
    return [
        word
        for word in words_of(sentence)
        if word.key and re.split("['’]", word.folded)[0] in names
        if not sentence[word.start : word.end].islower()
    ]


def _may_be_plain(name: Word, sentence: str) -> bool:
    """Whether a word may have its capital only because it opens the sentence, or follows a label."""
    before = sentence[: name.start].rstrip(' *_"“(')
    opens = before.endswith(":") or not any(map(str.isalpha, before))
    runs_on = sentence[name.end : name.end + 2].istitle()
    return opens and sentence[name.start : name.end].istitle() and not runs_on
