"""The figures, names and words of a claim that its source lacks, or in whose place it has another."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from calibrate.evidence.rivals import Detail, Difference, rival_of
from calibrate.evidence.source import Source
from calibrate.evidence.words import Span, Word, neighbours, weights_around, words_of
from calibrate.scorers.grounding.names import names_in
from calibrate.text.quantities import Quantity, Stated, quantities_in
from calibrate.text.support import Claim, ContentWord, is_negator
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
    subject = [word for word in words if not any(one.start <= word.start < one.end for one in figures)]

    def rivals_in(figure: Quantity, sentence: int) -> list[Span]:
        theirs = words_of(source.text(sentence))
        return [
            (other.start, other.end)
            for other in source.figures(sentence)
            if other.firm and other not in ours and _is_alike(figure, words, other, theirs)
        ]

    def weighed(figure: Quantity) -> Difference | None:
        span, is_in = (figure.start, figure.end), partial(source.states, figure=figure)
        own = {word.key: 1.0 for word in words if word.key and figure.start <= word.start < figure.end}
        detail = Detail(span, own, weights_around(span, subject), is_in, partial(rivals_in, figure))
        return rival_of(detail, source, evidence, _SAME_SUBJECT)

    for figure in (figure for figure in figures if figure.firm):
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

    def rivals_in(name: Word, sentence: int) -> list[Span]:
        return _in_place_of(name, claim.text, _names(source.text(sentence)), source.text(sentence), sides=1)

    def weighed(name: Word) -> Difference | None:
        span, is_in = (name.start, name.end), partial(source.has, key=name.key)
        detail = Detail(span, {name.key: 1.0}, weights_around(span, words), is_in, partial(rivals_in, name))
        return rival_of(detail, source, evidence, _CLOSE_COPY)

    names = _names(claim.text)
    for name in names:
        if len(names) <= _MOST_WEIGHED and (rival := weighed(name)):
            yield rival
        elif name.key in lacking and not source.spells(name.folded) and not _may_be_plain(name, claim.text):
            yield Difference((name.start, name.end))


def swapped_words(claim: Claim, source: Source, evidence: Sequence[int]) -> Iterator[Difference]:
    """In a close copy of a sentence: a new word between the same two words, or another sign of comparison."""
    if not evidence:
        return
    closest, theirs = evidence[0], source.text(evidence[0])
    lacking = {term.key for term in claim.unsupported if rarity(term.key) >= _LEAST_RARITY}
    for word in words_of(claim.text):
        if word.key in lacking and word.key.isalpha() and _is_close_copy(claim, word, source, closest):
            for span in _in_place_of(word, claim.text, words_of(theirs), theirs, sides=2)[:1]:
                yield Difference((word.start, word.end), closest, span)
    signs = {_SPELLINGS.get(sign[0], sign[0]): sign.span() for sign in _COMPARISON.finditer(theirs)}
    for sign in _COMPARISON.finditer(claim.text):
        if signs and _SPELLINGS.get(sign[0], sign[0]) not in signs:
            yield Difference(sign.span(), closest, next(iter(signs.values())))


def reversals(claim: Claim, source: Source, evidence: Sequence[int]) -> Iterator[Difference]:
    """A word that the source denies or has the opposite of, with the claim's own "not" before it."""
    words, statements = words_of(claim.text), source.index.statements
    near = [at for sentence in evidence for at in source.with_neighbours(sentence)]
    for term, against, certainty in claim.conflicts:
        word = next((word for word in words if word.key == term.key), None)
        sentence = next((at for at in [*near, *source.flags] if statements[at].text == against), None)
        if word is None or sentence is None:
            continue
        if statements[sentence].called:
            is_sure = certainty == 1
        else:
            # A "not" surely applies to the first term after it, and may not reach a later one.
            denied = _first_denied(claim.terms) or _first_denied(statements[sentence].terms)
            is_reached = not source.has(sentence, term.key) or denied == term.key
            is_sure = is_reached and _is_close_copy(claim, word, source, sentence)
        if is_sure:
            denials = [
                one for one in words if term.denied and one.end <= word.start and is_negator(one.folded)
            ]
            yield from (Difference((one.start, one.end), sentence) for one in [*denials[-1:], word])


def _first_denied(terms: Sequence[ContentWord]) -> str | None:
    return next((term.key for term in terms if term.denied), None)


def _is_close_copy(claim: Claim, word: Word, source: Source, sentence: int) -> bool:
    around = weights_around((word.start, word.end), words_of(claim.text))
    return source.held(around, sentence) >= _CLOSE_COPY * sum(around.values())


def _is_alike(
    ours: Quantity, our_words: Sequence[Word], theirs: Quantity, their_words: Sequence[Word]
) -> bool:
    """Whether two figures measure one kind of thing: by their units, or else by a word beside them."""
    if ours.kind != "amount" or theirs.kind != "amount":
        return ours.kind == theirs.kind
    our_unit, their_unit = ours.amounts[0].unit, theirs.amounts[0].unit
    if our_unit and their_unit:
        return our_unit.is_like(their_unit)
    our_side = neighbours((ours.start, ours.end), our_words)
    their_side = neighbours((theirs.start, theirs.end), their_words)
    # A term counts on either side, as in "18 seats" and "seats: 18".
    terms = {word for _, word in our_side} & {word.key for word in our_words}
    return any(word and (word in terms or (side, word) in our_side) for side, word in their_side)


def _in_place_of(word: Word, ours: str, candidates: Sequence[Word], theirs: str, sides: int) -> list[Span]:
    """The candidates that our sentence lacks, and that have our word's neighbour on so many sides."""
    known = {each.key for each in words_of(ours)}
    wanted = neighbours((word.start, word.end), words_of(ours))
    spans = [(each.start, each.end) for each in candidates if each.key and each.key not in known]
    return [span for span in spans if len(wanted & neighbours(span, words_of(theirs))) >= sides]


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
