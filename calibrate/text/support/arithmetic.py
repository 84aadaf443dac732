"""Whether a figure follows from a source's: a sum, a difference, a product, a share or a count.

Any figure can be reached from enough others. So the sentence or its question must name the operation, the
operands must be those that it speaks of, their units must fit, and only a division may be rounded.
"""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from decimal import Decimal

from calibrate.text.quantities import Quantity, Stated, agree, quantities_in
from calibrate.text.quantities.units import MONEY, SHARE, TIME
from calibrate.text.stems import stem
from calibrate.text.support import operations
from calibrate.text.support.facts import CLOCK, MOST_FIGURES, YEAR, Fact, facts_in, kind_of, size_of
from calibrate.text.support.operands import closest, counts_of, pools_for
from calibrate.text.support.source import SourceIndex
from calibrate.text.support.terms import keys_in, terms_in
from calibrate.text.words import sentences, words

#: A longer sentence is not read closely, and of a longer question only the end is.
LONGEST_READ = 1000
_MOST_COUNTED = 50
#: A copy has at least so many stems, and the source's sentence has this share of them.
_COPIED, _COPIED_SHARE = 4, 0.75
_HOW_MANY = re.compile(r"\bhow many (\w{4,})", re.IGNORECASE)
_NOISE = Decimal("1e-9")
#: The seconds from one hour to the next, and from one year to the next.
_SECONDS = {CLOCK: 3600, YEAR: 31557600}


class Arithmetic:
    """Reads the sentences of one text in turn, so that a result may be an operand of the next."""

    def __init__(self, source: SourceIndex, asked: str) -> None:
        self._source, self._asked = source, asked[-LONGEST_READ:]
        self._results: list[Fact] = []

    def follows(self, figure: Quantity, sentence: str) -> bool:
        """Ask in the order of the text."""
        claimed = next((fact for fact in facts_in(sentence) if fact.figure == figure), None)
        if claimed is None or figure.kind != "amount" or self._is_miscopied(figure, sentence):
            return False
        if not (self._is_calculated(claimed, sentence) or self._is_counted(figure, sentence)):
            return False
        self._results = [*self._results[-MOST_FIGURES:], claimed]
        return True

    def results_in(self, text: str, doubted: Set[str]) -> set[str]:
        """Those of a text's doubted figures that follow. Both are given as they are written."""
        short = (sentence for sentence in sentences(text) if len(sentence) <= LONGEST_READ)
        return {
            fact.figure.text
            for sentence in short
            for fact in facts_in(sentence)
            if fact.figure.text in doubted and self.follows(fact.figure, sentence)
        }

    def _is_miscopied(self, figure: Quantity, sentence: str) -> bool:
        """Whether the sentence copies one of the source's, which has another figure between the same words.

        A copy that takes in a figure of the question, such as "for 8 people", may rightly differ.
        """
        source, keys = self._source, {key for key in keys_in(sentence) if not key[0].isdigit()}
        brought_in = (keys_in(sentence) - keys - keys_in(figure.text)) & keys_in(self._asked)
        if len(keys) < _COPIED or not brought_in <= source.stems:
            return False
        ours = _numbers_between(sentence)
        places = {place for place, number in ours if number in words(figure.text)}
        return any(
            place in places
            for at in source.candidates(dict.fromkeys(sorted(keys), 1.0))
            if len(keys & source.keys[at]) >= _COPIED_SHARE * len(keys)
            for place, _ in _numbers_between(source.statements[at].text) - ours
        )

    def _is_calculated(self, claim: Fact, sentence: str) -> bool:
        figure = claim.figure
        text, cues = f"{sentence}\n{self._asked}", operations.cues_in(sentence, self._asked)
        pools = [[*pool, *facts_in(self._asked)] for pool in pools_for(text, self._source)]
        if self._replaces_one_of(pools[0], claim, sentence):
            return False
        given = Stated(fact.figure for fact in (*pools[0], *self._results))
        shown = [f for f in facts_in(sentence) if not agree(f.figure, figure) and f.figure in given]
        counts = [count for count in _counts(sentence) if count.figure in given] + _counts(self._asked)
        counts = [count for count in counts if not agree(count.figure, figure)]
        pools += [shown, [*shown, *self._results[-2:]]]
        if self._results:  # a share of the last result
            pools.append([*closest(pools[0], claim.keys, 1)[:1], self._results[-1]])
        # "How many students?", of a source that counts boys and girls.
        if (counted := _HOW_MANY.search(self._asked)) and stem(counted[1].lower()) not in self._source:
            cues = cues if "difference" in cues else cues | {"sum"}
        return any(_is_result(figure, pool, counts, keys_in(text), cues) for pool in pools if pool)

    def _replaces_one_of(self, facts: list[Fact], claim: Fact, sentence: str) -> bool:
        """Whether the source gives another figure for the very thing that the claim speaks of.

        So it does if both name one result, such as a total. It also does if the claim only repeats the
        source's words, and the question brings in no figure, operation or other part of the source.
        """
        keys, kind = keys_in(sentence), kind_of(claim.figure)
        results = {term.key for term in terms_in(sentence) if operations.names_a_result(term.word)}
        is_change = sentence.endswith(" by ", 0, claim.figure.start)
        subject = claim.keys | {
            term.key
            for term in terms_in(self._asked)
            if term.key in self._source or term.key[0].isdigit() or operations.is_cue(term.word)
        }
        return any(
            (subject <= fact.keys or not results.isdisjoint(fact.keys))
            and not any(agree(fact.figure, shown.figure) for shown in facts_in(sentence))
            for fact in facts
            if not fact.is_cell and 2 * len(fact.keys & keys) > len(fact.keys)
            if kind_of(fact.figure) == kind and not (is_change and fact.is_endpoint)
        )

    def _is_counted(self, figure: Quantity, sentence: str) -> bool:
        if kind_of(figure) or not 1 < figure.value <= _MOST_COUNTED:
            return False
        return any(figure.value == count for count in counts_of(figure, sentence, self._asked, self._source))


def _numbers_between(text: str) -> set[tuple[tuple[str, str], str]]:
    """Each number in digits, after the pair of words that it stands between."""
    padded = ["", *words(text), ""]
    triples = zip(padded, padded[1:], padded[2:], strict=False)
    return {((before, after), word) for before, word, after in triples if word[0].isdigit()}


def _counts(text: str) -> list[Fact]:
    """What may multiply, each with the word that it counts: "3 tickets", "2 nights"."""
    return [
        Fact(figure, frozenset(term.key for term in terms_in(text[figure.start : figure.end + 30])[1:2]))
        for figure in quantities_in(text)[:MOST_FIGURES]
        if _may_multiply(figure)
    ]


def _may_multiply(figure: Quantity) -> bool:
    return figure.kind == "amount" and kind_of(figure) not in (SHARE, YEAR, MONEY)


def _is_result(
    figure: Quantity, facts: list[Fact], counts: list[Fact], keys: Set[str], cues: Set[str]
) -> bool:
    wanted, unit = kind_of(figure), figure.amounts[0].unit
    kinds = defaultdict(list)
    for fact in facts:
        kinds[kind_of(fact.figure)].append(fact)
    shares = _sizes(closest(kinds.get(SHARE, []), keys, 1))[:2]
    # The source may give the count too, where it says that an amount is for each.
    if not counts and any(fact.is_rate for fact in facts):
        counts = closest([fact for fact in facts if not fact.is_rate and _may_multiply(fact.figure)], keys, 1)
        rates = [fact for fact in facts if fact.is_rate]
    else:
        rates = facts
    exact: list[Decimal] = []
    rounded = [1 - share for share in shares if wanted == SHARE and "rest" in cues]
    for kind, of_kind in kinds.items():
        values = _sizes(closest(of_kind, keys, 2))
        if kind in _SECONDS:
            exact += [span * _SECONDS[kind] for span in operations.spans(values, cues) if wanted == TIME]
        elif wanted == SHARE and kind != SHARE:
            rounded += operations.percentages(values, cues)
        # A unit may stand apart from its number: in a heading, or as in "20 vacation days".
        elif kind == wanted or (
            not kind and any(fact.is_cell or fact.keys & keys_in(figure.text) for fact in of_kind)
        ):
            scale = unit.size if unit and not kind else 1
            prices = [fact for fact in rates if kind_of(fact.figure) == kind]
            prices = [fact for fact in prices if not any(agree(fact.figure, n.figure) for n in counts)]
            one, several = closest(prices, keys, 1), closest(prices, keys, 2)
            found = [*operations.sums(values, cues), *operations.products(one, several, counts, cues)]
            exact += [value * scale for value in found]
            parts = operations.parts(_sizes(one), values, counts, shares, cues)
            rounded += [value * scale for value in parts]
        if not wanted and "ratio" in cues and len(values) == 2 and min(values):
            rounded.append(max(values) / min(values))
    return _is_among(figure, exact, rounded)


def _is_among(figure: Quantity, exact: list[Decimal], rounded: list[Decimal]) -> bool:
    """Rounding is to the figure's last digit, and moves it by at most a twentieth. "About" doubles that."""
    _, step, unit, _ = figure.amounts[0]
    aim = abs(size_of(figure))
    slack = min(step * (unit.size if unit else 1) / 2, aim / 20) * (2 if figure.rough else 1)
    noise = slack if figure.rough or figure.scaled else aim * _NOISE
    return any(abs(value - aim) <= noise for value in exact) or any(abs(v - aim) <= slack for v in rounded)


def _sizes(facts: Sequence[Fact]) -> list[Decimal]:
    return [size_of(fact.figure) for fact in facts]
