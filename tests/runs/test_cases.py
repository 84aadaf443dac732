import sys

import pytest

from calibrate import Check, Row, Tolerances
from calibrate.runs.cases import fields_read, without_unread
from calibrate.testing import golden_cases, input_cases, outputs

GOLDEN = {"input": "Book it.", "output": "Booked.", "label": "pass", "seats": ["4A"], "plan": "gold", "ms": 3}


@pytest.fixture
def rule(tmp_path, monkeypatch):
    """A check from the source of `rule`."""
    monkeypatch.syspath_prepend(tmp_path)

    def build(source):
        (tmp_path / "seat_rules.py").write_text(source)
        return Tolerances([Check("seat_rules:rule", min=1)])

    yield build
    sys.modules.pop("seat_rules", None)


@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("def rule(row): return len(row.output)", set()),
        (
            "def rule(r): return r.extra['Seats'] and r.extra.get('a', 1) and 'b' in r.extra",
            {"seats", "a", "b"},
        ),
        ("def rule(row, key='a'): return row.extra[key]", None),
        ("def rule(row): return len(row.extra)", None),
        ("def rule(row): return row.to_dict()['a']", None),
        ("def rule(row): return helper(row)", None),
        ("@wrapped\ndef rule(row): return 1", None),
        ("def rule(row): return 1\nrule = wrapped(rule)", None),
        ("from elsewhere import rule", None),
    ],
)
def test_a_functions_fields_are_narrowed_only_when_its_source_shows_them(rule, source, read):
    assert fields_read(rule(source)) == (None if read is None else read | {"history"})


def test_unread_fields_are_left_out(jsonl):
    tolerances = Tolerances([Check("column:MS", max=5), Check("cited_ids", field="docs")])
    extra = {"ms": 3, "docs": ["a"], "history": ["Hi"], "user": "kim", "tool_calls": [], "sample": 2}
    kept = without_unread(Row("x", extra=extra), fields_read(tolerances)).extra
    assert list(kept) == ["ms", "docs", "history", "sample"]
    (case,) = golden_cases(tolerances, jsonl([{"input": "q", "output": "x", **extra}]))
    assert case.fields == case.asked == {"input": "q", "docs": ["a"], "history": ["Hi"]}


CLASS = """
from calibrate.scorers import RowScorer, Score
class rule(RowScorer):
    def score_row(self, row):
        return Score(len(row.extra.get("seats", [])))
"""


@pytest.mark.parametrize(
    "source",
    [
        "def rule(row): return len(row.extra['seats'])",
        "def rule(row): return len(row.extra.get('seats', []))",
        "def rule(row): return 'seats' in row.extra and len(row.extra['seats'])",
        CLASS,
    ],
)
def test_a_new_output_has_a_golden_field_only_if_the_model_took_or_gave_it(rule, jsonl, source):
    tolerances = rule(source)
    cases = input_cases(tolerances, jsonl([GOLDEN]))

    def judged(model):
        (verdict,) = tolerances.check_many(outputs(model, cases))
        return verdict

    silent = judged(lambda question: "Booked.")
    assert silent.passed is None and 'only the golden output has "seats"' in silent.reason
    assert not {"seats", "plan", "ms"} & silent.row.extra.keys()
    assert judged(lambda question: {"output": "No.", "seats": []}).passed is False
    assert judged(lambda question: {"output": "Booked.", "seats": ["9C"]}).passed
    assert judged(lambda question, seats: "Booked.").passed


def test_the_fields_of_a_row_with_no_output_are_the_inputs(rule, jsonl):
    tolerances = rule("def rule(row): return row.extra['plan'] in row.output")
    cases = input_cases(tolerances, jsonl([{"input": "Which plan?", "plan": "gold"}]))
    assert all(tolerances.check_many(outputs(lambda question: "The gold one.", cases)))


def test_retrieved_ids_go_with_the_context_that_they_name(jsonl):
    tolerances = Tolerances([Check("cited_ids")])
    cases = input_cases(tolerances, jsonl([GOLDEN | {"context": "Old.", "retrieved_ids": ["7"]}]))
    assert all(tolerances.check_many(outputs(lambda question: "Yes [7].", cases)))
    fresh = outputs(lambda question: {"output": "Yes [7].", "context": ["New."]}, cases)
    assert [verdict.passed for verdict in tolerances.check_many(fresh)] == [False]
