"""Dates, clock times and versions: figures that name something, and are never rounded."""

import re
from collections.abc import Mapping
from decimal import Decimal

from calibrate.text.quantities.numerals import CARDINALS, ORDINALS, figure
from calibrate.text.quantities.quantity import Code, Quantity

_MONTH_NAMES = """january jan; february feb; march mar; april apr; may; june jun; july jul; august aug;
    september sep sept; october oct; november nov; december dec"""
MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.split(";"), 1) for name in names.split()}
_ALSO_WORDS = ("may", "march", "mar")
NAMED_HOURS = {"noon": 12, "midday": 12, "midnight": 0}

_DAY = r"(?P<day>\d\d?(?:st|nd|rd|th|er)?|(?:twenty|thirty)[- ][a-z]+(?:st|nd|rd|th)|[a-z]+(?:st|nd|rd|th))\b"
_MONTH = r"(?P<month>(?:[^\W\d]|[\u0900-\u0dff]){2,12}+)(?!\w)"
_NOT_A_DAY = r"(?![.,:]\d|%| (?:[ap]\.?m\b|percent|million|billion))"
_DAY_FIRST = re.compile(rf"{_DAY}(?:\.? |-| of | de ){_MONTH}", re.I)
_MONTH_FIRST = re.compile(
    rf"{_MONTH}\.?(?: (?:the )?{_DAY}{_NOT_A_DAY}|(?=(?:,| of| de)? [12]\d{{3}}\b))", re.I
)
_YEAR_FIRST = re.compile(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)(?!\d|\.\d)")
_EAST_ASIAN_DATE = re.compile(r"(\d\d?) ?[月월](?: ?(\d\d?) ?[日일号號])?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2([12]\d{3}|(?<=/)\d\d)(?!\d|[./]\d)")

_HALF_DAY = r"(?:\s?(?P<half>[ap])(?:\.\s?m\b\.?|m\b))"
_CLOCKS = (
    # Programs write opening hours as "9:0-17:0".
    re.compile(
        r"(?P<hour>\d\d?):(?P<minute>[0-5]\d|0(?=-\d\d?:)|(?<=-\d:)0|(?<=-\d\d:)0)"
        rf"(?::(?P<second>[0-5]\d))?(?!\d|\.\d){_HALF_DAY}?",
        re.I,
    ),
    re.compile(r"(?P<hour>\d\d?)h(?P<minute>[0-5]\d)\b(?! ?m)(?P<half>)"),
    re.compile(rf"(?P<hour>\d\d?|[a-z]+)(?:\.(?P<minute>[0-5]\d))?(?:{_HALF_DAY}| o['’]clock| Uhr\b)", re.I),
)
_EAST_ASIAN_CLOCK = re.compile(
    r"(?P<hour>\d\d?) ?[時时点點시](?![間间간])"
    r"(?: ?(?P<minute>[0-5]?\d) ?[分분]| ?(?P<thirty>[半반]))?(?P<half>)"
)
_SPOKEN_CLOCK = re.compile(r"(?:(half) past|(?:a )?quarter (?:(past)|to)) (\d\d?|[a-z]+)\b", re.I)
_PART_OF_DAY = re.compile(r" (?:in the (?:(morning)|afternoon|evening)|noon)\b", re.I)

_DOTTED = re.compile(r"\d+(?:\.\d+){1,7}")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_VERSION_CUE = re.compile(
    r"(?:\bv|\b(?:version|release|(?:upgrade|downgrade|update)d? to) |\w[<>=~]=)$", re.I
)
_NAME_BEFORE = re.compile(r"\b([a-z]*[A-Z][\w+#]*)[ -]$")
# Words that have a capital only because they open a sentence.
_NOT_NAMES = frozenset(
    """a about add almost and answer around at average between but by for from in is it just mean of only or
    over pay plus score so take than the then to total under up use value was with""".split()
)
# Decimal arithmetic keeps 28 digits. A longer number is a name, such as an account's.
_LONG_NUMBER = re.compile(r"\d{25,}")
_WORD = re.compile(r"[a-z]+", re.I)


def date_at(text: str, start: int, other_months: Mapping[str, int] | None = None) -> list[Quantity]:
    """The day of a date, and its year where the two are written as one.

    ``other_months`` has the months' names in the text's languages, if that is not English.
    """
    if other_months is not None and (match := _EAST_ASIAN_DATE.match(text, start)) and int(match[1]) <= 12:
        if match[2]:
            return _date(match, start, match.end(), [(int(match[1]), int(match[2]))])
        return [_month(match, int(match[1]))]
    if match := _YEAR_FIRST.match(text, start):
        day = _date(match, match.start(2), match.end(), [(int(match[2]), int(match[3]))])
        return day and [_year(match, 1), *day]
    if match := _YEAR_LAST.match(text, start):
        first, second = int(match[1]), int(match[3])
        orders = [(second, first)] if match[2] == "." else [(first, second), (second, first)]
        day = _date(match, start, match.end(3), orders)
        return day and [*day, _year(match, 4)]
    for pattern in (_DAY_FIRST, _MONTH_FIRST):
        if not (match := pattern.match(text, start)):
            continue
        name = match["month"].lower()
        if not (month := (other_months or MONTHS).get(name) or MONTHS.get(name)):
            continue
        if match["month"] in _ALSO_WORDS and not re.match(
            r",? [12]\d{3}\b", text[match.end() : match.end() + 7]
        ):
            continue
        if match["day"]:
            return _date(match, start, match.end(), [(month, _day_number(match["day"].lower()))])
        return [_month(match, month)]
    return []


def _month(match: re.Match[str], month: int) -> Quantity:
    return Quantity(match[0], *match.span(), (figure(str(month)),), "date", (("date", month),))


def _day_number(day: str) -> int:
    if day[0].isdigit():
        return int(day.rstrip("stndrhe"))
    *tens, last = re.split("[- ]", day)
    return ORDINALS[last] + sum(CARDINALS[word] for word in tens) if last in ORDINALS else 0


def _date(match: re.Match[str], start: int, end: int, orders: list[tuple[int, int]]) -> list[Quantity]:
    days = [(month, day) for month, day in orders if 1 <= month <= 12 and 1 <= day <= 31]
    if not days:
        return []
    amounts = tuple(figure(str(day)) for _, day in days)
    return [Quantity(match.string[start:end], start, end, amounts, "date", tuple(("date", *d) for d in days))]


def _year(match: re.Match[str], group: int) -> Quantity:
    digits = match[group]
    years = [digits] if len(digits) == 4 else [f"20{digits}", f"19{digits}"]
    return Quantity(digits, *match.span(group), tuple(map(figure, years)))


def time_at(text: str, start: int, half_days: Mapping[str, str] | None = None) -> list[Quantity]:
    """``half_days`` has "a" or "p" for the parts of the day, if the text is not in English."""
    clocks = _CLOCKS if half_days is None else (*_CLOCKS, _EAST_ASIAN_CLOCK)
    if (word := _WORD.match(text, start)) and word[0].lower() in NAMED_HOURS:
        return [_time(text, start, word.end(), [NAMED_HOURS[word[0].lower()]], 0)]
    if (spoken := _SPOKEN_CLOCK.match(text, start)) and (hour := _hour(spoken[3])) <= 12:
        minutes = 30 if spoken[1] else 15 if spoken[2] else -15
        hour, minutes = divmod(60 * hour + minutes, 60)
        return [_time(text, start, spoken.end(), [hour % 12, hour % 12 + 12], 60 * minutes)]
    if not (match := next(filter(None, (clock.match(text, start) for clock in clocks)), None)):
        return []
    written, end, half = match["hour"], match.end(), (match["half"] or "").lower()
    if (hour := _hour(written)) > 24:
        return []
    if part := _PART_OF_DAY.match(text, end):
        end, half = part.end(), "a" if part[1] else "p"
    if half_days and not half:
        before, after = text[max(start - 8, 0) : start].rstrip(), text[end : end + 20].lstrip()
        named = (half for name, half in half_days.items() if before.endswith(name) or after.startswith(name))
        half = next(named, "")
    if hour > 12 or (written[0] == "0" and not half):
        hours = [hour % 24]
    else:
        hours = {"a": [hour % 12], "p": [hour % 12 + 12], "": [hour, (hour + 12) % 24]}[half]
    minutes = 30 if match.groupdict().get("thirty") else int(match["minute"] or 0)
    seconds = 60 * minutes + int(match.groupdict().get("second") or 0)
    return [_time(text, start, end, hours, seconds)]


def _hour(written: str) -> int:
    """Another word gives an hour that no clock has."""
    return int(written) if written.isdecimal() else CARDINALS.get(written.lower(), 99)


def _time(text: str, start: int, end: int, hours: list[int], seconds: int) -> Quantity:
    # The 9 of "9 to 5 pm" is a bare number, so a full hour is one too, on either clock.
    faces = dict.fromkeys(face for hour in hours for face in (hour, hour % 12 or 12))
    amounts = tuple(figure(str(face + Decimal(seconds) / 3600)) for face in faces)
    codes = tuple(("time", 3600 * hour + seconds) for hour in hours)
    return Quantity(text[start:end], start, end, amounts, "time", codes)


def version_at(text: str, start: int) -> list[Quantity]:
    """What can be no amount, such as 2.4.1 or an IP address, or is called a version."""
    if match := _DOTTED.match(text, start):
        is_called = _VERSION_CUE.search(text, max(start - 16, 0), start)
        if is_called or (match[0].count(".") > 1 and not _GROUPED.fullmatch(match[0])):
            return [_version(match[0], start)]
    match = _LONG_NUMBER.match(text, start)
    return [_version(match[0], start)] if match else []


def as_version(text: str, quantity: Quantity) -> Quantity:
    """A bare decimal after a name is a version: Python 3.10 is not Python 3.1."""
    if not _DOTTED.fullmatch(quantity.text) or _GROUPED.fullmatch(quantity.text):
        return quantity
    name = _NAME_BEFORE.search(text, max(quantity.start - 30, 0), quantity.start)
    if not name or name[1].lower() in _NOT_NAMES or name[1].endswith("ly"):
        return quantity
    return _version(quantity.text, quantity.start)


def _version(digits: str, start: int) -> Quantity:
    parts = digits.split(".")
    codes: list[Code] = [("version", *parts)]
    if len(parts) > 2 and parts[-1] == "0":
        codes.append(("version", *parts[:-1]))
    amount = figure(".".join(parts[:2]))
    return Quantity(digits, start, start + len(digits), (amount,), "version", tuple(codes))
