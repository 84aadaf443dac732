"""A number itself, in digits or in English words, without its sign and unit."""

import re
import unicodedata
from collections.abc import Set
from decimal import Decimal
from typing import NamedTuple

from calibrate.text.quantities.quantity import Amount
from calibrate.text.quantities.units import SCALE_WORDS

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SMALL_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth""".split()

CARDINALS = {word: n for n, word in enumerate(_SMALL)} | {word: 10 * n for n, word in enumerate(_TENS, 2)}
ORDINALS = {word: n for n, word in enumerate(_SMALL_ORDINALS, 1)}
ORDINALS |= {f"{word[:-1]}ieth": CARDINALS[word] for word in _TENS}
_PARTS = {"half": 2, "quarter": 4} | {word: n for word, n in ORDINALS.items() if 3 <= n <= 10}
_LOOSE = {"once": 1, "twice": 2, "thrice": 3, "dozen": 12, "hundred": 100, "thousand": 1000}
#: The words, besides "a", with which a number can start.
OPENERS = frozenset([*CARDINALS, *ORDINALS, *_LOOSE, "half", "quarter"])

VULGAR = "¼-¾⅐-⅞"
_ONE, _EXACT = Decimal(1), Decimal(0)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--", "{}()^ ")

_MAY_BE_OTHER = re.compile("[\u060c-\u1c59\uff05-\uff1a]")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_OTHER_MARK = re.compile(r"[，،](?<=\d.)(?=\d{3}(?!\d))|[٬٫．：／](?<=\d.)(?=\d)|[％٪－]")
_PLAIN_MARKS = dict(zip("，،٬٫．：／％٪－", ",,,..:/%%-", strict=True))

_DIGITS = re.compile(
    r"""(?: (?P<commas> [1-9]\d{0,2} (?: (?:(?:,|\{,\})\d{3})+ | (?:,\d\d)+,\d{3} ) (?:\.\d+)? )
          | (?P<dots> [1-9]\d{0,2} (?: (?:\.\d{3}){2,} (?:,\d+)? | \.\d{3},\d+ ) )
          | (?P<spaces> (?<!\d[ ])(?<![.,]) [1-9]\d{0,2} (?: (?:[ '’_\xa0\u2009\u202f]|\\,)\d{3} )+
                        (?:[.,]\d+)? (?![ -]\d) )
          | (?P<comma> (?<!\d,) \d+ , (?:\d{1,2}|\d{4,}|(?<=\b0,)\d{3}) (?![.,]\d) )
        ) (?!\d)
        | \d*\.\d+ | \d+""",
    re.VERBOSE,
)
_FRACTION = re.compile(
    rf"""(?: (\d{{1,9}}) [ -]? )?? (?: (?<![\d/.]) (\d{{1,3}}) [/⁄] ([1-9]\d{{0,2}}) (?![\d/]|[.,]\d)
        | \\[dt]?frac \{{(\d{{1,9}})\}} \{{([1-9]\d{{0,8}})\}} | \\[dt]?frac (\d)([1-9])
        | ([{VULGAR}]) )""",
    re.VERBOSE,
)
_EXPONENT = r"(\^ ?[({]?[-−+]?\d{1,2}(?!\d)[)}]?|⁻?[⁰¹²³⁴-⁹]{1,2})"
_POWER = re.compile(rf" ?(?:[×x*·]|\\times|\\cdot) ?10{_EXPONENT}|[eE]([-+]?\d{{1,2}})\b(?!-\w)|{_EXPONENT}")
_ORDINAL_END = re.compile(r"(?:st|nd|rd|th)\b|(?<=\d{3}0)'?s\b")
_ENGLISH = re.compile(r"\b(?:the|is|it|of|and|are|to|at|for|with|about|was)\b", re.IGNORECASE)
# How far around a number its language is looked for, in characters.
_NEARBY = 200

_ONES = "|".join(_SMALL[1:10])
_UNDER_100 = rf"(?:(?:{'|'.join(_TENS)})(?:(?:[- ]| - )(?:{_ONES})\b)?|{'|'.join(_SMALL)})\b"
_GROUP = re.compile(
    rf"(?:{_UNDER_100}|a)[- ]hundred\b(?:(?: and)?[- ](?>{_UNDER_100})(?![- ]hundred))?|{_UNDER_100}", re.I
)
_BIG = re.compile(r"[- ](thousand|million|billion|trillion)\b(,? (?:and )?)?", re.I)
_POINT = re.compile(rf" point((?: (?:zero|{_ONES})\b)+)", re.I)
_LAST_ORDINAL = re.compile(rf"(?:-|(?!.second) )({'|'.join(_SMALL_ORDINALS[:9])})\b", re.I)
_PART = re.compile(rf"[- ]({'|'.join(_PARTS)})s?\b( of\b)?(?: an?\b)?", re.I)
_ARTICLE = re.compile(r"(?: of)?[- ]an?\b", re.I)
_WORD = re.compile(r"[a-z]+", re.I)
_NEXT_WORD = re.compile(r"[- ]([a-z]+)", re.I)
# "One" as a pronoun counts nothing.
_BEFORE_PRONOUN = re.compile(r"\b(?:the|no|any|this|that|which|each|every|an? \w+|the \w+) $", re.I)
_AFTER_PRONOUN = re.compile(
    r"'s| (?:of|another|that|who|which|is|was|can|could|may|might|must|should|would|thing|way)\b"
)


class Numeral(NamedTuple):
    readings: tuple[Amount, ...]
    end: int
    firm: bool = True
    #: An ordinal, or a decade, takes no unit.
    counts: bool = True
    scaled: bool = False
    scale: int = 1


def _plain(value: Decimal | int, end: int, *, firm: bool = True, counts: bool = True) -> Numeral:
    return Numeral((Amount(Decimal(value), _ONE),), end, firm, counts)


def figure(digits: str) -> Amount:
    """Digits with a decimal point or none."""
    return Amount(Decimal(digits), _ONE.scaleb(-len(digits.partition(".")[2])))


def with_plain_digits(text: str) -> str:
    """The text, at the same length, with the digits and the numbers' marks of any script as in ASCII."""
    if text.isascii() or not _MAY_BE_OTHER.search(text):
        return text
    text = _OTHER_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
    return _OTHER_MARK.sub(lambda mark: _PLAIN_MARKS[mark[0]], text)


def digits_at(text: str, start: int, decimal_marks: Set[str] = frozenset()) -> Numeral | None:
    """``decimal_marks`` are those of the text's languages, if that is not English."""
    if fraction := _FRACTION.match(text, start):
        whole, *parts = fraction.groups("")
        above, below = _ratio("/".join(filter(None, parts)))
        return Numeral(
            (Amount(Decimal(whole or 0) + Decimal(above) / Decimal(below), _EXACT),), fraction.end()
        )
    if not (match := _DIGITS.match(text, start)):
        return None
    readings, end = tuple(map(figure, _spellings(match, decimal_marks))), match.end()
    if ordinal := _ORDINAL_END.match(text, end):
        return Numeral(readings, ordinal.end(), counts=False)
    if (power := _POWER.match(text, end)) and not text[start - 1 : start].isalpha():
        exponent = int(power[power.lastindex or 0].translate(_SUPERSCRIPTS))
        if not power[3]:
            return Numeral((readings[0].times(_ONE.scaleb(exponent)),), power.end(), scaled=True)
        # A raised digit after a year or a sum is a footnote's mark.
        if 0 < readings[0].value < 1000:
            return Numeral((Amount(readings[0].value ** exponent, _EXACT),), power.end())
    return Numeral(readings, end)


def _ratio(fraction: str) -> list[str]:
    return unicodedata.normalize("NFKC", fraction).replace("⁄", "/").split("/")


def _spellings(match: re.Match[str], decimal_marks: Set[str]) -> list[str]:
    """The digits with no grouping, and a point for the decimal mark."""
    digits, text = match[0], match.string
    if decimal_marks and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        whole, mark, rest = digits[:-4], digits[-4], digits[-3:]
        grouped = [whole + rest] if decimal_marks - {mark} else []
        return grouped + ([f"{whole}.{rest}"] if mark in decimal_marks else [])
    if match["commas"]:
        return [re.sub(r"[{,}]", "", digits)]
    if match["dots"]:
        return [digits.replace(".", "").replace(",", ".")]
    if match["spaces"] or match["comma"]:
        return [re.sub(r"\\,|[^\d.,]", "", digits).replace(",", ".")]
    if digits[-4:-3] != "." or not re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", digits):
        return [digits]
    # "1.250" has thousands in much of Europe.
    if "€" in text[max(match.start() - 2, 0) : match.end() + 2]:
        return [digits.replace(".", ""), digits]
    is_english = _ENGLISH.search(text, max(match.start() - _NEARBY, 0), match.end() + _NEARBY)
    return [digits] if is_english else [digits, digits.replace(".", "")]


def words_at(text: str, start: int) -> Numeral | None:
    if group := _GROUP.match(text, start):
        return _cardinal(group)
    if not (match := _WORD.match(text, start)):
        return None
    word, end = match[0].lower(), match.end()
    if word in ORDINALS or word in _LOOSE:
        return _plain(ORDINALS.get(word) or _LOOSE[word], end, firm=False, counts=word in _LOOSE)
    if word in _PARTS:
        article = _ARTICLE.match(text, end)
        return Numeral((Amount(_ONE / _PARTS[word], _EXACT),), article.end() if article else end, firm=False)
    if part := _PART.match(text, end):
        readings = (Amount(_ONE / _PARTS[part[1].lower()], _EXACT), figure(str(_PARTS[part[1].lower()])))
        return Numeral(readings[: 2 if part[1].lower() in ORDINALS else 1], part.end(), firm=False)
    following = _NEXT_WORD.match(text, end)
    return _plain(1, end, firm=bool(following and following[1].lower() in SCALE_WORDS))


def _cardinal(group: re.Match[str]) -> Numeral:
    text, value, end = group.string, _group_value(group[0]), group.end()
    if (part := _PART.match(text, end)) and value < 10 and _is_fraction(value, part):
        return Numeral((Amount(Decimal(value) / _PARTS[part[1].lower()], _EXACT),), part.end())
    if value >= 20 and value % 10 == 0 and (ordinal := _LAST_ORDINAL.match(text, end)):
        return _plain(value + ORDINALS[ordinal[1].lower()], ordinal.end(), counts=False)
    if point := _POINT.match(text, end):
        decimals = "".join(str(CARDINALS[word]) for word in point[1].lower().split())
        return Numeral((figure(f"{value}.{decimals}"),), point.end())
    if group[0].lower() == "one":
        before = _BEFORE_PRONOUN.search(text, max(group.start() - 30, 0), group.start())
        opens_sentence = group[0] == "One" and _NEXT_WORD.match(text, end)  # "One reviewer says"
        if (before and text[end : end + 1] != "-") or opens_sentence or _AFTER_PRONOUN.match(text, end):
            return _plain(1, end, firm=False)
    return _with_lesser_groups(text, value, end)


def _is_fraction(above: int, part: re.Match[str]) -> bool:
    """ "Two-thirds" and "three quarters of" are; "three quarters" may be coins, or nine months."""
    name = part[1].lower()
    plural = part.string[part.end(1) : part.end(1) + 1] == "s"
    if name == "quarter":
        return bool(part[0].startswith("-") or part[2])
    return plural or (above == 1 and (part[0].startswith("-") or bool(part[2]) or name in ("half", "third")))


def _with_lesser_groups(text: str, value: int, end: int) -> Numeral:
    """ "Two thousand and six". A lone scale is left, to be read like one after digits."""
    total = 0
    while (big := _BIG.match(text, end)) and big[2] and (group := _GROUP.match(text, big.end())):
        scale, lesser = SCALE_WORDS[big[1].lower()], _BIG.match(text, group.end())
        if lesser and SCALE_WORDS[lesser[1].lower()] >= scale:
            break
        total, value, end = total + value * scale, _group_value(group[0]), group.end()
    if total and big:
        value, end = value * SCALE_WORDS[big[1].lower()], big.end(1)
    return _plain(total + value, end)


def _group_value(words: str) -> int:
    value = 0
    for word in _WORD.findall(words.lower()):
        value = max(value, 1) * 100 if word == "hundred" else value + CARDINALS.get(word, 0)
    return value
