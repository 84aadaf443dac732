import json
import pickle

import pytest

from calibrate import Check, Tolerances
from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.tolerances.masking import masked, masked_row

KEY = "tok_Zq81Lm42Xv07Rb55Nc93Hd26Wk70Ty14"
NO_KEYS = Check("regex", pattern=r"tok_\w{32}", mode="absent", name="no_keys")


def said(verdict):
    return "\n".join(
        [
            verdict.reason,
            verdict.explain(),
            json.dumps(verdict.to_dict()),
            repr(verdict),
            repr(verdict.findings),
        ]
    )


def has_part_of(secret, text):
    return any(secret[at : at + 6].lower() in text.lower() for at in range(len(secret) - 5))


@pytest.mark.parametrize(
    ("check", "is_leak"),
    [
        (Check("emails"), True),
        (Check("uuids", required=False), True),
        (NO_KEYS, True),
        (Check("regex", pattern="x"), False),
        (Check("placeholders"), False),
        (Check("emails", min=1), False),
    ],
)
def test_only_a_leak_check_is_unforgivable(check, is_leak):
    assert (check.is_leak, check.forgivable) == (is_leak, not is_leak)


def test_a_leak_check_may_say_that_it_is_forgivable():
    checks = [Check("emails"), Check("emails", forgivable=True), Check("emails", required=False)]
    reread = [Check.from_table(check.to_table()) for check in checks]
    verdict = Tolerances(reread).check("Ask kim@mail.test")
    assert [finding.leak for finding in verdict.findings] == [True, False, False]
    assert "kim@" not in said(verdict)
    with pytest.raises(InputError, match="--strict-checks"):
        Check("words", max=3, forgivable=False)


def test_caught_is_what_the_check_counts():
    row = Row('{"to": "ki\u200bm@mail.test, desk@shop.test", "cc": "lee@mail.test"}')
    assert Check("emails", ignore=["@shop"]).caught(row) == ("kim@mail.test", "lee@mail.test")
    assert Check("emails", path="cc").caught(row) == ("lee@mail.test",)
    assert Check("emails", tags=["public"]).caught(row) == Check("words", max=1).caught(row) == ()


@pytest.mark.parametrize(
    "other",
    [
        Check("starts_with", phrases=["Hello"]),
        Check("ends_with", phrases=["Bye"]),
        Check("one_of", labels=["yes", "no"]),
        Check("equals"),
        Check("json"),
        Check("key_precision", min=1),
    ],
)
@pytest.mark.parametrize("output", [f"The key to use is {KEY}", f"{KEY} " * 3, "word " * 397 + KEY])
def test_a_verdict_says_no_part_of_a_key(other, output):
    verdict = Tolerances([other, NO_KEYS]).check(output, reference="Ask the desk", context=f"key={KEY}")
    assert not has_part_of(KEY, said(verdict) + repr(verdict.masked_row))
    assert 'must not have "[masked]"' in verdict.reason
    assert verdict.row.output == output
    assert said(pickle.loads(pickle.dumps(verdict))) == said(verdict)


def test_every_field_is_masked_even_where_the_pattern_needs_its_surroundings():
    check = Check("regex", pattern=r"(?<=PIN is )\d+", mode="absent")
    extra = {"history": [{"content": "it was 482913"}], "pin": 482913, "turns": 2}
    row = Row("Your PIN is 482913.", "pin-482913", "482913?", ("482913",), note="says 482913", extra=extra)
    shown = masked_row(row, [check])
    assert "482913" not in repr(shown)
    assert (shown.output, shown.extra["turns"]) == ("Your PIN is [masked].", 2)


def test_what_is_no_leak_stays():
    row = Row("Yes, write to kim@mail.test", "0b9c1f6e-3a52-4c1d-9e0f-7d2b8a4c6e10")
    assert masked_row(row, [Check("words", max=1), Check("emails", tags=["public"])]) is row
    assert masked_row(row, [Check("uuids"), Check("regex", pattern=",", mode="absent")]) == row


def test_invisible_characters_are_masked_with_the_rest():
    assert (
        masked("\u200dTo ki\u2060m@\u200email.test\u200b now", [Check("emails")])
        == "\u200dTo [masked]\u200b now"
    )


def test_a_search_that_gives_up_masks_the_whole_text():
    slow = Check("regex", pattern=r"(a|aa)+$", mode="absent", timeout=0.01)
    assert masked("a" * 80 + "!", [slow]) == "[masked]"


def test_no_reason_lists_the_groups_of_a_caught_number():
    tolerances = Tolerances([Check("secrets"), Check("wrong_number", max=0)])
    verdict = tolerances.check("Use 5555 5555 5555 4444 in 60 days.", reference="Use it in 30 days.")
    assert "wrong_number" in verdict.failed and "30 days" in verdict.reason
    assert "5555" not in verdict.explain() and "4444" not in verdict.explain()


@pytest.mark.parametrize("pattern", ["tok_", "Lm42", "Ty14"])
@pytest.mark.parametrize("frame", ["Use {}.", "key={}&n=1", '"{}", then', "是{}。"])
def test_a_match_is_masked_with_the_token_that_it_lies_in(pattern, frame):
    verdict = Tolerances([Check("regex", pattern=pattern, mode="absent")]).check(frame.format(KEY))
    assert verdict.masked_row.output == frame.format("[masked]")
    assert not has_part_of(KEY, said(verdict))
