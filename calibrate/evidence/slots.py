"""Whether a figure or a name of one sentence stands where one of another does, and so could replace it."""

from collections.abc import Iterable, Sequence

from calibrate.evidence.words import Span, Word, neighbours, words_of
from calibrate.text.quantities import Quantity

#: The words that lead from a span to the nearest term on one side, that term included.
_Lead = tuple[str, ...]


def is_same_measure(ours: Quantity, our_text: str, theirs: Quantity, their_text: str) -> bool:
    """Whether two figures could measure one kind of thing: by their units, or else by a word beside them."""
    if ours.kind != "amount" or theirs.kind != "amount":
        return ours.kind == theirs.kind
    our_unit, their_unit = ours.amounts[0].unit, theirs.amounts[0].unit
    if our_unit and their_unit:
        return our_unit.is_like(their_unit)
    our_words = words_of(our_text)
    our_side = neighbours((ours.start, ours.end), our_words)
    their_side = neighbours((theirs.start, theirs.end), words_of(their_text))
    # A label counts on either side, as in "18 seats" and "seats: 18".
    is_labelled = their_text[: theirs.start].rstrip(' "').endswith(":")
    terms = {word for _, word in our_side} & {word.key for word in our_words if is_labelled}
    return any(word and (word in terms or (side, word) in our_side) for side, word in their_side)


def shares_a_term(ours: Span, our_text: str, theirs: Span, their_text: str) -> bool:
    """Whether the nearest term on either side of one span is also nearest to the other."""
    return any(term and term in _nearest(theirs, their_text) for term in _nearest(ours, our_text))


def is_between_same_terms(ours: Span, our_text: str, theirs: Span, their_text: str) -> bool:
    """Whether both spans have the same nearest term before them, and the same one after them."""
    return _nearest(ours, our_text) == _nearest(theirs, their_text)


def is_same_slot(ours: Span, our_text: str, theirs: Span, their_text: str) -> bool:
    """Whether the same words, as far as the nearest term, stand on one side of both spans."""
    sides = zip(_leads(ours, words_of(our_text)), _leads(theirs, words_of(their_text)), strict=True)
    return any(our_lead and our_lead == their_lead for our_lead, their_lead in sides)


def new_names(names: Iterable[Word], text: str, other: str) -> list[Span]:
    """The names of ``text`` that ``other`` lacks. Those with only a space between them are one."""
    known = {word.key for word in words_of(other)}
    spans: list[Span] = []
    for name in (name for name in names if name.key not in known):
        if spans and text[spans[-1][1] : name.start] in (" ", "-"):
            spans[-1] = spans[-1][0], name.end
        else:
            spans.append((name.start, name.end))
    return spans


def may_be_one_name(ours: str, theirs: str) -> bool:
    """Whether one is the other cut short, as "Apr" is, or may be initials for it."""
    shorter, longer = sorted((ours, theirs), key=len)
    return longer.lower().startswith(shorter.lower()) or (shorter.isupper() and not longer.isupper())


def _nearest(span: Span, text: str) -> list[str]:
    return [lead[-1] if lead else "" for lead in _leads(span, words_of(text))]


def _leads(span: Span, words: Sequence[Word]) -> tuple[_Lead, _Lead]:
    before = _lead(word for word in reversed(words) if word.end <= span[0])
    return before, _lead(word for word in words if word.start >= span[1])


def _lead(words: Iterable[Word]) -> _Lead:
    """Empty if there is no term on that side."""
    passed = []
    for word in words:
        passed.append(word.key or word.folded)
        if word.key:
            return tuple(passed)
    return ()
