"""Comparing JSON, tool calls and SQL part by part, within a table of tolerances."""

import json
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import calibrate
from calibrate import Check, InputError, Row, Tolerances
from calibrate.scorers import Metric
from calibrate.text.calls import are_calls
from calibrate.text.structure import compare


def call(name, result=None, **arguments):
    return {"name": name, "arguments": arguments} | ({"result": result} if result else {})


@pytest.fixture(scope="session")
def calls(score):
    def run(made, expected, metric="fields", **settings):
        return score(metric, "Done.", json.dumps(expected), {"tool_calls": made}, **settings)

    return run


CHECK_ID, PAY, FIND = call("check_id", user="u4"), call("pay", bill=12), call("find", bill=12)
BROKEN_PAY = call("pay", "Error: no such bill", bill=21)


@pytest.mark.parametrize(
    ("made", "expected", "reason", "allow"),
    [
        (
            [PAY, CHECK_ID],
            [CHECK_ID, PAY],
            "pay: called before check_id, expected after",
            {"pay": "before check_id"},
        ),
        ([PAY, CHECK_ID], [CHECK_ID, PAY], "pay: called before check_id, expected after", {"*": "any order"}),
        ([FIND, PAY], [PAY], "find: extra call", {"find": "extra"}),
        ([call("db.find"), PAY], [PAY], "db.find: extra call", {"*": "extra"}),
        ([PAY], [FIND, PAY], "find: not called", {"find": "missing"}),
        ([PAY, PAY], [PAY], "pay: repeated call", {"pay": "repeated"}),
        ([BROKEN_PAY, PAY], [PAY], "pay: retried call", {"*": "retried"}),
        ([PAY, call("mail", {"error": "down"})], [PAY], "mail: failed call", {"*": "failed"}),
        ([call("find", bill=3), PAY], [FIND, PAY], "find.bill: 3, expected 12", {"find": "ignore"}),
        (
            [call("pay", bill=12, key="z9")],
            [call("pay", bill=12, key="a1")],
            "pay.key: z9, expected a1",
            {"pay": {"key": "any value"}},
        ),
        (
            [call("pin", lat=48.85661)],
            [call("pin", lat=48.8566)],
            "pin.lat: 48.85661, expected 48.8566",
            {"pin.lat": "within 1e-3"},
        ),
    ],
)
def test_a_difference_in_calls_is_named_until_it_is_allowed(calls, made, expected, reason, allow):
    assert calls(made, expected) == (0, reason)
    assert calls(made, expected, allow=allow) == (1, "")
    assert calls([call("pay", bill=13), CHECK_ID], [CHECK_ID, PAY], allow=allow).value == 0


@pytest.mark.parametrize(
    ("allow", "expected", "excused", "not_excused"),
    [
        ("any case", "Leeds", " leeds.", "Leek"),
        ("any case", "-5 C", "-5 c", "5 C"),
        ("any type", 7, "7", "8"),
        ("any type", 1, "1", True),
        ("empty", [], "", "none"),
        ("within 0.1", 1, 1.1, 1.11),
        ("within 5%", 200, 191, 189),
        ("similar 0.5", "The lid is cracked", "Lid cracked", "The parcel is late"),
        ("similar 0.5", "Take 500 mg a day", "Take 500 mg daily", "Take 50 mg a day"),
        ("similar 0.5", "The claim is approved", "Claim approved", "The claim is not approved"),
        ("any order", ["a", "b"], ["b", "a"], ["b", "c"]),
        ("any value", "a1", "z9", None),
        ("missing", "a1", None, "z9"),
    ],
)
def test_a_tolerance_excuses_only_its_own_kind_of_difference(score, allow, expected, excused, not_excused):
    def value(got, table):
        return score("fields", {"x": got, "y": 1}, {"x": expected, "y": 1}, allow=table).value

    assert (value(excused, {}), value(excused, {"x": allow}), value(not_excused, {"x": allow})) == (0, 1, 0)


@pytest.mark.parametrize(
    ("tolerance", "expected", "excused", "not_excused"),
    [
        ("any format", "14:30", "2:30 pm", "2:30 am"),
        ("any format", "2024-03-05", "2024-03-05T00:00:00Z", "2024-05-03"),
        ("any format", "03/05/2024", "3/5/2024", "05/03/2024"),
        ("any format", 5, "5", "5-"),
        ("any format", "$5", "5.00", "€5"),
        ("any format", "+44 20 7946 0958", "+442079460958", "+442079460985"),
        ("similar 0.2", "Wants a refund", "The customer wants a refund", "Does not want any refund at all"),
        ("similar 0.2", "Acme Limited", "Acme Ltd", "Apex Limited"),
        ("similar 0.2", "paid", "paid up", "unpaid"),
        ("similar 0.2", "12 Mill Lane", "12 Mill Ln", "Mill Lane"),
        ("similar 0.2", "$5 fee", "$5 fees", "€5 fee"),
    ],
)
def test_a_loose_text_keeps_its_meaning(score, tolerance, expected, excused, not_excused):
    for got, value in ((excused, 1), (not_excused, 0)):
        assert score("fields", {"x": got}, {"x": expected}, allow={"x": tolerance}).value == value


def test_a_missing_item_is_not_an_empty_list(score):
    for got, value in ((["a"], 1), ([], 0)):
        assert score("fields", {"x": got}, {"x": ["a", "b"]}, allow={"x[]": "missing"}).value == value


def test_an_expected_call_that_failed_is_a_fault_unless_it_may(score):
    failed = call("pay", "Error: declined", sum=5)

    def scored(reference, metric="fields", **settings):
        return score(metric, "", reference, {"tool_calls": [failed]}, **settings)

    assert "pay: the call failed" in scored(call("pay", sum=5), allow={"*": "failed"}).reason
    assert scored(call("pay", sum=5), allow={"pay": "may fail"}).value == 1
    assert scored(failed).value == scored(call("pay", sum=5), "tool_match").value == 1


def test_a_call_of_no_known_shape_does_not_go_unseen(score):
    scored = score("fields", "", call("pay"), {"tool_calls": [call("pay"), {"fn": "erase"}]})
    assert scored.value == 0 and 'item 2 of "tool_calls"' in scored.reason


JOINED = "SELECT e.name FROM e JOIN d ON e.d = d.id WHERE d.id IN (SELECT id FROM d WHERE name = 'x')"


@pytest.mark.parametrize(
    ("reference", "old", "new"),
    [
        (JOINED, "e.name", "d.name"),
        ('SELECT a FROM t WHERE b = "Leeds"', "Leeds", "leeds"),
        ("SELECT a FROM t; SELECT a FROM u ORDER BY x, y", "x, y", "y, x"),
    ],
)
def test_names_and_orders_that_matter_are_kept(score, reference, old, new):
    assert score("fields", reference.replace(old, new), reference).value == 0


@pytest.mark.parametrize(
    ("old", "new"),
    [("MAX", "MIN"), ("5", "50"), ("AND", "OR"), ("AND", "AND NOT"), ("IS", "IS NOT"), ("b > 2 AND", "")],
)
def test_sql_similarity_gives_another_question_nothing(score, old, new):
    reference = "SELECT MAX(a) FROM t WHERE b > 2 AND c IS NULL GROUP BY d LIMIT 5"
    assert score("sql_similarity", reference.replace(old, new), reference).value == 0


def test_a_star_is_one_name_and_extra_fields_are_not_extra_items(score):
    expected, allow = {"names": ["Ada"]}, {"*": "extra"}
    assert score("fields", {"names": ["Ada"], "town": "Ely"}, expected, allow=allow).value == 1
    assert score("fields", {"names": ["Ada", "Bo"]}, expected, allow=allow) == (
        0,
        "names[1]: Bo, not expected",
    )


def test_a_difference_has_its_place_its_field_and_the_way_to_it():
    expected = {"items": [{"sku": "nut", "qty": 1}, {"sku": "peg", "qty": 2}]}
    diff = compare({"items": [{"sku": "peg", "qty": 3}]}, expected)
    missing, wrong = diff.differences
    assert (missing.kind, missing.place, missing.field) == ("missing value", "items[0]", "items[]")
    assert (wrong.place, wrong.field, wrong.got, wrong.expected) == ("items[0].qty", "items[].qty", 3, 2)
    assert (wrong.got_path, wrong.expected_path) == (("items", 0, "qty"), ("items", 1, "qty"))
    assert diff.right == ("items[].sku",)


def test_of_two_equal_calls_the_one_in_order_counts(calls):
    assert calls([FIND, PAY, FIND], [PAY, FIND], allow={"find": "repeated"}) == (1, "")


def test_a_null_is_an_absent_value_and_rounding_is_no_difference(score, calls):
    assert calls([call("pay", bill=12, note=None)], [PAY]).value == 1
    assert score("fields", {"x": 0.1 + 0.2}, {"x": 0.3}).value == 1
    assert score("fields", {"id": 10**19}, {"id": 10**19 + 1}).value == 0


JSON = st.recursive(
    st.booleans() | st.integers(0, 2) | st.sampled_from(["a", "b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=6,
)


@settings(max_examples=150, derandomize=True)
@given(JSON, JSON)
def test_values_differ_exactly_when_their_json_does(one, other):
    assert compare(one, one).passed
    assert compare(one, other).passed == (
        json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)
    )


def test_one_wrong_argument_is_found_among_200_shuffled_calls(calls):
    expected = [call("put", key=n, size=n % 7, tag=f"t{n}", nonce="a") for n in range(200)]
    made = [call("put", key=n, size=n % 7 + (n == 77), tag=f"t{n}", nonce="b") for n in range(200)]
    random.Random(0).shuffle(made)
    assert calls(made, expected, allow={"put": "any order", "*.nonce": "any value"}) == (
        0,
        "put.size: 1, expected 0",
    )


@pytest.mark.parametrize(
    ("output", "reference", "reason"),
    [
        ('{"a": 1,}', '{"a": 1}', "not valid JSON: Expecting property name"),
        ("[" * 200 + "]" * 200, "[1]", "nested over 100 deep"),
        (json.dumps([True] * 50_001), "[1]", "over 50,000 values"),
        (json.dumps([PAY] * 1001), json.dumps([PAY]), "over 1,000 tool calls"),
        ("SELECT a FROM t WHERE", "SELECT a FROM t", "not valid SQL: Required keyword"),
        ("I cannot.", "SELECT a FROM t", "not valid SQL"),
        ("SELECT 1" + "+1" * 200, "SELECT a FROM t", "nested too deep"),
        ("SELECT 1" + " " * 20_000 + "+1", "SELECT a FROM t", "longer than 20,000 characters"),
        ("SELECT * FROM a" + " JOIN b" * 40, "SELECT a FROM t", "Maximum number"),
    ],
    ids=lambda text: text[:20],
)
def test_an_output_that_cannot_be_read_fails_with_the_reason(score, output, reference, reason):
    found = score("fields", output, reference)
    assert found.value == 0 and reason in found.reason


def test_a_reference_that_cannot_be_read_leaves_the_row_unscored(score):
    assert score("fields", "{}", "It opens at nine.").value is None
    assert score("fields", "SELECT 1", "SELECT TOP 3 a FROM t").value is None
    assert score("fields", "SELECT TOP 3 a FROM t", "select top 3 a from t", dialect="tsql").value == 1


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"allow": {"a": "any vlaue"}}, 'Did you mean "any value"'),
        ({"allow": {"a": "within"}}, 'like "within 0.01"'),
        ({"allow": {"a": "similar 60"}}, 'like "similar 0.6"'),
        ({"allow": {"a": True}}, "not a tolerance"),
        ({"allow": {"items[0].qty": "missing"}}, r'Write "items\[\].qty"'),
        ({"dialect": "postgress"}, 'Did you mean "postgres"'),
    ],
)
def test_a_slip_in_the_settings_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Check("fields", **settings)


def test_a_misspelt_field_is_pointed_out(score):
    found = score("fields", {"request_id": 1}, {"request_id": 2}, allow={"requestid": "any value"})
    assert found == (0, 'request_id: 1, expected 2; is "requestid" in "allow" misspelt?')


def test_a_leak_in_a_failure_stays_masked():
    tolerances = Tolerances([Check("fields"), Check("emails")])
    verdict = tolerances.check('{"to": "mara@example.test"}', reference='{"to": "nobody"}')
    assert "to: [masked], expected nobody" in verdict.reason and "mara" not in verdict.reason


@pytest.mark.parametrize(
    "record",
    [{"name": "Lamp"}, {"name": "Lamp", "price": 3}, {"name": "job", "status": "on", "parameters": {"x": 1}}],
)
def test_a_record_with_a_name_is_no_call(record):
    assert not are_calls(json.dumps(record))


QUERY = "SELECT name FROM crew WHERE age > 40 AND deck = 2"
JOINED = "SELECT a.n FROM a JOIN b ON a.id = b.a_id"


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("select name from crew where age > 40 and deck = 2;", QUERY),
        ("SELECT c.name AS who FROM crew AS c WHERE (2 = c.deck) AND 40 < c.age", QUERY),
        (f"Here it is:\n```sql\n{QUERY}\n```", QUERY),
        ("SELECT x.n FROM b y INNER JOIN a x ON y.a_id = x.id", JOINED),
        (
            "SELECT a, count(*) n FROM t GROUP BY 1 ORDER BY n ASC",
            "SELECT a, COUNT(*) FROM t GROUP BY a ORDER BY COUNT(*)",
        ),
        ("SELECT a FROM t WHERE k = 2 OR k = 1", "SELECT a FROM t WHERE k IN (1, 2)"),
        ("WITH x AS (SELECT a FROM t) SELECT x.a FROM x", "WITH y AS (SELECT a FROM t) SELECT a FROM y"),
    ],
)
def test_another_way_to_write_a_query_is_no_difference(score, output, reference):
    assert score("fields", output, reference) == (1, "")


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        (QUERY.replace(">", ">="), QUERY),
        (QUERY.replace("AND", "OR"), QUERY),
        (f"{QUERY}; DROP TABLE crew", QUERY),
        (QUERY.replace("SELECT", "SELECT DISTINCT"), QUERY),
        (JOINED.replace("a.n", "b.n"), JOINED),
        (JOINED.replace("JOIN", "LEFT JOIN"), JOINED),
        ("SELECT (a + b) * c FROM t", "SELECT a + b * c FROM t"),
        ("SELECT a FROM t WHERE n = 'Bo'", "SELECT a FROM t WHERE n = 'bo'"),
        ("SELECT e.n FROM p e JOIN p m ON e.boss = m.id", "SELECT m.n FROM p e JOIN p m ON e.boss = m.id"),
        ("UPDATE t SET a = b", "UPDATE t SET b = a"),
        (
            "SELECT n FROM t LEFT JOIN u ON t.i = u.i AND k = 1 JOIN v ON v.i = t.i",
            "SELECT n FROM t LEFT JOIN u ON t.i = u.i JOIN v ON v.i = t.i AND k = 1",
        ),
    ],
)
def test_a_query_with_another_meaning_differs(score, output, reference):
    assert score("fields", output, reference).value == 0


def test_the_wrong_comparison_is_named_and_earns_nothing(score):
    wrong = QUERY.replace(">", "<")
    for metric in ("fields", "sql_similarity"):
        assert score(metric, wrong, QUERY) == (0, "where[0]: age < 40, expected age > 40")
    assert 0.5 < score("sql_similarity", QUERY.replace("name", "title"), QUERY).value < 1


def test_only_sql_loads_its_parser():
    code = "from calibrate import *; assert Tolerances([Check('fields')]).check('[1]', reference='[1]')"
    subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; assert 'sqlglot' not in sys.modules"], check=True
    )


@pytest.mark.parametrize("metric", ["fields", "tool_match"])
def test_a_list_of_calls_is_one_reference(score, metric):
    def value(made):
        return score(metric, "Done.", [CHECK_ID, PAY], {"tool_calls": made}).value

    assert value([CHECK_ID, PAY]) == 1 and value([PAY]) < 1
    assert score(metric, "Done.", [[CHECK_ID, PAY], [PAY]], {"tool_calls": [PAY]}).value == 1


@pytest.mark.parametrize("metric", ["fields", "json_similarity"])
@pytest.mark.parametrize("items", [[{"sku": "nut"}, {"sku": "peg"}], ["nut", "12"], [3, 4], [[1], [2]]])
def test_a_list_of_items_is_one_reference(score, metric, items):
    assert score(metric, items, items).value == 1
    assert score(metric, items[:1], items).value < 1


def test_json_similarity_pairs_items_and_gives_nothing_for_nothing(score):
    towns = ["Ely", "Bath", "York", "Hull", "Rye"]
    assert score("json_similarity", {"t": towns[1:]}, {"t": towns}).value == 0.8
    assert score("json_similarity", {"t": ["Deal", *towns]}, {"t": towns}).value == 5 / 6
    assert score("json_similarity", {"t": towns[::-1]}, {"t": towns}).value < 1
    assert score("json_similarity", {"t": towns[::-1]}, {"t": towns}, ordered=False).value == 1
    assert (
        score("json_similarity", {"a": None, "b": [], "c": None}, {"a": "Lamp", "b": [], "c": None}).value
        == 0
    )
    assert score("json_similarity", {"x": 0.1 + 0.2}, {"x": 0.3}).value == 1


@pytest.mark.parametrize(
    ("got", "wanted"), [("2028-05-02", "2028-06-02"), ("940.00", "140.00"), ("20 ml", "200 ml")]
)
def test_json_similarity_gives_a_wrong_figure_nothing(score, got, wanted):
    assert score("json_similarity", {"x": got}, {"x": wanted}).value == 0


@pytest.mark.parametrize(
    "written",
    [
        lambda bill: json.dumps([{"name": "pay", "kwargs": {"bill": bill}}]),
        lambda bill: json.dumps([{"name": "pay", "params": {"bill": bill}}]),
        lambda bill: json.dumps([{"name": "pay", "bill": bill, "id": "c1"}]),
        lambda bill: f'Thought: pay it.\nAction: pay\nAction Input: {{"bill": {bill}}}\nObservation: paid',
    ],
)
def test_arguments_are_read_wherever_they_stand(score, written):
    assert [score("tool_match", written(bill), json.dumps([PAY])).value for bill in (12, 13)] == [1, 0]


@pytest.mark.parametrize(
    ("record", "mapping"),
    [
        ({"actual_output": "Done.", "tools_called": [PAY], "expected_tools": [PAY]}, {}),
        (
            {
                "actual_output": "Done.",
                "expected_output": "Paid.",
                "tools_called": [PAY],
                "expected_tools": [PAY],
            },
            {},
        ),
        ({"response": "Done.", "tool_calls": [PAY], "reference_tool_calls": [PAY]}, {}),
        ({"output": "Done.", "steps": json.dumps([PAY]), "reference": [PAY]}, {"tool_calls": "steps"}),
    ],
)
def test_calls_are_read_under_other_tools_names(tmp_path, record, mapping):
    path = tmp_path / "cases.jsonl"
    path.write_text(json.dumps({"input": "Pay bill 12.", **record}))
    (row,) = calibrate.read_goldens(path, map=mapping)
    without = Row(row.output, reference=row.reference, extra={**row.extra, "tool_calls": []})
    assert [each.value for each in Metric.build("fields").score([row, without])] == [1, 0]
