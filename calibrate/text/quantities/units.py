"""Units, currencies and scales, by the names that they are written with."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple


class Unit(NamedTuple):
    #: A kind takes in those that start with its name: "$" may be any dollar, and a cent any money.
    kind: str
    #: In the kind's base unit.
    size: Decimal
    #: Where its scale starts, for temperatures.
    zero: Decimal = Decimal(0)

    def is_like(self, other: "Unit") -> bool:
        return self.kind.startswith(other.kind) or other.kind.startswith(self.kind)


SHARE, TIME, MONEY = "share", "time", "money"
#: Most languages tell the time with their word for hours: "15 heures".
CLOCK_HOUR = Unit(f"{TIME} of day", Decimal(3600))
#: Of a reading that only a figure with no unit agrees with.
BARE = Unit("bare", Decimal(1))

# For each kind, sizes with their names. "_" is a space, and a name of over two letters may take an "s".
_TABLE = {
    SHARE: "0.01 % percent per_cent pct percentage_point pp; 0.001 ‰ permille; 0.0001 bp bps basis_point",
    TIME: """1e-9 ns nanosecond; 1e-6 µs μs microsecond; 0.001 ms millisecond; 1 s sec second;
        60 m min minute; 3600 h hr hrs hour; 86400 d day night; 604800 wk wks week; 1209600 fortnight;
        2629800 mo month; 31557600 yr yrs year annum; 315576000 decade; 3155760000 century centuries""",
    "length": """1e-9 nm nanometre nanometer; 1e-6 µm μm micron; 0.001 mm millimetre millimeter;
        0.01 cm centimetre centimeter; 1 m metre meter; 1000 km kilometre kilometer; 0.0254 inch inches;
        0.3048 ft foot feet; 0.9144 yd yard; 1609.344 mi mile; 1852 nautical_mile""",
    "mass": """1e-6 µg μg ug mcg microgram; 0.001 mg milligram; 1 g gram gramme; 1000 kg kilo kilogram;
        1e6 tonne ton metric_ton; 907184.74 ton; 28.349523125 oz ounce; 453.59237 lb lbs pound""",
    "area": "10000 ha hectare; 4046.8564224 acre; 1 sqm; 0.09290304 sqft",
    "volume": """1e-6 ml cc millilitre milliliter; 1e-5 cl; 1e-4 dl; 0.001 l L litre liter; 5e-6 tsp teaspoon;
        15e-6 tbsp tablespoon; 24e-5 cup; 3e-5 fl_oz fluid_ounce; 48e-5 pint; 96e-5 quart;
        0.003785411784 gal gallon""",
    "data": """0.125 bit; 1 byte; 1e3 kb kilobyte; 1e6 mb megabyte; 1e9 gb gigabyte; 1e12 tb terabyte;
        1024 kib; 1048576 mib; 1073741824 gib; 1099511627776 tib""",
    "bandwidth": "1e3 kbps; 1e6 mbps; 1e9 gbps",
    "frequency": "1 hz hertz; 1e3 khz; 1e6 mhz; 1e9 ghz",
    "power": "0.001 mW; 1 W watt; 1e3 kw kilowatt; 1e6 MW megawatt; 1e9 gw gigawatt",
    "energy": "1 J joule; 1e3 kj; 4184 kcal calorie; 3600 wh; 36e5 kwh; 36e8 mwh; 36e11 gwh",
    "voltage": "0.001 mV; 1 V volt; 1e3 kv",
    "current": "0.001 mA; 1 amp ampere",
    "pressure": "1 Pa pascal; 100 hpa mbar; 1e3 kpa; 6894.757 psi; 1e5 bar; 101325 atm; 133.322 mmhg",
    MONEY: "0.01 ¢ cent",
    "money dollar": "1 $ ＄ dollar buck",
    "money dollar US": "1 USD US$ us_dollar u.s._dollar",
    "money dollar Canada": "1 CAD C$ CA$ canadian_dollar",
    "money dollar Australia": "1 AUD A$ AU$ australian_dollar",
    "money dollar New Zealand": "1 NZD NZ$",
    "money dollar Hong Kong": "1 HKD HK$",
    "money dollar Singapore": "1 SGD S$",
    "money dollar Mexico": "1 MXN MX$ peso",
    "money euro": "1 € EUR euro",
    "money pound": "1 £ GBP pound; 0.01 pence",
    "money yen": "1 ¥ ￥ JPY yen",
    "money yuan": "1 ¥ ￥ CNY RMB yuan",
    "money rupee": "1 ₹ INR Rs Rs. rupee",
    "money franc": "1 CHF franc",
    "money real": "1 BRL R$ reais",
    "money won": "1 ₩ KRW",
    "money rouble": "1 ₽ RUB rouble ruble",
    "money lira": "1 ₺ lira",
    "money zloty": "1 PLN zł",
    "money krona Sweden": "1 SEK kr",
    "money krona Norway": "1 NOK kr",
    "money krona Denmark": "1 DKK kr",
}
_TEMPERATURES = {
    Unit("temperature", Decimal(1)): "°C ºC ℃ °_C celsius degree_celsius degrees_celsius degrees_c",
    Unit("temperature", Decimal(5) / 9, Decimal(32)): "°F ºF ℉ °_F fahrenheit degrees_fahrenheit degrees_f",
}

SCALE_WORDS = {
    "dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "crore": 10**7,
    "billion": 10**9, "trillion": 10**12,
}  # fmt: skip
_SCALE_NAMES = {
    10**3: "k K thousands",
    10**5: "lakhs",
    10**6: "M MM mn mln millions",
    10**7: "cr crores",
    10**9: "B bn bln billions",
    10**12: "tn trn trillions",
}
SCALES = SCALE_WORDS | {name: scale for scale, names in _SCALE_NAMES.items() for name in names.split()}
#: Letters that are a scale only after a currency.
MONEY_SCALES = {"m": 10**6, "mm": 10**6, "b": 10**9, "T": 10**12}

_STATED_SCALE = re.compile(
    r"(?:\bin|[$€£(]|\b(?:usd|eur|gbp)) ?(?:[$€£] ?|us\$ ?|[a-z]{3} )?(thousand|million|billion|'?000)s?\b"
)


def _units() -> dict[str, list[Unit]]:
    entries = list(_TEMPERATURES.items())
    for kind, sizes in _TABLE.items():
        for entry in sizes.split(";"):
            size, names = entry.split(maxsplit=1)
            entries.append((Unit(kind, Decimal(size)), names))
    units = defaultdict(list)
    for unit, names in entries:
        for name in names.split():
            units[name.replace("_", " ")].append(unit)
    return dict(units)


UNITS = _units()


def units_named(name: str) -> list[Unit]:
    """What a name may stand for. A single letter keeps its case: "5G" is not five grams."""
    if name in UNITS or len(name) == 1:
        return UNITS.get(name, [])
    lower = name.lower()
    singular = lower.removesuffix("s") if len(lower) > 3 else lower
    return UNITS.get(lower) or UNITS.get(singular) or (UNITS.get(name.upper(), []) if len(name) == 3 else [])


def scales_in(*texts: str) -> tuple[int, ...]:
    """The scales that texts give to their bare figures, as "in USD millions" does."""
    likely = (
        text for text in map(str.lower, texts) if "illion" in text or "thousand" in text or "000" in text
    )
    names = {name for text in likely for name in _STATED_SCALE.findall(text)}
    return tuple(sorted({SCALES.get(name, 1000) for name in names}))
