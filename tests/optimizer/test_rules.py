import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import calibrate
from calibrate import Check, InputError, Row
from calibrate.fitting.training.samples import column_of
from calibrate.optimizer.priors import prior_shares, with_starts
from calibrate.scorers import Metric


def mistakes(tolerances, rows):
    verdicts = list(tolerances.check_many(rows))
    return (
        sum(v.passed and v.row.label == "fail" for v in verdicts),
        sum(not v.passed and v.row.label == "pass" for v in verdicts),
    )


def lengths(passing, failing):
    sized = [("pass", size) for size in passing] + [("fail", size) for size in failing]
    return [{"output": "word " * size, "label": label} for label, size in sized]


@pytest.fixture
def support(root):
    return calibrate.read_goldens(root / "goldens/support.jsonl")


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(["blend", "best", "all"]), st.booleans())
def test_a_saved_rule_replays_its_counts_and_sits_on_no_score(tmp_path_factory, seed, rule, with_check):
    rng, labels = np.random.default_rng(seed), np.arange(20) < 11
    values = np.round(rng.normal(size=(20, 3)) + labels[:, None] * [1.5, -1, 0.5], 1) * [1, 1e-4, 1e5]
    rows = [
        Row(
            "word " * rng.integers(1, 12),
            label="pass" if label else "fail",
            scores=dict(zip("abc", own, strict=True)),
        )
        for own, label in zip(values.tolist(), labels, strict=True)
    ]
    checks = [Check("words", max=9)] if with_check else []
    result = calibrate.fit(rows, metrics=["column:a", "column:b", "column:c"], rule=rule, checks=checks)
    path = tmp_path_factory.mktemp("rule") / "t.toml"
    result.tolerances.save(path)
    loaded, reported = calibrate.load_tolerances(path), result.summary()["rule"]
    assert mistakes(loaded, rows) == (reported["false_pass"], reported["false_fail"])
    tuned = [
        finding for verdict in loaded.check_many(rows) for finding in verdict.findings if not finding.fixed
    ]
    assert all(finding.value not in (finding.bounds.min, finding.bounds.max) for finding in tuned)


def test_a_blend_is_a_short_weighted_sum_that_anyone_can_recompute(support):
    result = calibrate.fit(support, probes=False)
    rule = result.summary()["rule"]
    assert rule["kind"] == "blend" and 2 <= len(rule["weights"]) <= 8
    for verdict in result.tolerances.check_many(support):
        assert verdict.scores.keys() == rule["weights"].keys()
        assert verdict.passed == (
            sum(w * verdict.scores[name] for name, w in rule["weights"].items()) >= rule["min"]
        )
        assert verdict.passed or "pulled down by" in verdict.reason


def test_a_family_with_no_fitted_weights_has_one_vote():
    def share_of_embedding(*others):
        columns = with_starts([column_of(Metric.build(name)) for name in ("embedding", *others)])
        return prior_shares(columns)[0]

    assert share_of_embedding("rouge1", "rouge2", "rouge_l") == pytest.approx(share_of_embedding("rouge1"))
    assert share_of_embedding("rouge1", "numbers") < share_of_embedding("rouge1")


def test_the_labels_overrule_the_prior(support):
    by_length = [
        row.to_dict() | {"label": "pass" if len(row.output.split()) < 14 else "fail"} for row in support
    ]
    summary = calibrate.fit(by_length, probes=False).summary()
    assert summary["rule"]["metrics"][0] == "words"
    assert summary["held_out"]["balanced_accuracy"] > 0.8


@pytest.mark.parametrize("rule", ["blend", "best", "all"])
def test_length_that_is_bad_at_both_ends(rule):
    rows = lengths(range(50, 130, 6), [2, 5, 9, 14, 20, 25, 200, 240, 300, 380, 500])
    result = calibrate.fit(rows, metrics=["words", "sentiment"], rule=rule)
    assert [result.tolerances.check("word " * size).passed for size in (8, 80, 350)] == [False, True, False]
    own = result.summary()["metrics"]["words"]
    assert (own["min"], own["max"]) == (37.5, 164)


def test_one_stray_row_makes_no_band():
    own = calibrate.fit(lengths(range(50, 60), [1, 2, 3, 4, 500]), metrics=["words"]).summary()["metrics"][
        "words"
    ]
    assert (own["min"], own["max"]) == (27, None)


def test_joint_bounds_reject_fewer_good_rows_than_separate_ones(table):
    rng, labels = np.random.default_rng(1), np.arange(300) < 150
    rows, names = table(rng.normal(size=(300, 4)) + labels[:, None], labels)
    tolerances = calibrate.fit(rows, metrics=names, rule="all").tolerances
    joint, separate = mistakes(tolerances, rows), mistakes(tolerances.only(*names), rows)
    assert tolerances.rule.metrics == names
    assert joint[1] < separate[1] / 2 and sum(joint) < sum(separate)


def test_required_checks_count_in_the_errors_and_advisory_ones_do_not(scored):
    rows = scored(range(20, 30), range(10))
    rows[0]["output"] = "I am unable"
    banned = {"scorer": "banned", "phrases": ["I am unable"]}
    required, advisory = (
        calibrate.fit(rows, metrics=["column:s"], config={"checks": [banned | {"required": flag}]}).summary()
        for flag in (True, False)
    )
    assert (required["rule"]["false_fail"], advisory["rule"]["false_fail"]) == (1, 0)
    assert required["held_out"]["false_fail_rate"] == pytest.approx(0.1)


def test_the_threshold_is_tuned_on_what_the_checks_leave(scored):
    rows = scored([5, 6, 8, 9], [1, 2, 6.5, 6.6, 6.7, 6.8, 6.9])
    for row in rows[6:]:
        row["output"] = "I can't help with that."
    assert calibrate.fit(rows, metrics=["column:s"]).summary()["rule"]["false_fail"] == 2
    rule = calibrate.fit(rows, metrics=["column:s"], checks=["refusal"]).summary()["rule"]
    assert (rule["false_pass"], rule["false_fail"]) == (0, 0)


@pytest.mark.parametrize(
    ("options", "errors"),
    [
        ({}, (1, 3)),
        ({"objective": "accuracy"}, (2, 1)),
        ({"objective": "f1"}, (2, 1)),
        ({"cost_ratio": 5}, (0, 8)),
        ({"max_false_pass": 0}, (0, 8)),
        ({"max_false_fail": 0}, (4, 0)),
    ],
)
def test_objectives(fit_column, options, errors):
    passing, failing = [2, 5, 6, *range(8, 13), *range(14, 26)], [0, 1, 3, 4, 7, 13]
    rule = fit_column(passing, failing, **options).summary()["rule"]
    assert (rule["false_pass"], rule["false_fail"]) == errors


@pytest.mark.parametrize("rule", ["blend", "best", "all"])
def test_a_limit_holds_on_the_golden_rows(support, rule):
    summary = calibrate.fit(support, rule=rule, max_false_pass=0.1, probes=False).summary()
    assert summary["rule"]["false_pass"] <= 0.1 * summary["fail"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"confidence": 0.95}, "needs a bound"),
        ({"max_false_pass": 10}, "0.1 for 10%"),
        ({"max_false_pass": "some"}, "must be a number"),
        ({"max_false_pass": 0.1, "cost_ratio": 2}, "only one"),
        ({"objective": "acuracy"}, "accuracy"),
        ({"rule": "mean"}, "blend"),
        ({"seed": -1}, "seed"),
        ({"config": {"max_false_pas": 0.1}}, 'Did you mean "max_false_pass"'),
        ({"config": {"metrics": {"words": {"max": 3}}}}, "checks"),
    ],
)
def test_bad_options(fit_column, options, message):
    with pytest.raises(InputError, match=message):
        fit_column([3, 4], [1, 2], **options)


def test_a_flag_wins_over_the_config(fit_column):
    config = {"max_false_pass": 0.1, "confidence": 0.95}
    assert fit_column([3, 4], [1, 2], config=config, objective="F1").summary()["objective"] == "best F1"


def test_when_checks_stop_every_bad_row_the_threshold_rejects_no_good_one(scored):
    rows = scored([2, 3, 8, 9, 10], [1, 4, 5, 6, 7])
    for row in rows[5:]:
        row["output"] = "I can't help with that."
    rule = calibrate.fit(rows, metrics=["column:s"], checks=["refusal"]).summary()["rule"]
    assert (rule["false_pass"], rule["false_fail"]) == (0, 0)
    with pytest.raises(InputError, match="checks alone stop every failing row"):
        calibrate.fit(rows, metrics=["sentiment"], checks=["refusal"])


def test_two_functions_of_one_name_are_refused(scored):
    with pytest.raises(InputError, match="name of its own"):
        calibrate.fit(scored([3, 4], [1, 2]), metrics=[lambda row: 1.0, lambda row: 2.0])


def test_a_shaped_term_reads_its_own_metric_before_and_after_a_file(tmp_path):
    sizes = [(size, "pass") for size in range(20, 32)] + [(size, "fail") for size in (2, 3, 4, 5, 50, 55, 60)]
    rows = [{"output": "word " * size, "label": label} for size, label in sizes]
    fitted = calibrate.fit(rows, metrics=["words", "sentences"], probes=False).tolerances
    fitted.save(tmp_path / "tolerances.toml")
    loaded = calibrate.load_tolerances(tmp_path)
    assert loaded.rule == fitted.rule
    assert (loaded.rule.reads, loaded.rule.metrics) == (["words"], ["words_distance"])
    assert loaded.check("word " * 70).scores == {"words_distance": 70 - loaded.rule.terms[0].shape.around}
