"""A number in another language than English: "vierzehn", "8万5000", "5 ملايين"."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from calibrate.text.foreign.particles import is_hangul, suffix_starts_at
from calibrate.text.quantities.foreign_units import half_at, units_at, units_before, whole_name
from calibrate.text.quantities.names import ends_word, is_unspaced
from calibrate.text.quantities.number_words import NumberWord
from calibrate.text.quantities.numerals import Numeral, figure
from calibrate.text.quantities.quantity import Amount
from calibrate.text.quantities.units import UNITS
from calibrate.text.quantities.vocabulary import Vocabulary

# The commonest counters, which stand between a numeral and its noun. CLDR has none.
_COUNTER = (
    "[个個名人位件本张張次台家只隻条條种種项項份杯瓶辆輛间間层層片粒枚冊匹回階泊室点倍つ]|คน|ชิ้น|ครั้ง|อัน|เล่ม"
    "|개|명|번|장|권|대|잔|병|마리|살|가지|곳|층|회|박|알|사람"
)
_GAP = re.compile(r"[ \xa0\u202f-]?")
_DIGITS = re.compile(r"\d{1,3}(?:,\d{3})(?!\d)|\d{1,4}(?![\d.,]?\d)")
_IDIOM = r"百分[之比]|十分(?![钟鐘間间])|一[点點度時时]|千万(?![円元人])|(?<=[统統唯之第])一|(?<=第)."
_YEAR = r"[〇零一二三四五六七八九]{4}(?=年)"
# "Times" in German and Dutch, and the linker of Filipino, are written onto the number.
_ENDING = re.compile(r"(?:maa?l|ng)\b")
_MOST_WORDS = 24
#: Korean has words of its own for spans of days. CLDR has none of them.
_KOREAN_DAYS = {"하루": 1, "이틀": 2, "사흘": 3, "나흘": 4, "닷새": 5, "엿새": 6, "열흘": 10, "보름": 15}
_SINO_KOREAN = "영공일이삼사오육칠팔구십백천만억조"
#: Native numerals that are other words too: "yes", "heat", "tax", "hoarse".
_KOREAN_HOMONYMS = ("네", "열", "세", "쉰")


class _Part(NamedTuple):
    """A term of a number's sum."""

    amount: Amount
    #: What follows it must be less than this.
    room: Decimal | int


def scaled_at(text: str, numeral: Numeral, vocabulary: Vocabulary) -> Numeral:
    """A number in digits, with the scales and the lesser groups that follow it."""
    sums = [_summed(text, numeral.end, [_Part(reading, 0)], vocabulary) for reading in numeral.readings]
    if not numeral.counts or sums[0][1] == numeral.end:
        return numeral
    scale = max(int(part.room) for part in sums[0][0])
    amounts = (*_clipped(text, *sums[0], vocabulary), *(_total(parts) for parts, _ in sums))
    return Numeral(amounts, sums[0][1], scaled=True, scale=scale)


def spelled_at(text: str, start: int, vocabulary: Vocabulary) -> Numeral | None:
    """A number in words. One that is likelier an article or a part of another word is none."""
    if year := is_unspaced(text[start]) and re.compile(_YEAR).match(text, start):
        return Numeral(
            (figure("".join(f"{unicodedata.numeric(digit):.0f}" for digit in year[0])),), year.end()
        )
    if dual := whole_name(vocabulary.duals, text, start):
        return Numeral(tuple(Amount(Decimal(2), Decimal(1), unit) for unit in dual[0]), dual[1], counts=False)
    if (days := _KOREAN_DAYS.get(text[start : start + 2])) and text[start + 2 : start + 3] != "달":
        # Like "a day", the first need not count: "좋은 하루" is "a good day".
        span = Amount(Decimal(days), Decimal(1), UNITS["day"][0])
        return Numeral((span,), start + 2, firm=days > 1, counts=False)
    parts, end = _summed(text, start, [], vocabulary)
    if not parts:
        return None
    amount, end = _with_decimals(text, _total(parts), end, vocabulary)
    amounts = (*_clipped(text, parts, end, vocabulary), amount)
    firm = _is_firm(text, start, end, amount.value, vocabulary)
    scale = max(int(part.room) for part in parts)
    return None if firm is None else Numeral(amounts, end, firm, scale=scale if scale >= 1000 else 1)


def _summed(text: str, start: int, parts: list[_Part], vocabulary: Vocabulary) -> tuple[list[_Part], int]:
    """The terms of the longest well-formed number that goes on from ``parts``, and its end."""
    whole, at, after_digits = (parts, start), start, bool(parts)
    for _ in range(_MOST_WORDS):
        gap = _GAP.match(text, at)
        place = gap.end() if gap and parts else at
        for word, end in vocabulary.numbers.at(text, place):
            # "50 Cent" is no 5,000, though "cent" is French for a hundred.
            if after_digits and (word.role != "scale" or (word.value < 1000 and text[place].isascii())):
                continue
            if (longer := _extended(parts, word)) is not None and _may_follow(text, at, place, end, word):
                parts, at, after_digits = longer, end, False
                if word.role != "link" and (ends_word(text, end) or _ENDING.match(text, end)):
                    whole = parts, end
                break
        else:
            digits = (
                _DIGITS.match(text, place)
                if parts and not after_digits and text[start - 1 : start].isdigit()
                else None
            )
            if not digits or (value := int(digits[0].replace(",", ""))) >= parts[-1].room:
                break
            parts, after_digits = [*parts, _Part(figure(str(value)), 0)], True
            if is_hangul(text[at - 1]) or (place == at and is_unspaced(text[at - 1])):
                whole = parts, digits.end()
            at = digits.end()
    return whole


def _may_follow(text: str, at: int, place: int, end: int, word: NumberWord) -> bool:
    """In Korean, most syllables of numbers also start other words or are particles: "5만 이상" has no 2."""
    if not is_hangul(text[place]) or not text[at - 1 : at].isalnum():
        return True
    following = text[end : end + 1]
    if word.role == "scale":
        return place == at or not is_hangul(following)
    return following in ("십", "백", "천", "만", "억") or (place == at and text[at - 1] not in "만억")


def _extended(parts: list[_Part], word: NumberWord) -> list[_Part] | None:
    """The terms with one more word, or ``None`` if it cannot stand there."""
    if word.role == "point":
        return None
    if word.role == "link" or (parts and word.value == 0):
        return parts if parts and parts[-1].room > 10 else None
    if word.role == "number":
        room = 10 ** (len(str(word.value)) - 1) if word.value >= 100 else 0
        fits = not parts or word.value < parts[-1].room
        return [*parts, _Part(figure(str(word.value)), room)] if fits else None
    kept = [part for part in parts if part.room >= word.value]
    amount = (_total(parts[len(kept) :]) if parts[len(kept) :] else figure("1")).times(word.value)
    return None if kept and amount.value >= kept[-1].room else [*kept, _Part(amount, word.value)]


def _clipped(text: str, parts: list[_Part], end: int, vocabulary: Vocabulary) -> list[Amount]:
    """The reading in which Chinese leaves out the last scale: 三千五 is 3,500."""
    if vocabulary.codes[:1] != ["zh"] or len(parts) < 2 or parts[-1].room or text[end - 2] not in "百千万亿":
        return []
    return [_total([*parts[:-1], _Part(parts[-1].amount.times(parts[-2].room // 10), 0)])]


def _total(parts: list[_Part]) -> Amount:
    return Amount(sum((part.amount.value for part in parts), Decimal(0)), parts[-1].amount.step)


def _with_decimals(text: str, amount: Amount, end: int, vocabulary: Vocabulary) -> tuple[Amount, int]:
    """ "Drei Komma fünf"."""
    digits, at = None, end
    for _ in range(_MOST_WORDS):
        word, after = next(iter(vocabulary.numbers.at(text, at + text.startswith(" ", at))), (None, at))
        if word and digits is None and word.role == "point":
            digits, at = "", after
        elif word and digits is not None and word.role == "number" and ends_word(text, after):
            digits, at = digits + str(word.value), after
        else:
            break
    return (
        (figure(f"{amount.value}.{digits}"), at)
        if digits and not text.startswith("分", at)
        else (amount, end)
    )


def _is_firm(text: str, start: int, end: int, value: Decimal, vocabulary: Vocabulary) -> bool | None:
    """Whether a spelled number claims its value, or can only match one. ``None`` if it is no number."""
    half = half_at(text, end)
    units, unit_end = units_at(text, half.end() if half else end, vocabulary)
    word, first_end = vocabulary.numbers.at(text, start)[0]
    following = text[end : end + 2]
    if not is_unspaced(text[start]):
        # In "an einem windigen Tag", the adjective shows that the article counts nothing.
        is_article = value == 1 and " " in text[end:unit_end].strip()
        if (units and unit_end - end > 2 and not is_article) or units_before(text, start, vocabulary):
            return True
        if first_end == end and word.role == "scale":
            return not word.is_doubtful
        if first_end == end and (value == 1 or word.is_doubtful):
            return None if following.strip()[:1].isalpha() or following[:1] in ("'", "’") else False
        return True
    if re.compile(_IDIOM).match(text, start):
        return None
    counter = re.compile(rf" ?(?:{_COUNTER})").match(text, end)
    if is_hangul(text[start]):
        after = unit_end if units else counter.end() if counter else end
        is_whole = not is_hangul(text[after : after + 1]) or suffix_starts_at(text, after)
        is_clear = (
            end - start > 1 or (following[:1] == " " and text[start] != "이") or text[start] in "두세네"
        )
        if is_whole and value > 1 and text[start] not in _SINO_KOREAN and not (units or counter):
            return text[start:end] not in _KOREAN_HOMONYMS
        if not (is_whole and is_clear):
            return None
        return True if units or (counter and value > 1) else False if counter or end - start > 1 else None
    if units or units_before(text, start, vocabulary) or (counter and value > 1):
        return True
    if value > 10 and end - start > 1 and (word.role == "number" or text[start] == "十"):
        return True
    if value == 1:
        return False if counter or not following[:1].isalpha() else None
    if word.role == "scale" and value > 10:  # as in 東京 and 千葉
        return None
    before = text[start - 1 : start]
    return not following[:1].isalpha() and (not before.isalpha() or before in "是为為はが")
