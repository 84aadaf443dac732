import pytest

from calibrate import InputError, ScorerError, Tolerances
from calibrate.tolerances.gate_settings import Budget, GateSettings


def test_a_table_of_budgets_becomes_one_limit_each():
    settings = GateSettings(budgets={"latency": {"p95": 2, "ratio": 3}, "cost": {"total": 0.5}})
    assert settings.budgets == (
        Budget("latency", "p95", 2.0),
        Budget("latency", "ratio", 3.0),
        Budget("cost", "total", 0.5),
    )


@pytest.mark.parametrize(
    ("budgets", "said"),
    [
        ({"latency": {"ration": 2}}, 'no limit called "ration". Did you mean "ratio"'),
        ({"latency": 2.0}, "budgets.latency is 2.0. Name a number, and say what of it to limit"),
        ({"latency": {}}, "say what of it to limit"),
        ({"latency": {"p95": "2s"}}, "budgets.latency.p95 is '2s'. Give a number"),
        ({"latency": {"max": float("nan")}}, "Give a number"),
        ({"latency": {"max": True}}, "Give a number"),
        ({"cost": {"ratio": 0.2}}, "Give a number from 1 up"),
        (["latency"], "Give a table of limits"),
    ],
)
def test_a_wrong_budget_is_refused(budgets, said):
    with pytest.raises(InputError, match=said):
        GateSettings(budgets=budgets)


def test_a_floor_is_a_share():
    with pytest.raises(InputError, match="min_pass_rate"):
        GateSettings(min_pass_rate=60)


def test_with_no_rule_and_no_check_no_output_passes():
    tolerances = Tolerances.without_rule()
    assert tolerances.check("Anything.").passed is None
    with pytest.raises(ScorerError, match="Add a check, or label"):
        tolerances.assert_passes("Anything.")
    with pytest.raises(ScorerError, match="nothing was judged"):
        tolerances.assert_pass_rate([{"output": "Anything."}], 0.0)
    with pytest.raises(InputError, match="everything would pass"):
        Tolerances()
