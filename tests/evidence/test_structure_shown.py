"""Calls and JSON beside the reference's, as the terminal and the report show them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.console import Console

from calibrate import fit
from calibrate.evidence.structure import side_by_side
from calibrate.goldens import Row
from calibrate.labelling.row_text import row_parts
from calibrate.scorers.structure.fields import Fields

BOOK = {"name": "book", "arguments": {"city": "Faro", "cabin": "business"}}
MADE = [
    {"name": "seats", "arguments": {}, "result": "12 free"},
    BOOK | {"arguments": {"city": "Faro", "cabin": "economy"}},
]
AGENT = Row.from_dict({"input": "To Faro.", "output": "Booked.", "reference": [BOOK], "tool_calls": MADE})
VALUES = st.recursive(
    st.integers(0, 3) | st.sampled_from(["a", "b" * 70]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner, max_size=3),
)


def marked(lines, style="differs"):
    return [text for line in lines for own, text in line.pieces if own == style]


def test_only_a_rule_excuses_a_difference():
    blind = side_by_side(AGENT)
    assert (marked(blind.output), marked(blind.reference)) == (["seats", '"economy"'], ['"business"'])
    assert blind.differences == [
        ("book.cabin: economy, expected business", False),
        ("seats: extra call", False),
    ]
    assert marked(side_by_side(AGENT, Fields(allow={"seats": "extra"})).output, "excused") == ["seats"]


@given(VALUES, VALUES)
def test_json_is_marked_exactly_when_it_differs(got, expected):
    found = side_by_side(Row(json.dumps({"k": got}), reference=json.dumps({"k": expected})))
    assert (
        bool(marked(found.output) + marked(found.reference)) == bool(found.differences) == (got != expected)
    )


def test_a_mark_survives_in_a_record_too_long_to_show():
    record = {f"k{n}": n for n in range(2000)}
    found = side_by_side(Row(json.dumps(record | {"k1500": 0}), reference=json.dumps(record)))
    assert (len(found.output) < 400, marked(found.output)) == (True, ["0"])


def test_broken_json_is_shown_as_written_with_the_reason():
    found = side_by_side(Row('{"total": ', reference='{"total": 1}'))
    assert not found.is_whole_output
    assert "not valid JSON" in found.differences[0][0]


@pytest.mark.parametrize("text", ["Faro is sunny.", "Select a plan from the menu.", "[1] says so."])
def test_prose_has_no_structure(text):
    assert side_by_side(Row(text, reference=text)) is None


@pytest.mark.parametrize(("width", "is_beside"), [(100, True), (50, False)])
def test_the_terminal_has_two_columns_if_they_fit(width, is_beside):
    text = "\n".join(f"{title}\n{own.plain}" for title, own in row_parts(AGENT, Console(width=width), None))
    assert all(part in text for part in ("book.cabin: economy, expected business", "→ 12 free", "Booked."))
    assert ("│ seats" in text) == is_beside
    assert '"arguments"' not in text


def test_the_report_has_the_table_and_marks_a_misjudged_row(root, tmp_path):
    rows = [json.loads(line) for line in (root / "goldens/agent.jsonl").read_text().splitlines()]
    rows.append(rows[0] | {"id": "odd", "output": "No.", "label": "fail"})
    fit(rows, metrics=["fields"], probes=False).save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "refund.<wbr>amount</th><td>4 of 4 right</td>" in page
    assert '<mark class="excused">search_policy</mark>' in page
