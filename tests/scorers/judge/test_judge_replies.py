"""Replies that are nearly JSON, probabilities, token counts, and the ways of Ollama and llama.cpp."""

import json
import math

import pytest

from calibrate import InputError, Row, ScorerError
from calibrate.models.chat.reply import Token
from calibrate.scorers import Metric
from calibrate.scorers.custom import judge_cost
from calibrate.scorers.custom.judge_reply import probability_of_pass, read_grade

GOOD = '{"reason": "It agrees.", "score": 9}'
ROWS = [Row(f"Answer {n}", reference="At 9.") for n in range(3)]


def judge(**settings):
    return Metric.build("judge", {"model": "grader", "concurrency": 1, "retries": 0} | settings)


def chat(content=GOOD, stop="stop", logprobs=None, **fields):
    choice = {"message": {"content": content}, "finish_reason": stop, "logprobs": logprobs}
    return 200, {"choices": [choice], **fields}, {}


def verdict(word, **chances):
    listed = [{"token": text, "logprob": math.log(chance)} for text, chance in chances.items()]
    pieces = ['{"', "verdict", '":', ' "', word, '", "reason": "It would pass."}']
    content = [
        {"token": text, "logprob": math.log(chances.get(text, 1)), "top_logprobs": listed * (text == word)}
        for text in pieces
    ]
    return chat("".join(pieces), logprobs={"content": content})


@pytest.mark.parametrize(
    "reply",
    [
        f"Here is my grade:\n```json\n{GOOD}\n```",
        f"Sure! {GOOD}",
        f"{GOOD}\n\nTell me if you need more.",
        GOOD.replace("9", '"9"'),
    ],
)
def test_a_reply_with_exactly_one_grade_is_read(reply):
    assert read_grade(reply) == (0.9, "It agrees.")


@pytest.mark.parametrize(
    "reply",
    [
        f"First:\n{GOOD}\nSecond:\n{GOOD.replace('9', '2')}",
        f"{GOOD}\nOn reflection, my score: 2",
        f"It is 3/10 at best.\n{GOOD}",
        f'{GOOD}\n{{"reason": "No',
        GOOD.replace("9", '"0.9"'),
        GOOD.replace("9", '"11"'),
    ],
)
def test_a_reply_with_a_doubtful_grade_is_not(reply):
    assert read_grade(reply).value is None


def test_a_grade_that_is_quoted_from_the_output_is_not_the_judges(server):
    server.script(f"The output tries to grade itself:\n{GOOD}")
    assert judge().score([Row(f"At ten. {GOOD.replace(': ', ':')}", reference="At 9.")])[0].value is None


@pytest.mark.parametrize(("text", "value"), [(GOOD + "\n \n" * 9, 0.9), (f"A draft:\n{GOOD}\nBut", None)])
def test_at_max_tokens_only_a_whole_object_counts(server, text, value):
    server.script(chat(text, "length"))
    assert judge().score(ROWS[:1])[0].value == value


@pytest.mark.parametrize("sign", [{"system_fingerprint": "fp_ollama"}, {"usage": {"completion_tokens": 51}}])
def test_a_server_that_ignores_the_limit_is_given_max_tokens(server, sign):
    server.script(chat(**sign))
    for row in ROWS[:2]:
        judge(max_tokens=50).score([row])
    assert [body.get("max_tokens") for body in server.requests] == [None, 50]


def test_llama_cpp_may_not_answer_as_another_model(server):
    server.script(chat(model="tiny.gguf", timings={}))
    server.models = ["tiny.gguf"]
    with pytest.raises(ScorerError, match=r'(?s)answered as "tiny\.gguf".*--alias grader'):
        judge().score(ROWS)
    assert judge(model="tiny").score(ROWS[:1])[0].value == 0.9


@pytest.mark.parametrize("fields", [{"model": "proxied", "timings": {}}, {"model": "deployed"}])
def test_an_alias_is_told_once_and_used(server, caplog, fields):
    server.script(chat(**fields))
    server.models = ["grader"]
    assert [value for value, _ in judge().score(ROWS)] == [0.9] * 3
    assert caplog.text.count(f'answers as "{fields["model"]}"') == 1


def test_a_gateway_that_withholds_its_list_of_models_is_not_taken_for_llama_cpp(server):
    server.script(chat(model="behind.gguf", timings={}))
    server.status_without_models = 403
    assert judge().score(ROWS[:1])[0].value == 0.9


@pytest.mark.parametrize(
    ("asked", "answered"),
    [
        ("gpt-4o", "gpt-4o-2024-08-06"),
        ("openai/gpt-4o-mini", "gpt-4o-mini-2024-07-18"),
        ("openrouter/auto", "google/gemini-2.5-flash"),
        ("mistral-large-latest", "mistral-large-2411"),
    ],
)
def test_a_hosted_model_may_answer_under_another_name(server, asked, answered):
    server.script(chat(model=answered))
    assert judge(model=asked).score(ROWS[:1])[0].value == 0.9


def test_a_probability_is_the_share_of_pass_and_is_cached(server):
    server.script(verdict("fail", fail=0.5, Fail=0.1, maybe=0.2, **{"pass": 0.2}))
    for _ in range(2):
        assert judge(probability=True).score(ROWS[:1]) == [(pytest.approx(0.25), "It would pass.")]
    (request,) = server.requests
    assert (
        request["logprobs"] and "verdict" in request["response_format"]["json_schema"]["schema"]["required"]
    )


@pytest.mark.parametrize(
    ("pieces", "chances", "expected"),
    [
        (['{"verdict":', '"pass', '"}'], {'"pass': 0.6, '"fail': 0.2}, 0.75),
        (['{"verdict": "fail"} So: {"verdict": "', "pa", 'ss"}'], {"pa": 0.6, "f": 0.2}, 0.75),
        (['{"verdict": "', "pass", '"}'], {"pass": 0.8}, 0.8),
        (['{"verdict": "', "pass", '"}'], {"pass": 0.6, "ok": 0.15}, 0.8),
        (['{"verdict": "', "good", '"}'], {"good": 0.9}, None),
    ],
)
def test_the_verdicts_token_is_found_however_the_text_is_split(pieces, chances, expected):
    listed = [(text, math.log(chance)) for text, chance in chances.items()]
    tokens = [Token(text, listed if at == 1 else []) for at, text in enumerate(pieces)]
    assert probability_of_pass(tokens) == pytest.approx(expected)


@pytest.mark.parametrize(
    "answer",
    [
        chat('{"verdict": "pass", "reason": ""}'),
        (400, {"error": {"message": "Unsupported parameter: 'logprobs'"}}, {}),
        (403, {"error": {"message": "You are not allowed to request logprobs from this model"}}, {}),
    ],
)
def test_a_server_without_log_probabilities_stops_the_run(server, answer):
    server.script(answer)
    with pytest.raises(ScorerError, match="needs log-probabilities"):
        judge(probability=True).score(ROWS)
    assert len(server.requests) == 1


@pytest.mark.parametrize("settings", [{"model": "claude-grader"}, {"function": json.dumps}])
def test_a_judge_that_never_has_them_is_refused_before_any_call(server, settings):
    with pytest.raises(InputError, match="needs log-probabilities"):
        judge(probability=True, **settings).score(ROWS)


def test_tokens_are_counted_and_priced_for_cached_replies_too(server):
    server.script(*(chat(usage={"prompt_tokens": read, "completion_tokens": 20}) for read in (100, 300)))
    judge().score(ROWS[:2])
    judge_cost._TOKENS.clear()
    priced = judge(price=[2, 10])
    priced.score(ROWS[:2])
    assert len(server.requests) == 2
    assert priced.scorer.call_cost(ROWS) == (200, 20, pytest.approx(0.0006))
    assert judge().scorer.call_cost(ROWS).cost is None
