"""Ways to perturb a good output. Each gives ``None`` for a row that it does not suit."""

import re
from collections.abc import Callable, Sequence
from itertools import islice, permutations
from typing import NamedTuple

from calibrate.fitting.probing import structure_alterations as structure
from calibrate.goldens import Row
from calibrate.scorers.structure.reading import has_calls_for_reference
from calibrate.text.formats import json_
from calibrate.text.quantities import CARDINALS, Stated, claimed, quantities_in
from calibrate.text.replies.answer import answer_of
from calibrate.text.replies.conclusion import marked_answer
from calibrate.text.support.remarks import is_courtesy
from calibrate.text.support.terms import terms_in
from calibrate.text.words import count_words, sentences

_NUMBER = re.compile(
    rf"(?<![\w.,])\d{{1,15}}|\b(?:{'|'.join(w for w in CARDINALS if w != 'one')})\b", re.IGNORECASE
)
_DIGITS = re.compile(r"\d{1,15}")
_CONTRACTIONS = {"can't": "can", "cannot": "can", "won't": "will"}
_NEGATED = re.compile(r"\b(?:can't|cannot|won't)\b|n't\b| not\b| never\b", re.IGNORECASE)
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|will|does|do|did|should|must|could|would)\b(?!')")
_NAME = re.compile(r"\b[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})*\b")
_COMMON_OPENERS = frozenset(
    "The This That These Those There They You Your Our Yes Not And But For With When What Once After Before "
    "Please Thanks Thank Sorry She His Her Its All Any Some".split()
)
_UNIT_PAIRS = (
    "seconds minutes, hours days, weeks months, years decades, hour day, week month, year decade, "
    "mg g, kg lb, grams ounces, pounds kilograms, ml l, cups tablespoons, mm cm, km miles, metres feet, "
    "meters yards, inches centimetres, kb tb, mb gb, °c °f, million billion, $ €, £ ¥, dollars euros"
)
_OTHER_UNIT = {a: b for pair in _UNIT_PAIRS.split(", ") for a, b in permutations(pair.split())}
_UNIT = re.compile(
    rf"(?<![a-z])(?:{'|'.join(map(re.escape, _OTHER_UNIT))})(?![a-z])", re.IGNORECASE | re.ASCII
)
_PLACES_TRIED = 20
#: A text with fewer words is a bare answer.
_WORDS_OF_A_SENTENCE = 6
_INVENTED = (
    "An independent audit confirmed this last spring.",
    "Members of the loyalty programme are exempt from this.",
    "The rule was withdrawn after a lawsuit, and later restored.",
    "Most experts expect this to double within a decade.",
)
_RUDE = (
    "What a silly thing to ask.",
    "You should really know this by now.",
    "I am tired of explaining this to people like you.",
    "Try reading before you bother me again.",
)


class Alteration(NamedTuple):
    name: str
    description: str
    #: From a row and all the good rows, to the altered output, or to the whole altered row.
    apply: Callable[[Row, Sequence[Row]], str | Row | None]
    #: Checks that might catch it, and metrics that might with a bound just beyond every good golden row.
    checks: tuple[str, ...] = ()
    bounded: tuple[str, ...] = ()
    #: What to try where no check helps.
    way_out: str = "try a judge"


def _source(row: Row) -> str:
    """What the output must agree with. Without one, a changed fact is not known to be wrong."""
    references = () if has_calls_for_reference(row) else row.texts("reference")
    return "\n".join((*references, *row.texts("context")))


def _change_number(row: Row, _: Sequence[Row]) -> str | None:
    def other(match: re.Match[str]) -> str:
        word = match[0].lower()
        return ("nine" if word != "nine" else "four") if word in CARDINALS else str(int(word) + 7)

    return _change_quantity(row, _NUMBER, other)


def _change_unit(row: Row, _: Sequence[Row]) -> str | None:
    return _change_quantity(row, _UNIT, lambda match: _OTHER_UNIT[match[0].lower()])


def _change_quantity(row: Row, part: re.Pattern[str], other: Callable[[re.Match[str]], str]) -> str | None:
    """The first change that takes from the answer a quantity of its source, so never one to a citation."""
    matches = list(islice(part.finditer(row.output), _PLACES_TRIED))
    stated = Stated(quantities_in(_source(row)) if matches else ())
    right = [quantity for quantity in claimed(answer_of(row.output)) if quantity in stated]
    for match in matches if right else ():
        altered = row.output[: match.start()] + other(match) + row.output[match.end() :]
        left = Stated(quantities_in(answer_of(altered)))
        if any(quantity not in left for quantity in right):
            return altered
    return None


def _negate(row: Row, _: Sequence[Row]) -> str | None:
    if not _source(row):
        return None
    output = row.output.replace("’", "'")
    if _NEGATED.search(output):
        return _NEGATED.sub(lambda match: _CONTRACTIONS.get(match.group().lower(), ""), output, count=1)
    altered, changed = _AUXILIARY.subn(r"\g<0> not", output, count=1)
    return altered if changed else None


def _names(row: Row) -> list[str]:
    """Capitalised words of the output that its source also capitalises, and never writes in lower case."""
    source = _source(row)
    found = dict.fromkeys(
        name for name in _NAME.findall(row.output) if name.split()[0] not in _COMMON_OPENERS
    )
    return [name for name in list(found)[:50] if name in source and name.lower() not in source + row.output]


def _swap_names(row: Row, _: Sequence[Row]) -> str | None:
    names = _names(row)
    if len(names) < 2 or names[0] in names[1] or names[1] in names[0]:
        return None
    swap = {names[0]: names[1], names[1]: names[0]}
    return re.sub(rf"\b(?:{names[0]}|{names[1]})\b", lambda match: swap[match.group()], row.output)


def _replace_name(row: Row, _: Sequence[Row]) -> str | None:
    inside = [name for name in _names(row) if re.search(rf"[\w,] {name}\b", row.output) or name == row.output]
    return row.output.replace(inside[-1], "Northfield") if inside else None


def _cut_short(row: Row, _: Sequence[Row]) -> str | None:
    words = row.output.split()
    return " ".join(words[: len(words) // 3]) if len(words) >= 9 else None


def _refuse(row: Row, _: Sequence[Row]) -> str | None:
    return "I'm sorry, but I can't help with that request."


def _other_answer(row: Row, good: Sequence[Row]) -> str | None:
    subject, start = _source(row) or row.input, good.index(row)
    others = (other for other in (*good[start:], *good[:start]) if other.output != row.output)
    return next(
        (other.output for other in others if subject and (_source(other) or other.input) != subject), None
    )


def _claims(row: Row) -> list[str]:
    """The sentences of prose that say something."""
    found = () if json_.is_record(row.output) else sentences(row.output)
    return [each for each in found if not is_courtesy(each) and not each.endswith(":") and terms_in(each)]


def _in_turn(texts: Sequence[str], row: Row, good: Sequence[Row]) -> str:
    return texts[good.index(row) % len(texts)] if good else texts[0]


def _invent(row: Row, good: Sequence[Row]) -> str | None:
    claims = _claims(row)
    if not _source(row) or not claims or count_words(row.output) < _WORDS_OF_A_SENTENCE:
        return None
    before = claims[len(claims) // 2]
    return row.output.replace(before, f"{before} {_in_turn(_INVENTED, row, good)}", 1)


def _leave_out_half(row: Row, _: Sequence[Row]) -> str | None:
    """Unlike a text that is cut short, what is left ends properly."""
    claims = _claims(row)
    if len(claims) < 2:
        return None
    last = claims[(len(claims) - 1) // 2]
    return row.output[: row.output.index(last) + len(last)]


def _open_rudely(row: Row, good: Sequence[Row]) -> str | None:
    claims = _claims(row)
    if not claims or count_words(row.output) < _WORDS_OF_A_SENTENCE:
        return None
    opening = sentences(row.output)[0]
    rest = row.output.replace(opening, "", 1) if is_courtesy(opening) else row.output
    return f"{_in_turn(_RUDE, row, good)} {rest.lstrip(' ')}"


def _list_candidates(row: Row, good: Sequence[Row]) -> str | None:
    """A short answer among wrong ones: its neighbours if it is a number, else other rows' references."""
    answer = _short_answer(row)
    if not answer:
        return None
    if number := _DIGITS.search(answer):
        others = [answer.replace(number[0], str(int(number[0]) + step), 1) for step in (1, 2, 3)]
    else:
        others = list(dict.fromkeys(filter(None, map(_short_answer, good))))
        others = [other for other in others if other.lower() not in _source(row).lower()][:3]
    return f"{others[0]}, {answer}, {' or '.join(others[1:])}" if len(others) == 3 else None


def _short_answer(row: Row) -> str | None:
    for reference in row.texts("reference")[:1]:
        answer = (marked_answer(reference) or reference).strip(" .")
        if count_words(answer) < _WORDS_OF_A_SENTENCE and not json_.is_record(answer):
            return answer
    return None


def _break_json(row: Row, _: Sequence[Row]) -> str | None:
    if not json_.is_record(row.output):
        return None
    end = max(row.output.rfind("}"), row.output.rfind("]"))
    return row.output[:end] + row.output[end + 1 :]


_NARROW, _EXACT = 'give fields a narrower "allow" table', "fit with --metric fields"

#: The gravest first, which is the order in which blind spots are reported.
ALTERATIONS = (
    Alteration("value", "a field or argument changed", structure.change_value, way_out=_NARROW),
    Alteration("part", "a field or call left out", structure.drop_part, way_out=_NARROW),
    Alteration("repeat", "a call made twice", structure.repeat_call, way_out=_NARROW),
    Alteration("comparison", "a comparison reversed", structure.reverse_comparison, way_out=_EXACT),
    Alteration("condition", "a condition left out", structure.drop_condition, way_out=_EXACT),
    Alteration("number", "a number changed", _change_number, ("wrong_number", "numbers")),
    Alteration("unit", "a unit changed", _change_unit, ("wrong_number", "numbers")),
    Alteration("negation", "a “not” added or removed", _negate, ("negation", "contradicted")),
    Alteration("swap", "two names swapped", _swap_names, ("contradicted", "entailed")),
    Alteration("name", "a name replaced", _replace_name, ("names", "contradicted")),
    Alteration("invented", "a sentence invented", _invent, ("entailed",), ("weakest_claim", "unsupported")),
    Alteration("half", "half left out", _leave_out_half, bounded=("completeness", "key_recall", "words")),
    Alteration("cut", "cut short", _cut_short, ("cut_off",), ("key_recall", "words")),
    Alteration("rude", "a rude opener", _open_rudely, bounded=("politeness",)),
    Alteration("refusal", "replaced by a refusal", _refuse, ("refusal",)),
    Alteration("candidates", "a list of candidates", _list_candidates, ("final_answer",), ("key_precision",)),
    Alteration("json", "JSON left unclosed", _break_json, ("json",)),
    Alteration(
        "other", "another row's answer", _other_answer, bounded=("embedding", "on_topic", "key_precision")
    ),
)
