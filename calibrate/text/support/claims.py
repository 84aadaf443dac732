"""A text's sentences, each with what a source has for it and against it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise

from calibrate.text.replies.answer import answer_of, reply_of
from calibrate.text.replies.refusals import refusal_in
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.support.close_reading import CloseReader, Reading
from calibrate.text.support.conflicts import Conflict, conflicts_of, figure_term
from calibrate.text.support.pleasantries import without_pleasantries
from calibrate.text.support.premises import vouched_for
from calibrate.text.support.remarks import is_courtesy, only_declines, without_remarks
from calibrate.text.support.source import SourceIndex, source_of
from calibrate.text.support.terms import ContentWord, asked_keys, terms_in, weights_of
from calibrate.text.words import sentences

#: The metrics of a rule read the same batch of rows one after another.
_REMEMBERED = 1024
#: A pleasantry stands among so many sentences at either end of a text.
_EDGE = 3


@dataclass(frozen=True, slots=True)
class Claim:
    text: str
    start: int
    end: int
    terms: tuple[ContentWord, ...]
    #: The terms that the source lacks altogether, each once.
    unsupported: tuple[ContentWord, ...]
    conflicts: tuple[Conflict, ...]
    #: The passage that bears on it most, by its index, and the one or two sentences there that do.
    passage: int | None
    evidence: str
    #: The weight of its terms, of those that the source lacks, and of those that the evidence lacks.
    weight: float
    new: float
    apart: float
    #: How many pairs of neighbouring terms it has, and how many of them stand together in the source.
    pairs: int
    kept_pairs: int
    #: Its figures that follow from the source's by arithmetic, as they are written.
    derived: tuple[str, ...] = ()

    @property
    def misplaced(self) -> float:
        """The weight of its figures that the source gives for something else. They are as bad as new."""
        return sum({each.term.key: each.term.weight for each in self.conflicts if each.figure}.values())

    @property
    def doubt(self) -> float:
        """From 0, when one place in the source says it all, toward 1, when none says any of it.

        New terms, terms from elsewhere and new pairings count alike. A claim of few terms is doubted less.
        """
        recombined = self.weight * (1 - self.kept_pairs / self.pairs) if self.pairs else self.new
        faults = min(self.new + self.apart + recombined + 2 * self.misplaced, 3 * self.weight)
        return faults / 3 / (self.weight + 1)


#: From a sentence and its terms to its claim, placed at the start of a text.
_Weigher = Callable[[str, tuple[ContentWord, ...]], Claim]


@lru_cache(maxsize=_REMEMBERED)
def claims_in(
    text: str, passages: tuple[str, ...], asked: str = "", echoes: bool = True
) -> tuple[Claim, ...]:
    """Each sentence that says something.

    A term of the question is not unsupported, unless it is a figure that the text vouches for. With
    ``echoes`` it earns support if the source has it, and each figure and cell is held to its own subject.
    """
    source, weigh = source_of(passages), _weigher(passages)
    repeated = asked_keys(asked)
    # With no source, to repeat the question as a statement is to make up its answer.
    given = {key for key in repeated if passages and not (echoes and key in source)}
    if echoes:
        given -= {figure_term(figure).key for figure in vouched_for(asked, text)}
    reader = CloseReader(source, asked) if echoes else None
    placed = list(_placed(sentences(text), text))
    found, pleasantries = [], []
    for at, (sentence, start) in enumerate(placed):
        if (said := _said(sentence)) is None:
            continue
        terms = [term for term in terms_in(said) if term.key not in given]
        if not _EDGE <= at < len(placed) - _EDGE and any(term.key not in source.stems for term in terms):
            rest = without_pleasantries(said, repeated)
            if terms and not rest:
                pleasantries.append(_at(weigh(sentence, tuple(terms)), start))
                continue
            terms = terms if rest == said else [term for term in terms_in(rest) if term.key not in given]
        # The yes or no before an explanation is no claim of its own.
        if not at and len(placed) > 1 and not split_verdict(sentence)[1].strip():
            terms = []
        terms = source.aligned(terms)
        reading = reader.read(sentence, terms) if reader else Reading()
        if terms or reading.conflicts:
            found.append(_at(_read_closely(sentence, terms, weigh, reading), start))
    # A text of nothing but feelings is not excused as a whole.
    return tuple(found or pleasantries)


def support_of(output: str, passages: Sequence[str], asked: str = "") -> list[Claim]:
    """The claims of an output as it was written, with spans in it. Reasoning and markup claim nothing."""
    said = {term.word for term in terms_in(answer_of(output))}
    offset = max(output.rfind(reply_of(output)), 0)
    return [
        replace(
            claim,
            start=offset + claim.start,
            end=offset + claim.end,
            unsupported=tuple(term for term in claim.unsupported if term.word in said),
        )
        for claim in claims_in(output[offset:], tuple(passages), asked)
        if any(term.word in said for term in claim.terms)
    ]


@lru_cache(maxsize=4 * _REMEMBERED)
def _said(sentence: str) -> str | None:
    """The sentence less its remarks, or ``None`` if it is only a courtesy or a refusal."""
    return None if is_courtesy(sentence) or only_declines(sentence) else without_remarks(sentence)


def _placed(pieces: Iterable[str], text: str) -> Iterator[tuple[str, int]]:
    at = 0
    for piece in pieces:
        at = text.index(piece, at)
        yield piece, at
        at += len(piece)


def _at(claim: Claim, start: int) -> Claim:
    return replace(claim, start=start, end=start + len(claim.text)) if start else claim


def _read_closely(sentence: str, terms: list[ContentWord], weigh: _Weigher, reading: Reading) -> Claim:
    terms = terms or [conflict.term for conflict in reading.conflicts]
    results = {term.key for figure in reading.derived for term in terms_in(figure.text)}
    stated = [term for term in terms if term.key not in results]
    claim = weigh(sentence, tuple(stated or terms))
    if not (results or reading.conflicts or reading.settled):
        return claim
    if not stated:
        claim = replace(claim, unsupported=(), new=0.0, apart=0.0, kept_pairs=claim.pairs)
    # Where a grid has given its yes or no, the words alone have no more to say.
    rest = [
        conflict
        for conflict in claim.conflicts
        if conflict.term.key not in reading.settled and not (reading.settled and conflict.term.denied)
    ]
    derived = tuple(figure.text for figure in reading.derived)
    return replace(claim, conflicts=(*reading.conflicts, *rest), derived=derived)


@lru_cache(maxsize=64)
def _weigher(passages: tuple[str, ...]) -> _Weigher:
    """``_claim`` for one source, with a memory. Probes and the report ask about the same sentences again."""
    return lru_cache(maxsize=256)(partial(_claim, source_of(passages)))


def _claim(source: SourceIndex, sentence: str, terms: tuple[ContentWord, ...]) -> Claim:
    weights = weights_of(terms)
    window = source.window(weights)
    held = set().union(*(source.keys[index] for index in window))
    rest = {key: weight for key, weight in weights.items() if key not in held}
    weight, apart = sum(weights.values()), sum(rest.values())
    unsupported = tuple({term.key: term for term in terms if term.key not in source.stems}.values())
    conflicts = conflicts_of(sentence, terms, source, window, 1 - apart / weight)
    return Claim(
        text=sentence,
        start=0,
        end=len(sentence),
        terms=terms,
        unsupported=unsupported,
        # To say that the source is silent on something is not to deny it.
        conflicts=() if conflicts and refusal_in(sentence) else tuple(conflicts),
        passage=source.passage_of[window[0]] if window else None,
        evidence=" ".join(source.statements[index].text for index in window),
        weight=weight,
        new=sum(term.weight for term in unsupported),
        apart=apart,
        pairs=len(terms) - 1,
        kept_pairs=sum(source.joins(first.key, second.key) for first, second in pairwise(terms)),
    )
