"""A clause for each criterion."""

import tomllib

import numpy as np
import pytest

import calibrate
from calibrate.scorers import Score
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import Clause, Term
from calibrate.tolerances.findings import clause_finding

NAMES = ("grounded", "complete", "polite")
METRICS = [f"column:{name}_score" for name in NAMES]


def rows_of(faults, gap=6.0, seed=0):
    """A row for each fault, or None for a good one. Each criterion has a column that is low when it fails."""
    rng = np.random.default_rng(seed)
    return [
        {
            "output": f"secret {seed} {index}",
            "label": "fail" if fault else "pass",
            **({"labels": {fault: "fail"}} if fault in NAMES else {}),
            "scores": {f"{name}_score": rng.normal() - gap * (name == fault) for name in NAMES},
        }
        for index, fault in enumerate(faults)
    ]


def test_each_criterion_has_a_clause_that_names_its_failures(tmp_path):
    result = calibrate.fit(rows_of([None] * 16 + [*NAMES] * 5), metrics=METRICS, out=tmp_path)
    text = (tmp_path / "tolerances.toml").read_text()
    assert tomllib.loads(text)["format"] == 2 and "secret" not in text
    tolerances = calibrate.load_tolerances(tmp_path)
    assert tolerances.rule == result.tolerances.rule and not tolerances.edited
    faults = [None, *NAMES] * 10
    named = [verdict.failed for verdict in tolerances.check_many(rows_of(faults, seed=1))]
    assert sum(got == ((fault,) if fault else ()) for got, fault in zip(named, faults, strict=True)) >= 36
    with pytest.raises(AssertionError, match="FAIL  polite"):
        tolerances.assert_passes("x", scores={"grounded_score": 0, "complete_score": 0, "polite_score": -9})
    for name in NAMES:
        own = result.summary()["criteria"][name]
        assert own["held_out"]["balanced_accuracy"] > 0.8 and f"column:{name}_score" in own["rule"]["weights"]
        assert (tmp_path / f"figures/roc_{name}.png").is_file()


def test_a_reason_gives_a_lone_metric_in_the_units_of_the_printed_rule():
    clause = Clause("brief", (Term("words", weight=-0.01, typical=20),), Bounds(min=-0.5), blended=True)
    assert str(clause) == "words <= 50"
    finding = clause_finding(clause, {"words": Score(80)})
    assert str(finding).startswith("brief is 80 (needs <= 50): pushed up by words 80")
    assert clause_finding(clause, {"words": Score(50)}).comparison() == "brief is 50 (meets <= 50)"


def test_false_fails_do_not_pile_up():
    """Cut apart, each of three clauses would reject 23% of good rows, and together 54%."""
    rule = calibrate.fit(rows_of([None] * 150 + [*NAMES] * 50, gap=1.5), metrics=METRICS).tolerances
    assert sum(not verdict for verdict in rule.check_many(rows_of([None] * 1000, seed=1))) < 420


@pytest.mark.parametrize(
    ("limit", "key", "rows"), [("max_false_fail", "false_fail", 30), ("max_false_pass", "false_pass", 24)]
)
def test_a_limit_holds_for_the_whole_rule(limit, key, rows):
    result = calibrate.fit(rows_of([None] * 30 + [*NAMES] * 8, gap=1.5), metrics=METRICS, **{limit: 0.1})
    assert result.tolerances.rule.kind == "criteria"
    assert result.summary()["rule"][key] <= 0.1 * rows


def test_too_few_failing_rows_claim_nothing():
    rows = rows_of([None] * 12 + ["grounded"] * 5 + ["polite"] * 2 + ["complete"])
    result = calibrate.fit(rows, metrics=METRICS)
    polite = result.summary()["criteria"]["polite"]
    assert (polite["status"], polite["held_out"], polite["rule"]) == ("unproven", None, None)
    assert "too few failing rows" in polite["note"]
    assert list(result.tolerances.rule.bounds) == ["grounded", "other"]
    assert calibrate.fit(rows, metrics=METRICS, rule="blend").tolerances.rule.kind == "blend"
    with pytest.raises(calibrate.InputError, match="needs a criterion with 3"):
        calibrate.fit(rows[:14], metrics=METRICS, rule="criteria")


@pytest.mark.parametrize(
    ("weights", "low", "text"),
    [
        ({"words": -1}, -50, "words <= 50"),
        ({"words": -0.5, "lines": -0.25}, -3, "0.5 × words + 0.25 × lines <= 3"),
        ({"words": -0.5, "tfidf": 2}, -3, "2 × tfidf - 0.5 × words >= -3"),
    ],
)
def test_a_blend_prints_as_a_person_would_write_it(weights, low, text):
    assert str(Clause("blend", tuple(Term(*pair) for pair in weights.items()), Bounds(low), True)) == text


def test_the_support_cases_are_passed_or_failed_for_the_right_reason(shared):
    tolerances = calibrate.fit(shared / "cases/support_rag.jsonl", probes=False).tolerances
    verdicts = list(tolerances.check_many(calibrate.read_goldens(shared / "cases/support_rag_more.jsonl")))
    assert np.mean([bool(each) for each in verdicts if each.row.label == "pass"]) >= 0.8
    for name in tolerances.rule.bounds:
        assert (
            np.mean([name in each.failed for each in verdicts if each.row.label_for(name) == "fail"]) >= 0.75
        )
