"""The amounts, dates, clock times and versions in a text, and whether two of them agree."""

from calibrate.text.quantities.agreement import Stated, agree, distance
from calibrate.text.quantities.number_words import has_number_words
from calibrate.text.quantities.numerals import CARDINALS
from calibrate.text.quantities.quantity import Quantity
from calibrate.text.quantities.reader import claimed, counting_articles, quantities_in
from calibrate.text.quantities.units import scales_in

__all__ = [
    "CARDINALS",
    "Quantity",
    "Stated",
    "agree",
    "claimed",
    "counting_articles",
    "distance",
    "has_number_words",
    "quantities_in",
    "scales_in",
]
