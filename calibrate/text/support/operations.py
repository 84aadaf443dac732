"""The results that some amounts give, under the operations that a sentence names in English."""

import re
from collections.abc import Iterator, Set
from decimal import Decimal
from itertools import combinations, permutations, product

from calibrate.text.support.facts import Fact, size_of

_RISE = r"more|gr[eo]w\w*|rose|rise\w*|increas\w+|up|gain\w*|extra|higher|larger|bigger|longer|above"
_FALL = (
    r"less|fewer|f[ae]ll\w*|drop\w*|decreas\w+|declin\w+|reduc\w+|down|sav\w+|cheaper|lower|smaller|shorter"
    r"|off|below|discount\w*"
)
_WORDS = {
    "sum": r"total\w*|(?:al)?together|combined|both|in all|sum|plus|overall|including|with|add\w*|comes? to",
    "difference": rf"{_RISE}|{_FALL}|\w+er than|much \w+er|differ\w+|gap|chang\w+|left|remain\w*|minus|after"
    r"|profit|margin|net|other|rest|still",
    "span": r"lasts?|lasted|long|open|takes?|took|old|age|ran|runs?|for",
    "mean": r"average\w*|mean",
    "ratio": r"each|per|apiece|split|divided|times|average",
    "rise": _RISE,
    "fall": _FALL,
    "rest": r"not|\w+n't|other|rest|remain\w*|left",
    "year": r"year\w*|annual\w*",
}
_SIGNS = {"sum": r"|\+", "difference": r"|\d [-−] \W?\d", "ratio": "|[/÷]"}
_CUES = {name: re.compile(rf"\b(?:{cue})\b{_SIGNS.get(name, '')}", re.I) for name, cue in _WORDS.items()}
#: With more operands to choose from, a match may be chance. They can only be added up, all of them.
_MOST_OPERANDS = 4
_MONTHS = 12


def cues_in(sentence: str, question: str) -> set[str]:
    """The operations that a sentence names, and unless it is clear by itself, those of its question."""
    said, asked = ({name for name, cue in _CUES.items() if cue.search(text)} for text in (sentence, question))
    if "sum" in said and "difference" not in said and re.search(r"\b(?:comes? to|with)\b", sentence):
        return said | asked  # these lead to any result
    return said | asked if said.isdisjoint(("sum", "difference", "mean")) else said | (asked & {"year"})


def names_a_result(word: str) -> bool:
    return word == "total" or any(_CUES[name].fullmatch(word) for name in ("mean", "rise"))


def is_cue(word: str) -> bool:
    return any(_CUES[name].fullmatch(word) for name in ("sum", "difference", "mean", "ratio", "year"))


def sums(values: list[Decimal], cues: Set[str]) -> Iterator[Decimal]:
    if "sum" in cues and len(values) > 1:
        yield sum(values, Decimal(0))
    if "difference" in cues and 1 < len(values) <= _MOST_OPERANDS:
        yield from (abs(a - b) for a, b in combinations(values, 2))
        yield 2 * max(values) - sum(values)  # the whole, less all its parts


def spans(points: list[Decimal], cues: Set[str]) -> Iterator[Decimal]:
    """From one year or clock time to another."""
    if len(points) <= _MOST_OPERANDS and cues & {"span", "difference"}:
        yield from (abs(a - b) for a, b in combinations(points, 2))


def products(one: list[Fact], several: list[Fact], counts: list[Fact], cues: Set[str]) -> Iterator[Decimal]:
    """One price times a count or two; or several prices, each times the count of its own thing."""
    counts = list({(count.figure.value, count.keys): count for count in counts}.values())[:_MOST_OPERANDS]
    for fact in one if len(one) <= 2 else ():
        # Of two prices, a count that names one does not multiply the other.
        fitting = [n for n in counts if n.keys & fact.keys or not any(n.keys & each.keys for each in one)]
        factors = [_times(count, fact) for count in fitting if _multiplies(count, fact)]
        price = size_of(fact.figure)
        yield from (price * factor for factor in factors)
        yield from (price * a * b for a, b in combinations(factors, 2))
        if "year" in cues and "month" in fact.keys:
            yield from (price * _MONTHS * factor for factor in (Decimal(1), *factors))
    if 1 < len(several) <= _MOST_OPERANDS:
        products = [[_times(count, fact) for count in counts if count.keys & fact.keys] for fact in several]
        for chosen in product(*(each or [Decimal(1)] for each in products)) if any(products) else ():
            yield sum((size_of(fact.figure) * n for fact, n in zip(several, chosen, strict=True)), Decimal(0))


def parts(
    wholes: list[Decimal], values: list[Decimal], counts: list[Fact], shares: list[Decimal], cues: Set[str]
) -> Iterator[Decimal]:
    """A mean, one of equal parts, or a percentage of an amount, by itself or added or taken off."""
    if "mean" in cues and len(values) > 1:
        yield sum(values, Decimal(0)) / len(values)
    for whole in wholes if len(wholes) <= 2 else ():
        if "ratio" in cues:
            yield from (whole / count.figure.value for count in counts if count.figure.value)
        for share in shares:
            yield whole * share
            if "rise" not in cues or "fall" in cues:
                yield whole * (1 - share)
            if "fall" not in cues:
                yield whole * (1 + share)


def percentages(values: list[Decimal], cues: Set[str]) -> Iterator[Decimal]:
    """A rise is measured against the smaller amount, and a fall against the larger."""
    for small, large in permutations(values, 2) if len(values) < _MOST_OPERANDS else ():
        if not 0 < small < large:
            continue
        if "rise" in cues:
            yield (large - small) / small
        if cues & {"fall", "rest"}:
            yield (large - small) / large
        if "rise" not in cues or "fall" in cues:
            yield small / large


def _multiplies(count: Fact, price: Fact) -> bool:
    """Days or kilograms multiply only what is charged by them. Any price may be for each of some things."""
    is_rate = price.is_rate or price.is_cell or price.figure.amounts[0].per
    return bool(is_rate or not count.figure.amounts[0].unit or count.keys & price.keys)


def _times(count: Fact, price: Fact) -> Decimal:
    """Two years are 24 of what a monthly price is for."""
    unit, per = count.figure.amounts[0].unit, price.figure.amounts[0].per
    return count.figure.value * (unit.size / per.size if unit and per and unit.is_like(per) else 1)
