"""Budgets and the floor, which can stop a run whose outputs have not changed."""

import json

import numpy as np
import pytest

from calibrate import Check, Tolerances
from tests.support.gate import ferries, kinds, with_outputs

NO_RULE = Tolerances.without_rule()


def timed(seconds, name="latency"):
    values = np.broadcast_to(seconds, 20).tolist()
    return ferries(**{name: lambda _, n: values[n]})


def noisy(rng, typical):
    seconds = typical * rng.lognormal(0, 0.3, 20)
    seconds[rng.choice(20, rng.integers(4), replace=False)] += 30
    return timed(seconds)


@pytest.mark.parametrize(
    ("statistic", "value"),
    [("mean", 10.5), ("median", 10), ("p50", 10), ("p95", 19), ("max", 20), ("total", 210)],
)
def test_a_limit_is_on_its_statistic(statistic, value):
    run = timed(np.arange(1, 21), "cost")
    assert NO_RULE.compare(run, run, budgets={"cost": {statistic: value}}).status == 0
    result = NO_RULE.compare(run, run, budgets={"cost": {statistic: value - 0.1}})
    assert (result.status, kinds(result.summary()), result.failures[0].ids[0]) == (1, ["budget"], "q19")
    assert result.summary()["budgets"][0]["value"] == value


@pytest.mark.parametrize("limit", [{"p95": 2.5}, {"mean": 2}, {"total": 40}, {"ratio": 2}])
def test_a_noisy_machine_passes_and_nine_times_slower_fails(limit):
    rng = np.random.default_rng(0)
    for typical, status in ((1, 0), (9, 1)) * 10:
        assert (
            NO_RULE.compare(noisy(rng, 1), noisy(rng, typical), budgets={"latency": limit}).status == status
        )


def test_stalled_calls_are_named_and_a_max_forgives_none():
    stalled = timed([30] * 2 + [1] * 18)
    assert "stalled calls" in str(NO_RULE.compare(timed(1), stalled, budgets={"latency": {"p95": 2}}))
    result = NO_RULE.compare(timed(1), stalled, budgets={"latency": {"max": 2}})
    assert result.failures[0].ids == ("q0", "q1")


@pytest.mark.parametrize(
    ("name", "old", "status"),
    [
        ("latency", 2e-6, 0),
        ("latency", 0.003, 0),
        ("latency_ms", 3, 0),
        ("latency_ms", 300, 1),
        ("cost", 2e-6, 1),
    ],
)
def test_only_a_ratio_of_very_short_calls_is_noise(name, old, status):
    assert (
        NO_RULE.compare(timed(old, name), timed(old * 9, name), budgets={name: {"ratio": 1.5}}).status
        == status
    )


def test_a_cost_that_was_nothing_is_over_any_ratio():
    result = NO_RULE.compare(timed(0, "cost"), timed(0.01, "cost"), budgets={"cost": {"ratio": 5}})
    assert result.status == 1
    json.dumps(result.summary(), allow_nan=False)


def test_a_budget_that_cannot_be_checked_is_undecided():
    result = NO_RULE.compare(timed(1), timed(1), budgets={"latancy": {"p95": 2}, "turns": {"max": 3}})
    assert (result.status, kinds(result.summary())) == (3, ["incomplete"] * 2)
    assert 'Did you mean "latency"' in result.failures[0].message
    result = NO_RULE.compare(ferries(), timed(1), budgets={"latency": {"ratio": 2}})
    assert result.status == 3 and "Record the baseline again" in result.failures[0].message


def test_usage_is_shown_with_units_and_turns_are_counted():
    def run(calls, **numbers):
        return [row | numbers | {"tool_calls": [{"name": "look"}] * calls} for row in ferries()]

    old, new = run(1, latency=0.05, tokens=100), run(4, latency=1.5, tokens=120, cost_usd=0.00002)
    result = NO_RULE.compare(old, new, budgets={"turns": {"ratio": 2}})
    assert kinds(result.summary()) == ["budget", "review"]
    for line in ("Latency: 50 ms to 1.5 s", "100 tokens to 120 tokens", "2 turns to 5 turns", "$0.00002 on"):
        assert line in str(result)


def test_a_green_headline_names_a_leap_in_cost_or_latency_that_has_no_budget():
    def headline(budgets=None, **numbers):
        usual = {"cost": 0.002, "latency": 0.2}
        old, new = ([row | own for row in ferries()] for own in (usual, usual | numbers))
        result = NO_RULE.compare(old, new, budgets=budgets)
        assert result.status == 0
        return result.headline

    assert "cost is 10 times the old run's, with no budget" in headline(cost=0.02)
    assert "latency is 9 times the old run's" in headline(latency=1.8)
    assert "times" not in headline(cost=0.004) + headline({"cost": {"max": 1}}, cost=0.02)


def test_one_stalled_call_is_no_leap_in_latency():
    old, new = (ferries(latency=lambda _, n, first=first: 0.2 if n else first) for first in (0.2, 60))
    assert "times" not in NO_RULE.compare(old, new).headline


def test_the_floor_stops_an_unchanged_run():
    tolerances, run = Tolerances([Check("numbers")]), with_outputs(ferries(), *["It takes 900 minutes."] * 5)
    assert tolerances.compare(run, run, min_pass_rate=0.75).status == 0
    result = tolerances.compare(run, run, min_pass_rate=0.8)
    assert (result.status, kinds(result.summary()), len(result.failures[0].ids)) == (1, ["floor"], 5)


def test_a_floor_with_no_pass_rate_is_undecided():
    assert kinds(NO_RULE.compare(ferries(), ferries(), min_pass_rate=0.5).summary()) == ["incomplete"]


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setenv("CALIBRATE_UPDATE", "1")

    def write(rows, **options):
        NO_RULE.assert_no_regression(rows, tmp_path / "baseline.jsonl", **options)
        return (tmp_path / "baseline.jsonl").read_text().splitlines()

    return write


def test_jitter_rewrites_only_the_outputs_that_changed(record):
    before = record(timed(1) * 2)
    jittered = timed(np.random.default_rng(0).uniform(0.7, 1.3, 20))
    after = record(with_outputs(jittered, "Soon.") + jittered)
    assert [n for n in range(40) if before[n] != after[n]] == [0]


def test_small_slowdowns_add_up_against_the_stored_timings(record):
    stored = [json.loads(record(timed(seconds))[0])["latency"] for seconds in (1, 1.1, 1.19, 1.3, 0.5)]
    assert stored == [1, 1, 1, 1.3, 0.5]


def test_an_update_accepts_timings_that_a_tight_ratio_refused(record):
    record(timed(1))
    assert json.loads(record(timed(1.15), budgets={"latency": {"ratio": 1.1}})[0])["latency"] == 1.15


def test_a_baseline_keeps_any_number_that_has_a_budget(record):
    assert "searches" in record(timed(3, "searches"), budgets={"searches": {"ratio": 2}})[0]
    assert "searches" not in record(timed(3, "searches"))[0]


def test_an_unchanged_cost_is_not_called_one_times_the_old():
    run = timed(2, "cost")
    said = str(NO_RULE.compare(run, run, budgets={"cost": {"ratio": 1.5}}))
    assert "cost is the same as the old run's, within 1.5 times" in said
