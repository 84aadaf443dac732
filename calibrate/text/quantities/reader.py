"""Finding each quantity of a text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

from calibrate.text.foreign.identify import ENGLISH, Languages, is_plainly_english, languages_of
from calibrate.text.foreign.particles import prefix_ends_at
from calibrate.text.quantities import codes, foreign_numerals, foreign_units, numerals, tables
from calibrate.text.quantities.measures import CURRENCY, measured_by, quantity_of
from calibrate.text.quantities.names import key_of
from calibrate.text.quantities.neighbours import joined
from calibrate.text.quantities.quantity import Amount, Quantity
from calibrate.text.quantities.units import (
    BARE,
    SCALE_WORDS,
    UNITS,
)
from calibrate.text.quantities.vocabulary import Vocabulary, vocabulary_of

_OPENERS = frozenset([*numerals.OPENERS, *codes.MONTHS, *codes.NAMED_HOURS])
_AFTER_A = "|".join([*SCALE_WORDS, "quarter|third|fifth|tenth|minute|hour|day|week|fortnight|month|year"])
_NUMBER_START = (
    r"https?://[^\s<>\"]+"  # an address is passed over whole
    rf"|(?P<digits>\d|(?<![\w.)\]])\.\d|[{numerals.VULGAR}]|\\[dt]?frac)"
    rf"|(?P<article>\b[Aa]n?(?= (?:{_AFTER_A})\b))"
)
_CANDIDATE = re.compile(rf"{_NUMBER_START}|[^\W\d_]+")
# In a script without spaces, a number may start at any character.
_FOREIGN_CANDIDATE = (
    rf"{_NUMBER_START}|[\uac00-\ud7a3]+|[\u3005-\u9fff\u0e00-\u0eff\u1780-\u17ff]|{foreign_units.WORD}"
)
# The start of a noun, which its singular and its plural share.
_NOUN = re.compile(r" ([^\W\d_]{4})")
_ALL_HOURS = re.compile(r"24 ?[/x×] ?7(?: ?[/x×] ?365)?(?![\d/]|[.,]\d)")
_NOTED_CURRENCY = re.compile(rf"(?:{CURRENCY})(?![a-z]{{3}})")
_LIST_MARKER = re.compile(r"(?:(^[ \t#*>]*|: )| )(\d{1,2})[.)]\**[ \t]+(?=[^\s\d])", re.MULTILINE)
#: The scorers of a rule read the same batch of rows one after another.
_REMEMBERED = 1024


def quantities_in(text: str, languages: Languages | None = None) -> tuple[Quantity, ...]:
    """Each quantity, in order. The numbers of a list's items are left out.

    Unless the text is plainly English, it is read in ``languages``: by default, those that it shows itself.
    """
    if languages is None:
        languages = languages_of(text)
    return _quantities(text, ENGLISH if not languages.likely or is_plainly_english(text) else languages)


@lru_cache(maxsize=_REMEMBERED)
def _quantities(written: str, languages: Languages) -> tuple[Quantity, ...]:
    plain = numerals.with_plain_digits(written)
    found = _scan(tables.with_commas_parted(plain), languages)
    found = _under_headings(plain, found, languages) if found else found
    return (
        tuple(q._replace(text=written[q.start : q.end]) for q in found) if plain != written else tuple(found)
    )


def _scan(text: str, languages: Languages) -> list[Quantity]:
    vocabulary = vocabulary_of(languages) if languages.likely else None
    # "Ten" and "once" are other words in other languages.
    openers = _OPENERS if not vocabulary or not languages_of(text).likely else frozenset()
    skipped = _list_numbers(text)
    found: list[Quantity] = []
    end = 0
    for match in (re.compile(_FOREIGN_CANDIDATE) if vocabulary else _CANDIDATE).finditer(text):
        is_english = match.lastgroup or match[0].lower() in openers
        if not (is_english or vocabulary) or match.start() < end or match.start() in skipped:
            continue
        read = _read_words(text, match, end, vocabulary) if vocabulary and match.lastgroup != "digits" else []
        for quantity in read or (_read(text, match, end, vocabulary) if is_english else []):
            if found:
                found[-1], quantity = joined(text, found[-1], quantity, bool(vocabulary))
            found.append(quantity)
            end = max(end, quantity.end)
    return found


def claimed(text: str, languages: Languages | None = None) -> list[Quantity]:
    """The firm quantities, each once."""
    firsts = {(q.amounts[0], q.codes): q for q in reversed(quantities_in(text, languages)) if q.firm}
    return sorted(firsts.values(), key=lambda quantity: quantity.start)


def counting_articles(text: str, other: str, languages: Languages) -> list[Quantity]:
    """Each "one" that is also an article, where the other text counts the same noun: "eine Tablette"."""
    if not languages.likely:
        return []
    if languages.likely[0] in ("ko", "zh", "ja"):
        counted = {_counted(other, q) for q in claimed(other, languages)}
        counted -= {_counted(text, q) for q in claimed(text, languages)}
        return [q for q in quantities_in(text, languages) if _counted(text, q) in counted]
    after = (
        _NOUN.match(other, q.end) for q in quantities_in(other, languages) if q.firm and not q.amounts[0].unit
    )
    nouns = {noun[1].lower() for noun in after if noun}
    found = []
    for word in re.finditer(foreign_units.WORD, text) if nouns else ():
        number = vocabulary_of(languages).numbers.meanings.get(key_of(word[0]))
        noun = _NOUN.match(text, word.end())
        if number and number.value == 1 and noun and noun[1].lower() in nouns:
            found.append(Quantity(word[0], *word.span(), (numerals.figure("1"),)))
    return found


def _counted(text: str, quantity: Quantity) -> str:
    """In Korean, Chinese or Japanese: the kind of a figure's unit, or else the word that follows it."""
    unit = quantity.amounts[0].unit
    return unit.kind if unit else text[quantity.end : quantity.end + 2]


def _list_numbers(text: str) -> set[int]:
    """Where the numbers of a list's items stand. A list starts a line, or runs on from 1 after a colon."""
    places, expected = [], 0
    for marker in _LIST_MARKER.finditer(text):
        number, lead = int(marker[2]), marker[1]
        if number == expected or (lead is not None and (lead != ": " or number == 1)):
            places.append(marker.start(2))
            expected = number + 1
    return set(places if len(places) > 1 else ())


def _read(text: str, match: re.Match[str], floor: int, vocabulary: Vocabulary | None) -> list[Quantity]:
    start = match.start()
    months, half_days = (vocabulary.months, vocabulary.half_days) if vocabulary else (None, None)
    named = codes.date_at(text, start, months) or codes.time_at(text, start, half_days)
    if named := named or codes.version_at(text, start) or _all_hours_at(text, start):
        return named
    if match.lastgroup != "digits":
        numeral = None if match[0].lower() in codes.MONTHS else numerals.words_at(text, start)
    elif not vocabulary:
        numeral = numerals.digits_at(text, start)
    elif numeral := numerals.digits_at(text, start, vocabulary.decimal_marks):
        numeral = foreign_numerals.scaled_at(text, numeral, vocabulary)
    if numeral is None:
        return []
    quantity = quantity_of(text, start, numeral, floor, vocabulary)
    if text.startswith(("(k)", "(K)"), quantity.end):  # the pension plan 401(k) is also written 401k
        thousands = quantity.amounts[0].times(1000)._replace(unit=BARE)
        return [
            quantity._replace(
                text=text[quantity.start : quantity.end + 3],
                end=quantity.end + 3,
                amounts=(*quantity.amounts, thousands),
            )
        ]
    return [codes.as_version(text, quantity), *_pieces(text, start, numeral.end)]


def _read_words(text: str, match: re.Match[str], floor: int, vocabulary: Vocabulary) -> list[Quantity]:
    """A date or an amount that starts with a word of another language than English."""
    is_month = match[0].lower() in vocabulary.months
    if is_month and (date := codes.date_at(text, match.start(), vocabulary.months)):
        return date
    if numeral := foreign_numerals.spelled_at(text, match.start(), vocabulary):
        return [quantity_of(text, match.start(), numeral, floor, vocabulary)]
    # Hebrew and Arabic attach "for" and the like. Without a unit, the word is likelier another.
    for start in range(match.start() + 1, match.start() + 3) if "\u05d0" <= match[0][0] <= "\u064a" else ():
        is_prefixed = start < match.end() and prefix_ends_at(text, start, match.end() - start)
        if is_prefixed and (numeral := foreign_numerals.spelled_at(text, start, vocabulary)):
            quantity = quantity_of(text, start, numeral, floor, vocabulary)
            return [quantity] if quantity.amounts[0].unit else []
    return []


def _all_hours_at(text: str, start: int) -> list[Quantity]:
    """ "24/7" claims 24 hours, and bears out 7 days."""
    if not (match := _ALL_HOURS.match(text, start)) or text[start - 1 : start] in ("/", "="):
        return []
    hours = Amount(Decimal(24), Decimal(1), UNITS["h"][0])
    days = Amount(Decimal(7), Decimal(1), UNITS["d"][0])
    fraction = Amount(Decimal(24) / 7, Decimal(0), BARE)
    return [
        Quantity(match[0], *match.span(), (hours, fraction)),
        Quantity(match[0], *match.span(), (days,), firm=False),
    ]


def _under_headings(text: str, found: list[Quantity], languages: Languages) -> list[Quantity]:
    """The quantities, each with the unit and the scale that its column, its row or its field names."""
    cells = tables.noted_cells(text)
    if not cells and not tables.has_noted_fields(text):
        return found

    def completed(quantity: Quantity) -> Quantity:
        index = bisect_right(cells, quantity.start, key=lambda cell: cell.start) - 1
        if index >= 0 and quantity.end <= cells[index].end:
            notes = cells[index].notes
        else:
            notes = (tables.note_before(text, quantity.start),)
        one = next(filter(None, (_one_of(note, languages) for note in notes if note)), None)
        return measured_by(quantity, one) if one and quantity.kind == "amount" else quantity

    return list(map(completed, found))


@lru_cache(maxsize=_REMEMBERED)
def _one_of(note: str, languages: Languages) -> Quantity | None:
    """One of what a heading's note names, such as $1M for "$M". ``None`` if it names no unit or scale."""
    name = re.sub(r"^[IiEe]n | of(?= )|,(?= )", "", re.sub(r"['’]?000s?$", "thousand", note))
    currency = _NOTED_CURRENCY.match(name)
    text = f"{currency[0]}1{name[currency.end() :]}" if currency else f"1{name}"
    one = next(iter(_scan(text.rstrip("."), languages)), None)
    return one if one and one.text == text.rstrip(".") and (one.scaled or one.amounts[0].unit) else None


def _pieces(text: str, start: int, end: int) -> Iterator[Quantity]:
    """ "120 340" may be two cells of a table."""
    if " " in (digits := text[start:end]) and digits.replace(" ", "").isdecimal() and " 0" not in digits:
        for piece in re.compile(r"\d+").finditer(text, start, end):
            yield Quantity(piece[0], *piece.span(), (numerals.figure(piece[0]),), firm=False)
