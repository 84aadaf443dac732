"""Criteria in `add`, in votes and in `status`."""

import json

import pytest

from calibrate.errors import InputError
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.session import Session


def fail_for(path, *reasons, voter=None):
    session = Session(GoldenFile(path), voter=voter)
    row = session.label(session.see(session.file.rows()[0]), "fail")
    for reason in reasons:
        row = session.reason(session.see(row), reason)
    return session, row


def test_add_takes_a_label_for_each_criterion(cli, tmp_path):
    add = ("add", "set.jsonl", "--output", "Go away.")
    cli(*add, "--criterion", "polite=fail", "--criterion", "grounded=yes")
    (row,) = GoldenFile(tmp_path / "set.jsonl").rows()
    assert (row.label, row.labels) == ("fail", {"polite": "fail", "grounded": "pass"})
    assert "polite=fail" in cli(*add, "--criterion", "polite", status=2).stderr
    assert "neither" in cli(*add, "--criterion", "polite=meh", status=2).stderr
    assert "fails a criterion" in cli(*add, "--criterion", "polite=fail", "--label", "pass", status=2).stderr


def test_a_vote_given_with_add_replaces_ones_earlier_vote(cli, jsonl):
    path = jsonl([{"output": "Hello", "votes": {"ana": "pass"}}])
    assert "Updated" in cli("add", path, "--output", "Hello", "--label", "fail", "--as", "ana").stdout
    assert GoldenFile(path).rows()[0].votes == {"ana": "fail"}


def test_reasons_are_given_taken_back_and_dropped_by_a_pass(jsonl):
    path = jsonl([{"output": "x"}, {"output": "y", "labels": {"Polite": "pass"}}])
    before = path.read_bytes()
    session, row = fail_for(path, " polite", "on  topic")
    assert row.labels == {"Polite": "fail", "on topic": "fail"} and not row.votes and not row.extra
    row = session.reason(session.see(row), "polite", fails=False)
    assert (row.label, row.labels) == ("fail", {"on topic": "fail"})
    assert session.label(session.see(row), "pass").labels == {}
    assert session.view().reasons == ["Polite", "on topic"]
    while session.undo():
        pass
    assert path.read_bytes() == before


def test_each_voters_reasons_are_kept_and_count_while_the_row_fails(jsonl, cli):
    path = jsonl([{"id": "a", "output": "x"}, {"id": "b", "output": "y", "label": "fail"}])
    ana, _ = fail_for(path, "polite", voter="ana")
    _, row = fail_for(path, "grounded", "polite", voter="ben")
    assert row.labels == {"polite": "fail", "grounded": "fail"}
    state = json.loads(cli("status", path, "--json").stdout)
    polite = state["criteria"]["polite"]
    assert (polite["fail"], polite["unlabelled"], polite["agreement"][0]["agreed"]) == (1, 1, 1.0)
    shown = cli("status", path).stdout
    assert "Criterion grounded" in shown and "no reason: b" in shown and "ana and ben, polite" in shown
    tied = ana.label(ana.see(row), "pass")
    assert (tied.label, tied.labels) == (None, {})
    assert fail_for(path)[1].labels == {"polite": "fail", "grounded": "fail"}


def test_a_reason_never_replaces_the_users_own_labels_field(jsonl):
    path = jsonl([{"output": "x", "labels": ["billing"]}])
    with pytest.raises(InputError, match="of your own"):
        fail_for(path, "polite")
    session = Session(GoldenFile(path))
    row = session.edit(session.see(session.file.rows()[0]), {"output": "y"})
    assert row.extra == {"labels": ["billing"]}


def test_a_fail_stands_beside_a_blank_or_a_typo_which_is_named(cli, jsonl, tmp_path):
    tables = [("fail", "N/A"), ("pass", "n/a"), ("fail", "pss"), ("fial", "pass")]
    rows = [{"output": str(n), "labels": {"true": a, "kind": b}} for n, (a, b) in enumerate(tables)]
    done = cli("import", jsonl(rows), "--out", "set.jsonl")
    stored = GoldenFile(tmp_path / "set.jsonl").rows()
    assert [row.label for row in stored] == ["fail", "pass", "fail", None]
    assert stored[0].labels == {"true": "fail"} and stored[3].to_dict()["labels"] == rows[3]["labels"]
    said = " ".join((done.stdout + done.stderr).split())
    assert '"true" is "fial", neither pass nor fail, on 1 row from line 4. Did you mean "fail"?' in said
