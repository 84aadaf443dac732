"""An ordinary file, as people really save it, gives the rows of the clean one."""

import csv
import datetime
import gzip
import io
import json
import sys
import zipfile

import openpyxl
import pandas
import pytest
import yaml

import calibrate
from calibrate.errors import InputError
from calibrate.goldens import limits
from calibrate.tolerances.loading import read_tolerances
from calibrate.tolerances.tolerances import golden_rows

HEADER = ["question", "expected", "answer", "verdict", "latency"]
TABLE = [
    ["Where is the café?", "On Müller Street; by the river.", "It’s on Müller Street.", "pass", "1.25"],
    ["How much?", "12 €", 'They said "twelve", I think', "fail", "0.5"],
    ["When?", "Monday", "1. Monday\n2. Tuesday", "fail", "1234.5"],
    ["Code?", "0042", "0042", "pass", "2"],
    ["Nothing?", "None", "", "", ""],
]
WANT = [(q, r, o, label or None, float(n) if n else None) for q, r, o, label, n in TABLE]
RECORDS = [dict(zip(HEADER, cells, strict=True)) for cells in TABLE]


def seen(rows):
    latency = lambda row: next((float(v) for k, v in row.extra.items() if k.lower() == "latency" and v), None)  # noqa: E731
    return [(row.input, row.reference, row.output, row.label, latency(row)) for row in rows]


def text(rows=(HEADER, *TABLE), **dialect):
    csv.writer(page := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows(rows)
    return page.getvalue()


def workbook(sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
    change(book)
    book.save(content := io.BytesIO())
    return content.getvalue()


COMMAS = [[*row[:4], n] for row, n in zip(TABLE, ["1,25", "0,5", "1.234,5", "2", ""], strict=True)]
SHOUTED = [[f" {name.upper()} " for name in HEADER], *([*r[:3], f"{r[3].title()} ", r[4]] for r in TABLE)]
SAVED = {
    "clean.csv": text(),
    "mark.csv": text().encode("utf-8-sig"),
    "crlf.csv": text().replace("\n", "\r\n"),
    "cr.csv": text().replace("\n", "\r"),
    **{
        f"{code}.csv": text().encode(code)
        for code in ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac_roman")
    },
    "unicode-text.txt": text(delimiter="\t").encode("utf-16"),
    "tabs.csv": text(delimiter="\t"),
    "tabs.TSV": text(delimiter="\t", quoting=csv.QUOTE_ALL),
    "bars.csv": text(delimiter="|"),
    "decimal-commas.csv": text([HEADER, *COMMAS], delimiter=";"),
    "quoted-decimal-commas.csv": text([HEADER, *COMMAS]),
    "declared.csv": "sep=;\n" + text(delimiter=";"),
    "case.csv": text(SHOUTED),
    "title.csv": "Answers, labels and questions\n\n" + text(delimiter=";"),
    "padded-title.csv": text(
        [["Model answers", "", "", "", ""], ["Date:", "May", "", "", ""], HEADER, *TABLE]
    ),
    "empty-rows.csv": text([[], HEADER, [""] * 5, *TABLE[:2], [], [" "], *TABLE[2:], [""] * 5]),
    "empty-columns.csv": text([["", *row, ""] for row in (HEADER, *TABLE)]),
    "two-joined.csv": text([HEADER, *TABLE[:2], HEADER, *TABLE[2:]]),
    "units-and-total.csv": text([HEADER, ["", "", "", "", "s"], *TABLE, ["Total", "", "", "", "1238.25"]]),
    "list.json": json.dumps(RECORDS, indent=2).encode("utf-16"),
    "wrapped.json": json.dumps({"version": 1, "rows": RECORDS}),
    "columns.json": json.dumps({name: [record[name] for record in RECORDS] for name in HEADER}),
    "pandas.json": json.dumps({name: dict(enumerate(r[name] for r in RECORDS)) for name in HEADER}),
    "split.json": json.dumps({"columns": HEADER, "data": TABLE}),
    "by-id.json": json.dumps({f"case {n}": record for n, record in enumerate(RECORDS)}),
    "lines.json": "\r\n".join(map(json.dumps, RECORDS)),
    "one-row-in-capitals.jsonl": "\n".join(
        map(json.dumps, [{k.upper(): v for k, v in RECORDS[0].items()}, *RECORDS[1:]])
    ),
    "list.jsonl": json.dumps(RECORDS),
    "jq.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "windows.jsonl": "\n".join(json.dumps(r, ensure_ascii=False) for r in RECORDS).encode("cp1252"),
    "list.yaml": yaml.safe_dump(RECORDS, allow_unicode=True).encode("cp1252"),
    "documents.yml": yaml.safe_dump_all(RECORDS),
    "yaml-with-no-suffix": yaml.safe_dump({"cases": RECORDS}),
    "plain.xlsx": workbook({"a": [HEADER, *TABLE]}),
    "title.xlsx": workbook({"Read me": [["Fill in the next sheet"]], "b": [["Round 2"], [], HEADER, *TABLE]}),
    "two-sheets.xlsx": workbook({"a": [HEADER, *TABLE[:2]], "b": [HEADER, *TABLE[2:]]}),
    "shouted-sheet.xlsx": workbook({"a": [HEADER, *TABLE[:2]], "b": [SHOUTED[0], *TABLE[2:]]}),
    "packed.csv.gz": gzip.compress(text(delimiter=";").encode("cp1252")),
    "packed.jsonl.gz": gzip.compress("\n".join(map(json.dumps, RECORDS)).encode()),
    "workbook.csv": workbook({"a": [HEADER, *TABLE]}),
}


@pytest.mark.parametrize("name", SAVED)
def test_it_reads_like_the_clean_file(read, name):
    assert seen(read(SAVED[name], name)) == WANT


@pytest.mark.parametrize(
    ("encoding", "answer"),
    [
        ("cp1251", "Магазин открывается в девять часов утра и работает до самого вечера."),
        ("cp932", "お店は毎朝九時に開きます。日曜日はお休みですので、ご注意ください。"),
        ("cp1250", "Děkujeme, příští objednávka přijde ještě dnes."),
        ("gb18030", "商店九点开门营业"),
        ("cp850", "Die Größe ändert sich für Käufer."),
        ("cp1252", "¿Cuántos años? São Paulo, déjà vu, à côté – “ok”"),
    ],
)
def test_older_encodings_are_recognised_and_named(read, encoding, answer):
    rows = read(text([["output"], [answer]]).encode(encoding))
    assert rows[0].output == answer
    assert f'Read as {encoding} text, in which line 2 has "' in rows.notes[0] and answer[:20] in rows.notes[0]


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "answers",
    [
        ["Votre colis arrive à Paris."],
        ["Qual è il prezzo?"],
        ["Sì, può entrare.", "Il caffè è pronto.", "La città è bella."],
        ["Grüße aus Köln"],
        ["Sí, está abierto."],
    ],
)
def test_a_few_western_european_lines_are_not_taken_for_another_script(read, encoding, answers):
    rows = read(text([["output"], *([answer] for answer in answers)]).encode(encoding))
    assert [row.output for row in rows] == answers


def test_the_decoded_line_shows_no_address_or_number(read):
    rows = read("output\nGrüße an mia@example.org für 4111 1111\n".encode("cp1252"))
    assert 'has "Grüße an * für * *"' in rows.notes[0]


def test_utf8_is_never_left_to_a_guess(read):
    answer = "<meta charset='koi8-r'> café \x1b$B \x07"
    rows = read(f"output\n{answer}\n".encode())
    assert (rows[0].output, rows.notes) == (answer, [])


def test_a_first_accent_far_down_the_file_is_found(read):
    content = "output\n" + f"{'plain ' * 200}\n" * 1000 + "Магазин открывается в девять часов утра.\n"
    assert read(content.encode("cp1251"))[-1].output.startswith("Магазин")


def test_a_fit_stores_the_guess_which_holds_until_the_file_is_unicode(tmp_path, monkeypatch):
    table = [["output", "label", "s"], *([f"Größe {n}", "pass" if n > 3 else "fail", n] for n in range(8))]
    (path := tmp_path / "a.csv").write_bytes(text(table).encode("cp1252"))
    calibrate.fit(path, metrics="column:s").tolerances.save(tmp_path / "t.toml")
    stored = read_tolerances(tmp_path / "t.toml")
    assert (stored.fitted.encoding, stored.fitted.reading) == ("cp1252", {})
    monkeypatch.setattr("chardet.detect", lambda *_, **__: {"encoding": "cp1251"})
    assert golden_rows(stored)[0].output == "Größe 0"
    path.write_bytes(text(table).encode())
    assert golden_rows(stored)[0].output == "Größe 0"


@pytest.mark.parametrize("more", ['<mergeCells><mergeCell ref="A2:XFD1048576"/></mergeCells>', "<c/>" * 101])
def test_a_workbook_is_measured_before_it_is_loaded(read, monkeypatch, more):
    with zipfile.ZipFile(io.BytesIO(SAVED["plain.xlsx"])) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    members[sheet] = members[sheet].replace(b"</sheetData>", f"</sheetData>{more}".encode())
    monkeypatch.setattr("calibrate.importers.formats.xlsx.MAX_CELLS", 100)
    monkeypatch.delattr(openpyxl, "load_workbook")
    with pytest.raises(InputError, match="more than 100 cells"):
        read(zipped(members), "a.xlsx")


def test_a_formatted_cell_in_the_last_corner_does_no_harm(read):
    def style(book):
        book["a"]["XFD200000"].number_format = "0.00"
        book["a"].merge_cells("G1:H1")

    assert seen(read(workbook({"a": [HEADER, *TABLE]}, style), "a.xlsx")) == WANT


def test_a_parquet_map_is_a_table(read):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    scores = arrow.array([[("judge", 0.5)], []], arrow.map_(arrow.string(), arrow.float64()))
    parquet.write_table(arrow.table({"output": ["a", "b"], "scores": scores}), content := io.BytesIO())
    assert [row.scores for row in read(content.getvalue(), "a.parquet")] == [{"judge": 0.5}, {}]


def test_a_named_encoding_overrides_the_guess_and_is_remembered(read):
    rows = read("output\nşarkı\n".encode("cp1254"), encoding="cp1254")
    assert (rows[0].output, rows.notes, rows.reading) == ("şarkı", [], {"encoding": "cp1254"})
    with pytest.raises(InputError, match='no encoding "klingon"'):
        read("output\na\n", encoding="klingon")


def test_an_error_has_its_place_as_fields(read):
    with pytest.raises(InputError) as error:
        read("output,label\na,pass\nb,maybe\n", "a.csv")
    assert (error.value.file[-5:], error.value.place) == ("a.csv", "row 3")
    assert error.value.cause.startswith('the label "maybe"')


TYPED = ["0042", "None", "NA", "1.50", "TRUE", "no", "2024-01-02", "1e3", "12:30"]


def test_outputs_stay_as_typed(read):
    assert [row.output for row in read("output\n" + "\n".join(TYPED))] == TYPED
    assert [row.output for row in read("".join(f"- output: {cell}\n" for cell in TYPED), "a.yaml")] == TYPED


def test_a_workbooks_cells_read_as_they_show(read):
    def style(book):
        book["a"]["B2"].number_format, book["a"]["B3"].number_format = "0000", "0.00"
        book["a"].merge_cells("A2:A4")

    cells = [["input", "output"], ["q", 42], ["", 1.5], ["", True], ["r", "=1+1"], ["s", 0.1 + 0.2]]
    rows = read(workbook({"a": cells}, style), "a.xlsx")
    assert [row.output for row in rows] == ["0042", "1.50", "TRUE", "=1+1", "0.3"]
    assert [row.input for row in rows] == ["q", "q", "q", "r", "s"]


def test_tsv_with_no_quoting_keeps_its_quotation_marks(read):
    outputs = ['"Help" is a song', '"unclosed', 'He said "no"', '"whole"']
    assert [
        r.output for r in read("input\toutput\n" + "".join(f"q\t{o}\n" for o in outputs), "a.tsv")
    ] == outputs


def test_a_single_column_is_not_split_at_its_own_punctuation(read):
    assert [row.output for row in read("output\nfirst; second\na | b\n")] == ["first; second", "a | b"]


def test_a_comma_that_could_mean_two_things_is_not_guessed(read):
    rows = read('output,tokens\na,"1,234"\nb,"2,500"\n')
    assert rows[0].extra == {"tokens": "1,234"}
    assert "decimals or thousands" in rows.notes[0]
    assert read('output,tokens,cost,share,code\na,"1,234",$0.50,85%,007\n')[0].extra == {
        "tokens": 1234,
        "cost": 0.5,
        "share": 0.85,
        "code": "007",
    }


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
REFUSED = {
    "unclosed.csv": ('input,output\nq,a\nr,"b\ns,c\n', "row 3: a double quote opens"),
    "stray-quote.csv": ('input,output\nq,"Help" is a song\n', "row 2: a quoted cell has text after"),
    "stray-comma.csv": ("input,output\nq,yes, it is\n", 'row 2: there are 3 cells .* "it is" is left over'),
    "cut-short.csv": ("input,output\nq,a\nr", 'row 3: the row has no "output"'),
    "no-header.csv": ("What is two and two?,It is four.,pass\nWhy?,Because.,fail\n", "no column looks like"),
    "huge-cell.csv": ("output\n" + "a" * (limits.MAX_FIELD_CHARACTERS + 2), "limit for one field"),
    "mixed.csv": ("output\ncafé\n".encode() + "thé\n".encode("cp1252"), "line 3: the file is UTF-8, but"),
    "cut.utf16.csv": ("output\nabc".encode("utf-16")[:-1], "not valid utf-16"),
    "fenced.csv": ("```csv\noutput\na\n```\n", "code fence"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n\0\0\0\r", "not a text file"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(100), "old or password-protected"),
    "cut.xlsx": (SAVED["plain.xlsx"][:900], "damaged"),
    "hollow.xlsx": (zipped({"xl/workbook.xml": "<"}), "damaged workbook"),
    "other.zip": (zipped({"a.txt": "a"}), "neither an xlsx workbook"),
    "cut.json": ('[\n{"output": "a"},\n', "line 3: this is not valid JSON"),
    "texts.json": ('["a", "b"]', 'row 1: "a" is not an object'),
    "two-lists.json": ('{"train": [{"output": "a"}], "dev": [{"output": "b"}]}', "several keys: train, dev"),
    "deep.json": ("[" * 10**5, "nested more than"),
    "deep.yaml": ("- output: " + "[" * 100 + "]" * 100, "nested more than"),
    "tag.yaml": ("- output: !!python/object/apply:os.getcwd []", "line 1: the YAML tag"),
    "aliases.yaml": (ALIASES, "aliases written out"),
    "template.yaml": ("- output: {{ name }}", "Put quotes"),
    "twice.yaml": ("output: a\noutput: b", 'line 2: "output" is given twice'),
    "conflict.csv": ("output,label\n<<<<<<< HEAD\na,pass\n=======\n", "row 2: git left a merge conflict"),
    "comment.json": ('[\n// mine\n{"output": "a"}]', "line 2: .* has a comment"),
    "comma.json": ('[{"output": "a, ]"},\n]', "line 1: .* a comma after the last item"),
    "comma.jsonl": ('{"output": "a"}\n{"output": "b",}', "line 2: .* a comma after the last item"),
    "cut-in-a-text.jsonl": ('{"output": "It\'s # 1', "unterminated string"),
    "space.yaml": ("- input: q\n\xa0 output: a\n", "line 2: .* no-break"),
    "cut.csv.gz": (SAVED["packed.csv.gz"][:-20], "damaged gzip"),
    "cut.parquet": (b"PAR1" + bytes(20), "damaged Parquet"),
    "colon.yaml": ("- output: a: b", "line 1: this is not valid YAML"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_read_is_refused_with_the_cause(read, name):
    content, cause = REFUSED[name]
    with pytest.raises(InputError, match=cause) as error:
        read(content, name)
    assert name in str(error.value)


def test_an_archive_is_measured_before_it_is_unpacked(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 2**20)
    with pytest.raises(InputError, match="more than 1 MB"):
        read(zipped({"xl/workbook.xml": bytes(2**21)}), "a.xlsx")


def test_yaml_anchors_and_merge_keys_work(read):
    rows = read("- &base {input: q, output: a}\n- {<<: *base, output: b}\n", "a.yaml")
    assert [(row.input, row.output) for row in rows] == [("q", "a"), ("q", "b")]


def test_a_gzip_file_that_would_fill_the_disk_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", 2**20)
    with pytest.raises(InputError, match="unpacks to over"):
        read(gzip.compress(b"a\n" * 2**22), "a.csv.gz")


def test_parquet_reads_like_the_clean_file_or_names_its_extra(read, monkeypatch):
    content = pandas.DataFrame(RECORDS, index=list("abcde")).to_parquet()
    assert seen(read(content, "a.parquet")) == WANT
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"\[parquet]"):
        read(content, "a.parquet")


MAY = datetime.datetime(2024, 5, 18, 14, 5)
STYLED = [
    (50, '"$"#,##0.00', "$50.00"),
    (-1234.5, "#,##0.00_);[Red](#,##0.00)", "(1,234.50)"),
    (12.345, "0.00\\ [$€-407]", "12.35 €"),
    (0.256, "0.0%", "25.6%"),
    (-0.5, "0.0#", "-0.5"),
    (1250000, '0.0,,"M"', "1.3M"),
    (5551234567, "(000) 000-0000", "(555) 123-4567"),
    (1.75, "# ?/?", "1 3/4"),
    (12345, "0.00E+00", "1.23E+04"),
    (MAY, "dddd, mmm d", "Saturday, May 18"),
    (MAY, "dd/mm/yy hh:mm", "18/05/24 14:05"),
    (MAY.time(), "h:mm AM/PM", "2:05 PM"),
    (MAY.date(), "mm-dd-yy", "2024-05-18"),
    (datetime.timedelta(hours=26), "[h]:mm", "26:00"),
]


def test_a_text_is_what_its_cell_shows_and_a_score_is_never_rounded(read):
    def style(book):
        for (output, cost), (_, code, _) in zip(book["a"].iter_rows(min_row=2), STYLED, strict=True):
            output.number_format, cost.number_format = code, "#,##0"

    rows = read(workbook({"a": [["output", "cost"], *([v, 1234.56] for v, _, _ in STYLED)]}, style), "a.xlsx")
    assert [row.output for row in rows] == [shown for _, _, shown in STYLED]
    assert {row.extra["cost"] for row in rows} == {1234.56}


def test_values_inside_a_yaml_object_are_as_in_json(read):
    (row,) = read(
        "- output: {count: 2, gift: true, price: 1.50, code: '7', size: no}\n  expected: 1.50", "a.yaml"
    )
    assert json.loads(row.output) == {"count": 2, "gift": True, "price": 1.5, "code": "7", "size": "no"}
    assert row.reference == "1.50"


@pytest.mark.parametrize(("cells", "want"), [("987 12.500", [987, 12500]), ("1.234 12.500", [1.234, 12.5])])
def test_points_beside_whole_numbers_mark_thousands_where_semicolons_split(read, cells, want):
    rows = read("output;n\n" + "".join(f"a;{cell}\n" for cell in cells.split()))
    assert [row.extra["n"] for row in rows] == want


def test_cells_that_pandas_and_numpy_printed(read):
    (row,) = read("""output,contexts,disputed\na,"['One.' ""It's two.""\n 'Three.']",False\n""")
    assert (row.context, row.undecided) == (("One.", "It's two.", "Three."), False)


def test_a_row_of_data_with_telling_words_is_not_the_header(read):
    rows = read("Q,A,OK\nWhen?,At nine.,yes\nAny question?,No answer,no\n")
    assert [(row.output, row.label) for row in rows] == [("At nine.", "pass"), ("No answer", "fail")]


def test_labels_that_start_late_or_under_another_name_are_read_or_named(read):
    assert read("answer,correct\n" + "a,\n" * 600 + "b,no\n")[-1].label == "fail"
    rows = read('{"output": "a", "label": "pass"}\n{"output": "b", "lable": "fail"}', "a.jsonl")
    assert '"lable" was not read, on 1 row with no label, from line 2' in rows.notes[0]
