"""The words from which a language builds its numbers, found by having CLDR's rules spell some."""

from collections.abc import Callable
from functools import cache
from typing import Literal, NamedTuple

from calibrate.text.quantities.names import key_of
from calibrate.text.spelling import without_accents


class NumberWord(NamedTuple):
    value: int
    #: A scale multiplies what precedes it. A link is the "and" of "a hundred and one".
    role: Literal["number", "scale", "link", "point"] = "number"
    #: Whether, on its own, it is likelier something else: "millions", or a word of another language.
    is_doubtful: bool = False


#: Rules that spell something else than a count, such as a day of the lunar month.
_SKIPPED_RULES = ("year", "days", "ordinal", "verbose")


@cache
def has_number_words(code: str) -> bool:
    from unicode_rbnf import RbnfEngine

    return code in RbnfEngine.get_supported_languages()


def number_words(code: str) -> list[tuple[str, NumberWord]]:
    """Every form of 0 to 99, and each word for hundreds and above that is not made of smaller ones."""
    if not has_number_words(code):
        return []
    spellings = _speller(code)
    found = {name: NumberWord(value) for value in reversed(range(100)) for name in spellings(value)}
    for scale in (10**power for power in range(2, 13)):
        for times in range(1, 10 if scale <= 1000 else 6):
            for name in spellings(times * scale):
                _add_large(found, name, times, scale)
    if code == "ar":
        found |= _arabic_forms(found)
    if code == "fil":  # CLDR marks the stress, and writers do not
        found |= {without_accents(name): word for name, word in found.items()}
    ones = sorted((name for name, word in found.items() if word.value == 1), key=len, reverse=True)
    for name in (*spellings(101), *spellings(1001)):
        _add_link(found, name, ones)
    for name in spellings("2.5"):
        point = _without_suffix(_without_prefix(name, spellings(2)), spellings(5))
        found.setdefault(point, NumberWord(0, "point"))
    return [(name, word) for name, word in found.items() if name and not any(map(str.isdecimal, name))]


def _speller(code: str) -> Callable[[int | str], list[str]]:
    from unicode_rbnf import RbnfEngine
    from unicode_rbnf.engine import RbnfError

    engine = RbnfEngine.for_language(code)
    public = (name for name, rules in engine.rulesets.items() if not rules.is_private)
    names = [
        name for name in public if name.startswith("spellout") and not any(s in name for s in _SKIPPED_RULES)
    ]

    def spellings(number: int | str) -> list[str]:
        try:
            spelt = engine.format_number(number, ruleset_names=names).text_by_ruleset.values()
        except RbnfError:
            return []
        return sorted(set(map(key_of, spelt)), key=lambda name: (-len(name), name))

    return spellings


def _arabic_forms(found: dict[str, NumberWord]) -> dict[str, NumberWord]:
    """CLDR has the masculine nominative singular alone."""
    numbers = {
        name.replace("ون", "ين").replace("نان", "نين"): word
        for name, word in found.items()
        if word.value < 100
    }
    scales = {
        name + ending: word for name, word in found.items() if word.role == "scale" for ending in ("ا", "ات")
    }
    short = {name.removesuffix("ة"): word for name, word in numbers.items() if 3 <= word.value <= 10}
    return short | numbers | scales | {"مئة": found["مائة"]}


def _add_large(found: dict[str, NumberWord], name: str, times: int, scale: int) -> None:
    """Add the scale of "zwei Millionen", or the whole of "quinientos". "Zwanzigtausend" has nothing new."""
    for cut in range(len(name)):
        head, rest = name[:cut].strip(), found.get(name[cut:])
        if not rest or rest.role != "scale" or not (head or times == 1):
            continue
        if scale > 1000 or (head in found and found[head].value * rest.value == times * scale):
            return
    heads = [name[:cut] for cut in range(len(name) - 1, 0, -1)]
    if head := next((head for head in heads if found.get(head) == NumberWord(times)), ""):
        found.setdefault(name[len(head) :].strip(), NumberWord(scale, "scale", is_doubtful=True))
    else:
        found.setdefault(name, NumberWord(times * scale, "scale" if times == 1 else "number"))


def _add_link(found: dict[str, NumberWord], name: str, ones: list[str]) -> None:
    """Add the "cento" and the "e" of "cento e um"."""
    head = _without_suffix(name, ones)
    if " " not in name or head in found or not head:
        return
    first, *rest = head.split()
    if first not in found and not any(
        first.endswith(scale) for scale, word in found.items() if word.role == "scale"
    ):
        found[first] = NumberWord(100)
    if rest:
        found.setdefault(rest[-1], NumberWord(0, "link"))


def _without_prefix(name: str, prefixes: list[str]) -> str:
    return name.removeprefix(next(filter(name.startswith, prefixes), "")).strip()


def _without_suffix(name: str, suffixes: list[str]) -> str:
    return name.removesuffix(next(filter(name.endswith, suffixes), "")).strip()
