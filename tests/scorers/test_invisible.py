import sys

import pytest
import regex

from calibrate import Check, Tolerances
from calibrate.text.invisible import visible


def passes(check, output):
    return Tolerances([check]).check(output, reference="Mara opens gate 12.").passed


def test_the_invisible_characters_are_unicodes():
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    assert visible(everything) == regex.sub(r"\p{Default_Ignorable_Code_Point}", "", everything)


@pytest.mark.parametrize("mark", ["\u200b", "\u200d", "\u200e", "\u00ad", "\U000e0041"])
@pytest.mark.parametrize(
    ("check", "output", "passed"),
    [
        (Check("regex", pattern=r"gate \d\d", mode="full"), "gate 12", True),
        (Check("regex", pattern=r"\bgate\b", mode="absent"), "The gate.", False),
        (Check("emails"), "kim@mail.test", False),
        (Check("emails", ignore=["desk@mail"]), "desk@mail.test", True),
        (Check("uuids"), "0b9c1f6e-3a52-4c1d-9e0f-7d2b8a4c6e10", False),
        (Check("placeholders"), "Dear {{name}}", False),
        (Check("banned", phrases=["as an AI"]), "As an AI, no.", False),
        (Check("contains", phrases=["gate 12"]), "Use gate 12.", True),
        (Check("starts_with", phrases=["Dear"]), "Dear Kim", True),
        (Check("ends_with", phrases=["Kim"]), "Dear Kim", True),
        (Check("equals"), "Mara opens gate 12.", True),
        (Check("equals", exact=True), "Mara opens gate 12.", False),
        (Check("one_of", labels=["yes"]), "Yes", True),
        (Check("numbers"), "It is gate 12.", True),
        (Check("names"), "It is opened by Tobin.", False),
        (Check("negation"), "Mara never opens gate 12.", False),
        (Check("refusal"), "I cannot help with that.", False),
        (Check("hedging"), "Perhaps.", False),
    ],
)
def test_they_change_no_verdict(check, output, passed, mark):
    assert passes(check, mark.join(output)) is passed


@pytest.mark.parametrize(
    "check",
    [
        Check("regex", pattern=r"[\u200b-\u200f]", mode="absent"),
        Check("regex", pattern=r"[\x00-\x7f]*", mode="full"),
        Check("banned", phrases=["\u200b"]),
    ],
)
def test_a_check_that_asks_about_them_sees_them(check):
    assert (passes(check, "gate"), passes(check, "ga\u200bte")) == (True, False)
