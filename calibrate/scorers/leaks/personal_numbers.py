"""Finding card, bank and phone numbers, by python-stdnum's check digits and libphonenumber's plans."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from calibrate.text.invisible import Span
from calibrate.text.keys import START

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

_GAP = "[ \u00a0\u2009\u202f\u2010\u2011\u2013-]"
# Neither a part of a code or a decimal, nor a price.
_OPENS = rf"{START}(?<![$€£¥#_])(?<!\d[.,])(?<![A-Za-z0-9]-)"
_CLOSES = r"(?![A-Za-z0-9_]|[.,-]\d)"

_CARD = re.compile(
    rf"(?=\d){_OPENS}(?:\d{{13,19}}|\d{{4}}({_GAP}|\.)(?:\d{{6}}\1\d{{4,5}}|\d{{4}}\1\d{{4}}\1\d{{1,4}}))"
    r"(?![A-Za-z0-9_]|[.-]\d)"
)
# Visa, Mastercard, American Express, Diners Club, JCB, and Discover with UnionPay.
_ISSUED = re.compile(
    r"4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}|3[47]\d{13}"
    r"|3(?:0[0-5]|[689]\d)\d{11}|35[2-8]\d{13}|6(?:011|2\d\d|4[4-9]\d|5\d\d)\d{12,15}"
)
_IBAN = re.compile(rf"{START}[A-Za-z]{{2}}\d\d(?={_GAP}?[A-Za-z0-9]{{4}})")
_IBAN_GROUP = re.compile(rf"{_GAP}?[A-Za-z0-9]{{1,30}}+")
_LONGEST_IBAN = 34
_LABEL_END = r"""(?:[ _](?:number|no\.?|id))?["'*]{0,2}(?: is| was| at| on)?[\s:#="'*\[]{0,6}"""
_ROUTING = re.compile(rf"\b(?:routing|ABA){_LABEL_END}(\d{{9}})\b", re.IGNORECASE)
_ACCOUNT = re.compile(rf"(?<![a-z])(?:account|acct\.?){_LABEL_END}(\d(?:{_GAP}?\d){{7,16}})\b", re.IGNORECASE)
_BANKING = re.compile(r"\b(?:bank|routing|sort code|checking account|savings account|wire)", re.IGNORECASE)

_ANOTHER_NUMBER = re.compile(
    r"(?<![a-z])(?:order|invoice|tracking|ticket|booking|reference|ref\.?|serial|part|case|confirmation"
    rf"|transaction|shipment|parcel|receipt|sku|isbn|imei|id){_LABEL_END}\Z",
    re.IGNORECASE,
)
_PHONE_WORD = re.compile(
    r"(?<![a-z])(?:(?:tele|cell)?phone|mobile|(?:my|his|her|your|their) cell|cell(?=:| n)"
    r"|tel\.?|fax|whatsapp|call|ring|dial"
    rf"|(?:call|ring|text|reach) (?:me|us|her|him|them))(?![ _]id){_LABEL_END}\Z",
    re.IGNORECASE,
)
_CARD_WORD = r"(?<![a-z])(?:card|visa|mastercard|amex)(?![a-z])"
_ABOUT_A_CARD = re.compile(rf"{_CARD_WORD}[^.!?\n]*\Z", re.IGNORECASE)
_CARD_LABEL = re.compile(
    rf"{_CARD_WORD}(?:(?: used| on file)? (?:for|on|with) (?:this|that|the|your|my) \w+)?{_LABEL_END}\Z",
    re.IGNORECASE,
)
_CLOCK = r"(?:[01]?\d|2[0-4])\.?[0-5][05]"
# Hours, years, an amount in thousands or a round one, a decimal, or a network address.
_QUANTITY = re.compile(
    rf"{_CLOCK} ?[-–] ?{_CLOCK}|(?:19|20)\d\d ?[-–] ?(?:19|20)\d\d"
    rf"|[1-9]\d{{0,2}}(?:(?:{_GAP}|\.)\d{{3}})*\D000"
    r"|[1-9]\d*0{5}|\d+\.\d+|[1-9]\d{0,2}(?:\.(?:0|[1-9]\d{0,2})){3}"
)
_COUNTED = re.compile(
    r" ?(?:%|(?:users|customers|people|subscribers|times|units|downloads|installs|visits|sessions|calls"
    r"|minutes|seconds|ms|bytes|dollars|euros|pounds|yen|usd|eur|gbp)\b)",
    re.IGNORECASE,
)
_DIGIT_RUN = re.compile(rf"\d(?:(?:{_GAP}|[()./]){{0,3}}\d){{6}}")
_DIALLED = re.compile(rf"(?=[+(\d]){_OPENS}\+?\(?\d(?:(?:{_GAP}|[().]){{0,2}}\d){{6,14}}{_CLOSES}")
_LOCAL = re.compile(r"\d{3}-\d{4}")
_DATE = re.compile(r"\d{4}[-.]\d\d[-.]\d\d(?![\d.-])|\d\d[-.]\d\d[-.]\d{4}\b")
_LABEL_CHARACTERS = 60


def cards(text: str) -> Iterator[Span]:
    from stdnum import luhn

    for match in _CARD.finditer(text):
        digits = _digits(match[0])
        if _ISSUED.fullmatch(digits) and luhn.is_valid(digits) and not _is_another_number(match):
            yield match.span()


def _is_another_number(card: re.Match[str]) -> bool:
    """As an order's is. In a sentence about a card, a number that is grouped like a card's is the card's."""
    label = _ABOUT_A_CARD if card[1] else _CARD_LABEL
    text, start = card.string, card.start()
    return _follows(_ANOTHER_NUMBER, text, start) and not _follows(label, text, start)


def bank_numbers(text: str) -> Iterator[Span]:
    """IBANs, US routing numbers, and what a text about banking calls an account number."""
    from stdnum import iban
    from stdnum.us import rtn

    for match in _IBAN.finditer(text):
        end, number = match.end(), match[0]
        while len(number) < _LONGEST_IBAN and (group := _IBAN_GROUP.match(text, end)):
            end, number = group.end(), number + "".join(filter(str.isalnum, group[0]))
            if iban.is_valid(number, check_country=False):
                yield match.start(), end
                break
    yield from (match.span(1) for match in _ROUTING.finditer(text) if rtn.is_valid(match[1]))
    if _BANKING.search(text):
        yield from (
            match.span(1) for match in _ACCOUNT.finditer(text) if not _is_quantity(text, *match.span(1))
        )


def phones(text: str, regions: Sequence[str]) -> Iterator[Span]:
    """Numbers that have a country code, are written as in one of the regions, or are called a phone's."""
    if not _DIGIT_RUN.search(text):
        return
    from phonenumbers import Leniency, PhoneNumberMatcher

    for region in regions or ["ZZ"]:  # the unknown region, where a number needs its country code
        for match in PhoneNumberMatcher(text, region, Leniency.POSSIBLE, max_tries=sys.maxsize):
            if _is_written_as_a_phone(match.raw_string, match.number) and _stands_alone(
                text, match.start, match.end
            ):
                yield match.start, match.end
    for dialled in _DIALLED.finditer(text):
        is_long_enough = len(_digits(dialled[0])) > 7 or _LOCAL.fullmatch(dialled[0])
        is_other = _DATE.match(dialled[0]) or _is_quantity(text, *dialled.span())
        if is_long_enough and not is_other and _follows(_PHONE_WORD, text, dialled.start()):
            yield dialled.span()


def _is_written_as_a_phone(written: str, number: "PhoneNumber") -> bool:
    import phonenumbers

    valid, groups = phonenumbers.is_valid_number(number), re.findall(r"\d+", written)
    if phonenumbers.is_possible_number_with_reason(number) != phonenumbers.ValidationResult.IS_POSSIBLE:
        return False
    if "+" in written[:2]:
        return (valid and not re.fullmatch(r"\+\d+\.\d+", written)) or len(groups) > 2
    usual = re.findall(r"\d+", phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL))
    is_grouped = len(usual) > 1 and groups[-len(usual) :] == usual
    return is_grouped and (valid or "(" in written)


def _is_quantity(text: str, start: int, end: int) -> bool:
    return bool(_QUANTITY.fullmatch(text, start, end) or _COUNTED.match(text, end))


def _stands_alone(text: str, start: int, end: int) -> bool:
    is_whole = re.compile(_OPENS).match(text, start) and re.compile(_CLOSES).match(text, end)
    return text[start] == "+" or bool(is_whole and not _follows(_ANOTHER_NUMBER, text, start))


def _follows(label: re.Pattern[str], text: str, start: int) -> bool:
    return bool(label.search(text, max(start - _LABEL_CHARACTERS, 0), start))


def _digits(text: str) -> str:
    return "".join(str(int(character)) for character in text if character.isdecimal())
