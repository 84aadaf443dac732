"""Where a claim says the opposite of its source: by a "not", an opposite word, or against a field of JSON."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from calibrate.text.clauses import clauses
from calibrate.text.quantities import Quantity
from calibrate.text.replies.yes_no import PRESENT
from calibrate.text.stems import ENGLISH, stem
from calibrate.text.support.opposites import opposites
from calibrate.text.support.rarity import rarity
from calibrate.text.support.source import SourceIndex
from calibrate.text.support.terms import ContentWord, terms_in

#: How sure a conflict is when the source also has room for the claim's reading.
_UNSURE = 0.5
#: How many terms after a "not" it surely applies to.
_SCOPE = 3
#: Words look alike with so many letters the same at the start, or this percentage in all.
_SAME_START, _SAME_LETTERS = 5, 80
#: A "not" says nothing of these.
_PERSONS = ("i", "me", "my", "we", "us", "our", "you", "your")
_NON = re.compile(r"\b(?:non-|out of )(\w+)")
#: This denies what stands before it: "parking is not available".
ABSENT = re.compile(
    rf"(?:(?:\bnot|n['’]t) (?:\w+ly )?|\bun)(?:{PRESENT}|accepted|possible)\b"
    r"|(?<!not )\b(?:prohibited|forbidden|banned|missing)\b",
    re.IGNORECASE,
)

#: A stem, and whether it is denied.
_Said = tuple[str, bool]


class Conflict(NamedTuple):
    term: ContentWord
    #: What the source says instead.
    against: str
    #: From 0 to 1.
    certainty: float
    #: For a figure that the source gives for something else.
    figure: Quantity | None = None
    #: Whether a cell of a table or a record says otherwise.
    in_cell: bool = False


def figure_term(figure: Quantity) -> ContentWord:
    """The term that is its number."""
    terms = terms_in(figure.text)
    return next(
        (term for term in terms if term.key[0].isdigit()), ContentWord(figure.text, figure.text, False)
    )


def conflicts_of(
    sentence: str, terms: Sequence[ContentWord], source: SourceIndex, evidence: Sequence[int], held: float
) -> list[Conflict]:
    """``evidence`` are the statements that bear on the claim, and ``held`` the share of it that they hold."""
    ours = {(term.key, term.denied): term for term in terms}
    theirs = {
        (term.key, term.denied): source.statements[index].text
        for index in reversed(evidence)
        for term in source.statements[index].terms
    }
    # What is called absent only matters beside a field or a denial.
    absent = _absent(sentence) if source.flags or any(denied for _, denied in theirs) else set()
    flagged = [term._replace(denied=True) if term.key in absent else term for term in ours.values()]
    found = list(_against_flags(flagged, source))
    if not found and not any(key in source.flags or (key, True) in theirs for key in absent):
        found = list(_negated(ours, theirs, held))[:1]
    found += list(_opposed(ours, theirs, source, held))[:1]
    return found or list(_mistaken(terms, source, evidence))[:1]


def _absent(sentence: str) -> set[str]:
    """The stem just before each "is not available" or the like, and that after each "non-" or "out of"."""
    subjects = (ABSENT.split(part) for part in clauses(sentence)) if ABSENT.search(sentence) else ()
    found = {term.key for before, *rest in subjects if rest for term in terms_in(before)[-1:]}
    return found | {stem(word) for word in _NON.findall(sentence.lower())}


def _negated(ours: dict[_Said, ContentWord], theirs: dict[_Said, str], held: float) -> Iterator[Conflict]:
    """One side denies, and the other says outright one of the first things that is denied."""
    we_deny, they_deny = ([key for key, denied in side if denied][:_SCOPE] for side in (ours, theirs))
    if bool(we_deny) == bool(they_deny):
        return
    for key in we_deny or they_deny:
        term = None if key in _PERSONS else ours.get((key, bool(we_deny)))
        if term and (against := theirs.get((key, not we_deny))):
            yield Conflict(term, against, held)
        elif any((other, False) in (theirs if we_deny else ours) for other in opposites(key)):
            return  # "did not fall" agrees with "rose"


def _mistaken(
    terms: Sequence[ContentWord], source: SourceIndex, evidence: Sequence[int]
) -> Iterator[Conflict]:
    """The one new word of a copy stands in the place of one that looks like it, and is no form of it."""
    new = [at for at, term in enumerate(terms) if stem(term.word) not in source.stems]
    if len(new) != 1 or len(terms) == 1 or source.language != ENGLISH:
        return
    term, keys = terms[new[0]], {term.key for term in terms}
    for statement in (source.statements[at] for at in evidence if keys - source.keys[at] <= {term.key}):
        for at, other in enumerate(statement.terms):
            if (other.key == term.key or other.key not in keys) and _look_alike(term.word, other.word):
                (before, after), theirs = _beside(terms, new[0]), _beside(statement.terms, at)
                if before in ([], theirs[0]) and after in ([], theirs[1]):
                    yield Conflict(term, statement.text, 1.0)


def _beside(terms: Sequence[ContentWord], at: int) -> tuple[list[str], list[str]]:
    return [term.key for term in terms[max(at - 1, 0) : at]], [term.key for term in terms[at + 1 : at + 2]]


def _look_alike(word: str, other: str) -> bool:
    """As "internal" and "international" do. ``other`` is the source's, where it may be a slip of the pen."""
    shorter, longer = sorted((stem(word), stem(other)), key=len)
    is_long = min(len(word), len(other)) > _SAME_START and (word + other).isalpha()
    is_slip = OSA.distance(word, other) == 1 and rarity(stem(other)) == 1
    # Snowball leaves the endings of "delivery", "shipment" and "membership".
    if longer.removeprefix(shorter) in ("i", "ment", "ship", "hood") or is_slip or not is_long:
        return False
    # Nor does it join every verb with its noun: "registering" and "registration".
    if word.endswith("ing") != other.endswith("ing"):
        return False
    return word[:_SAME_START] == other[:_SAME_START] or fuzz.ratio(word, other) >= _SAME_LETTERS


def _against_flags(terms: Sequence[ContentWord], source: SourceIndex) -> Iterator[Conflict]:
    for term in terms:
        flags, claimed = source.flags.get(term.key, {}), not term.denied
        if not flags or claimed in flags:
            continue
        said_elsewhere = (term.key, term.denied) in source.said
        if against := flags.get(not claimed):
            yield Conflict(term, against, _UNSURE if said_elsewhere else 1.0)
        elif not said_elsewhere:
            yield Conflict(term, flags[None], 1.0)


def _opposed(
    ours: dict[_Said, ContentWord], theirs: dict[_Said, str], source: SourceIndex, held: float
) -> Iterator[Conflict]:
    for term in ours.values():
        if (term.key, False) in theirs or (term.key, True) in theirs or not opposites(term.word):
            continue
        is_new = term.key not in source
        for key in opposites(term.word):
            if (key, False) in ours or (key, True) in ours:
                continue
            if against := theirs.get((key, term.denied)):
                yield Conflict(term, against, 1.0 if is_new else held)
            elif is_new and (key, term.denied) in source.said:
                yield Conflict(term, source.statements[source.candidates({key: 1})[0]].text, _UNSURE)
