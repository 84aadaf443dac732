"""Files that release 1ad51f5 wrote still open whole, and judge as they did."""

import json
from pathlib import Path

import pytest

import calibrate
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.session import Session
from calibrate.tolerances.loading import read_tolerances
from calibrate.tolerances.staleness import describe

VERDICTS = json.loads((Path(__file__).parent / "verdicts.json").read_text())
#: Of the 30 golden rows. A correction keeps a scorer's meaning and scale.
MOST_MOVED = 4


@pytest.mark.parametrize("name", VERDICTS)
def test_released_tolerances_give_the_released_verdicts(project, cli, name):
    done = cli("check", name, "goldens.jsonl", "--json", "--min-pass-rate", "0")
    passed = [line["id"] for line in map(json.loads, done.stdout.splitlines()) if line["passed"]]
    corrected = calibrate.load_tolerances(project / name).corrected
    assert done.stderr.count("refit") == bool(corrected)
    # A verdict may move only with a scorer's version, and then few do.
    assert len(set(passed) ^ set(VERDICTS[name])) <= (MOST_MOVED if corrected else 0)
    if corrected:
        status = json.loads(cli("status", name, "--json", status=3).stdout)
        assert not status["stops_tests"]
        assert {row["id"] for row in status["moved"]} <= set(passed) ^ set(VERDICTS[name])


@pytest.mark.parametrize("name", VERDICTS)
def test_released_tolerances_keep_their_rule_and_evidence_when_saved_again(project, name):
    before = calibrate.load_tolerances(project / name)
    before.save(project / "again.toml")
    after = calibrate.load_tolerances(project / "again.toml")
    assert not before.edited and not after.edited
    assert after.to_document(project) == before.to_document(project)


def test_a_released_golden_set_with_votes_opens_whole(project):
    written = [json.loads(line) for line in (project / "votes.jsonl").read_text().splitlines()]
    rows = calibrate.read_goldens(project / "votes.jsonl")
    assert [row.to_dict() for row in rows] == written
    assert [row.undecided for row in rows] == [False, True, False]


def test_own_fields_with_the_names_of_later_features_change_neither_a_fit_nor_its_set(project):
    path = project / "goldens.jsonl"
    own = {"history": "draft 2", "decided_by": "legal", "criteria_votes": {"tone": 3}}
    written = [json.loads(line) | own for line in path.read_text().splitlines()]
    written = [record | {"labels": {"tone": record["label"]}} for record in written]
    path.write_text("".join(json.dumps(record) + "\n" for record in written))
    assert describe(read_tolerances(project / "single.toml"), replay=False).goldens == "unchanged"
    session = Session(GoldenFile(path), voter="ana")
    row = session.next()
    assert session.label(session.see(row), row.label).extra.items() >= own.items()
    assert [row.id for row in calibrate.read_goldens(path)] == [record["id"] for record in written]
