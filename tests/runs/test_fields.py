"""The table by field or tool, in `check`."""

import json

import pytest

from calibrate import Check, Tolerances
from calibrate.tolerances.fields import MAX_FIELDS, FieldTable

RECEIPTS = [
    {
        "id": f"r{n}",
        "reference": {"total": n, "currency": "GBP", "items": [{"sku": "a"}]},
        "output": {"total": n, "currency": "USD" if n else "GBP", "items": [{"sku": "a"}] * (1 + (n == 2))},
    }
    for n in range(6)
]


@pytest.fixture
def check(cli, jsonl, tmp_path):
    def run(checks, rows, *flags, status=1):
        Tolerances(checks).save(tmp_path / "checks.toml")
        return cli("check", "checks.toml", jsonl(rows), *flags, status=status)

    return run


@pytest.mark.parametrize("scorer", [Check("json_similarity", min=1), Check("fields")], ids=repr)
def test_it_says_how_often_each_field_is_right(check, scorer, tmp_path):
    said = check(
        [scorer], [*RECEIPTS, RECEIPTS[0] | {"id": "cut", "output": '{"total":'}], "--markdown", "out.md"
    )
    for line in (
        "currency: 1 of 6 right",
        "items[]: 5 of 6 right",
        "(syntax): 6 of 7 right",
        "2 always right",
    ):
        assert line in said.stdout
    assert "| `currency` | 1 of 6 right |" in (tmp_path / "out.md").read_text()


def test_each_line_of_json_has_its_fields(check):
    lines = check([Check("fields", allow={"currency": "any value"})], RECEIPTS, "--json").stdout.splitlines()
    fields = {"total": "right", "items[].sku": "right", "currency": "excused", "items[]": "wrong"}
    assert json.loads(lines[2])["fields"] == fields


def test_what_a_metric_ignores_is_not_wrong(check):
    row = {
        "reference": [{"name": "pay", "arguments": {"sum": 5}}],
        "output": {"name": "pay", "arguments": {"sum": 6}},
    }
    assert "pay.sum: 1 of 1 excused" in check([Check("tool_match", arguments=False)], [row], status=0).stdout


def test_a_key_is_masked_and_kept_out_as_other_text_is(check):
    rows = [{"reference": {"owed": {}}, "output": {"owed": {"kim@example.org": 3}}}]
    checks = [Check("fields"), Check("emails")]
    said = check(checks, rows).stdout
    assert "[masked]: 0 of 1 right" in said
    assert "kim@" not in said + check(checks, rows, "--json").stdout
    assert "owed" not in check(checks, rows, "--no-text").stdout


def test_keys_without_end_take_bounded_memory_and_hide_no_fault():
    table = FieldTable({f"users.{n}.age": "right"} for n in range(3 * MAX_FIELDS))
    table.add({"total": "wrong"})
    assert len(table.fields) <= MAX_FIELDS
    assert table.counts("total")["wrong"] == 1
