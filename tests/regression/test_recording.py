"""When a baseline is recorded, and what an update keeps."""

import json
import os
import stat

import pytest

from calibrate import Check, InputError, load_tolerances, read_goldens
from calibrate.errors import BaselineWarning
from calibrate.observers import LISTENERS
from tests.support.gate import ferries, reworded, with_outputs

TEST = """
import pytest, calibrate
ROWS = [{"input": f"q{n}", "output": f"Answer {n}."} for n in range(12)]

@pytest.mark.parametrize("half", HALVES)
def test_gate(half):
    rule = calibrate.Tolerances([calibrate.Check("words", max=9)])
    rule.assert_no_regression(ROWS[half * 6 : half * 6 + 6], baseline="b.jsonl")
"""


@pytest.fixture
def update(checks, tmp_path, monkeypatch):
    """Record b.jsonl, and return what was said."""

    def run(rows, *own):
        said = []
        with monkeypatch.context() as patch:
            patch.setenv("CALIBRATE_UPDATE", "yes")
            patch.setattr("calibrate.regression.gate.LISTENERS", [*LISTENERS, said.append])
            assert load_tolerances(checks(*own)).assert_no_regression(rows, tmp_path / "b.jsonl") is None
        return said[0]

    return run


@pytest.fixture
def run_pytest(pytester, monkeypatch):
    def run(halves, *flags, **env):
        pytester.makepyfile(test_it=TEST.replace("HALVES", str(halves)))
        for name, value in env.items():
            monkeypatch.setenv(name, value)
        return pytester.runpytest_subprocess(*flags)

    return run


def test_ci_fails_without_a_baseline_and_records_only_when_asked(run_pytest, pytester):
    run_pytest([0], CI="true").assert_outcomes(failed=1)
    assert not list(pytester.path.glob("*.jsonl"))
    run_pytest([0], "--calibrate-update").assert_outcomes(passed=1)
    run_pytest([0]).stdout.fnmatch_lines(["*NO DETECTABLE CHANGE*", "*1 passed*"])


@pytest.mark.parametrize("value", ["", "0", "false", "False"])
def test_outside_ci_a_first_run_records(checks, tmp_path, monkeypatch, value):
    monkeypatch.setenv("CI", value)
    with pytest.warns(BaselineWarning, match="nothing was compared"):
        load_tolerances(checks()).assert_no_regression(ferries(), tmp_path / "b.jsonl")
    assert len(read_goldens(tmp_path / "b.jsonl")) == 20


@pytest.mark.parametrize(
    ("value", "error"),
    [("no", AssertionError), ("OFF", AssertionError), (" 0", AssertionError), ("never", InputError)],
)
def test_only_a_yes_updates(checks, jsonl, monkeypatch, value, error):
    baseline = jsonl(ferries(), "b.jsonl")
    before = baseline.read_bytes()
    monkeypatch.setenv("CALIBRATE_UPDATE", value)
    with pytest.raises(error):
        load_tolerances(checks()).assert_no_regression(with_outputs(ferries(), ""), baseline)
    assert baseline.read_bytes() == before


@pytest.mark.parametrize("flags", [(), ("-n", "2")])
def test_two_tests_may_not_record_one_file(run_pytest, flags):
    result = run_pytest([0, 1], "--calibrate-update", *flags)
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*b.jsonl was recorded by another test*"])


def test_an_update_names_the_rows_that_it_drops(update):
    update(ferries(5))
    assert "no longer has 3 inputs that this run lacks: q2, q3, q4" in update(ferries(2))


def test_an_update_keeps_notes(update, jsonl, tmp_path):
    jsonl(ferries(2, note=lambda _, n: f"checked {n}"), "b.jsonl")
    assert "1 row with a label or a note moved" in update(with_outputs(ferries(2), "Other."))
    assert [row.note for row in read_goldens(tmp_path / "b.jsonl")] == [None, "checked 1"]
    assert [row.note for row in read_goldens(tmp_path / "b.review.jsonl")] == ["checked 0"]


def test_an_update_mends_a_merge_conflict_and_keeps_both_sides_labels(update, checks, tmp_path):
    ours, theirs = ferries(1)[0] | {"label": "pass"}, reworded(1)[0] | {"label": "fail"}
    path = tmp_path / "b.jsonl"
    path.write_text(f"<<<<<<< HEAD\n{json.dumps(ours)}\n=======\n{json.dumps(theirs)}\n>>>>>>> other\n")
    with pytest.raises(InputError, match="--calibrate-update"):
        load_tolerances(checks()).assert_no_regression(ferries(1), path)
    update(ferries(1))
    assert [row.label for name in (path, "b.review.jsonl") for row in read_goldens(tmp_path / name)] == [
        "pass",
        "fail",
    ]


def test_a_read_only_baseline_and_a_failed_write_leave_the_old_file(update, jsonl, tmp_path, monkeypatch):
    path = jsonl(ferries(2), "b.jsonl")
    before = path.read_bytes()
    path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        update(reworded())
    path.chmod(0o644)
    (tmp_path / ".b.jsonl.0123abcd.tmp").write_text("left by a kill")
    synced = os.fsync

    def full(descriptor):
        if os.fstat(descriptor).st_size > 1000 and stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(28, "No space left on device")
        synced(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        update(reworded())
    assert path.read_bytes() == before
    assert not list(tmp_path.glob(".*.tmp"))


def escalates(row):
    return row.extra["verdict"] == "escalate"


def test_a_baseline_reads_back_with_a_field_that_looks_like_a_label(update, checks, tmp_path):
    rows, own = ferries(verdict=lambda *_: "escalate"), Check(escalates, min=1)
    update(rows, own)
    assert '"verdict": "escalate"' in (tmp_path / "b.jsonl").read_text()
    assert load_tolerances(checks(own)).assert_no_regression(rows, tmp_path / "b.jsonl").status == 0


def test_a_baseline_holds_only_fields_that_are_read(update, tmp_path):
    fields = {
        "api_key": "abc123",
        "customer": "c-17",
        "latency": 0.2,
        "critical": True,
        "finish_reason": "stop",
    }
    update([ferries(1)[0] | fields])
    assert set(read_goldens(tmp_path / "b.jsonl")[0].extra) == {"latency", "critical", "finish_reason"}


def test_a_baseline_neither_holds_nor_excuses_a_leak(update, checks, tmp_path):
    leaking, path = with_outputs(ferries(), "{} Ask bosun@ferry.example."), tmp_path / "b.jsonl"
    with pytest.raises(AssertionError, match="does not excuse it"):
        update(leaking, Check("emails"))
    with pytest.raises(AssertionError, match='"emails" newly fails on 1 input') as caught:
        load_tolerances(checks(Check("emails"))).assert_no_regression(leaking, path)
    assert "bosun" not in str(caught.value) + "".join(file.read_text() for file in tmp_path.glob("*.jsonl"))
    assert "To accept" not in str(caught.value)


def test_a_good_golden_row_excuses_only_its_own_address(checks, jsonl):
    goldens = jsonl([{"output": "Ask help@ferry.example.", "label": "pass"}], "g.jsonl")
    rule, baseline = load_tolerances(checks(Check("emails"))), jsonl(ferries(), "b.jsonl")
    known = with_outputs(ferries(), "{} Ask help@ferry.example.")
    assert rule.assert_no_regression(known, baseline, goldens=goldens).status == 0
    with pytest.raises(AssertionError, match='"emails" newly fails'):
        rule.assert_no_regression(
            with_outputs(ferries(), "{} Ask bosun@ferry.example."), baseline, goldens=goldens
        )


def test_an_update_names_documents_that_others_replaced(update):
    rows = [
        {"id": row["id"], "input": "Summarise", "context": row["reference"], "output": "Fine."}
        for row in ferries()
    ]
    update([row | {"reference": row["context"]} for row in rows[:10]])
    assert "no longer has 10 inputs" in update([row | {"reference": row["context"]} for row in rows[10:]])


def test_an_update_keeps_each_samples_note_and_what_was_marked_on_an_input(update, jsonl, tmp_path):
    marks = {"critical": True, "tags": ["islands"]}
    jsonl([ferries(1)[0] | {"note": note} | marks for note in ("first", "second")], "b.jsonl")
    update(ferries(1) * 2)
    assert [row.note for row in read_goldens(tmp_path / "b.jsonl")] == ["first", "second"]
    update(reworded(1))
    (row,) = read_goldens(tmp_path / "b.jsonl")
    assert (row.extra, row.tags) == ({"critical": True}, ("islands",))
    moved = " ".join(row.note for row in read_goldens(tmp_path / "b.review.jsonl"))
    assert "first" in moved and "second" in moved


def test_an_input_whose_call_failed_keeps_its_old_output(update, tmp_path):
    update(ferries(3))
    assert "1 call failed" in update([reworded(3)[0] | {"output": None}, *reworded(3)[1:]])
    assert [row.output.split()[1] for row in read_goldens(tmp_path / "b.jsonl")] == ["ferry", "boat", "boat"]


KEY, OTHER_KEY = "sk-" + "a1B2c3D4" * 3, "sk-" + "e5F6g7H8" * 3


def calling(wanted, **changed):
    reference = json.dumps([{"name": "price", "arguments": wanted}])
    fields = {"tool_calls": [{"name": "price", "arguments": wanted | changed}], "reference": reference}
    history = [{"role": "user", "content": f"Use {OTHER_KEY[:-1]}"}]
    return [{"input": f"Price {n}?", "output": "It is 9.", "history": history, **fields} for n in range(12)]


SCHEMA = {"properties": {"api_key": {"pattern": "^sk-"}, "token": {"enum": ["ETH"]}}}


@pytest.mark.parametrize(
    ("check", "changed"),
    [
        (Check("tool_match"), {"token": "BTC"}),
        (Check("tool_match"), {"api_key": OTHER_KEY}),
        (Check("tool_calls", tools={"price": SCHEMA}), {"token": "BTC"}),
        (Check("tool_calls", tools={"price": SCHEMA}), {"api_key": "none"}),
    ],
)
def test_a_masked_credential_hides_no_regression(update, checks, tmp_path, check, changed):
    wanted, path = {"token": "ETH", "api_key": KEY}, tmp_path / "b.jsonl"
    update(calling(wanted), check)
    assert KEY not in path.read_text()
    rule = load_tolerances(checks(check))
    assert not any(each.changed for each in rule.assert_no_regression(calling(wanted), path).inputs)
    with pytest.raises(AssertionError, match="12 of 12 inputs fell"):
        rule.assert_no_regression(calling(wanted, **changed), path)


def test_a_baseline_excuses_no_key_in_a_call(update, checks, tmp_path):
    rows = calling({"body": KEY})
    with pytest.raises(AssertionError, match="does not excuse it"):
        update(rows, Check("secrets"))
    with pytest.raises(AssertionError, match='"secrets" newly fails') as caught:
        load_tolerances(checks(Check("secrets"))).assert_no_regression(rows, tmp_path / "b.jsonl")
    assert KEY not in str(caught.value) + "".join(file.read_text() for file in tmp_path.glob("*.jsonl"))
