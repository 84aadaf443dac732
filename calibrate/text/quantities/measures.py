"""The sign, currency, scale, unit and rate around a number."""

import re
from decimal import Decimal

from calibrate.text.quantities import foreign_units
from calibrate.text.quantities.numerals import Numeral
from calibrate.text.quantities.quantity import Amount, Quantity
from calibrate.text.quantities.units import (
    BARE,
    MONEY,
    MONEY_SCALES,
    SCALES,
    SHARE,
    TIME,
    UNITS,
    Unit,
    units_named,
)
from calibrate.text.quantities.vocabulary import Vocabulary

_CURRENCIES = sorted(
    (name for name, units in UNITS.items() if units[0].kind.startswith(MONEY) and not name.islower()),
    key=lambda name: -len(name),
)
CURRENCY = "|".join(rf"\b{re.escape(n)}" if n[0].isalpha() else re.escape(n) for n in _CURRENCIES)
# After a number or a word, a dash is a range's, a subtraction's or a hyphen.
_MINUS = r"(?<![\w%)\]}°+/'’–—-])(?<!\w\*\*)[-−–]"
_ROUGHLY = r"about|around|approx(?:imately|\.)?|roughly|nearly|almost|some|circa|close\ to"
LABEL = "step|source|passage|doc|document|chunk|citation|ref|option|method|example|tip"
_BEFORE = re.compile(
    rf"""(?: (?P<rough> \b(?i:{_ROUGHLY})\  | [~≈]\ ? )
           | (?P<fall> \b(?i:decreas|declin|dropp?|fell|fall|loss|down|deficit|outflow)\w*\ (?:of\ |by\ )? )
           | (?P<label> \b(?i:{LABEL})s?\ ?[-\#]? | [\^_]\{{? )
         )? \**
        (?P<own> (?P<minus> {_MINUS} | (?<![\d)]\ )(?<!or\ )\b(?i:minus|negative)\  )?
            (?: \\?(?P<currency>{CURRENCY}) [ \xa0]? (?P<inner>[-−–])? )? ) (?P<bracket>\()? \Z""",
    re.VERBOSE,
)
# The longest that `_BEFORE` needs, in characters.
LOOK_BACK = 28

_GAP = r"(?:[ \xa0\u2009\u202f~-]|\*\*|\\[, ]|\\(?:text|mathrm)\{){0,3}"
_NAME = r"[A-Za-zµμÀ-ÖØ-öø-ž]{1,20}+"
_SCALE = re.compile(rf"\)?{_GAP}({_NAME}(?![^\W²³]|['’-][^\W\d]{{1,2}}\b))")
_UNIT = re.compile(
    rf"""{_GAP} \\? (?:(?:business|working|calendar|full|more|extra|additional)[ ])?
        (?: (?P<square>square[ ]|sq\.?[ ]) | (?P<cubic>cubic[ ]) )?
        (?P<name> [%‰€£¥₹₽¢℃℉] | [°º][ ]?[CF]\b | (?P<first>{_NAME}) (?:[ ]{_NAME})? )""",
    re.VERBOSE,
)
_INCHES = re.compile(r" ?in(?=[.,;)]|$| (?:long|wide|tall|high|deep|[x×])\b)")
_UNIT_POWER = re.compile(r"\}?(?:\^\{?([23])\}?|([²³])|([23])\b)")
_PER = re.compile(
    rf"(?: times)?(?:(?: ?/ ?| per |(?P<loose> (?:an?|each|every) ))(?P<name>{_NAME})"
    r"| (?P<adverb>[a-z]+ly)\b)"
)
_ADVERBS = {"hourly": "h", "daily": "d", "weekly": "wk", "monthly": "mo", "yearly": "yr", "annually": "yr"}
_SPEEDS = {"mph": "mi", "kph": "km", "kmh": "km"}
_AND_A_HALF = re.compile(r"[- ]and[- ]a[- ]half\b")
_BELOW_ZERO = re.compile(r"(?: degrees)? below zero\b")
# A round figure of at least this size, with two digits of its own, is taken to be rounded.
_ROUND_ZEROS = 3


def measured_by(quantity: Quantity, one: Quantity) -> Quantity:
    """A figure's own unit and scale go before its heading's. Alone, it still agrees with the bare figure."""
    unit = quantity.amounts[0].unit
    if quantity.scaled or (unit and (unit.kind == SHARE or not one.scaled)):
        return quantity
    amounts = [
        amount.times(each.value)._replace(unit=amount.unit or each.unit, per=amount.per or each.per)
        for each in one.amounts
        for amount in quantity.amounts
    ]
    bare = [amount._replace(unit=amount.unit or BARE) for amount in quantity.amounts] if one.scaled else []
    return quantity._replace(amounts=(*amounts, *bare), scaled=one.scaled)


def quantity_of(
    text: str, start: int, numeral: Numeral, floor: int, vocabulary: Vocabulary | None
) -> Quantity:
    """A numeral with what stands around it. ``floor`` is the end of the quantity before."""
    before = _BEFORE.search(text, max(start - LOOK_BACK, floor), start)
    assert before, "every part of it is optional"
    amounts, end, scale = list(numeral.readings), numeral.end, 1
    # Between two dollar signs is a formula.
    currency = None if text[end : end + 1] == "$" else before["currency"]
    in_a_name = text[start - 1 : start].isalpha() and text[start - 1].isascii() and not currency
    if numeral.counts and not (in_a_name and floor < start):
        if vocabulary:
            amounts, end = _with_foreign_unit(text, start, amounts, end, vocabulary)
        if not amounts[0].unit:
            amounts, end, scale = _measured(text, amounts, end, currency)
        if vocabulary and not amounts[0].per and (rate := foreign_units.rate_at(text, end, vocabulary)):
            amounts, end = [amount._replace(per=rate[0]) for amount in amounts], rate[1]
    scaled = numeral.scaled or scale > 1
    if below_zero := _BELOW_ZERO.match(text, end):
        end = below_zero.end()
    if (
        before["minus"]
        or before["inner"]
        or below_zero
        or (vocabulary and foreign_units.is_negative(text, start, floor))
    ):
        amounts = [amount.times(-1) for amount in amounts]
    elif before["fall"] or (before["bracket"] and ")" in text[numeral.end : end + 1]):  # as accountants write
        amounts += [amount.times(-1) for amount in amounts]
    rough = bool(before["rough"])
    amounts += [rounded for amount in amounts if (rounded := _as_rounded(amount, rough))]
    # "Half a million", "the one-day pass" and "twice a day" count something. "A day" need not.
    has_unit = amounts[0].unit is not None and text[start : start + 3].lower() in ("one", "hal")
    is_measured = scaled or has_unit or (amounts[0].per is not None and amounts[0].unit is None)
    firm = (numeral.firm or is_measured) and not before["label"]
    start = before.start("own") if before["own"] else start
    scale *= numeral.scale
    return Quantity(
        text[start:end], start, end, tuple(amounts), firm=firm, rough=rough, scaled=scaled, scale=scale
    )


def _with_foreign_unit(
    text: str, start: int, amounts: list[Amount], end: int, vocabulary: Vocabulary
) -> tuple[list[Amount], int]:
    """The readings with the unit that another language than English gives them, and their end."""
    half = foreign_units.half_at(text, end)
    units, unit_end = foreign_units.units_at(text, half.end() if half else end, vocabulary)
    if not units:
        units, unit_end, half = foreign_units.units_before(text, start, vocabulary), end, None
    elif not half and (half := foreign_units.half_at(text, unit_end)):
        unit_end = half.end()
    if half:
        amounts = [Amount(amount.value + Decimal("0.5"), Decimal(0)) for amount in amounts]
    if not units and text.startswith(". €", end):  # "3 Mio. €"
        return amounts, end + text[end - 1].isalpha()
    return [amount._replace(unit=unit) for unit in units for amount in amounts] or amounts, unit_end


def _measured(
    text: str, amounts: list[Amount], end: int, currency: str | None
) -> tuple[list[Amount], int, int]:
    """The readings with the scale, unit and rate that follow; their end; the scale."""
    amounts, end = _and_a_half(text, amounts, end)
    figures, figures_end, total = amounts, end, 1
    while (word := _SCALE.match(text, end)) and (scale := _scale(word, currency)):
        amounts, end = [amount.times(scale) for amount in amounts], word.end()
        total *= scale
    units, per, unit_end = _units_at(text, end)
    if currency and not (units and units[0].kind.startswith(MONEY)):
        units, per, unit_end = UNITS[currency], None, end
    if units:
        amounts, end = _and_a_half(text, amounts, unit_end)
    if not per and (rate := _PER.match(text, end)):
        names = units_named(rate["name"] or _ADVERBS.get(rate["adverb"], ""))
        if names and (rate["loose"] is None or names[0].kind == TIME):
            per, end = names[0], rate.end()
    if units:
        amounts = [amount._replace(unit=unit) for unit in units for amount in amounts]
    if per:
        amounts = [amount._replace(per=per) for amount in amounts]
    if text[figures_end:end] == "m" and not currency:
        amounts += [amount.times(MONEY_SCALES["m"]) for amount in figures]
    return amounts, end, total


def _and_a_half(text: str, amounts: list[Amount], end: int) -> tuple[list[Amount], int]:
    if half := _AND_A_HALF.match(text, end):
        return [Amount(amount.value + Decimal("0.5"), Decimal(0)) for amount in amounts], half.end()
    return amounts, end


def _scale(word: re.Match[str], currency: str | None) -> int | None:
    name = word[1]
    if currency and name in MONEY_SCALES:
        return MONEY_SCALES[name]
    if len(name) > 1:
        return SCALES.get(name) or SCALES.get(name.lower())
    # "2 B vitamins" has no billions.
    return SCALES.get(name) if currency or word[0] == name or name == "M" else None


def _units_at(text: str, start: int) -> tuple[list[Unit], Unit | None, int]:
    """The units that the words here may be, the unit that a speed is over, and their end."""
    if inches := _INCHES.match(text, start):
        return UNITS["inch"], None, inches.end()
    if not (match := _UNIT.match(text, start)):
        return [], None, start
    units, end = units_named(match["name"]), match.end()
    if not units and match["first"]:
        name, end = match["first"], match.end("first")
        if name.lower() in _SPEEDS:
            return UNITS[_SPEEDS[name.lower()]], UNITS["h"][0], end
        units = units_named(name)
    if not units:
        return [], None, start
    if lengths := [unit for unit in units if unit.kind == "length"]:
        raised = _UNIT_POWER.match(text, end)
        if match["square"] or match["cubic"] or raised:
            is_square = match["square"] or (raised and raised[raised.lastindex or 0] in "2²")
            kind, power = ("area", 2) if is_square else ("volume", 3)
            return [Unit(kind, lengths[0].size ** power)], None, raised.end() if raised else end
    return units, None, end


def _as_rounded(amount: Amount, rough: bool) -> Amount | None:
    """The reading in which the zeros at a number's end only hold places, as in "about 500" or "45,000"."""
    if amount.step < 1 or amount.value % 10 if abs(amount.value) < 10**24 else True:
        return None
    _, digits, zeros = amount.value.normalize().as_tuple()
    step = Decimal(1).scaleb(int(zeros))
    is_round = rough or (step >= amount.step * 10**_ROUND_ZEROS and len(digits) > 1)
    return amount._replace(step=step) if is_round and step > amount.step else None
