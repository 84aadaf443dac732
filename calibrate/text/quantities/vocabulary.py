"""What other languages than English call numbers, units, currencies and months, from Unicode's CLDR.

Babel carries the names, and unicode-rbnf the rules for spelling numbers.
"""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from calibrate.text.foreign.identify import Languages
from calibrate.text.quantities.names import Names, is_unspaced, key_of
from calibrate.text.quantities.number_words import NumberWord, number_words
from calibrate.text.quantities.units import CLOCK_HOUR, MONEY, TIME, UNITS, Unit, units_named
from calibrate.text.stems import stem_in

# Everyday names that CLDR lacks, each with its English one.
_EVERYDAY = {
    "zh": "元 yuan, 块 yuan, 塊 yuan, 星期 week, 礼拜 week, 工作日 day, 岁 year, 美金 USD",
    "ja": "ヶ月 month, カ月 month, ヵ月 month, ケ月 month, 週 week, 営業日 day, 歳 year, "
    "元 yuan, ドル dollar, キロ kg, キロ km",
    "ko": "달 month, 주일 week, 영업일 day, 엔 yen, 위안 yuan",
    "it": "per cento percent",
    "tr": "TL lira",
    "ru": "руб rouble, сутки day, суток day",
    "hi": "हफ्ता week, हफ्ते week, हफ्तों week, साल year, महीनों month",
}
#: Where a language's speakers differ on the decimal mark, the locale of the others.
_OTHER_MARKS = {"es": "es_MX", "ar": "ar_MA"}
#: Languages that put any of many case endings after an unchanged noun: "hétig".
_AGGLUTINATIVE = (["hu"], ["tr"], ["et"])
_POWERS = {"square": ("area", 2), "cubic": ("volume", 3)}
_DOLLARS = ("USD", "CAD", "AUD")
_NAME_PART = re.compile(r"[ァ-ー]+|[^\s\-ァ-ー]+")


class Vocabulary:
    """The names that one language has, or several together."""

    def __init__(self) -> None:
        self.codes: list[str] = []
        self.numbers = Names[NumberWord]()
        #: The names that follow a number; those that precede it, as in Swahili; and "per day" and the like.
        self.units, self.leading_units, self.rates = (Names[list[Unit]]() for _ in range(3))
        #: Words that hold their number, such as Arabic for "two days".
        self.duals = Names[list[Unit]]()
        self.months: dict[str, int] = {}
        self.half_days: dict[str, str] = {}
        self.decimal_marks: set[str] = set()
        self._stems: dict[tuple[str, str], list[Unit]] = {}

    @classmethod
    @cache
    def of_language(cls, code: str) -> "Vocabulary":
        """It is empty if CLDR lacks the language."""
        from babel import localedata
        from babel.numbers import get_decimal_symbol

        vocabulary = cls()
        if localedata.exists(code):
            stored: Any = localedata.load(code)
            data = localedata.LocaleDataDict(stored)  # which follows CLDR's aliases
            vocabulary.codes = [code]
            vocabulary.decimal_marks = set(map(get_decimal_symbol, (code, _OTHER_MARKS.get(code, code))))
            for name, word in number_words(code):
                vocabulary.numbers.add(name, word)
            vocabulary._add_scales(data)
            vocabulary._add_units(code, data)
            vocabulary._add_currencies(code, data)
            vocabulary._add_calendar(code)
        return vocabulary

    def include(self, other: "Vocabulary", is_likely: bool) -> None:
        """Add the names that are new. The short numerals of an unlikely language are doubtful."""
        known = set(self.numbers.meanings)
        self.numbers.include(other.numbers)
        for table in ("units", "leading_units", "rates", "duals"):
            getattr(self, table).include(getattr(other, table))
        self.codes += other.codes
        self.months, self.half_days = other.months | self.months, other.half_days | self.half_days
        self._stems |= other._stems
        if is_likely:
            self.decimal_marks |= other.decimal_marks
            return
        for name, word in other.numbers.meanings.items():
            if len(name) < 4 and name not in known:
                self.numbers.meanings[name] = word._replace(is_doubtful=True)

    def inflected(self, word: str) -> list[Unit]:
        """The units that a word may be another form of, or that of time with which it ends: "Werktagen"."""
        key = key_of(word)
        for code in self.codes if len(key) > 3 else ():
            if units := self._stems.get((code, stem_in(key, code))):
                return units
        for cut in range(len(key) - 1, max(len(key) - 5, 2), -1) if self.codes[:1] in _AGGLUTINATIVE else ():
            if units := self.units.meanings.get(key[:cut]):
                return units
        endings = (self.units.meanings.get(key[cut:]) for cut in range(4, len(key) - 3))
        return next((units for units in endings if units and units[0] == UNITS["day"][0]), [])

    def _add_scales(self, data: Mapping[str, Any]) -> None:
        """From the compact formats, such as "0 Mio." for a million."""
        for formats in _tables(data["compact_decimal_formats"]):
            for size, form in (item for sizes in _tables(formats) for item in sizes.items()):
                name, zeros = re.sub(r"[0'.]", "", form.pattern).strip(), form.pattern.count("0")
                if zeros and (len(name) > 2 or (name and is_unspaced(name[0]))) and len(name.split()) == 1:
                    self.numbers.add(
                        name, NumberWord(int(size) // 10 ** (zeros - 1), "scale", is_doubtful=True)
                    )

    def _add_units(self, code: str, data: Mapping[str, Any]) -> None:
        for key, widths in data["unit_patterns"].items():
            units = _units_of(key)
            for width in ("long", "short") if units else ():
                for plural, pattern in widths.get(width, {}).items():
                    self._add_pattern(code, plural, pattern, units, is_short=width == "short")
        for field in ("year", "month", "week", "day", "hour", "minute"):  # "in 3 Tagen" has another case
            for forms in _tables(data["date_fields"].get(field, {})):
                for plural, pattern in forms.items():
                    name = pattern.partition("{0} ")[2] if plural != "two" else pattern.split()[-1]
                    if name and " " not in name and not is_unspaced(name[0]):
                        is_dual = "{0}" not in pattern
                        self._add(
                            code, self.duals if is_dual else self.units, name, _units_of(f"duration-{field}")
                        )
        for entry in _EVERYDAY[code].split(", ") if code in _EVERYDAY else ():
            name, english = entry.rsplit(maxsplit=1)
            self._add(code, self.units, name, UNITS[english])

    def _add_pattern(self, code: str, plural: str, pattern: str, units: list[Unit], is_short: bool) -> None:
        before, number, after = (part.strip(" .\xa0\u202f") for part in pattern.partition("{0}"))
        name = before + after
        # Short names in Latin letters are mostly the symbols of the English table, or other words too.
        fewest_letters = 2 if units[0].kind == TIME and not is_short else 3
        is_symbol = (is_short or len(name) < 4) and bool(units_named(name))
        is_unsafe = name.isascii() and (len(name) < fewest_letters or is_symbol)
        if not name or is_unsafe or (before and after):
            return
        if plural == "per":
            table = self.rates
        elif number:
            table = self.leading_units if before else self.units
        else:
            table = self.duals if plural == "two" else self.units
        self._add(code, table, name, units)

    def _add_currencies(self, code: str, data: Mapping[str, Any]) -> None:
        """Each currency's full name, and its noun alone: "доллара США", and "доллара" for any dollar."""
        from babel.numbers import get_currency_name

        def names(currency: str) -> list[str]:
            plurals = data["currency_names_plural"].get(currency, {})
            return [*plurals.values(), *filter(None, [data["currency_names"].get(currency)])]

        firsts = {_NAME_PART.findall(key_of(name))[0][:3] for each in _DOLLARS for name in names(each)[-1:]}
        for currency in _currencies_in_use():
            noun = get_currency_name(currency, locale="en").split()[-1].lower()
            if noun == "dollar" and currency not in UNITS:
                continue
            currency_units = UNITS.get(currency) or [Unit(f"{MONEY} {noun}", Decimal(1))]
            symbol = data["currency_symbols"].get(currency, currency)
            if symbol != currency and (len(symbol) > 1 or not symbol.isalpha()) and not units_named(symbol):
                self._add(code, self.units, symbol.rstrip("."), currency_units)
                self._add(code, self.leading_units, symbol, currency_units)
            for name in names(currency):
                self._add(code, self.units, name, currency_units)
                parts = _NAME_PART.findall(name)
                head = parts[0 if len(firsts) == 1 else -1]
                if len(parts) > 1 and (len(head) > 3 or not head.isascii()):
                    self._add(code, self.units, head, currency_units)

    def _add_calendar(self, code: str) -> None:
        from babel import Locale

        locale = Locale.parse(code)
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, written in locale.months[context][width].items():
                    name = written.removeprefix("de ").rstrip(".").lower()
                    if " " not in name and not name[0].isdigit() and name not in self.numbers.meanings:
                        self.months.setdefault(name, month)
        for period, name in locale.day_periods["format"]["wide"].items():
            if half := {"am": "a", "morning": "a", "pm": "p", "afternoon": "p", "evening": "p"}.get(
                period.rstrip("12")
            ):
                self.half_days.setdefault(name.lower(), half)

    def _add(self, code: str, table: Names[list[Unit]], name: str, units: list[Unit]) -> None:
        known = table.add(name, [])
        known += [unit for unit in units if unit not in known]
        if table is self.units and len(name) > 2 and " " not in name and not is_unspaced(name[0]):
            self._stems.setdefault((code, stem_in(key_of(name), code)), known)


@lru_cache(maxsize=32)
def vocabulary_of(languages: Languages) -> Vocabulary:
    """Where two of the languages share a name, the first has its way."""
    vocabulary = Vocabulary()
    for code in (*languages.likely, *languages.possible):
        vocabulary.include(Vocabulary.of_language(code), code in languages.likely)
    return vocabulary


def _tables(values: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """Those of the values that are tables."""
    return (value for value in values.values() if isinstance(value, Mapping))


@lru_cache(maxsize=512)
def _units_of(key: str) -> list[Unit]:
    """The units for a key of CLDR, such as "duration-week" or "area-square-meter"."""
    category, *name = key.split("-")
    if name[0] in _POWERS:
        kind, power = _POWERS[name[0]]
        return [Unit(kind, unit.size**power) for unit in units_named(name[1])]
    if key == "duration-hour":
        return [CLOCK_HOUR]
    units = units_named(" ".join(name))
    return [
        unit
        for unit in units
        if not unit.kind.startswith(MONEY) and (unit.kind == TIME) == (category == "duration")
    ]


@lru_cache(maxsize=1)
def _currencies_in_use() -> list[str]:
    from babel.core import get_global

    territories = get_global("territory_currencies").values()
    return sorted({code for each in territories for code, _, end, is_tender in each if is_tender and not end})
