import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate import Check, InputError

CITY = {"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}}}
TOOLS = {"weather": CITY, "clock": {}}
WEATHER, CLOCK = {"name": "weather", "arguments": {"city": "Faro"}}, {"name": "clock"}
OPENAI = {"id": "1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Faro"}'}}
ANTHROPIC = {"type": "tool_use", "id": "1", "name": "weather", "input": {"city": "Faro"}}


@pytest.mark.parametrize(
    "calls",
    [
        WEATHER,
        [OPENAI],
        {"role": "assistant", "name": "agent", "content": None, "tool_calls": [OPENAI]},
        {"choices": [{"message": {"role": "assistant", "tool_calls": [OPENAI]}}]},
        {"role": "assistant", "content": [{"type": "text", "text": "Looking."}, ANTHROPIC]},
        {"output": [{"type": "function_call", "name": "weather", "arguments": '{"city": "Faro"}'}]},
        {"parts": [{"functionCall": {"name": "weather", "args": {"city": "Faro"}}}]},
    ],
)
def test_calls_are_read_in_each_providers_shape(score, calls):
    assert score("tool_calls", json.dumps(calls), tools=TOOLS, expect="weather") == (1, "")
    assert score("tool_match", "Looking.", json.dumps(WEATHER), {"tool_calls": calls}) == (1, "")


def test_the_sdks_own_objects_are_read(score):
    from anthropic.types import ToolUseBlock

    assert score("tool_calls", "", row={"tool_calls": [ToolUseBlock(**ANTHROPIC)]}, tools=TOOLS).value == 1


@pytest.mark.parametrize(
    "tools",
    [
        TOOLS,
        [{"type": "function", "function": {"name": "weather", "parameters": CITY}}, CLOCK],
        [{"name": "weather", "input_schema": CITY}, CLOCK],
    ],
)
@pytest.mark.parametrize(
    ("calls", "reason"),
    [
        ([CLOCK, WEATHER], ""),
        ([WEATHER, CLOCK], ""),
        ([WEATHER], "a call of clock is missing"),
        ([CLOCK, WEATHER, {"name": "delete"}], 'there is no tool "delete", only "weather", "clock"'),
        ([CLOCK, {"name": "weather", "arguments": {"city": 7}}], "of weather, at city, 7 is not of type"),
        (
            [CLOCK, {"name": "weather", "arguments": '{"city": '}],
            "the arguments of weather are not valid JSON",
        ),
    ],
)
def test_names_and_arguments_are_held_to_the_schemas(score, tools, calls, reason):
    found = score("tool_calls", json.dumps(calls), tools=tools, expect=["weather", "clock"])
    assert found.value == (not reason) and reason in found.reason


def test_no_call_passes_only_when_none_is_expected(score):
    assert score("tool_calls", "It is sunny.", tools=TOOLS) == (0, "there is no tool call")
    assert score("tool_calls", "It is sunny.", tools=TOOLS, expect=[]).value == 1
    assert score("tool_match", "It is sunny.", "[]").value == 1
    assert score("tool_match", json.dumps(CLOCK), "[]") == (0, "clock: extra call")
    assert score("tool_match", "It is sunny.", '{"city": "Faro"}').value is None
    with pytest.raises(InputError, match='Did you mean "weather"'):
        Check("tool_calls", tools=TOOLS, expect=["wether"])


@given(st.permutations([WEATHER, CLOCK, CLOCK, {"name": "weather", "arguments": {"city": "Porto"}}]))
def test_the_order_of_calls_does_not_count(score, calls):
    reference = json.dumps([WEATHER, CLOCK, CLOCK, {"name": "weather", "arguments": {"city": "Braga"}}])
    found = score("tool_match", json.dumps(calls), reference)
    assert found == (0.75, "weather.city: Porto, expected Braga")
    assert score("tool_match", json.dumps(calls), reference, arguments=False).value == 1
    assert score("tool_match", json.dumps([*calls, CLOCK]), json.dumps(calls)).value == 0.8


@pytest.mark.parametrize(
    "output",
    [
        f"<tool_call>{json.dumps(WEATHER)}</tool_call>\n<tool_call>{json.dumps(CLOCK)}</tool_call>",
        f"First:\n```json\n{json.dumps(CLOCK)}\n```\nthen [1]:\n```json\n{json.dumps(WEATHER)}\n```",
        '<think>{"name": "delete"}</think>[weather(city="Faro"), clock()]',
        "<function=weather><parameter=city>\nFaro\n</parameter></function><function=clock></function>",
        '<invoke name="clock"></invoke>'
        '<invoke name="weather"><parameter name="city">Faro</parameter></invoke>',
        '[TOOL_CALLS]weather[ARGS]{"city": "Faro"}[TOOL_CALLS]clock[ARGS]{}',
        '[{"name": "weather", "input_parameters": {"city": "Faro"}}, {"name": "clock"}]',
    ],
)
def test_every_call_block_is_read(score, output):
    assert score("tool_match", output, json.dumps([WEATHER, CLOCK])) == (1, "")
    assert score("tool_match", output, json.dumps(WEATHER)) == (0.5, "clock: extra call")


def test_a_broken_block_beside_a_sound_one_fails(score):
    found = score(
        "tool_calls", f'<tool_call>{json.dumps(WEATHER)}</tool_call><tool_call>{{"name":', tools=TOOLS
    )
    assert found.value == 0 and "not valid JSON" in found.reason
