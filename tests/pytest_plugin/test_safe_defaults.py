from xml.etree import ElementTree

import pytest

both_ways = pytest.mark.parametrize("flags", [(), ("-p", "xdist", "-n", "2")], ids=["alone", "xdist"])

LEAK_CHECK = '[[checks]]\nscorer = "regex"\npattern = "tok_[A-Za-z0-9]{20}"\nmode = "absent"\n'

LEAKING = """
import logging
ANSWER = "x" * 228 + " tok_Zq81Lm44Xw90Pp17Rr5t " + "y " * 200

@pytest.fixture
def answer():
    yield ANSWER
    print("closing", ANSWER)

def test_source(tolerances):
    tolerances.assert_passes("Use tok_Zq81Lm44Xw90Pp17Rr5t.", context="Pay" + "roll")

def test_argument(tolerances, answer):
    print(answer)
    logging.warning(answer)
    tolerances.assert_passes(answer)

def test_plain(tolerances):
    reply = "Here it is, tok_Zq81Lm44Xw90Pp17Rr5t, and much more text after it " * 9
    assert tolerances.check(reply, context="Payroll").passed

def test_batch(tolerances):
    tolerances.assert_pass_rate([{"output": o, "context": "Payroll"} for o in ["Hi"] * 9 + [ANSWER]], 0.5)

def test_chained(tolerances):
    try:
        tolerances.assert_passes(ANSWER)
    except AssertionError:
        raise ValueError(ANSWER)

@pytest.mark.calibrate(min_pass_rate=0.5)
@pytest.mark.parametrize("reply", ["Hi", "Hello", "Use tok_Zq81Lm44Xw90Pp17Rr5t"])
def test_rate(tolerances, reply):
    tolerances.assert_passes(reply, context="Payroll")
"""


@pytest.mark.parametrize(
    "flags", [("-l", "-rA"), ("--tb=native",), ("--tb=line",), ("-p", "xdist", "-n", "2")]
)
def test_a_leak_is_masked_everywhere_and_never_forgiven(suite, pytester, flags):
    (pytester.path / "tolerances.toml").write_text(LEAK_CHECK)
    result = suite(
        LEAKING, "--junitxml=j.xml", "-o", "junit_logging=all", "--calibrate-record=r.jsonl", *flags
    )
    result.assert_outcomes(passed=2, failed=7)
    junit, recorded = (pytester.path / "j.xml").read_text(), (pytester.path / "r.jsonl").read_text()
    for text in (result.stdout.str(), junit, recorded):
        assert "[masked]" in text
        assert not [part for part in ("tok_Zq", "m44Xw9", "17Rr5t") if part in text]
    assert "Payroll" not in junit
    assert len(ElementTree.fromstring(junit).findall(".//failure")) == 7


def test_the_terminal_keeps_the_context_and_the_scores(suite, pytester):
    (pytester.path / "tolerances.toml").write_text(LEAK_CHECK.replace("tok_[A-Za-z0-9]{20}", "[0-9]"))
    source = 'def test_it(tolerances): tolerances.assert_passes("Gate 7", context="Payroll")'
    printed = suite(source, "--junitxml=j.xml").stdout.str()
    assert "regex is 0 (needs >= 1)" in printed
    assert "context:   Payroll" in printed


TAGGED = """
@pytest.mark.calibrate(min_pass_rate=0.5)
@pytest.mark.parametrize("tag", {tags})
def test_many(tolerances, tag):
    output = {output!r}
    {assertion}
"""


@pytest.mark.parametrize(
    ("tags", "output", "outcomes"),
    [
        (["a", "b"], "Hi", {"skipped": 2, "errors": 1}),
        (["a", "b", "sms"], "Hi", {"skipped": 2, "passed": 2}),
        (["a", "b", "sms"], "Hi there", {"skipped": 2, "xfailed": 1, "failed": 1}),
    ],
)
@pytest.mark.parametrize(
    "assertion",
    [
        "tolerances.assert_passes(output, tags=[tag])",
        "assert tolerances.check(output, tags=[tag])",
        "verdict = tolerances.check(output, tags=[tag])\n    assert verdict.passed, verdict.reason",
        "assert all(tolerances.check_many([dict(output=output, tags=[tag])]))",
    ],
)
def test_cases_that_met_no_check_are_left_out_of_a_rate(suite, pytester, tags, output, outcomes, assertion):
    (pytester.path / "tolerances.toml").write_text('[[checks]]\nscorer = "words"\nmax = 1\ntags = ["sms"]\n')
    result = suite(TAGGED.format(tags=tags, output=output, assertion=assertion))
    result.assert_outcomes(**outcomes)
    assert "2 outputs met no required check" in result.stdout.str()


def test_another_assertion_on_such_a_case_is_not_skipped(suite, pytester):
    (pytester.path / "tolerances.toml").write_text('[[checks]]\nscorer = "words"\nmax = 1\ntags = ["sms"]\n')
    assertion = "assert tolerances.check(output, tags=[tag]).row.output == 'Bye'"
    result = suite(TAGGED.format(tags=["a"], output="Hi", assertion=assertion))
    assert result.ret and "skipped" not in result.parseoutcomes()


@pytest.mark.parametrize(("keyword", "status"), [("", 1), (", min_input_pass_rate=0", 0)])
def test_the_marker_gates_on_each_input(suite, keyword, status):
    result = suite(f"""
        @pytest.mark.calibrate(min_pass_rate=0.5{keyword})
        @pytest.mark.parametrize("sample", range(3))
        @pytest.mark.parametrize("question", ["Flag?", "Sky?", "Pet?"])
        def test_many(tolerances, question, sample):
            tolerances.assert_passes("cat" if question == "Pet?" else GOOD, input=question, reference=GOOD)
    """)
    assert result.ret == status
    assert ("0 of 3 passed: Pet?" in result.stdout.str()) == bool(status)


LAST_FAILED = """
import os

@pytest.mark.calibrate(min_pass_rate=0.8)
@pytest.mark.parametrize("n", range(6))
def test_many(tolerances, n):
    tolerances.assert_passes(GOOD if n < int(os.environ["GOOD_ONES"]) else "cat", reference=GOOD)

def test_other():
    assert os.environ.get("MENDED")

def test_fine():
    pass
"""


@pytest.mark.parametrize("flags", [(), ("-x",), ("-p", "xdist", "-n", "2")])
def test_last_failed_runs_a_missed_rate_again(suite, monkeypatch, flags):
    monkeypatch.setenv("GOOD_ONES", "3")
    assert suite(LAST_FAILED, *flags).ret
    monkeypatch.setenv("MENDED", "1")
    suite(LAST_FAILED, "--lf", *flags).assert_outcomes(passed=4, xfailed=3, failed=1)
    monkeypatch.setenv("GOOD_ONES", "5")
    suite(LAST_FAILED, "--lf", *flags).assert_outcomes(passed=6, xfailed=1)
    assert suite(LAST_FAILED, "--lf", "--lfnf=none").parseoutcomes().keys() <= {"deselected"}


@both_ways
def test_only_the_last_attempt_counts(suite, pytester, flags):
    source = """
        attempts = iter([("cat", GOOD), ("dog", None), (GOOD, GOOD)])

        @pytest.mark.flaky(reruns=3)
        def test_it(tolerances):
            output, reference = next(attempts)
            tolerances.assert_passes(output, reference=reference)
    """
    result = suite(source, "-p", "pytest_rerunfailures", "--junitxml=j.xml", *flags)
    result.assert_outcomes(passed=1)
    assert result.parseoutcomes()["rerun"] == 2
    assert "1 of 1 output passed" in result.stdout.str()
    assert "not judged" not in result.stdout.str()
    properties = ElementTree.parse(pytester.path / "j.xml").iter("property")
    assert [each.get("value") for each in properties if each.get("name") == "calibrate.verdict"] == ["passed"]


def test_a_leak_in_an_earlier_attempt_is_named(suite, pytester):
    (pytester.path / "tolerances.toml").write_text(LEAK_CHECK)
    source = """
        attempts = iter(["tok_" + "a" * 20, "Hi"])
        def test_it(tolerances):
            tolerances.assert_passes(next(attempts))
    """
    printed = suite(source, "-p", "pytest_rerunfailures", "--reruns=1").stdout.str()
    assert "An earlier attempt of test_it.py::test_it failed a leak check." in printed


def test_a_plain_assert_that_checked_nothing_is_not_judged(suite):
    result = suite("""
        from calibrate import Check, Tolerances, load_tolerances
        TAGGED = Tolerances([Check("words", max=1, tags=["chat"])])
        def test_untagged():
            assert TAGGED.check("yes")
        def test_tagged():
            assert TAGGED.check("yes", tags=["chat"])
        def test_another_tool_applies_the_rule():
            rule = load_tolerances("tolerances.toml")
            both = Tolerances(TAGGED.checks, rule=rule.rule, thresholds=rule.thresholds)
            assert both.without("tfidf").check("yes")
    """)
    result.assert_outcomes(passed=2, errors=1)
    assert "No rule or required check applied" in result.stdout.str()
