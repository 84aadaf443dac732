"""A second sheet, a second import and a line past the limit."""

import io
import sys
import tracemalloc

import openpyxl
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill

from calibrate.cli.common.reading import text_or_stdin
from calibrate.errors import InputError
from calibrate.goldens import limits
from calibrate.goldens.store import GoldenFile
from calibrate.importers.read import read_goldens
from tests.support.reading import fill_in

ROWS = [
    {
        "id": "a",
        "output": "=1",
        "label": "fail",
        "note": "Curt.",
        "labels": {"polite": "fail"},
        "tags": ["x"],
    },
    {"id": "b", "input": "Warm?\r\n", "output": " Yes. ", "history": [{"role": "user", "content": "Hi"}]},
]


@pytest.mark.parametrize("name", ["s.xlsx", "s.csv", "s.tsv"])
def test_an_untouched_sheet_is_replaced_however_the_set_has_changed(cli, jsonl, tmp_path, name):
    jsonl(ROWS)
    cli("sheet", "rows.jsonl", "--out", name)
    if name.endswith("xlsx"):
        fill_in(tmp_path / name)
    jsonl([{"output": "Another."}])
    cli("sheet", "rows.jsonl", "--out", name)
    assert [row.output for row in read_goldens(tmp_path / name)] == ["Another."]


WORK = {
    "tab": lambda book: book.create_sheet("Ideas").append(["Ask legal."]),
    "comment": lambda book: setattr(book.active["A2"], "comment", Comment("Odd.", "model")),
    "highlight": lambda book: setattr(book.active["A2"], "fill", PatternFill("solid", fgColor="FF0000")),
    "struck out": lambda book: setattr(book.active["A2"], "font", Font(strike=True)),
    "heading": lambda book: book.active.cell(1, 15, "labels.kind"),
    "stray cell": lambda book: book.active.cell(2, 15, "Check this."),
    "title": lambda book: (book.active.insert_rows(1), book.active.cell(1, 1, "Round two")),
    "new row": lambda book: book.active.cell(5, 4, "Mine."),
    "tag": lambda book: book.active.cell(2, [c.value for c in book.active[1]].index("tags") + 1, "x, y"),
}


@pytest.mark.parametrize("work", WORK)
def test_work_in_a_workbook_is_erased_only_by_force(cli, jsonl, tmp_path, work):
    jsonl(ROWS)
    cli("sheet", "rows.jsonl")
    book = openpyxl.load_workbook(path := tmp_path / "rows.xlsx")
    WORK[work](book)
    book.save(path)
    before = path.read_bytes()
    assert "--force" in cli("sheet", "rows.jsonl", status=2).stderr
    assert path.read_bytes() == before
    cli("sheet", "rows.jsonl", "--force")


def test_a_sheet_whose_edits_were_imported_is_replaced(cli, jsonl, tmp_path):
    jsonl(ROWS)
    cli("sheet", "rows.jsonl")
    fill_in(tmp_path / "rows.xlsx", b={"label": "pass", "note": "Good.", "tags": "y"})
    cli("sheet", "rows.jsonl", status=2)
    cli("import", "rows.xlsx", "--out", "rows.jsonl")
    cli("sheet", "rows.jsonl")


@pytest.mark.parametrize("text", ["output\n=1\n", "output,label\n", "Buy milk."])
def test_anothers_file_is_never_replaced(cli, jsonl, tmp_path, text):
    jsonl(ROWS)
    (tmp_path / "mine.csv").write_text(text)
    assert "not a sheet" in cli("sheet", "rows.jsonl", "--out", "mine.csv", "--force", status=2).stderr
    assert (tmp_path / "mine.csv").read_text() == text


@pytest.fixture
def imported(cli, tmp_path):
    def run(text, *flags):
        (tmp_path / "in.csv").write_text(text)
        cli("import", "in.csv", "--out", "set.jsonl", *flags)
        return read_goldens(tmp_path / "set.jsonl")

    return run


def test_the_same_texts_for_another_case_are_another_row(imported):
    imported("output,label,region\nYes.,pass,EU\n")
    for text in ("output,region\nYes.,US\n", "output,region\nYes.,US\nYes.,EU\n"):
        assert [(row.extra["region"], row.label) for row in imported(text)] == [("EU", "pass"), ("US", None)]
    assert [row.label for row in imported("output,region,label\nYes.,US,fail\n", "--as", "a")] == [
        "pass",
        "fail",
    ]


@pytest.mark.parametrize(
    ("header", "start", "flags"),
    [
        ("id,output,region", "r1,Yes.", ()),
        ("output,region", "Yes.", ("--as", "a")),
        ("output,seen_at", "Yes.", ()),
    ],
)
def test_the_same_row_keeps_both_values(imported, header, start, flags):
    imported(f"{header}\n{start},one\n")
    imported(f"{header}\n{start},two\n", *flags)
    (row,), name = imported(f"{header}\n{start},two\n", *flags), header.split(",")[-1]
    assert row.extra == {name: "one", "calibrate_other_values": {name: ["two"]}}


def test_a_huge_line_is_refused_without_being_held(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 1000)
    size = 30 << 20
    (tmp_path / "set.jsonl").write_bytes(b'{"output": "a"}\n' + b"x" * size)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="line 2: the line is longer"):
            GoldenFile(tmp_path / "set.jsonl").rows()
        assert tracemalloc.get_traced_memory()[1] < size / 4
    finally:
        tracemalloc.stop()


def test_standard_input_is_read_only_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FIELD_CHARACTERS", 10)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x" * 1000)))
    with pytest.raises(InputError, match="standard input is longer"):
        text_or_stdin("-")
    assert sys.stdin.buffer.tell() < 100


@pytest.mark.parametrize(("labels", "conflict"), [(["fail"], True), (["pass"], False), (["", "fail"], True)])
def test_a_split_names_its_column_and_shows_a_conflict(cli, tmp_path, labels, conflict):
    def bring(label, status):
        (tmp_path / "s.csv").write_text(f"input,output,label,status,desk\nWarm?,Yes.,{label},{status},A\n")
        return cli("import", "s.csv", "--out", "g.jsonl")

    bring("pass", "todo")
    runs = [bring(label, "done") for label in labels]
    assert '"status" differs' in runs[0].stdout and '"desk" differs' not in runs[0].stdout
    assert ("both pass and fail" in runs[-1].stderr) == conflict
    assert len(read_goldens(tmp_path / "g.jsonl")) == 2
