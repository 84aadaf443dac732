"""The faults that fits of a few labels are known for."""

import numpy as np
import pytest

import calibrate
from calibrate import InputError, ScorerError


def test_six_labels_place_a_cut_and_prove_little(fit_column):
    summary = fit_column([0.82, 0.88, 0.91], [0.41, 0.55, 0.60]).summary()
    own = summary["metrics"]["column:s"]
    assert own["min"] == 0.71
    assert own["min_range"][0] <= 0.6 and own["min_range"][1] >= 0.82
    assert summary["status"] != "usable"


def test_the_customary_threshold_is_shown_to_let_bad_rows_through(fit_column):
    summary = fit_column([0.95, 0.96, 0.97], [0.78, 0.82, 0.86]).summary()
    assert summary["metrics"]["column:s"]["min"] == 0.905
    assert summary["baselines"]["column:s >= 0.80 (customary)"]["false_pass_rate"] == pytest.approx(2 / 3)
    assert summary["baselines"]["pass everything"]["balanced_accuracy"] == 0.5


@pytest.mark.parametrize("seed", range(3))
def test_tied_scores_are_never_cut(scored, seed):
    rows = list(np.random.default_rng(seed).permutation(scored([0.4] * 3, [0.4] * 3)))
    with pytest.raises(InputError, match="no separation"):
        calibrate.fit(rows, metrics=["column:s"])


def test_a_column_may_run_downwards(fit_column):
    own = fit_column([0.2, 0.3], [0.8, 0.9]).summary()["metrics"]["column:s"]
    assert (own["min"], own["max"], own["auc"]) == (None, 0.55, 0)


def test_a_similarity_that_runs_backwards_is_left_out(scored):
    rows = scored([0.8, 0.9], [0.2, 0.3], reference="one two three")
    for row in rows:
        row["output"] = "one" if row["label"] == "pass" else "one two three"
    summary = calibrate.fit(rows, metrics=["tfidf", "column:s"]).summary()
    assert (summary["metrics"]["tfidf"]["note"], summary["metrics"]["tfidf"]["min"]) == (
        "runs backwards",
        None,
    )
    assert summary["rule"]["metrics"] == ["column:s"]
    with pytest.raises(InputError, match="runs backwards"):
        calibrate.fit(rows, metrics=["tfidf"])


def test_saving_rounds_no_row_to_the_other_side(fit_column, scored, tmp_path):
    fit_column([0.70004], [0.70001]).tolerances.save(tmp_path / "t.toml")
    verdicts = calibrate.load_tolerances(tmp_path / "t.toml").check_many(scored([0.70004], [0.70001]))
    assert [verdict.passed for verdict in verdicts] == [True, False]


def test_samples_of_one_prompt_are_folded_by_row(scored):
    result = calibrate.fit(scored(range(20, 35), range(15), input="one prompt"), metrics=["column:s"])
    assert result.summary()["status"] == "usable"
    assert "folds are by row" in result.summary()["warnings"][0]


def test_shared_inputs_widen_the_interval(scored):
    rows = scored(range(20, 35), range(15))
    grouped = [row | {"input": f"prompt {index // 5}"} for index, row in enumerate(rows)]
    alone, together = (calibrate.fit(r, metrics=["column:s"]).summary()["held_out"] for r in (rows, grouped))
    assert together["false_pass_interval"][1] > 2 * alone["false_pass_interval"][1]


def test_one_label_is_declined(fit_column):
    with pytest.raises(InputError, match="needs failing rows"):
        fit_column(range(12), [])


@pytest.mark.parametrize("rule", ["blend", "best"])
def test_noise_is_not_mistaken_for_a_rule(table, rule):
    rng, summaries = np.random.default_rng(0), []
    for _ in range(60):
        rows, names = table(rng.random((24, 10)), rng.random(24) < 0.5)
        summaries.append(calibrate.fit(rows, metrics=names, rule=rule).summary())
    assert np.mean([summary["held_out"]["balanced_accuracy"] for summary in summaries]) == pytest.approx(
        0.5, abs=0.05
    )
    assert np.mean([summary["status"] == "usable" for summary in summaries]) <= 0.05


def test_tags_that_need_their_own_thresholds_are_named(scored):
    rows = scored([0.95] * 4, [0.85] * 4, tags=["invoice"]) + scored([0.7] * 4, [0.5] * 4, tags=["chat"])
    summary = calibrate.fit(rows, metrics=["column:s"]).summary()
    assert summary["tags"]["invoice"]["false_pass"] + summary["tags"]["chat"]["false_fail"] == 4
    assert any("Fit the tags apart" in step for step in summary["advice"])
    assert (
        calibrate.fit(rows, metrics=["column:s"], tags="chat").summary()["metrics"]["column:s"]["min"] == 0.6
    )


def test_unlabelled_and_unscored_rows_are_counted(scored):
    rows = [*scored([5, 6, 7], [1, 2, 3]), {"output": "new"}, {"id": "gap", "output": "x", "label": "pass"}]
    summary = calibrate.fit(rows, metrics=["column:s"]).summary()
    assert (summary["rows"], summary["unlabelled"], summary["rule"]["unscored"]) == (7, 1, 1)
    assert summary["metrics"]["column:s"]["unscored"] == 1
    assert "gap" in summary["warnings"][0]


def test_a_label_with_no_scored_row_stops_the_fit(scored):
    with pytest.raises(ScorerError, match="Too few rows were scored"):
        calibrate.fit([*scored([5, 6], []), {"output": "x", "label": "fail"}], metrics=["column:s"])


def test_the_most_doubtful_label_comes_first(fit_column):
    result = fit_column([*range(20, 30), 0.5, 8.5], [*range(1, 11)])
    rows = {row.id: row.scores["s"] for row in result._calibration.rows}
    assert [rows[miss["id"]] for miss in result.summary()["misjudged"]] == [0.5, 8.5]


def test_gaps_in_a_metric_that_the_rule_does_not_use_hide_no_row(scored):
    rows = scored(range(20, 40), [*range(12), *np.arange(20.5, 28)])
    for index, row in enumerate(rows[:32]):
        row["scores"]["gappy"] = index % 3
    summary = calibrate.fit(
        rows, metrics=["column:s", "column:gappy"], rule="best", max_false_pass=0.1
    ).summary()
    assert summary["rule"]["false_pass"] <= 2
    assert summary["held_out"]["balanced_accuracy"] < 0.9


@pytest.mark.parametrize("field", ["context", "reference"])
def test_without_inputs_another_field_says_which_rows_belong_together(scored, field):
    rows = [row | {field: f"text {i // 5}"} for i, row in enumerate(scored(range(20, 35), range(15)))]
    assert calibrate.fit(rows, metrics="column:s").summary()["held_out"]["effective_fail"] == 5


def test_advice_fits_the_trouble(root, scored):
    def advice(rows, **options):
        return " ".join(calibrate.fit(rows, probes=False, **options).summary()["advice"])

    assert "judge" not in advice(scored([4, 5, 6], [1, 2, 3]), metrics="column:s")
    rows = calibrate.read_goldens(root / "goldens/support.jsonl")
    assert "The fixed check words rejects" in advice(rows, checks=[{"scorer": "words", "max": 12}])
    swapped = [row.to_dict() | {"label": "fail" if row.label == "pass" else "pass"} for row in rows]
    assert "wrong way round" in advice(swapped)
    assert "wrong way round" not in advice(rows)


def test_a_column_of_verdicts_is_read_as_ones_and_zeros(tmp_path):
    pairs = ["pass,PASS"] * 9 + ["pass,fail"] + ["fail,Fail"] * 6 + ["fail,pass"] * 2
    lines = ["answer,human,judge", *(f"a{n},{pair}" for n, pair in enumerate(pairs))]
    (path := tmp_path / "verdicts.csv").write_text("\n".join(lines))
    rows = calibrate.read_goldens(path, map={"label": "human"})
    rule = calibrate.fit(rows, metrics="column:judge").summary()["rule"]
    assert (rule["false_pass"], rule["false_fail"], rule["unscored"]) == (2, 1, 0)
