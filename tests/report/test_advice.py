"""What a fit says on its first screen can be followed, and agrees with the rest of what it says."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import calibrate
from calibrate.fitting import advice
from calibrate.fitting.result import Probe
from calibrate.report.brief import brief, next_step
from calibrate.report.html import render_html
from calibrate.report.shown import plotted
from tests.report.test_truth import METRICS, figures_of_the_rule, golden_rows


def page_text(fit):
    page = render_html(fit, figures_of_the_rule(fit))
    return " ".join(re.sub(r"(?s)<(script|style|svg).*?</\1>|<[^>]*>", "", page).split())


@pytest.fixture(scope="module")
def blend():
    return calibrate.fit(golden_rows(), metrics=METRICS, rule="blend")._calibration


def test_the_first_screen_names_wrong_facts_before_a_worse_fault_of_style(blend):
    passed = {"number": 10, "negation": 11, "cut": 2, "rude": 12, "refusal": 0}
    fit = replace(
        blend, probes=tuple(Probe(name, f"a {name}", 12, n, None, None) for name, n in passed.items())
    )
    named = "a number (10 of 12), a negation (11 of 12), a rude (12 of 12)."
    assert named in " ".join(" ".join(line.plain for line in brief(fit, 100, (), ())).split())
    assert named in page_text(fit).partition("The rule How often")[0]


@pytest.mark.parametrize("status", ["usable", "promising", "unproven"])
def test_only_a_rule_that_may_block_a_release_is_offered_for_export(blend, status):
    fit = replace(blend, held_out=replace(blend.held_out, status=status))
    command = next_step(fit, Path("out/tolerances.toml"), Path("g.jsonl")).command
    assert ("export" in command) == ("do not let them block" not in page_text(fit)) == (status == "usable")


def test_a_fit_of_good_rows_advises_no_flag_that_needs_bad_ones():
    rows = [row for row in golden_rows() if row["label"] == "pass"]
    said = page_text(calibrate.fit(rows, metrics=METRICS, max_false_fail=0.2)._calibration)
    assert set(re.findall(r"--[a-z][a-z-]+", said)) == {"--max-false-fail"}


@pytest.mark.parametrize(("each", "is_advised"), [(3, False), (4, True)])
def test_a_tag_is_fitted_apart_only_with_enough_rows(each, is_advised):
    scores = [("main", "pass", 0.6, 15), ("main", "fail", 0.1, 15)]
    scores += [("odd", "pass", 0.95, each), ("odd", "fail", 0.8, each)]
    rows = [
        {"output": f"{tag} {label} {n}", "tags": [tag], "label": label, "scores": {"s": score + n / 1000}}
        for tag, label, score, amount in scores
        for n in range(amount)
    ]
    steps = advice.next_steps(calibrate.fit(rows, metrics="column:s")._calibration)
    assert any("--tag" in step.text for step in steps) == is_advised


@pytest.mark.parametrize(("metric", "is_customary"), [("tfidf", True), ("word_recall", False)])
def test_only_a_cosine_has_a_customary_threshold(metric, is_customary):
    rows = [
        {"output": f"gate {n} is {state}", "reference": f"gate {n} is open", "label": label}
        for n in range(4)
        for state, label in (("open", "pass"), ("shut for good", "fail"))
    ]
    baselines = calibrate.fit(rows, metrics=metric, probes=False).summary()["baselines"]
    assert list(baselines) == ["tfidf >= 0.80 (customary)"] * is_customary + ["pass everything"]


def test_a_metric_keeps_its_own_auc_beside_a_check():
    result = calibrate.fit(golden_rows(), metrics=METRICS, rule="best", checks=["words,max=5"])
    whole, *metrics = plotted(result._calibration)
    summary = result.summary()
    assert {each.name: each.auc for each in metrics} == {k: v["auc"] for k, v in summary["metrics"].items()}
    assert (whole.name, whole.false_pass) == ("whole rule", summary["rule"]["false_pass"])


def test_the_first_screen_has_one_count_of_unscored_rows():
    rows = golden_rows()
    for index in (1, 2, 4):
        rows[index]["scores"] = {"right": -5.0 if index == 1 else 0.9}
    result = calibrate.fit(rows, metrics=METRICS, rule="all")
    unscored = sum(verdict.passed is None for verdict in result.tolerances.check_many(rows))
    said = page_text(result._calibration)
    assert set(re.findall(r"(?:cannot|could not) score (\d+)", said)) == {str(unscored)}
    assert "also leave out 1 row with a missing score" in said


def test_a_clause_of_costs_is_given_with_both_signs():
    rows = [
        {"output": f"o{n}", "label": "pass" if n < 12 else "fail", "scores": {"a": n + n % 5, "b": n + n % 7}}
        for n in range(24)
    ]
    result = calibrate.fit(rows, metrics=["column:a", "column:b"], rule="blend")
    rule, said = result.summary()["rule"], page_text(result._calibration)
    assert rule["printed"]["max"] == -rule["min"] > 0
    assert rule["printed"]["weights"] == {name: -weight for name, weight in rule["weights"].items()}
    assert f"≤ {rule['printed']['max']:g}" in said and f"≥ {rule['min']:g}" in said
    assert all(f"{abs(weight):g} × {name}" in said for name, weight in rule["weights"].items())
