"""A run that is judged loses no row on the way in."""

import json

import pandas as pd
import pytest

from calibrate.goldens import Row
from calibrate.goldens.store import GoldenFile
from calibrate.importers.read import as_rows, iter_rows, iter_stored_rows
from calibrate.regression.rows import is_critical
from calibrate.scorers.metric import Metric


def write(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def call(question, reply=None):
    choices = {"choices": [{"message": {"role": "assistant", "content": reply}}]}
    response = {"error": {"message": "busy at db-7"}} if reply is None else choices
    return {"messages": [{"role": "user", "content": question}], "response": response}


@pytest.mark.parametrize(
    ("name", "text", "outputs"),
    [
        ("a.csv", 'output\nYes.\n""\n\n""\nNo.\n', ["Yes.", "", "", "No."]),
        ("a.csv", 'output,\nYes.,\n"",\n', ["Yes.", ""]),
        ("a.csv", "input,output\naverage,3\nTotal,9\n,\n", ["3", "9"]),
        ("a.csv", "id,input,output\n1,Why?,So.\n2,,\n", ["So.", ""]),
        ("a.json", '[{"answer": "Yes."}, {"answer": ""}]', ["Yes.", ""]),
    ],
)
def test_no_row_is_taken_for_filler(tmp_path, name, text, outputs):
    (tmp_path / name).write_text(text)
    rows = list(iter_rows(tmp_path / name, every_row=True))
    assert [(row.output, row.no_output) for row in rows] == [(output, None) for output in outputs]


def test_a_failed_call_is_a_row_with_its_input(tmp_path):
    path = write(tmp_path / "log.jsonl", call("A?", "Yes."), call("B?"), call("C?", ""))
    good, failed, empty = iter_rows(path, every_row=True)
    assert (good.no_output, empty.no_output, failed.input) == (None, None, "B?")
    assert "failed" in failed.no_output and "db-7" not in failed.no_output
    assert [row.input for row in iter_rows(path)] == ["A?", "C?"]


def test_a_log_of_failures_alone_has_rows(tmp_path):
    path = write(tmp_path / "log.jsonl", call("A?"), call("B?"))
    assert [bool(row.no_output) for row in iter_rows(path, every_row=True)] == [True, True]


@pytest.mark.parametrize("key", ["output", "answer"])
def test_a_plain_record_with_no_reply(tmp_path, key):
    records = [{key: "Yes."}, {key: None}, {"error": "timeout"}, {key: "", "error": "timeout"}, {key: ""}]
    path = write(tmp_path / "run.jsonl", *({"input": "A?"} | record for record in records))
    rows = list(iter_rows(path, every_row=True))
    assert [bool(row.no_output) for row in rows] == [False, True, True, True, False]


def test_a_frame_keeps_its_gaps():
    frame = pd.DataFrame({"input": ["A?", "B?", "C?"], "output": ["Yes.", None, ""]})
    assert [bool(row.no_output) for row in as_rows(frame)] == [False, True, False]


def test_a_row_with_no_output_is_not_scored_even_after_it_was_stored(tmp_path):
    rows = iter_rows(write(tmp_path / "log.jsonl", call("A?", "Yes."), call("B?")), every_row=True)
    stored = list(iter_stored_rows(write(tmp_path / "base.jsonl", *(row.to_dict() for row in rows))))
    seen = []
    scores = Metric.build(lambda row: seen.append(row.output) or 1).score(stored)
    assert (seen, scores[0].value, scores[1]) == (["Yes."], 1, (None, stored[1].no_output))


def test_a_short_id_is_never_taken_for_a_hash():
    derived = Row("Yes.")
    assert derived.has_derived_id
    assert not Row("Yes.", id=derived.id[:1]).has_derived_id


def test_a_stored_file_is_read_with_no_guess(tmp_path):
    own = {"verdict": "pass", "question": "Why?", "answer": "So.", "Label": "x"}
    (row,) = iter_stored_rows(write(tmp_path / "base.jsonl", {"id": "a", "output": "Yes.", **own}))
    assert row == Row("Yes.", "a", extra=own)


def test_an_own_verdict_that_is_no_label_stays_the_users(tmp_path):
    path = write(tmp_path / "base.jsonl", {"id": "a", "output": "Yes.", "verdict": "refer"})
    expected = [Row("Yes.", "a", extra={"verdict": "refer"})]
    assert list(iter_rows(path)) == GoldenFile(path).rows() == expected


def test_a_table_with_no_outputs_passes_no_check_of_text(tmp_path):
    (tmp_path / "a.csv").write_text("said,cost\nGo away,2\nHello,3\n")
    rows = list(iter_rows(tmp_path / "a.csv", every_row=True))
    assert [score.value for score in Metric.build("column:cost").score(rows)] == [2, 3]
    assert [score.value for score in Metric.build("emails").score(rows)] == [None, None]


def test_a_row_of_totals_in_a_run_is_named(tmp_path, caplog):
    (path := tmp_path / "run.csv").write_text("id,input,output,cost\na,Why?,,1\nb,How?,So.,2\nTotal,,,3\n")
    assert len(list(iter_rows(path, every_row=True))) == 3
    assert "1 row with totals or no texts as empty outputs, from row 4" in caplog.text


def test_a_baseline_that_was_saved_in_a_code_page_says_so(tmp_path, caplog):
    (path := tmp_path / "b.jsonl").write_bytes('{"output": "Die Größe ändert sich."}'.encode("cp1252"))
    assert [row.output for row in iter_stored_rows(path)] == ["Die Größe ändert sich."]
    assert "no longer UTF-8, and was read as" in caplog.text


def test_a_critical_row_is_marked_in_any_spreadsheets_words():
    marks = {"WAHR": True, "Oui": True, " X ": True, "✓": True, 1.0: True, "FALSCH": False, None: False}
    assert {mark: is_critical(Row("a", extra={"Critical": mark})) for mark in marks} == marks


def test_no_text_shows_no_decoded_line(cli, checks, tmp_path):
    (path := tmp_path / "run.csv").write_bytes("input,output\nWie?,Die Größe ändert sich.\n".encode("cp1252"))
    for command in (["check", checks(), path], ["compare", checks(), path, path]):
        done = cli(*command, "--no-text", status=None)
        assert "ndert" not in done.stdout + done.stderr
