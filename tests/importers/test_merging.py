"""``import`` and ``add``: no duplicates, and no label lost."""

import json
import math

import pytest

from calibrate.goldens import Row
from calibrate.goldens.store import GoldenFile
from calibrate.importers.merge import append_rows, merge
from calibrate.importers.read import read_goldens


@pytest.fixture
def merged(tmp_path):
    """Merge lists of records into one set, one after another, and return its rows."""

    def run(*sources, **options):
        for records in sources:
            with GoldenFile(tmp_path / "set.jsonl", create=True).edit() as draft:
                merge(
                    draft, [Row.from_dict(r) for r in records], origin="b.csv", keep_repeats=True, **options
                )
        return read_goldens(tmp_path / "set.jsonl")

    return run


@pytest.mark.parametrize("with_ids", [True, False])
def test_importing_again_reordered_and_edited_keeps_the_labels(merged, with_ids):
    plain = [{"output": f"answer {n}"} | ({"id": f"r{n}"} if with_ids else {}) for n in range(5)]
    again = [plain[0] | {"output": "edited"}, *plain[:0:-1]]
    rows = merged([record | {"label": "pass"} for record in plain], again)
    assert {row.output: row.label for row in rows} == {f"answer {n}": "pass" for n in range(5)} | {
        "edited": None
    }
    assert len(rows) == len({row.id for row in GoldenFile(rows.path).rows()}) == 6


def test_a_source_that_repeats_itself_keeps_both_rows_once(merged):
    twins = [{"id": "a", "output": "x", "label": "pass"}, {"id": "b", "output": "x", "label": "fail"}]
    assert [row.to_dict() for row in merged(twins, twins[::-1])] == twins


def test_a_known_row_gains_what_is_new(merged):
    old = {"id": "a", "output": "x", "tags": ["t"], "note": "first", "mine": 1, "team": "a"}
    new = {"output": "x", "label": "fail", "tags": ["u"], "note": "second", "scores": {"s": 2}, "mine": 9}
    (row,) = merged([old], [new], [new | {"team": "a"}])
    assert row.to_dict() == new | {"id": "a", "tags": ["t", "u"], "note": "first\nsecond", "team": "a"}


def test_a_contradicting_label_is_kept_as_a_vote_and_asks_once(merged):
    theirs = [{"output": "x", "label": "fail"}]
    (row,) = merged([{"output": "x", "label": "pass", "labelled_by": "ana"}], theirs)
    assert (row.label, row.votes, row.undecided) == ("pass", {"ana": "pass", "b.csv": "fail"}, True)
    with GoldenFile(merged().path).edit() as draft:
        draft.update(0, {"disputed": None})
    assert not merged(theirs)[0].undecided


def test_a_persons_label_replaces_a_models_and_never_the_reverse(merged):
    model, person = {"label": "pass", "labelled_by": "model"}, {"label": "fail"}
    rows = merged(
        [{"output": "x"} | model, {"output": "y"} | person, {"output": "z"} | model],
        [{"output": "x"} | person, {"output": "y"} | model, {"output": "z", "label": "pass"}],
    )
    assert [(row.label, row.labelled_by) for row in rows] == [
        ("fail", None),
        ("fail", None),
        ("pass", "model"),
    ]


def test_votes_from_two_copies_are_joined(merged):
    def voted(**votes):
        return [{"output": "x", "votes": votes}]

    assert merged(voted(ana="pass"), voted(ben="fail"))[0].undecided
    assert merged(voted(ben="fail", cy="fail"))[0].label == "fail"


def test_a_labellers_changed_vote_is_not_dropped_silently(merged):
    (row,) = merged([{"output": "x", "votes": {"ana": "pass"}}], [{"output": "x", "votes": {"ana": "fail"}}])
    assert (row.label, sorted(row.votes.values()), row.undecided) == ("pass", ["fail", "pass"], True)


def test_a_column_left_out_on_import_never_becomes_the_label_later(cli, tmp_path):
    (tmp_path / "a.csv").write_text("answer,verdict\nx,pass\n")
    cli("import", "a.csv", "--out", "set.jsonl", "--map", "label=")
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert (row.label, row.extra) == (None, {"original_verdict": "pass"})


def test_append_rows_counts_only_what_is_new(tmp_path):
    path = tmp_path / "new" / "set.jsonl"
    assert append_rows(path, []) == 0 and not path.exists()
    assert append_rows(path, [{"output": "a"}, Row("a"), {"output": "b", "label": "pass"}]) == 2
    assert append_rows(path, [{"output": "b"}, {"output": "c", "when": path}]) == 1
    assert [(row.output, row.label) for row in read_goldens(path)] == [
        ("a", None),
        ("b", "pass"),
        ("c", None),
    ]


def test_import_says_how_it_read_and_a_bad_source_changes_nothing(cli, tmp_path):
    (tmp_path / "a.csv").write_text("Question,Answer,OK?\nq,a,yes\nq,b,no\n")
    (tmp_path / "b.csv").write_text("output,label\nc,maybe\n")
    assert "b.csv, row 2" in cli("import", "a.csv", "b.csv", "--out", "set.jsonl", status=2).stderr
    assert not (tmp_path / "set.jsonl").exists()
    said = cli("import", "a.csv", "--out", "set.jsonl", "--as", "Model").stdout
    assert 'label from "OK?"' in said and '"yes" as pass' in said and "14 more fail" in said
    assert {row.labelled_by for row in read_goldens(tmp_path / "set.jsonl")} == {"model"}


@pytest.mark.parametrize(
    ("content", "out", "cause"),
    [
        ("output\n", "set.jsonl", "has no rows"),
        ("input,output\nq,\nr,\n", "set.jsonl", "calibrate collect"),
        ("output\na\n", "a.csv", "Name it a.jsonl"),
    ],
)
def test_import_refusals(cli, tmp_path, content, out, cause):
    (tmp_path / "a.csv").write_text(content)
    assert cause in cli("import", "a.csv", "--out", out, status=2).stderr
    assert (tmp_path / "a.csv").read_text() == content


def test_add(cli, tmp_path):
    flags = ["--input", "q", "--reference", "r", "--reference", "s", "--tag", "t"]
    assert "Added" in cli("add", "set.jsonl", "--output", "-", *flags, input="two\nlines\n").stdout
    assert "Updated" in cli("add", "set.jsonl", "--output", "two\nlines", *flags, "--label", "good").stdout
    assert "neither" in cli("add", "set.jsonl", "--output", "", "--label", "meh", status=2).stderr
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert (row.output, row.reference, row.tags, row.label) == ("two\nlines", ("r", "s"), ("t",), "pass")


DECIDED = {"output": "a", "label": "fail", "votes": {"unnamed": "pass", "b.csv": "fail"}}


@pytest.mark.parametrize("row", [DECIDED, DECIDED | {"votes": {"ana": "pass", "bo": "pass"}}])
def test_a_models_vote_leaves_a_persons_decision(merged, row):
    merged([row])
    (after,) = merged([{"output": "a", "label": "pass"}], voter="model")
    assert (after.label, after.labelled_by, after.votes["model"]) == ("fail", None, "pass")


def test_a_models_vote_settles_no_dispute(merged):
    merged([{"output": "a", "label": "pass"}], [{"output": "a", "label": "fail"}])
    (after,) = merged([{"output": "a", "label": "fail"}], voter="model")
    assert (after.label, after.undecided) == ("pass", True)


def test_a_correction_counts_beside_the_unnamed_label_that_it_replaced(merged):
    merged([{"output": "a", "label": "fail", "votes": {"unnamed": "pass"}}])
    (after,) = merged([{"output": "a", "label": "fail"}], voter="ana")
    assert (after.label, after.labelled_by) == ("fail", "ana")
    assert after.votes == {"unnamed": "pass", "unnamed 2": "fail", "ana": "fail"}


def strictly(path):
    return json.loads(path.read_text(), parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


@pytest.mark.parametrize("texts", [{"output": "a"}, {"output": "", "scores": {"quality": 0.5}}])
def test_numbers_that_json_cannot_hold_are_written_as_json_once(merged, tmp_path, texts):
    record = texts | {"cost": math.nan, "timing": {"limit": math.inf}}
    assert len(merged([record], [record])) == 1
    written = strictly(tmp_path / "set.jsonl")
    assert (written["cost"], written["timing"]) == (None, {"limit": "Infinity"})


def test_a_field_added_to_a_row_is_json_and_the_rows_own_fields_stay(merged, tmp_path):
    merged([{"output": "a", "team": "billing"}], [{"output": "a", "cost": math.nan}])
    written = strictly(tmp_path / "set.jsonl")
    assert (written["team"], written["cost"]) == ("billing", None)


def test_import_warns_of_empty_outputs(cli, tmp_path):
    (tmp_path / "a.csv").write_text("question,answer,label\nq,,pass\nr,,fail\n")
    assert "the output is empty on 2 rows" in cli("import", "a.csv", "--out", "set.jsonl").stderr
