import csv
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.figure import Figure

import calibrate
from calibrate import InputError, fit_threshold

LABELS, SCORES = [1, 1, 1, 0, 0, 0], [0.82, 0.88, 0.91, 0.41, 0.55, 0.60]


@pytest.fixture
def noisy():
    rng, labels = np.random.default_rng(3), np.arange(120) < 70
    return labels, rng.normal(size=120) + 2 * labels


def test_the_reference_values_of_proc(shared):
    with (shared / "data/aSAH.csv").open() as file:
        table = list(csv.DictReader(file))
    outcome = [row["outcome"] for row in table]
    found = {
        name: fit_threshold(outcome, [float(row[name]) for row in table], pass_label="Poor")
        for name in ("wfns", "ndka", "s100b")
    }
    aucs = [0.823678861788618, 0.611957994579946, 0.7313685636856369]
    assert [own.auc for own in found.values()] == pytest.approx(aucs, abs=1e-12)
    assert (found["s100b"].min, found["s100b"].false_fail, found["s100b"].false_pass) == (0.205, 15, 14)
    assert found["ndka"].auc_interval == pytest.approx((0.5012, 0.7227), abs=0.02)


@pytest.mark.parametrize("labels", [LABELS, np.array(LABELS, dtype=bool), ["PASS"] * 3 + ["fail"] * 3])
def test_six_rows_give_a_cut_and_prove_little(labels):
    found = fit_threshold(labels, SCORES)
    assert (found.min, found.max, found.auc) == (0.71, None, 1)
    assert found.held_out.status != "usable" and found.auc_interval[0] < 0.7
    assert found.passes([0.7, 0.71, np.nan]).tolist() == [False, True, False]


@pytest.mark.parametrize(
    "aim",
    [{}, {"objective": "f1"}, {"cost_ratio": 4}, {"max_false_fail": 0.02}],
)
def test_it_agrees_with_a_fit_on_a_column(noisy, aim):
    rows = [{"output": "", "label": bool(label), "scores": {"s": score}} for label, score in zip(*noisy)]  # noqa: B905
    own = calibrate.fit(rows, metrics=["column:s"], probes=False, **aim).summary()["metrics"]["column:s"]
    found = fit_threshold(*noisy, **aim)
    assert (found.min, found.auc, found.false_pass) == (own["min"], own["auc"], own["false_pass"])
    assert found.min_range[0] <= found.min <= found.min_range[1]


def test_a_guarantee_is_stricter_than_a_limit(noisy):
    plain, sure = (fit_threshold(*noisy, max_false_pass=0.15, confidence=level) for level in (None, 0.95))
    assert sure.min > plain.min


def test_direction():
    assert fit_threshold(LABELS, SCORES[::-1]).max == 0.71
    band = fit_threshold([0, 0, 1, 1, 1, 0, 0], [1, 2, 10, 11, 12, 20, 21], direction="band")
    assert (band.min, band.max) == (6, 16)
    with pytest.raises(InputError, match="direction"):
        fit_threshold(LABELS, SCORES, direction="lower")


def test_order_changes_nothing_and_shared_inputs_widen_the_interval(noisy):
    labels, scores = noisy
    found = fit_threshold(labels, scores)
    assert fit_threshold(labels[::-1], scores[::-1]) == found
    grouped = fit_threshold(labels, scores, groups=np.arange(120) // 10)
    assert np.ptp(grouped.held_out.interval) > 1.5 * np.ptp(found.held_out.interval)


def test_a_missing_score_is_left_out_and_counted():
    found = fit_threshold([*LABELS, 0], [*SCORES, None])
    assert (found.min, found.unscored) == (0.71, 1)


def test_many_rows_find_the_true_cut():
    rng, labels = np.random.default_rng(0), np.arange(50_000) % 2 == 0
    found = fit_threshold(labels, rng.normal(size=len(labels)) + 2 * labels)
    assert found.min_range[0] < 1 < found.min_range[1] < 1.2
    assert found.held_out.balanced_accuracy == pytest.approx(0.841, abs=0.006)


def test_plots_show_the_threshold():
    found, (left, right) = fit_threshold(LABELS, SCORES), Figure().subplots(ncols=2)
    for ax in (found.plot_roc(left), found.plot_scores(right)):
        assert any("0.71" in text.get_text() for text in ax.texts)


@pytest.mark.parametrize(
    ("labels", "scores", "message"),
    [
        (SCORES, LABELS, "labels come first"),
        (LABELS, ["a"] * 6, "must be numbers"),
        (LABELS[:5], SCORES, "one for each score"),
        ([1] * 6, SCORES, "no failing row"),
        ([], [], "no passing row"),
        (LABELS, np.ones((6, 2)), "ToleranceClassifier"),
        (LABELS, [np.inf, *SCORES[1:]], "infinite"),
        (LABELS, [0.4] * 6, "No threshold separates"),
        (["cat", "dog"] * 3, SCORES, "pass_label"),
    ],
)
def test_bad_input(labels, scores, message):
    with pytest.raises(InputError, match=message):
        fit_threshold(labels, scores)


def test_it_does_not_wait_for_scikit_learn():
    code = (
        f"import calibrate, sys; calibrate.fit_threshold({LABELS}, {SCORES}); print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("labels", "good"), [([1, 1, 2, 2], 1), ([0, 0, 1, 1], 0), ([False, False, True, True], False)]
)
def test_the_pass_label_may_be_any_value(labels, good):
    result = calibrate.fit_threshold(labels, [9, 8, 2, 1], pass_label=good)
    assert result.passes([9, 1]).tolist() == [True, False]
