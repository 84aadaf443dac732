"""How a fit chooses the band of a second stage, and what it stores and says of it."""

import json
import re
import tomllib
import zlib
from dataclasses import replace
from threading import Event

import numpy as np
import pytest

import calibrate
from calibrate import Check, InputError, ScorerError
from calibrate.fitting.stage_metric import before_stage, stage_metric
from calibrate.optimizer.fit import fit_sample, rule_fit
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.optimizer.second_stage.escalation import fit_two_stages
from calibrate.scorers import Metric
from tests.support.stages import STAGE, noisy_rows, reads_the_word, taken_calls


def fit(rows, escalate=reads_the_word, metrics="column:a", **options):
    return calibrate.fit(rows, metrics=metrics, escalate=escalate, **options)


def accuracy(tolerances, rows):
    return np.mean([each.passed == (each.row.label == "pass") for each in tolerances.check_many(rows)])


def sample_with(rng, second, rows=24, columns=1, lead=1.5):
    labels = np.arange(rows) % 2 == 0
    values = rng.normal(size=(rows, columns)) + lead * labels[:, None]
    sample = Sample.of([ScoreColumn(f"m{at}") for at in range(columns)], values, labels)
    scores = np.array(second(labels), dtype=float)[:, None]
    return replace(sample, second=Sample.of([ScoreColumn("judge", "higher")], scores, labels))


def stage_of(sample, kind="blend"):
    return fit_two_stages(sample, rule_fit(sample, kind, Objective()), Objective(), 0).rule.stage


def test_a_good_judge_is_asked_only_near_the_cut_and_mends_new_rows():
    asked, new = [], noisy_rows(300, seed=9, mistakes=0.05)
    result = fit(noisy_rows(30, mistakes=0.05), lambda row: asked.append(row.id) or reads_the_word(row))
    assert len(asked) == len(set(asked)) == 30

    asked.clear()
    verdicts = list(result.tolerances.check_many(new))
    assert asked == [each.id for each in verdicts if each.stage == 2] and 30 < len(asked) < 270
    near = [each.scores["column:a"] for each in verdicts if each.stage == 2]
    assert not any(min(near) < each.scores["column:a"] < max(near) for each in verdicts if each.stage == 1)
    alone = fit(noisy_rows(30, mistakes=0.05), None).tolerances
    assert accuracy(result.tolerances, new) > accuracy(alone, new) + 0.05


def test_a_judge_far_better_than_the_rule_gets_every_row():
    result = fit(noisy_rows(40, lead=0.6))
    assert result.summary()["escalate"]["band"] == "every row"
    assert accuracy(result.tolerances, noisy_rows(50, seed=3, lead=0.6)) == 1


def test_a_useless_judge_gets_no_band_and_leaves_no_trace_in_the_rule(project):
    (project / "flat.py").write_text("def judge(row):\n    return 0.5\n")
    result = fit(noisy_rows(24), "flat:judge")
    result.tolerances.save("tolerances.toml")
    document = tomllib.loads((project / "tolerances.toml").read_text())
    assert document["format"] == 1 and list(document["metrics"]) == ["column:a"]
    assert "gets no band and is never called" in " ".join(str(result).split())
    (project / "flat.py").unlink()
    assert calibrate.load_tolerances("tolerances.toml").check("x", scores={"a": 9}).passed


def test_a_coin_seldom_gets_a_band():
    rng = np.random.default_rng(0)
    stages = [stage_of(sample_with(rng, lambda labels: rng.integers(0, 2, 24))) for _ in range(40)]
    assert sum(stage is not None for stage in stages) <= 8


def test_a_rule_that_only_knows_its_training_rows_does_not_narrow_the_band():
    """Thirty columns of noise separate any labels, so margins on the training rows would say "clear"."""
    sample = sample_with(np.random.default_rng(1), lambda labels: labels, columns=30, lead=0)
    assert stage_of(sample).bands == {}


def test_no_held_out_row_has_a_part_in_what_the_stage_learns():
    class Memory:
        """Knows the labels of the rows that it was fitted on, and nothing of any other."""

        def __init__(self, ids, labels=None):
            self.ids, self.labels = ids, labels

        def take(self, rows):
            return Memory(self.ids[rows])

        def fit(self, labels, groups, training):
            return Memory(self.ids, dict(zip(self.ids, labels, strict=True)))

        def predict(self, rows):
            return np.array([self.labels.get(each, 0.5) for each in rows.ids], dtype=float)

        out_of_fold = predict

    sample = sample_with(np.random.default_rng(2), lambda labels: labels * 0.0, lead=0.8)
    second = replace(sample.second, learners={"judge": Memory(np.arange(24))})
    fitted = fit_sample(replace(sample, second=second), "single", Objective(), 0)
    alone = fit_sample(replace(sample, second=None), "single", Objective(), 0)
    assert fitted.rule.stage and fitted.held_out.balanced_accuracy < alone.held_out.balanced_accuracy + 0.05


@pytest.mark.parametrize(
    "options",
    [
        {"rule": "blend"},
        {"rule": "best"},
        {"rule": "all"},
        {"rule": "criteria"},
        {"max_false_pass": 0.0},
        {"max_false_fail": 0.1},
        {"cost_ratio": 3},
    ],
    ids=str,
)
def test_every_count_and_plot_is_what_the_saved_rule_gives(options, project):
    rows = noisy_rows(24, seed=1, lead=1.3, mistakes=0.1, columns="ab")
    rows[0]["output"] += " Sorry."
    if options.get("rule") == "criteria":
        for at, row in enumerate(rows):
            missed = {"tone": at % 4 == 1, "facts": at % 4 == 3}
            row["labels"] = {name: "fail" if misses else "pass" for name, misses in missed.items()}
    result = fit(rows, metrics=["column:a", "column:b"], checks=[Check("words", max=7)], **options)
    result.tolerances.save("tolerances.toml")
    loaded, summary = calibrate.load_tolerances("tolerances.toml"), result.summary()
    assert loaded.rule == result.tolerances.rule and loaded.rule.stage

    verdicts = list(loaded.check_many(rows))
    false_pass = sum(each.passed and each.row.label == "fail" for each in verdicts)
    false_fail = sum(not each.passed and each.row.label == "pass" for each in verdicts)
    assert (summary["rule"]["false_pass"], summary["rule"]["false_fail"]) == (false_pass, false_fail)
    assert summary["escalate"]["escalated"] == sum(each.stage == 2 for each in verdicts) > 0
    assert verdicts[0].stage == 1 and verdicts[0].passed is False
    assert false_pass <= 12 * options.get("max_false_pass", 1)
    assert false_fail <= 12 * options.get("max_false_fail", 1)
    for plotted in result._calibration.clauses:
        assert plotted.outcomes.tolist() == [each.passed for each in verdicts]
        assert np.isclose(np.transpose(plotted.roc()), plotted.point).all(axis=1).any()


def test_the_order_of_the_rows_changes_nothing(tmp_path):
    def graded(row):
        return 0.5 * reads_the_word(row) + zlib.crc32(row.id.encode()) % 60 / 120

    rows = noisy_rows(24)
    first, second = (fit(each, graded) for each in (rows, rows[::-1]))
    assert first.tolerances.rule == second.tolerances.rule and first.tolerances.rule.stage
    assert first.tolerances.evidence == second.tolerances.evidence


def test_a_stage_whose_low_scores_are_good_gets_a_maximum():
    result = fit(noisy_rows(30), lambda row: 1 - reads_the_word(row))
    assert result.tolerances.rule.stage.side == "max"
    assert accuracy(result.tolerances, noisy_rows(100, seed=5)) > 0.95


def test_a_lambda_cannot_be_saved_and_is_not_called_for_a_fit_that_would_save_it(tmp_path):
    asked = []
    with pytest.raises(InputError, match="top level of a module"):
        fit(noisy_rows(12), lambda row: asked.append(row), out=tmp_path)
    with pytest.raises(InputError, match="nothing was saved"):
        fit(noisy_rows(12), lambda row: reads_the_word(row)).tolerances.save(tmp_path / "tolerances.toml")
    assert not asked and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"max_false_pass": 0.3, "confidence": 0.9}, InputError, "--confidence guarantees one bound"),
        ({"escalate": "column:a"}, InputError, "no rule to escalate from"),
        ({"escalate": "jduge"}, InputError, "judge"),
        ({"escalate": "wording"}, InputError, "once wording has learnt"),
        ({"escalate": 3}, InputError, "escalate"),
        ({"escalate": "words"}, ScorerError, "gave 7, and a second stage must give a number from 0 to 1"),
        ({"escalate": lambda row: 1 / 0}, ScorerError, "could not score 12 of 12 rows: .*ZeroDivisionError"),
        ({"escalate": lambda row: 10 * reads_the_word(row)}, ScorerError, "6 of 12 rows: it gave 10"),
    ],
)
def test_what_cannot_work_is_refused_with_its_cause(options, error, message):
    with pytest.raises(error, match=message):
        fit(noisy_rows(12), **options)


def test_a_fit_does_not_wait_for_a_stage_that_hangs(monkeypatch):
    monkeypatch.setattr("calibrate.tolerances.escalation.TIMEOUT_SECONDS", 0.01)
    with pytest.raises(ScorerError, match="no answer within"):
        fit(noisy_rows(12), lambda row: Event().wait(5))


def test_good_rows_alone_are_refused():
    with pytest.raises(InputError, match="needs failing rows"):
        fit(noisy_rows(24)[::2], max_false_fail=0.1)


def test_entailment_as_the_stage_takes_both_of_its_metrics_out_of_the_rule():
    panel = [Metric.build(name) for name in ("tfidf", "entailed", "contradicted")]
    stage = stage_metric("entailed", {})
    assert stage.scorer.contrast and [each.name for each in before_stage(panel, stage)] == ["tfidf"]


def test_probes_invent_no_row_for_a_costly_stage():
    rows = [row | {"reference": "This is the right answer to it."} for row in noisy_rows(24, mistakes=0.2)]
    asked = []
    result = fit(rows, lambda row: asked.append(row.output) or int(row.id[3:]) % 2 == 0, metrics="tfidf")
    assert result.tolerances.rule.stage and sorted(asked) == sorted(row["output"] for row in rows)


def test_a_suite_sets_it_and_a_refit_keeps_the_flag(cli, project, jsonl):
    (project / "stage.py").write_text(STAGE)
    jsonl(noisy_rows(20), "g.jsonl")
    said = cli("fit", "g.jsonl", "--metric", "column:a", "--escalate", "stage:judge").stdout
    assert "calls for 1,000 rows" in " ".join(said.split()) and len(taken_calls(project)) == 20
    saved = (project / "calibration/g/tolerances.toml").read_text()
    assert tomllib.loads(saved)["format"] == 3
    assert "chosen: " in (project / "calibration/g/figures/escalation.svg").read_text()
    assert 'id="second-stage"' in (project / "calibration/g/report.html").read_text()

    summary = json.loads(cli("fit", "g.jsonl", "--json").stdout)["escalate"]
    assert (project / "calibration/g/tolerances.toml").read_text() == saved
    assert [summary["curve"][at]["share"] for at in (0, -1)] == [0, 1]
    assert summary["curve"][0]["balanced_accuracy"] == pytest.approx(summary["balanced_accuracy_alone"])

    suite = 'goldens = "g.jsonl"\npanel = ["column:a"]\n'
    (project / "calibrate.toml").write_text(f'[suites.g]\n{suite}escalate = "stage:judge"\n')
    cli("fit", "--check")


def test_a_judge_with_examples_is_paid_for_once_a_row_and_priced(server, project, jsonl):
    def answer(body):
        output = re.findall(r"<output-\w+>\n(.*?)\n</output", body["messages"][-1]["content"], re.DOTALL)[-1]
        grade = json.dumps({"reason": "As it says.", "score": 9 if "right" in output else 1})
        choice = {"message": {"content": grade}, "finish_reason": "stop"}
        return 200, {"choices": [choice], "usage": {"prompt_tokens": 900, "completion_tokens": 100}}, {}

    server.answer = answer
    judge = {"model": "grader", "examples": 2, "price": [2], "retries": 0}
    result = fit(jsonl(noisy_rows(16)), "judge", config={"metrics": {"judge": judge}})
    summary = result.summary()["escalate"]
    assert len(server.requests) == 16 and " tokens, costing " in " ".join(str(result).split())
    assert summary["cost_per_1000_rows"] == pytest.approx(0.002 * summary["calls_per_1000_rows"])
    result.tolerances.save("tolerances.toml")
    verdicts = calibrate.load_tolerances("tolerances.toml").check_many(noisy_rows(10, seed=4))
    assert sum(each.stage == 2 for each in verdicts) == len(server.requests) - 16 > 0
