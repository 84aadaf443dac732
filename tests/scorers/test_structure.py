import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate import Check, InputError, Tolerances

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.sampled_from(["```", "}", '"[']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text(max_size=4), VALUES, min_size=1, max_size=3)


@pytest.mark.parametrize(
    ("output", "strict", "extracted", "reason"),
    [
        (' {"a": 1}\n', 1, 1, ""),
        ('```json\n{"a": 1}\n```', 0, 1, "code fence"),
        ('```json {"a": 1}```', 0, 1, "code fence"),
        ('{"a": "```json\\n{oops\\n```"}', 1, 1, ""),
        ('{"a": NaN}', 0, 0, "NaN is not a JSON value"),
        ("-Infinity", 0, 0, "Infinity"),
        ('Here it is [1]: {"a": "}"}. Enjoy {name}!', 0, 1, "line 1, column 1"),
        ('{"a": 1,}', 0, 0, "line 1, column"),
        ('{"a": {"b": 1}, "c": ', 0, 0, "at the end"),
        ('Sure: {"a": oops, "b": {"c": 1}}', 0, 0, "not valid JSON"),
        ("Sure: {'a': [1, 2]}", 0, 0, "not valid JSON"),
        ("As shown in [1].", 0, 0, "not valid JSON"),
        ("The primes are [2, 3, 5].", 0, 1, "not valid JSON"),
        ("", 0, 0, "empty"),
        pytest.param("9" * 5000, 1, 1, "", id="long number"),
        pytest.param("[" * 200 + "]" * 200, 0, 0, "nested over 100", id="deep"),
    ],
)
def test_json_is_strict_unless_asked_to_extract(score, output, strict, extracted, reason):
    assert score("json", output).value == strict
    assert reason in score("json", output).reason
    assert score("json", output, extract=True).value == extracted


@given(
    OBJECTS,
    st.sampled_from(["%s", "Sure! %s Anything else?", "```json\n%s\n```"]),
    st.sampled_from([None, 2]),
)
def test_an_object_is_found_whole_wherever_it_stands(score, value, frame, indent):
    output = frame % json.dumps(value, indent=indent)
    assert score("json_similarity", output, json.dumps(value), extract=True, exact=True).value == 1
    cut = frame % json.dumps(value, indent=indent)[:-1]
    assert score("json", cut, extract=True).value == 0


def test_json_keys(score):
    output = '{"id": null, "a.b": 1, "items": [{"price": 1, "name": "x"}, {"name": "y"}]}'
    assert score("json_keys", output, keys=["id", "a.b", "items[*].name", "$.items[0].price"]).value == 1
    missing = score("json_keys", output, keys=["id", "total", "items[*].price", "items[2]"])
    assert missing == (0, 'the JSON lacks "total", "items[*].price", "items[2]"')
    assert score("json_keys", '"id"', keys=["id"]).value == 0
    assert score("json_keys", '["id"]', keys=["id"]).value == 0


ORDER = {
    "type": "object",
    "required": ["id"],
    "properties": {"id": {"pattern": "^A"}, "items": {"items": {"$ref": "#/$defs/count"}}},
    "$defs": {"count": {"type": "integer"}},
}


@pytest.mark.parametrize("schema", [ORDER, json.dumps(ORDER)])
def test_json_schema_names_each_fault(score, schema):
    assert score("json_schema", '{"id": "A1", "items": [1]}', schema=schema).value == 1
    assert score("json_schema", '{"id": "B1"}', schema=schema) == (0, 'at id, "B1" does not match ^A')
    value, reason = score("json_schema", '{"items": [1, "two"]}', schema=schema)
    assert value == 0
    assert (
        "'id' is a required property" in reason and "at items[1], \"two\" is not of type 'integer'" in reason
    )


def test_a_schema_fetches_nothing(server, tmp_path):
    (tmp_path / "other.json").write_text("{}")
    for target in (f"{server.url}/schema.json", (tmp_path / "other.json").as_uri(), "#/$defs/absent"):
        with pytest.raises(InputError, match="not part of it"):
            Check("json_schema", schema={"properties": {"a": {"$ref": target}}})
    assert not server.requests


@pytest.mark.parametrize("schema", [{"type": "text"}, "order.schema.json", "[]", {"$schema": 7}])
def test_a_bad_schema_is_refused(schema):
    with pytest.raises(InputError, match="the schema"):
        Check("json_schema", schema=schema)


def test_a_schema_keeps_its_draft_and_cannot_hang(score):
    old = {"$schema": "http://json-schema.org/draft-04/schema#", "maximum": 5, "exclusiveMaximum": True}
    assert [score("json_schema", text, schema=old).value for text in "45"] == [1, 0]
    assert score("json_schema", f'"{"a" * 60}!"', schema={"pattern": "^(a|aa)+$"}).value is None


def test_json_similarity_goes_field_by_field(score):
    reference = '{"city": "Lisbon", "open": true, "floors": [1, 2]}'
    assert score("json_similarity", '{"floors": [1.0, 2], "open": true, "city": "lisbon"}', reference) == (
        1,
        "",
    )
    value, reason = score(
        "json_similarity", '{"city": "Lisboa", "open": 1, "floors": [1], "x": 0}', reference
    )
    assert value == pytest.approx((5 / 6 + 0 + 1 + 0 + 0) / 5)
    for note in ("open: 1, expected true", "floors[1]: missing, expected 2", "x: 0, not expected"):
        assert note in reason
    assert score("json_similarity", '{"city": "Lisboa"}', '{"city": "Lisbon"}', exact=True).value == 0
    assert score("json_similarity", "Lisbon", reference).value == 0
    assert score("json_similarity", reference, "Lisbon").value is None


def test_any_metric_reads_a_path(score):
    output = '{"answer": {"text": "It opens at nine"}, "tags": ["a", "b"], "n": 41.5}'
    assert score("words", output, path="answer.text").value == 4
    assert score("equals", output, path="tags[-1]", text="b").value == 1
    assert score("number_error", output, '{"n": 42, "other": 7}', path="$.n").value == 0.5
    assert score("tfidf", output, "It opens at nine", path="answer.text").value == 1
    assert score("words", output, path="reply") == (None, "the JSON has nothing at reply")


@pytest.mark.parametrize("output", ['{"other": "fine"}', "fine"])
def test_an_output_without_the_path_fails_a_fixed_check(output):
    tolerances = Tolerances([Check("banned", phrases=["lol"], path="reply")])
    assert tolerances.check('{"reply": "fine", "other": "lol"}').passed is True
    with pytest.raises(AssertionError, match="banned found nothing to check"):
        tolerances.assert_passes(output)


@pytest.mark.parametrize(
    ("output", "settings", "reason"),
    [
        ('\n<?xml version="1.0"?><a><b x="1"/></a>', {}, ""),
        ("<a><b></a>", {}, "mismatched tag"),
        ("<a>R&D</a>", {}, "not well-formed"),
        ("<a/><b/>", {}, "junk"),
        ("<b/>", {"root": "a"}, "must be <a>"),
        ('<a xmlns="urn:x"/>', {"root": "a"}, ""),
        ("```xml\n<a/>\n```", {}, "code fence"),
        ("```xml\n<a/>\n```", {"extract": True}, ""),
        ("Here: <a>1</a>.", {"extract": True}, ""),
        ("No tags.", {"extract": True}, "not well-formed"),
        ('<!DOCTYPE a [<!ENTITY b "bb">]><a>&b;</a>', {}, "entities"),
    ],
)
def test_xml(score, output, settings, reason):
    found = score("xml", output, **settings)
    assert found.value == (not reason) and reason in found.reason


@pytest.mark.parametrize(
    ("output", "settings", "reason"),
    [
        ('a,b\r\n1,"x,\ny"\r\n\r\n', {}, ""),
        ("a,b\n1,2\n3", {}, "line 3 has 1 field, and the first has 2"),
        ('a,b\n1,"x', {}, "unexpected end"),
        ("Just a sentence.", {}, "has no ','"),
        ("a;b\n1;2", {"delimiter": ";"}, ""),
        ("a, b\n1, 2", {"columns": ["a", "b"]}, ""),
        ("b,a\n1,2", {"columns": ["a", "b"]}, "the header must be"),
        ("```csv\na,b\n1,2\n```", {}, "code fence"),
        ("Here, then:\n```csv\na,b\n1,2\n```", {"extract": True}, ""),
        ("", {}, "empty"),
    ],
)
def test_csv(score, output, settings, reason):
    found = score("csv", output, **settings)
    assert found.value == (not reason) and reason in found.reason


def test_a_draft_in_a_models_thoughts_is_not_its_answer(score):
    output = '<think>Perhaps {"draft": "a much longer one"}?</think>\n{"final": 1}'
    assert score("json_keys", output, keys=["final"], extract=True).value == 1
    assert score("json", '<think>{"a": 1}</think>I cannot.', extract=True).value == 0
    for name, answer in {"json": "{}", "xml": "<a/>", "csv": "a,b\n1,2", "python": "x = 1"}.items():
        assert score(name, f"<think>\nHmm.\n</think>\n{answer}", extract=True).value == 1
        assert score(name, f"<think>\nHmm.\n</think>\n{answer}").value == 0


def test_a_sentence_with_a_comma_is_not_csv(score):
    assert "is a sentence" in score("csv", "Sorry, I can't help with that.").reason
    assert score("csv", "Sure, here it is:\nname,age\nAnn,3").value == 0
    assert score("csv", "name, remark\nAnn, Likes tea.").value == 1
    assert score("csv", "Ann,Likes tea.").value == 1
