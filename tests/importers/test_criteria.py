"""Columns of criteria and of ratings, and what merging and sheets do with criteria."""

import pandas as pd
import pytest

from calibrate.errors import InputError
from calibrate.goldens.store import GoldenFile
from calibrate.goldens.voting import vote
from calibrate.importers.read import read_goldens
from tests.support.reading import fill_in

TWO = {"labels.grounded": "Grounded?", "labels.polite": "Polite"}


def labelled(rows):
    return [(row.label, dict(row.labels)) for row in rows]


def test_each_criterion_has_a_column_and_any_failure_fails_the_row(read):
    rows = read("answer,Grounded?,Polite\na,yes,yes\nb,yes,no\nc,,yes\nd,,\n", map=TWO)
    assert labelled(rows) == [
        ("pass", {"grounded": "pass", "polite": "pass"}),
        ("fail", {"grounded": "pass", "polite": "fail"}),
        ("pass", {"polite": "pass"}),
        (None, {}),
    ]
    assert not any(row.undecided or row.extra for row in rows)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "output,labels.polite\na,fail\n"),
        ("a.csv", "output,labels\na,{'polite': 'fail'}\n"),
        ("a.csv", "OUTPUT,LABELS.POLITE\na,FAIL\n"),
        ("a.json", '[{"answer": "a", "labels": {"polite": "fail"}}]'),
        ("a.yaml", "- answer: a\n  labels: {polite: fail}\n"),
    ],
)
def test_criteria_under_their_own_names_need_no_flag(read, name, content):
    assert labelled(read(content, name)) == [("fail", {"polite": "fail"})]


@pytest.mark.parametrize("own", ['["a", "b"]', '{"toxic": true}', '"billing"', "3", "[]"])
def test_a_labels_field_of_another_shape_is_the_users_own(read, own):
    (row,) = read(f'{{"output": "a", "labels": {own}}}', "a.jsonl")
    assert row.label is None and "labels" in row.extra


@pytest.mark.parametrize(
    ("options", "want"),
    [
        ({"pass_label": ">=4"}, "pass pass fail fail fail -"),
        ({"fail_label": "≤ 2"}, "pass pass pass pass fail -"),
        ({"pass_label": ">3.5", "fail_label": "<3"}, "pass pass - - fail -"),
    ],
)
def test_a_cut_reads_ratings(read, options, want):
    rows = read("answer;rating\na;5\nb;4/5\nc;3,5\nd;3 - fair\ne;1\nf;n/a\n", **options)
    assert [row.label or "-" for row in rows] == want.split()


@pytest.mark.parametrize(
    ("content", "options", "way_out"),
    [
        ("output,label\na,5\nb,3\nc,2\nd,4\n", {}, "--pass-label '>=4'"),
        ("output,labels.polite\na,pass\nb,fial\n", {}, 'row 3: the label "fial"'),
        ("output,stars\na,5\n", {"pass_label": ">=4"}, "--map label=COLUMN"),
        ("output,label\na,5\n", {"pass_label": ">=3", "fail_label": "<=3"}, "could meet both"),
        ("output,tone label,facts label\na,pass,fail\n", {}, "--map 'labels.tone=tone label'"),
        ("output,Grounded?,Polite\na,yes,meh\n", {"map": TWO}, "row 2.*\n.*\n.*labels.polite=VALUE"),
        ("output,Grounded?,Polite\na,yes,no\n", {"map": TWO, "pass_label": "labels.polit=x"}, "Did you mean"),
    ],
)
def test_what_cannot_be_read_as_labels_says_what_to_add(read, content, options, way_out):
    with pytest.raises(InputError, match=way_out):
        read(content, **options)


def test_a_criterion_may_have_words_of_its_own(read):
    content = "output,grounded,toxic,help\na,yes,no,5\nb,yes,yes,2\n"
    columns = {f"labels.{name}": name for name in ("grounded", "toxic", "help")}
    for turned in ([], ["yes"]):
        with pytest.raises(InputError, match=r"--fail-label labels\.toxic=yes"):
            read(content, map=columns, pass_label="labels.help>=4", fail_label=turned)
    rows = read(content, map=columns, pass_label="labels.help>=4", fail_label="labels.toxic=yes")
    assert [list(row.labels.values()) for row in rows] == [["pass"] * 3, ["pass", "fail", "fail"]]


def test_scores_and_labels_alone_are_rows(read):
    frame = pd.DataFrame({"score": [0.9, 0.2], "y_true": [1, 0]})
    lines = '{"score": 0.9, "label": true}\n{"score": 0.2, "label": false}'
    for rows in (read_goldens(frame), read(frame.to_csv(index=False)), read(lines, "a.jsonl")):
        assert [(row.label, row.extra) for row in rows] == [
            ("pass", {"score": 0.9}),
            ("fail", {"score": 0.2}),
        ]


@pytest.fixture
def imported(cli, tmp_path):
    def run(content, *flags):
        (tmp_path / "a.csv").write_text(content)
        cli("import", "a.csv", "--out", "set.jsonl", *flags)
        return read_goldens(tmp_path / "set.jsonl")

    return run


@pytest.mark.parametrize("flags", [[], ["--as", "ana"]])
def test_a_second_criterion_from_a_second_file_is_no_dispute(imported, flags):
    imported("output,labels.grounded\na,fail\nb,pass\n", *flags)
    second = "output,labels.polite\na,pass\nb,fail\n"
    rows = imported(second, *flags)
    assert labelled(rows) == [
        ("fail", {"grounded": "fail", "polite": "pass"}),
        ("fail", {"grounded": "pass", "polite": "fail"}),
    ]
    assert not any(row.undecided for row in rows) and imported(second, *flags) == rows


def test_two_opinions_on_one_criterion_are_both_kept(imported, cli, tmp_path):
    imported("output,labels.grounded,labels.polite\na,fail,pass\n")
    second = "output,labels.grounded,labels.polite\na,fail,fail\n"
    (tmp_path / "a.csv").write_text(second)
    assert "tied on a criterion" in cli("import", "a.csv", "--out", "set.jsonl").stdout
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert [given["polite"] for given in row.extra["calibrate_criteria_votes"].values()] == ["pass", "fail"]
    assert row.label == "fail" and imported(second) == [row]


def test_importing_again_does_not_erase_a_later_vote(imported):
    first = imported("output,label\nHello,pass\n", "--as", "ana")
    with GoldenFile(first.path).edit() as draft:
        draft.update(0, vote(draft.rows[0], "ana", "fail"))
    (row,) = imported("output,label\nHello,pass\n", "--as", "ana")
    assert (row.label, row.votes, row.undecided) == ("fail", {"ana": "fail", "ana 2": "pass"}, True)


def test_a_sheet_takes_criteria_out_and_brings_changes_back(cli, jsonl, tmp_path):
    good, rude = {"polite": "pass", "on topic": "pass"}, {"polite": "fail"}
    starts = {"left": rude, "worse": good, "better": rude, "more": rude, "new": {}}
    goldens = jsonl([{"id": name, "output": name, "labels": labels} for name, labels in starts.items()])
    cli("sheet", "rows.jsonl")
    off_topic = {"labels.on topic": "no"}
    fill_in(tmp_path / "rows.xlsx", worse=off_topic, better={"label": "pass"}, more=off_topic, new=off_topic)
    assert "--force" in cli("sheet", "rows.jsonl", status=2).stderr
    for _ in range(2):
        cli("import", "rows.xlsx", "--out", "rows.jsonl")
        assert labelled(read_goldens(goldens)) == [
            ("fail", rude),
            ("fail", {"polite": "pass", "on topic": "fail"}),
            ("pass", {}),
            ("fail", rude | {"on topic": "fail"}),
            ("fail", {"on topic": "fail"}),
        ]
    cli("sheet", "rows.jsonl")


def test_a_sheet_imported_again_does_not_undo_a_later_decision(cli, jsonl, tmp_path):
    goldens = jsonl([{"id": "a", "output": "a", "label": "pass"}])
    cli("sheet", "rows.jsonl")
    fill_in(tmp_path / "rows.xlsx", a={"label": "fail"})
    cli("import", "rows.xlsx", "--out", "rows.jsonl")
    with GoldenFile(goldens).edit() as draft:
        draft.update(0, {"label": "pass"})
    cli("import", "rows.xlsx", "--out", "rows.jsonl")
    assert read_goldens(goldens)[0].label == "pass"
