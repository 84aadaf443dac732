"""The judge against what each provider's server is documented to send, through the real SDKs."""

import json
from contextlib import closing

import pytest

import calibrate
from calibrate import Row, ScorerError
from calibrate.models.chat import CLIENTS
from calibrate.scorers import Metric

GOOD = '{"reason": "It agrees.", "score": 9}'
ROWS = [Row(f"Answer {n}", reference="At 9.") for n in range(8)]
LONG = Row("It opens at nine.", context=" ".join(f"Gate {n} opens at nine." for n in range(1000)))


def judged(rows=ROWS, provider="openai"):
    settings = {"model": "grader", "provider": provider, "concurrency": 1, "retries": 0}
    return Metric.build("judge", settings).score(rows)


def error(status, message, **fields):
    return status, {"error": {"message": message, **fields}}, {}


def chat(content=GOOD, stop="stop", prompt_tokens=0, **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": stop}
    return 200, {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens}}, {}


def messages(stop="end_turn", **usage):
    return 200, {"content": [{"type": "text", "text": GOOD}], "stop_reason": stop, "usage": usage}, {}


FORBIDDEN = {"detail": [{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}]}


@pytest.mark.parametrize("complaint", [FORBIDDEN, {"object": "error", "message": FORBIDDEN}])
def test_an_option_that_mistral_forbids_is_dropped_once(server, complaint):
    server.answer = lambda body: (422, complaint, {}) if "max_completion_tokens" in body else GOOD
    assert {value for value, _ in judged()} == {0.9}
    assert len(server.requests) == len(ROWS) + 1 and server.requests[-1]["max_tokens"] == 2048


def test_anthropic_is_given_the_schema_unless_the_model_has_no_such_option(server):
    judged(ROWS[:1], "anthropic")
    asked = server.requests[0]["output_config"]["format"]
    assert asked["type"] == "json_schema" and asked["schema"]["required"] == ["reason", "score"]

    refusal = error(400, "'grader' does not support output format.")
    server.answer = lambda body: refusal if "output_config" in body else GOOD
    assert {value for value, _ in judged(ROWS[1:], "anthropic")} == {0.9}
    assert len(server.requests) == len(ROWS) + 1


@pytest.mark.parametrize(("fits_alone", "value"), [(True, 0.9), (False, None)])
def test_a_long_row_on_vllm_costs_no_other_row_its_limit(server, fits_alone, value):
    too_large = (
        "'max_tokens' or 'max_completion_tokens' is too large: 2048. The maximum context length is 4096."
    )

    def answer(body):
        is_limited = "max_completion_tokens" in body or "max_tokens" in body
        return error(400, too_large) if "Gate 999" in str(body) and (is_limited or not fits_alone) else GOOD

    server.answer = answer
    assert [value for value, _ in judged([LONG, *ROWS[:2]])] == [value, 0.9, 0.9]
    assert [body.get("max_completion_tokens") for body in server.requests] == [2048, None, 2048, 2048]


def test_a_complaint_that_quotes_a_row_drops_no_option_for_the_others(server):
    server.answer = lambda body: (
        (422, {"input": "temperature, API key"}, {}) if "Answer 0" in str(body) else GOOD
    )
    assert [value for value, _ in judged(ROWS[:2])] == [None, 0.9]
    assert server.requests[-1]["temperature"] == 0


@pytest.mark.parametrize(
    ("provider", "cut", "whole"),
    [
        ("openai", chat(prompt_tokens=2050), chat(prompt_tokens=6200)),
        ("anthropic", messages(input_tokens=2050), messages(input_tokens=9, cache_read_input_tokens=6200)),
    ],
)
def test_a_prompt_that_ollama_cut_is_unscored(server, provider, cut, whole):
    server.script(cut, whole)
    value, reason = judged([LONG], provider)[0]
    assert value is None and "2,050 tokens" in reason and "context" in reason
    assert judged([LONG], provider)[0].value == 0.9


@pytest.mark.parametrize(
    ("provider", "answer", "cause"),
    [
        ("openai", error(403, "Your input was flagged", metadata={"reasons": ["violence"]}), "violence"),
        (
            "openai",
            error(200, "Provider returned error", code=502, metadata={"raw": "busy"}),
            "502: Provider",
        ),
        ("openai", (200, {"choices": [{"error": {"code": 502, "message": "Gone away"}}]}, {}), "Gone away"),
        ("openai", chat(None, "content_filter"), "content_filter"),
        ("openai", chat(None, refusal="I will not."), "refused"),
        ("openai", error(429, "Too many requests for this API key"), "429"),
        ("anthropic", messages("refusal"), "refused"),
        ("anthropic", messages("model_context_window_exceeded"), "context window"),
    ],
)
def test_one_rows_trouble_is_named_and_the_run_goes_on(server, provider, answer, cause):
    server.script(answer, GOOD)
    first, second = judged(ROWS[:2], provider)
    assert first.value is None and cause in first.reason
    assert second.value == 0.9


@pytest.mark.parametrize(
    ("provider", "answer", "cause"),
    [
        ("anthropic", error(400, "Your credit balance is too low to access the API."), "credit balance"),
        ("openai", (400, [{"error": {"code": 400, "message": "API key not valid."}}], {}), "key not valid"),
        ("openai", error(429, "You exceeded your current quota.", code="insufficient_quota"), "quota"),
        ("openai", error(403, "Country, region, or territory not supported"), "region"),
    ],
)
def test_trouble_with_the_account_stops_the_run(server, provider, answer, cause):
    server.script(answer)
    with pytest.raises(ScorerError, match=cause):
        judged(provider=provider)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": GOOD}],
        f'Perhaps {{"score": 1}}? No.\n</think>\n\n{GOOD}',
    ],
)
def test_thoughts_are_left_out_of_a_reply(server, content):
    server.script(chat(content))
    assert judged(ROWS[:1]) == [(0.9, "It agrees.")]


@pytest.mark.parametrize(
    ("provider", "host"), [("openai", "api.openai.com"), ("anthropic", "api.anthropic.com")]
)
def test_only_an_unset_address_means_the_providers_own(monkeypatch, provider, host):
    """The client is only built: nothing is sent."""
    monkeypatch.delenv(f"{provider.upper()}_BASE_URL", raising=False)
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "made-up-key")
    with closing(CLIENTS[provider]("grader", {}, timeout=1, max_tokens=1)) as client:
        assert client._client.base_url.host == host
    for name, value in (("API_BASE", "http://127.0.0.1:1"), ("BASE_URL", " "), ("BASE_URL", "")):
        monkeypatch.setenv(variable := f"{provider.upper()}_{name}", value)
        with pytest.raises(ScorerError, match=f"{variable} is set.*Nothing was sent"):
            CLIENTS[provider]("grader", {}, timeout=1, max_tokens=1)


def test_anthropics_token_is_sent_and_never_shown(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "made-up-token")
    server.script(error(401, "made-up-token is wrong"))
    with pytest.raises(ScorerError, match=r"(?s)\[key\] is wrong.*ANTHROPIC_AUTH_TOKEN"):
        judged(provider="anthropic")
    assert server.headers[0]["Authorization"] == "Bearer made-up-token"
    assert not server.headers[0]["X-Api-Key"]


def test_earlier_turns_and_tool_calls_are_sent_in_order(server):
    history = [{"role": "user", "content": "I am at Faro."}, {"role": "assistant", "content": "Noted."}]
    calls = [{"name": "weather", "arguments": {"city": "Faro"}, "result": "Sunny, 24 °C"}]
    fields = {"input": "And today?", "output": "It is sunny."}
    traces = [{"history": history, "tool_calls": calls}, {"history": "I am at Oslo."}, {}]
    judged([Row.from_dict(fields | trace) for trace in traces])

    full, as_text, bare = (body["messages"][-1]["content"] for body in server.requests)
    parts = ("user: I am at Faro.", "assistant: Noted.", "And today?", "Sunny, 24 °C", "It is sunny.")
    assert sorted(parts, key=full.index) == list(parts)
    assert "I am at Oslo." in as_text
    assert "history" in json.dumps(server.requests[0]["messages"][0])
    assert "history" not in json.dumps(server.requests[2]) and "tool_calls" not in bare


def test_how_the_judge_is_reached_may_be_edited_after_a_fit(server, project):
    server.answer = lambda body: GOOD if "Right" in str(body) else GOOD.replace("9", "2")
    rows = [
        Row(f"{word} {n}", input=f"Q{n}", label=label)
        for n in range(6)
        for word, label in (("Right", "pass"), ("Wrong", "fail"))
    ]
    config = {"metrics": {"judge": {"model": "grader", "criteria": "Is true.", "timeout": 30}}}
    path = project / "t.toml"
    calibrate.fit(rows, config=config).tolerances.save(path)
    text = path.read_text()
    for old, new in (
        ("timeout = 30", "timeout = 5"),
        ("retries = 3\n", ""),
        ("concurrency = 4", "concurrency = 1"),
    ):
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)
    assert calibrate.load_tolerances(path).check("Right again", input="Q").passed

    path.write_text(text.replace("Is true.", "Is kind."))
    with pytest.raises(calibrate.StaleError, match="recalibrate"):
        calibrate.load_tolerances(path).check("Right again", input="Q")
