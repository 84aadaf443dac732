"""Rows from JSON Lines and from Python, their ids, and the limits."""

import json
import os
import subprocess
import sys
import threading
from itertools import count, islice

import pytest

from calibrate.errors import InputError
from calibrate.goldens import Row, labels_digest, limits
from calibrate.goldens.store import GoldenFile
from calibrate.importers.read import as_rows, iter_rows, read_goldens


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"output": "a"', "not valid JSON"),
        ("{'output': 'a'}", "double quotes"),
        ('["a"]', "not an object"),
        ('{"input": "q"}', 'no "output"'),
        ('{"output": null}', 'no "output"'),
        ('{"output": "a", "label": "maybe"}', '"maybe" is neither pass nor fail'),
        ('{"output": "a", "label": ["pass"]}', "neither pass nor fail"),
        ('{"output": "a", "scores": {"cost": "high"}}', "not a number"),
        ('{"output": "a", "scores": {"cost": Infinity}}', "finite"),
        ('{"output": "a", "scores": [1]}', "table of numbers"),
        ('{"output": "a", "votes": {"ana": "meh"}}', '"meh"'),
        ('{"output": "a", "tags": {"a": 1}}', "list of words"),
        ("<<<<<<< HEAD", "merge conflict"),
        ('{"output": "a", "n": ' + "9" * 5000 + "}", "digits"),
        ('{"output": "a", "x": ' + "[" * 70 + "]" * 70 + "}", "nested more than 64"),
        ('{"output": "a", "x": ' + "[" * 10**5 + "]" * 10**5 + "}", "nested more than 64"),
        ('{"output": "' + "a" * (limits.MAX_FIELD_CHARACTERS + 1) + '"}', "limit for one field"),
        ("a" * (limits.MAX_LINE_CHARACTERS + 1), "line is longer"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_is_named_with_its_cause_and_a_way_out(read, line, cause):
    with pytest.raises(InputError, match=r"rows\.jsonl, line 3: ") as error:
        read(f'{{"output": "fine"}}\n\n{line}\n', "rows.jsonl")
    assert cause in str(error.value)
    assert len(str(error.value).splitlines()) > 1 and len(str(error.value)) < 600


def test_a_missing_file_suggests_its_neighbour(jsonl, tmp_path):
    jsonl([{"output": "a"}], "support.jsonl")
    with pytest.raises(InputError, match=r'does not exist\. Did you mean "support\.jsonl"'):
        read_goldens(tmp_path / "suport.jsonl")
    with pytest.raises(InputError, match="is a folder"):
        read_goldens(tmp_path)


def test_every_field_and_unknown_ones_survive(jsonl):
    record = {
        "id": "a",
        "input": "q",
        "output": "",
        "reference": ["x", "y"],
        "context": "c",
        "label": "fail",
        "labelled_by": "ana",
        "note": "n",
        "votes": {"ana": "fail"},
        "tags": ["t"],
        "scores": {"cost": 0.5},
        "comment": "not the note",
        "metadata": {"label": "pass"},
        "zip": "1234",
    }
    rows = read_goldens(jsonl([record]))
    assert (rows[0].to_dict(), rows.notes, rows.reading) == (record, [], {})


def test_numbers_and_objects_become_text_and_votes_a_label():
    row = Row.from_dict(
        {"id": 7, "output": {"a": "é"}, "reference": 42, "votes": {"a": "yes", "b": 0, "c": "✓"}}
    )
    assert (row.id, row.output, row.reference, row.label) == ("7", '{"a": "é"}', "42", "pass")
    assert Row.from_dict({"output": "", "votes": {"a": "pass", "b": "fail"}}).undecided
    assert Row.from_dict({"output": "", "votes": {"model": "pass"}}).labelled_by == "model"


def test_a_derived_id_depends_on_the_texts_alone():
    assert Row.from_dict({"output": "a"}).id == "548fb6a38d23"
    assert Row.from_dict({"output": "a", "label": "pass", "note": "n"}).id == "548fb6a38d23"
    assert Row.from_dict({"output": "a", "input": "q"}).id != "548fb6a38d23"


def test_line_endings_change_neither_identity_nor_input_but_stored_hashes_stay_as_released():
    unix, windows = (Row(f"a{end}b", input=f"q{end}r", label="pass") for end in ("\n", "\r\n"))
    assert (unix.content_key(), unix.input_key()) == (windows.content_key(), windows.input_key())
    assert (windows.id, labels_digest([windows])) == ("dabb8b65b9b1", "bf4211de046b94d1")


def test_no_row_is_lost_to_a_repeated_id_or_repeated_texts(jsonl):
    records = [{"id": 1, "output": "a"}, {"id": 1, "output": "b"}, {"output": "c"}, {"output": "c"}]
    forward, backward = read_goldens(jsonl(records)), read_goldens(jsonl(records[::-1]))
    assert len({row.id for row in forward}) == 4
    assert {(row.id, row.output) for row in forward} == {(row.id, row.output) for row in backward}


def test_the_digest_follows_labels_and_not_order_or_unlabelled_rows():
    a, b = Row("a", label="pass"), Row("b", label="fail")
    assert labels_digest([a, b]) == labels_digest([b, Row("c"), a])
    assert labels_digest([a, b]) != labels_digest([a, Row("b", label="pass")])


@pytest.mark.parametrize(("name", "good"), [("a.jsonl", '{"output": "a"}\n'), ("a.csv", "a\n")])
def test_line_formats_stream(tmp_path, name, good):
    path = tmp_path / name
    path.write_text("output\n" * name.endswith("csv") + good * 5000 + '"broken\n')
    rows = iter_rows(path)
    assert len(list(islice(rows, 5000))) == 5000
    with pytest.raises(InputError, match=r"(line 5001|row 5002)"):
        next(rows)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_rows_come_through_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    chat = {"messages": [{"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}]}
    threading.Thread(target=pipe.write_text, args=(f"{json.dumps(chat)}\n" * 2,), daemon=True).start()
    assert [row.output for row in iter_rows(pipe)] == ["a", "a"]


def test_dicts_are_read_lazily_and_errors_name_the_position():
    assert next(as_rows({"output": str(n)} for n in count())).output == "0"
    with pytest.raises(InputError, match='row 2: the row has no "output"'):
        list(as_rows([Row("a"), {"answer": "b"}]))
    with pytest.raises(InputError, match="row 1: a str is no row"):
        list(as_rows(["a"]))
    with pytest.raises(InputError, match="read_goldens"):
        list(as_rows("rows.jsonl"))


def test_a_dataframe_is_read_like_a_sheet():
    import numpy as np
    import pandas as pd

    frame = pd.DataFrame(
        {
            "Question": ["q", "r", "s"],
            "Answer": ["a", None, "c"],
            "contexts": [np.array(["x", "y"]), None, ["z"]],
            "label": [1, 0, np.nan],
            "turns": pd.array([2, pd.NA, 4], dtype="Int64"),
        }
    )
    assert [(r.input, r.output, r.context, r.label, r.extra) for r in as_rows(frame, every_row=False)] == [
        ("q", "a", ("x", "y"), "pass", {"turns": 2}),
        ("r", "", None, "fail", {}),
        ("s", "c", ("z",), None, {"turns": 4}),
    ]
    assert [row.label for row in read_goldens(frame, pass_label=0)] == ["fail", "pass", None]


def test_importing_the_package_loads_no_reader_and_no_library():
    code = (
        "import sys; before = set(sys.modules); import calibrate.goldens; print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - set(sys.stdlib_module_names) == {"calibrate"}
    assert "calibrate.importers.formats" not in loaded


def test_criteria_give_the_label_unless_the_row_has_its_own():
    def row(**fields):
        return Row.from_dict({"output": "a", **fields})

    rude = row(labels={"grounded": "Pass", "polite": "fail", "complete": None})
    assert (rude.label, rude.labels, rude.extra) == ("fail", {"grounded": "pass", "polite": "fail"}, {})
    assert Row.from_dict(rude.to_dict()) == rude
    assert [rude.label_for(name) for name in ("grounded", "polite", "complete")] == ["pass", "fail", None]
    assert row(labels={"polite": "pass"}).label == "pass"
    assert row(labels={"polite": "pass"}).label_for("grounded") is None
    assert row(labels={"polite": "pass"}, label="fail").label == "fail"
    assert (row(label="pass").label_for("polite"), row(label="fail").label_for("polite")) == ("pass", None)
    assert labels_digest([rude]) != labels_digest([row(labels={"grounded": "fail", "polite": "pass"})])


@pytest.mark.parametrize(
    "own",
    [["billing"], "billing", {"team": "web"}, {"toxic": True}, {"a": "pass", "b": 3}, {}, {"a": None}, 7],
)
def test_a_labels_field_of_another_shape_is_the_users_own(jsonl, own):
    record = {"id": "a", "output": "x", "labels": own}
    (row,) = GoldenFile(jsonl([record])).rows()
    assert (row.to_dict(), row.labels, row.label) == (record, {}, None)


def test_earlier_turns_and_tool_calls_tell_rows_apart():
    extras = [{}, {"history": [{"role": "user", "content": "Hi"}]}, {"tool_calls": [{"name": "clock"}]}]
    rows = [Row("Done.", input="Yes.", extra=extra) for extra in extras]
    assert (len({row.content_key() for row in rows}), len({row.input_key() for row in rows})) == (3, 2)
