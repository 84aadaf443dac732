"""The caller: jobs, time-outs, retries and failed calls, through `outputs` as an exported test uses it."""

import asyncio
import signal
import sqlite3
import threading
import time
from collections import Counter
from email.utils import formatdate

import httpx
import pytest

from calibrate import user_code
from calibrate.calling.retries import asked_wait, passing_fault
from calibrate.errors import BaselineWarning, InputError
from calibrate.goldens import Row
from calibrate.testing import outputs

CASES = [{"input": f"q{n}"} for n in range(12)]
BOTH_WAYS = pytest.mark.parametrize("jobs", [None, 4])


def texts(rows):
    return [None if Row.from_dict(row).no_output else row["output"] for row in rows]


def all_but(lost):
    return [None if case["input"] == lost else case["input"] for case in CASES]


def http_error(status, **headers):
    response = httpx.Response(status, headers={k.replace("_", "-"): v for k, v in headers.items()})
    return httpx.HTTPStatusError("No.", request=httpx.Request("GET", "http://model.test"), response=response)


@pytest.fixture
def release():
    """An event that a stuck call waits for, set once the test is over."""
    yield (event := threading.Event())
    event.set()


def test_with_no_jobs_a_function_stays_in_this_thread():
    database = sqlite3.connect(":memory:")

    def plain(question):
        return database.execute("select ?", [question]).fetchone()[0]

    async def later(question):
        return plain(question)

    assert texts(outputs(plain, CASES)) == texts(outputs(later, CASES)) == all_but(None)
    with pytest.raises(InputError, match="set jobs to 1"):
        outputs(plain, CASES, jobs=2)
    database.close()


def test_rows_keep_their_order_and_no_more_than_jobs_run_at_once():
    meeting, now, most = threading.Barrier(4, timeout=20), set(), []

    def answer(question):
        now.add(question)
        meeting.wait()
        most.append(len(now))
        meeting.wait()
        now.remove(question)
        return question

    assert texts(outputs(answer, CASES, jobs=4)) == all_but(None)
    assert max(most) == 4


def test_every_async_call_and_check_shares_one_loop_even_from_inside_another():
    loops = set()

    async def answer(question):
        loops.add(asyncio.get_running_loop())
        return question

    async def in_an_async_test():
        return outputs(answer, CASES, jobs=3)

    outputs(answer, CASES)
    outputs(lambda question: answer(question), CASES, jobs=3)
    asyncio.run(in_an_async_test())
    user_code.call(answer, "a check")
    assert len(loops) == 1


@BOTH_WAYS
def test_a_function_may_itself_run_an_async_check(jobs):
    async def check(text):
        return text

    async def answer(question):
        return user_code.call(check, await asyncio.to_thread(user_code.call, check, question))

    assert texts(outputs(answer, CASES, jobs=jobs)) == all_but(None)


@BOTH_WAYS
@pytest.mark.parametrize(
    "kind", ["blocks", "catches", "streams", "awaits", "awaits_a_thread", "blocks_the_loop"]
)
def test_a_stuck_call_times_out_and_is_one_failed_call(kind, jobs, release):
    def blocks(question):
        if question == "q11":
            release.wait(60)
        return question

    def catches(question):
        try:
            return blocks(question)
        except Exception:
            return "caught"

    def streams(question):
        yield blocks(question)

    async def awaits(question):
        await asyncio.sleep(60 * (question == "q11"))
        return question

    async def awaits_a_thread(question):
        return await asyncio.to_thread(blocks, question)

    async def blocks_the_loop(question):
        return blocks(question)

    with pytest.warns(BaselineWarning, match='"q11": it timed out after 0.4 s'):
        assert texts(outputs(locals()[kind], CASES, jobs=jobs, timeout=0.4)) == all_but("q11")


def test_another_timer_is_put_back():
    before = signal.signal(signal.SIGALRM, handler := lambda *_: None)
    signal.setitimer(signal.ITIMER_REAL, 500)
    try:
        outputs(str.upper, CASES)
        assert signal.getsignal(signal.SIGALRM) is handler and signal.getitimer(signal.ITIMER_REAL)[0] > 400
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


@BOTH_WAYS
def test_a_cancelled_lookup_or_an_exit_is_one_failed_call(jobs):
    async def cancelled(question):
        if question == "q3":
            lookup = asyncio.ensure_future(asyncio.sleep(5))
            lookup.cancel()
            await lookup
        return question

    def exits(question):
        if question == "q3":
            raise SystemExit(1)
        return question

    for function in (cancelled, exits):
        with pytest.warns(BaselineWarning, match="1 call of"):
            assert texts(outputs(function, CASES, jobs=jobs)) == all_but("q3")


@BOTH_WAYS
def test_a_skip_is_no_failed_call(jobs):
    with pytest.raises(pytest.skip.Exception):
        outputs(lambda question: pytest.skip("no model yet"), CASES, jobs=jobs)


@pytest.mark.parametrize("jobs", [None, 8])
def test_a_rate_limit_loses_no_call(jobs):
    granted = []

    def limited(question):
        if sum(time.monotonic() - then < 0.2 for then in granted) >= 3:
            raise RuntimeError("429 Too Many Requests, retry after 200 ms")
        granted.append(time.monotonic())
        return question

    assert texts(outputs(limited, CASES, jobs=jobs)) == all_but(None)


@BOTH_WAYS
def test_retry_after_is_honoured_and_is_no_part_of_the_latency(jobs):
    attempts = []

    def answer(question):
        attempts.append(time.monotonic())
        if len(attempts) == 1:
            raise http_error(429, retry_after="1")
        time.sleep(0.02)
        return question

    (row,) = outputs(answer, CASES[:1], jobs=jobs)
    assert attempts[1] - attempts[0] >= 1
    assert 0.02 <= row["latency"] <= time.monotonic() - attempts[1] + 0.5


@pytest.mark.parametrize(("jobs", "calls"), [(None, 5), (8, 8)])
def test_a_function_that_always_raises_gives_one_error_after_a_few_calls(jobs, calls, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", key := "hV7xq2LmPz91RtYw83Kd")
    made = Counter()

    def answer(question):
        made[question] += 1
        raise PermissionError(f"{key} is not valid")

    with pytest.raises(InputError, match="the run stopped") as caught:
        outputs(answer, CASES, samples=10, jobs=jobs)
    assert made.total() == calls
    assert str(caught.value).count("is not valid") == 1 and key not in str(caught.value)


def test_an_outage_ends_the_run_and_one_bad_stretch_of_inputs_does_not(release):
    cases, made = [{"input": str(n)} for n in range(60)], []

    def goes_down(question):
        made.append(question)
        return question if int(question) < 4 else release.wait(60)

    with pytest.raises(InputError, match="the run stopped"):
        outputs(goes_down, cases, jobs=4, timeout=0.3)
    assert len(made) < 20
    with pytest.warns(BaselineWarning, match="20 calls"):
        assert len(outputs(lambda question: None if 4 < int(question) < 25 else question, cases)) == 60


@pytest.mark.parametrize("option", [{"jobs": -1}, {"jobs": "8"}, {"timeout": 0}])
def test_a_bad_option_is_named(option):
    with pytest.raises(InputError, match=next(iter(option))):
        outputs(str.upper, CASES, **option)


def wrapped(error):
    outer = ValueError("The model failed.")
    outer.__cause__ = error
    return outer


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        (http_error(429), "rate limit"),
        (wrapped(http_error(503)), "outage"),
        (RuntimeError("Error code: 429"), "rate limit"),
        (RuntimeError("429"), "rate limit"),
        (ConnectionResetError(), "outage"),
        (httpx.ReadTimeout(""), "outage"),
        (http_error(401), None),
        (RuntimeError("429 insufficient_quota"), None),
        (ValueError("order 429 is unknown"), None),
        (KeyError("rate_limit"), None),
    ],
)
def test_only_a_passing_fault_is_tried_again(error, fault):
    assert passing_fault(error) == fault


def test_the_wait_that_a_server_asks_for_is_read_in_each_form():
    assert asked_wait(http_error(429, retry_after_ms="1500", retry_after="2")) == 1.5
    assert 50 < asked_wait(http_error(503, retry_after=formatdate(time.time() + 60, usegmt=True))) <= 60
    assert asked_wait(RuntimeError("Please try again in 20ms.")) == 0.02
    assert asked_wait(http_error(429, retry_after="soon")) is None
