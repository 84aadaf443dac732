"""A judge that is down, slow or over its limit: undecided everywhere, and after few calls."""

import threading

import pytest

from calibrate import Check, Row, ScorerError, Tolerances
from calibrate.models.chat import outages
from calibrate.models.chat.outages import OUTAGES
from calibrate.scorers import Metric
from tests.support.gate import ferries, reworded

pytestmark = pytest.mark.filterwarnings("ignore::calibrate.errors.BaselineWarning")

GOOD = '{"reason": "It agrees.", "score": 9}'
DOWN = (503, {"error": {"message": "Overloaded"}}, {"retry-after-ms": "1"})
FAULTS = {
    "down": lambda server: server.script(DOWN),
    "slow": lambda server: setattr(server, "answer", lambda body: server.closing.wait() and GOOD),
    "trickling": lambda server: setattr(server, "trickles", True),
    "over its limit": lambda server: server.script(
        (429, {"error": {"message": "No"}}, {"Retry-After": 3600})
    ),
    "out of credit": lambda server: server.script((429, {"error": {"code": "insufficient_quota"}}, {})),
}


def judge(**settings):
    return Metric.build("judge", {"model": "grader", "concurrency": 1, "criteria": "Is true."} | settings)


@pytest.mark.parametrize("fault", FAULTS)
def test_no_way_of_checking_passes(server, cli, jsonl, project, fault):
    FAULTS[fault](server)
    timeout = 0.1 if fault in ("slow", "trickling") else 60
    tolerances = Tolerances([Check("judge", model="grader", min=0.5, retries=0, timeout=timeout)])
    tolerances.save("checks.toml")
    old, new = jsonl(ferries(), "old.jsonl"), jsonl(reworded(), "new.jsonl")

    cli("check", "checks.toml", new, status=3)
    cli("check", "checks.toml", new, "--min-pass-rate", 0, status=3)
    cli("compare", "checks.toml", old, new, status=3)
    for assertion in (
        lambda: tolerances.assert_passes("At nine.", reference="At 9."),
        lambda: tolerances.assert_pass_rate(reworded(), 0),
        lambda: tolerances.assert_no_regression(reworded(), old),
        lambda: tolerances.assert_no_regression(reworded(), project / "first.jsonl"),
    ):
        with pytest.raises(ScorerError):
            assertion()
    assert len(server.requests) <= 7 * 4 and not (project / "first.jsonl").exists()


def test_each_retry_is_told(server, caplog):
    server.script(DOWN, DOWN, GOOD)
    assert judge().score([Row("Yes.")])[0].value == 0.9
    assert [message.split(" follows")[0] for message in caplog.messages if "Retry" in message] == [
        f"the judge answered 503. Retry {n} of 3" for n in (1, 2)
    ]


def test_a_wait_of_an_hour_is_not_sat_out(server):
    FAULTS["over its limit"](server)
    assert "429" in judge().score([Row("Yes.")])[0].reason and len(server.requests) == 1


def test_later_assertions_make_one_attempt_each_until_the_judge_is_back(server):
    server.script(DOWN)
    for n in range(OUTAGES + 3):
        judge(retries=1).score([Row(f"Answer {n}")])
    assert len(server.requests) == 2 * OUTAGES + 3
    server.script(GOOD)
    assert [value for value, _ in judge().score([Row("Yes."), Row("No.")])] == [0.9, 0.9]


def test_a_judge_that_is_slow_to_fail_is_left_alone_for_a_while(server, monkeypatch):
    monkeypatch.setattr(outages, "_SLOW_SECONDS", 0)
    server.script(DOWN)
    reasons = [judge(retries=0).score([Row(f"Answer {n}")])[0].reason for n in range(OUTAGES + 3)]
    assert len(server.requests) == OUTAGES and "not asked" in reasons[-1] and "503" in reasons[-1]

    server.script(GOOD)
    monkeypatch.setattr(outages, "monotonic", lambda: float("inf"))
    assert judge().score([Row("Yes.")])[0].value == 0.9


def test_a_function_that_hangs_is_given_up(project):
    released = threading.Event()
    hanging = judge(function=lambda prompt: released.wait() and GOOD, timeout=0.02, retries=0)
    scores = hanging.score([Row(f"Answer {n}") for n in range(OUTAGES + 1)])
    released.set()
    assert "timed out" in scores[0].reason and "not asked" in scores[-1].reason
