import json
import pickle

import pytest

from calibrate import Check, Tolerances
from calibrate.errors import InputError

ROOM = {"type": "object", "properties": {"room": {"type": "integer"}}, "required": ["room"]}
FORMAT = {"name": "stay", "strict": True, "schema": ROOM}
TOOL = {"name": "book", "description": "Books a room.", "parameters": ROOM}


def passes(schema, value):
    check = pickle.loads(pickle.dumps(Check("json_schema", schema=schema)))
    return Tolerances([check]).check(json.dumps(value)).passed


@pytest.mark.parametrize(
    "schema",
    [
        FORMAT,
        json.dumps(FORMAT),
        {"type": "json_schema", "json_schema": FORMAT},
        {"format": {"type": "json_schema", **FORMAT}},
        TOOL,
        {"type": "function", "function": TOOL},
        {"type": "function", **TOOL},
        {"name": "book", "input_schema": ROOM, "cache_control": {"type": "ephemeral"}},
        {"name": "book", "inputSchema": ROOM, "outputSchema": {"type": "string"}},
        {"toolSpec": {"name": "book", "inputSchema": {"json": ROOM}}},
        {"properties": ROOM["properties"], "required": ["room"]},
        ROOM | {"$comment": "string", "$anchor": "object", "title": "array", "unit": "kg", "x-min": 1},
        ROOM | {"properties": ROOM["properties"] | {"min": {"type": "integer", "deprecated": True}}},
        ROOM | {"x-kind": {"type": "string"}, "example": {"type": "string"}, "propertyOrdering": ["room"]},
    ],
)
def test_the_rules_inside_a_wrapper_hold(schema):
    assert [passes(schema, value) for value in ({"room": 4}, {"room": "4"}, {}, [4])] == [
        True,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ({}, "no rule"),
        ({"title": "Stay", "properties": {}}, "no rule"),
        ({"name": "stay", "schema": {}}, "no rule"),
        ({"$defs": {"stay": ROOM}}, "no rule"),
        ({"room": {"type": "integer"}}, '"room" outside "properties"'),
        ({"room": "integer"}, '"room" outside "properties"'),
        ({"schema": {"type": "string"}, "room": {"type": "integer"}}, 'outside "properties"'),
        ({"type": "object", "room": {"type": "integer"}}, '"room" outside "properties"'),
        ({"type": "object", "requierd": ["room"]}, 'Did you mean "required"'),
        ({"properties": {"name": {"max_length": 3}}}, 'Did you mean "maxLength"'),
        ({"type": "integer", "min": 1, "max": 5}, '"min", which is no rule. Did you mean "minimum"'),
        ({"items": {"type": "number", "lte": 5}}, 'Did you mean "maximum"'),
        ({"type": "string", "max_len": 5}, '"maxLength"'),
        ({"type": "string", "regex": "^a"}, 'Did you mean "pattern"'),
        ({"type": "string", "choices": ["a"]}, 'Did you mean "enum"'),
        ({"properties": {"room": {"tpye": "int"}}}, 'Did you mean "type"'),
    ],
)
def test_a_schema_that_checks_less_than_it_seems_to_is_refused(schema, cause):
    with pytest.raises(InputError, match=cause):
        Check("json_schema", schema=schema)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date", "2024-02-29", "2023-02-29"),
        ("date-time", "2024-05-18T09:30:00+02:00", "tomorrow at 9"),
        ("time", "09:30:00Z", "25:00:00Z"),
        ("duration", "P1DT2H", "P"),
        ("email", "kim@mail.test", "ask @kim"),
        ("hostname", "mail.test", "not a host"),
        ("ipv4", "192.0.2.1", "192.0.2.256"),
        ("ipv6", "2001:db8::1", "2001:::1"),
        ("uri", "https://mail.test/a", "see the site"),
        ("uuid", "0b9c1f6e-3a52-4c1d-9e0f-7d2b8a4c6e10", "0b9c"),
    ],
)
def test_formats(name, good, bad):
    assert [passes({"format": name}, value) for value in (good, bad, 4)] == [True, False, True]


def test_nullable():
    size = {"type": "string", "enum": ["S"], "nullable": True}
    schema = {"properties": {"size": size, "name": {"type": "string", "nullable": False}}}
    assert [passes(schema, value) for value in ({"size": None}, {"size": "X"}, {"name": None})] == [
        True,
        False,
        False,
    ]


def test_multiples_are_decimal():
    assert all(passes({"multipleOf": 0.01}, value) for value in (4.35, 0.07, 1e30, 12, -0.29, "text"))
    assert not any(passes({"multipleOf": 0.01}, value) for value in (4.355, 1e-7))


def test_a_tools_arguments_get_the_same_reading():
    tools = {"ping": {}, "book": {"name": "book", "parameters": {"properties": {"day": {"format": "date"}}}}}
    agent = Tolerances([Check("tool_calls", tools=tools)])
    assert agent.check("", tool_calls=[{"name": "ping", "arguments": {}}])
    assert (
        "such as 2024" in agent.check("", tool_calls=[{"name": "book", "arguments": {"day": "soon"}}]).reason
    )
    with pytest.raises(InputError, match='outside "properties"'):
        Check("tool_calls", tools={"book": {"day": {"type": "string"}}})
