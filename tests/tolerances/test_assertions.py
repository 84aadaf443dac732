import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate import Check, InputError, ScorerError, Tolerances
from calibrate.stats.gate import PassCount

SHORT = Tolerances([Check("words", max=1)])


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("refrence", "reference"),
        ("references", "reference"),
        ("Context", "context"),
        ("tag", "tags"),
        ("inptu", "input"),
    ],
)
def test_a_misspelt_keyword_is_refused(wrong, right):
    with pytest.raises(InputError, match=f'no field "{wrong}". Did you mean "{right}"'):
        SHORT.assert_passes("yes", **{wrong: "x"})


def test_ones_own_fields_are_welcome():
    assert SHORT.check("yes", context_id=4, score=1, latency=2, tags=["a"], tag="b")
    assert not Tolerances([Check("column:inputs", max=1)]).check("yes", inputs=2)


def test_a_pass_rate_gates_and_shows_the_failures():
    rows = [{"output": "yes"}] * 9 + [{"id": "wordy", "output": "oh no"}]
    assert len(SHORT.assert_pass_rate(iter(rows), 0.9)) == 10
    with pytest.raises(AssertionError, match=r"(?s)9 of 10 passed.*91% needs 10.*wordy.*words is 2.*oh no"):
        SHORT.assert_pass_rate(rows, 0.91)
    with pytest.raises(AssertionError, match="1 of 10 outputs failed a fixed check"):
        SHORT.assert_pass_rate(rows, 0.5, strict_checks=True)


def test_a_pass_rate_needs_rows_scores_and_a_share():
    with pytest.raises(InputError, match="no rows"):
        SHORT.assert_pass_rate([], 0.5)
    with pytest.raises(InputError, match="means 90%"):
        SHORT.assert_pass_rate([{"output": "yes"}], 90)
    rows = [{"output": "a", "reference": "a"}, {"output": "a"}]
    with pytest.raises(ScorerError, match="1 of 2 outputs could not be scored"):
        Tolerances([Check("tfidf", min=0.5)]).assert_pass_rate(rows, 0.1)


def test_a_message_never_shows_a_score_equal_to_the_bound_that_it_missed():
    reason = Tolerances([Check("column:x", min=0.300000000005)]).check("", x=0.3).reason
    assert reason == "column:x is 0.3 (needs >= 0.300000000005)"


@given(st.integers(1, 5000), st.integers(0, 100))
def test_the_passes_needed_equal_exact_arithmetic(total, percent):
    assert PassCount(total).needed(percent / 100) == -(-total * percent // 100)


@pytest.mark.parametrize("scope", [{"tags": ["chat"]}, {"required": False}])
def test_a_verdict_is_undecided_where_nothing_required_applied(scope):
    verdict = Tolerances([Check("words", max=1, **scope)]).check("yes")
    assert not verdict and verdict.passed is None and verdict.to_dict()["passed"] is None
    assert "check applies" in verdict.reason
