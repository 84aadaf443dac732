"""The judge against a real server. Start one with any small chat model, and set CALIBRATE_TEST_JUDGE_URL:

llama-server --model MODEL.gguf --alias local --port 8080
"""

import os

import pytest

from calibrate import Row, ScorerError
from calibrate.fitting.training.learning import learnt_once
from calibrate.scorers import Metric

RIGHT = Row("It opens at nine.", input="When does the gate open?", reference="At nine.")
WRONG = Row("Bananas are blue.", input="When does the gate open?", reference="At nine.")


@pytest.fixture(autouse=True)
def real_server(project, monkeypatch, no_judge_in_the_environment):
    if not (address := os.environ.get("CALIBRATE_TEST_JUDGE_URL")):
        pytest.skip("set CALIBRATE_TEST_JUDGE_URL to the /v1 address of a llama.cpp server")
    monkeypatch.setenv("OPENAI_BASE_URL", address)


def judge(**settings):
    usual = {"model": "local", "max_tokens": 300, "concurrency": 1, "timeout": 600, "retries": 0}
    return Metric.build("judge", usual | settings)


def test_a_grade_its_reason_and_its_tokens():
    metric = judge(price=1)
    ((value, reason),) = metric.score([RIGHT])
    assert value is not None and reason
    read, written, cost = metric.scorer.call_cost([RIGHT])
    assert read > 100 and 0 < written <= 300 and cost == pytest.approx((read + written) / 1e6)


def test_a_probability_lies_strictly_between_0_and_1():
    scores = judge(probability=True).score([RIGHT, WRONG])
    assert all(value is not None and 0 < value < 1 for value, _ in scores), scores
    assert scores[0].value != scores[1].value


def test_examples_move_the_probability():
    rows = [
        Row(output, input=f"What is {n} plus 1?", reference=str(n + 1), label=label)
        for n, (output, label) in enumerate([("1", "pass"), ("7", "fail"), ("3", "pass"), ("9", "fail")])
    ]
    with_examples = learnt_once(judge(probability=True, examples=2), rows, ())
    (shown,), (plain,) = with_examples.score([RIGHT]), judge(probability=True).score([RIGHT])
    assert None not in (shown.value, plain.value) and shown.value != plain.value, (shown, plain)


def test_a_reply_is_cut_off_at_max_tokens():
    ((value, reason),) = judge(max_tokens=3).score([RIGHT])
    assert value is None and "max_tokens" in reason


def test_another_models_name_is_refused():
    with pytest.raises(ScorerError, match='answered as "local"'):
        judge(model="some-large-model", max_tokens=1).score([RIGHT])


def test_a_time_out_is_told(caplog):
    ((value, reason),) = judge(timeout=0.01, retries=1, max_tokens=1).score([WRONG])
    assert value is None and "timed out" in reason and "Retry 1 of 1" in caplog.text
