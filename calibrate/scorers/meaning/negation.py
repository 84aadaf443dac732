"""Whether the output and the reference agree on "not"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from calibrate.display import excerpt
from calibrate.goldens.row import Row
from calibrate.scorers.base import YES, Score
from calibrate.scorers.pairs import PairScorer
from calibrate.text.clauses import clauses
from calibrate.text.foreign.negation import negation_reader
from calibrate.text.language import foreign_language
from calibrate.text.nearest import TermIndex
from calibrate.text.negation import NEGATION, NEGATION_HINT, may_negate, negated_words
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.stems import stem
from calibrate.text.support.terms import asked_keys, terms_in
from calibrate.text.words import fold, sentences, words

_COURTESY = re.compile(
    r"\b(?:do not|don't) (?:hesitate|worry|forget)\b|\bwithout (?:a )?doubt\b"
    r"|\bno doubt\b|\bnot (?:a|an) (?:problem|issue)\b"
)
_MIN_OVERLAP = 0.5
#: With more clauses than this to choose from, an index picks those to compare.
_CLAUSES_COMPARED = 32


class _Clause(NamedTuple):
    text: str
    stems: frozenset[str]
    negated: bool


class Negation(PairScorer):
    """1 when the output and the reference agree on what is negated, 0 when only one says "not".

    An opening yes or no is compared first, then each clause with the one that is most like it. A prefix
    negates too, as in "unsafe" against "safe".
    """

    version = 4
    skips_invisible = True
    family = "negation"
    default_bounds = YES
    english_only = True

    def score_row(self, row: Row) -> Score:
        targets = self.targets(row)
        return self.best([self.compare(row.output, target, row.input or "") for target in targets], targets)

    def compare(self, output: str, target: str, question: str = "") -> Score:
        wanted, target = split_verdict(fold(target))
        said, output = split_verdict(fold(output), assent=bool(wanted))
        if said is not None and wanted is not None and said != wanted and self.against != "context":
            return Score(
                0.0, f"it answers {'yes' if said else 'no'}, and should {'not' if said else 'say yes'}"
            )
        if said is None and wanted is None and not (may_negate(output) or may_negate(target)):
            return Score(1.0)
        ours, theirs = _clauses(output, target), _clauses(target, output)
        if said is not None and said == wanted:
            # A clause that puts the question's words as the answer says what the yes or no does.
            asked = asked_keys(question)
            ours = [
                c for c in ours if c.negated == said or not asked.issuperset(t.key for t in terms_in(c.text))
            ]
        matched = list(_twins(ours, theirs))
        for clause, twins_negated in matched:
            if clause.negated not in twins_negated:
                return Score(
                    0.0, f'"{excerpt(clause.text, 60)}" {"adds" if clause.negated else "drops"} a negation'
                )
        if matched or (said is not None and said == wanted):
            return Score(1.0)
        # A terse answer such as "No." shares too few words to be matched, and is compared whole.
        we_deny = _denies(ours, theirs) if said is None else not said
        they_deny = _denies(theirs, ours) if wanted is None else not wanted
        if we_deny == they_deny or (they_deny and self.against == "context"):
            return Score(1.0)
        return Score(0.0, f"only the {'output' if we_deny else self.against or 'reference'} has a negation")


_IN_ENGLISH = Negation(against="reference")


def are_opposed(text: str, other: str, languages: tuple[str, ...], question: str = "") -> bool:
    """Whether only one of two texts says "not", in English or in one of these languages."""
    reader = negation_reader(languages)
    if reader and reader.are_opposed(text, other):
        return True
    if reader and foreign_language(text) and foreign_language(other):
        return False  # their "no" may mean something else
    return not _IN_ENGLISH.compare(text, other, question).value


def _clauses(folded: str, other: str) -> list[_Clause]:
    """A prefix is read as a negation only where the other text has the word without it."""
    found = []
    other_words: set[str] = set()
    for text in (text for sentence in sentences(folded) for text in clauses(sentence) if text.strip(" ,.")):
        rest, negations = text, 0
        if NEGATION_HINT.search(text):
            rest, negations = NEGATION.subn(" ", _COURTESY.sub(" ", text))
        negated, tokens = negations > 0, set(words(rest))
        for word, root in negated_words(tokens).items():
            other_words = other_words or set(words(other))
            if root in other_words and word not in other_words:
                tokens, negated = tokens - {word} | {root}, not negated
        stems = frozenset([stem(word) for word in tokens if len(word) > 2 or word.isdigit()])
        found.append(_Clause(text.strip(" ,"), stems, negated))
    return found


def _twins(ours: list[_Clause], theirs: list[_Clause]) -> Iterator[tuple[_Clause, set[bool]]]:
    """Each of our clauses that some of theirs nearly repeat, and whether the nearest are negated."""
    forms: dict[frozenset[str], set[bool]] = {}
    for clause in theirs:
        forms.setdefault(clause.stems, set()).add(clause.negated)
    every = list(forms)
    index = TermIndex(every) if len(every) > _CLAUSES_COMPARED else None
    for clause in ours:
        stems = clause.stems
        if stems and stems in forms:
            yield clause, forms[stems]
            continue
        near = [every[number] for number in index.nearest(stems, _CLAUSES_COMPARED)] if index else every
        overlaps = {other: 2 * len(stems & other) / max(len(stems) + len(other), 1) for other in near}
        best = max(overlaps.values(), default=0)
        if best >= _MIN_OVERLAP:
            yield clause, {negated for other in near if overlaps[other] == best for negated in forms[other]}


def _denies(ours: list[_Clause], others: list[_Clause]) -> bool:
    """Whether a text is negated where it speaks of what the other does, or failing that, anywhere."""
    subject = {key for other in others for key in other.stems}
    return any(clause.negated for clause in [c for c in ours if c.stems & subject] or ours)
