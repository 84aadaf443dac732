import subprocess
import sys

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import calibrate
from calibrate import Check, InputError, Row
from calibrate.fitting.training.learning import frozen
from calibrate.fitting.training.samples import sample_of
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.tuning import WORDING_RIDGE
from calibrate.optimizer.wording import WordingModel
from calibrate.scorers import Metric, score_metrics

THINGS = ("parcel", "refund", "invoice", "voucher", "password", "booking", "repair", "upgrade", "receipt")
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")


def reply(index, in_house_style):
    opener = "We will send" if in_house_style else "Staff shall dispatch"
    return f"{opener} the {THINGS[index % 9]} on {DAYS[index % 5]}."


def house_style(size=30):
    return [
        Row(reply(i, i % 2 == 0), input=f"case {i}", label="fail" if i % 2 else "pass") for i in range(size)
    ]


def unlearnt(rows):
    metric = Metric.build("wording").fixed_for(rows)
    return metric, sample_of(rows, [metric], score_metrics([metric], rows))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("wording") / "tolerances.toml"
    calibrate.fit(house_style(), metrics=["wording", "words"], probes=False).tolerances.save(path)
    return path


def test_a_house_style_is_learnt_and_the_reason_names_its_words(saved):
    tolerances = calibrate.load_tolerances(saved)
    assert tolerances.check("We will send the spare key on Sunday.").passed
    verdict = tolerances.check("Staff shall dispatch the spare key on Sunday.")
    assert verdict.passed is False and "shall" in verdict.reason and "sunday" not in verdict.reason


def test_the_file_has_format_2_and_no_word_of_a_row(saved):
    text = saved.read_text().lower()
    assert "format = 2" in text and not any(word in text for word in ("staff", "dispatch", *THINGS))


def test_a_test_run_imports_no_scikit_learn(saved):
    code = (
        "import calibrate, sys; calibrate.load_tolerances(sys.argv[1]).assert_passes('We will send it.');"
        "print(sorted({'sklearn', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, saved], text=True) == "[]\n"


def test_it_stays_out_when_the_labels_follow_something_else(tmp_path):
    rows = [
        Row(reply(i, i % 4 < 2), label="fail" if i % 2 else "pass", scores={"s": i % 2 + i / 100})
        for i in range(30)
    ]
    calibrate.fit(rows, metrics=["wording", "column:s"], probes=False).tolerances.save(tmp_path / "t.toml")
    text = (tmp_path / "t.toml").read_text()
    assert "format = 1" in text and "[metrics.wording]" not in text


def test_the_stored_weights_give_the_scores_that_the_folds_work_with():
    rows = house_style(40)
    (metric, sample), training = unlearnt(rows), np.arange(40) < 30
    stored, _ = frozen(metric, sample.take(training))
    scores = [score.value for score in stored.score(rows[30:])]
    assert scores == pytest.approx(sample.learn(training)[0].scores["wording"][30:], abs=0.005)


def test_a_training_row_is_scored_by_a_model_that_never_saw_its_input():
    rows = [
        Row(reply(i, i % 3 > 0), input=f"q{i // 2}", label=("fail", "pass")[i % 3 > 0]) for i in range(24)
    ]
    _, sample = unlearnt(rows)
    model = WordingModel.fit(
        sample.learners["wording"], sample.labels, sample.groups, np.ones(24, dtype=bool)
    )
    others = model.groups != model.groups[0]
    balance = np.where(model.labels, 0.5 / model.labels.mean(), 0.5 / (1 - model.labels.mean()))
    targets = 2.0 * model.labels - 1
    ridge = Ridge(WORDING_RIDGE).fit(model.features[others], targets[others], balance[others])
    expected = ridge.predict(model.features[~others]) - np.average(targets[others], weights=balance[others])
    assert model.out_of_fold(sample.learners["wording"])[model.rows[~others]] == pytest.approx(expected)


def test_outputs_that_only_repeat_their_input_teach_nothing_about_new_inputs():
    """Each input has its own words and one label, so a fold that saw its rows would be perfect."""
    rows = [
        Row(
            f"topic{i} theme{i} take {j}",
            input=f"q{i}",
            label=("fail", "pass")[i % 2],
            scores={"s": j + i % 5},
        )
        for i in range(14)
        for j in range(3)
    ]
    metrics = [Metric.build(name).fixed_for(rows) for name in ("wording", "column:s")]
    fitted = fit_sample(sample_of(rows, metrics, score_metrics(metrics, rows)), "blend", Objective(), 0)
    assert "wording" not in fitted.rule.reads and fitted.held_out.status == "unproven"


def test_damaged_or_missing_weights_are_named():
    with pytest.raises(InputError, match="Fit again"):
        Metric.build("wording", {"weights": "0badf00d:much"})
    verdict = calibrate.Tolerances([Check("wording", min=0)]).check("Hello.")
    assert verdict.passed is None and "calibrate fit" in verdict.reason
