"""Files that release 1ad51f5 wrote still open whole, and judge as they did."""

import json
import tomllib
from pathlib import Path

import pytest

import calibrate
from calibrate.fitting.refit import suite_of
from calibrate.fitting.suite import load_suite
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.session import Session
from calibrate.tolerances.loading import read_tolerances
from calibrate.tolerances.staleness import describe

VERDICTS = json.loads((Path(__file__).parent / "verdicts.json").read_text())
#: Of the 30 golden rows. A correction keeps a scorer's meaning and scale.
MOST_MOVED = 4


@pytest.mark.parametrize("name", VERDICTS)
def test_released_tolerances_give_the_released_verdicts(first_release, cli, name):
    done = cli("check", name, "goldens.jsonl", "--json", "--min-pass-rate", "0")
    passed = [line["id"] for line in map(json.loads, done.stdout.splitlines()) if line["passed"]]
    corrected = calibrate.load_tolerances(first_release / name).corrected
    assert done.stderr.count("refit") == bool(corrected)
    # A verdict may move only with a scorer's version, and then few do.
    assert len(set(passed) ^ set(VERDICTS[name])) <= (MOST_MOVED if corrected else 0)
    if corrected:
        status = json.loads(cli("status", name, "--json", status=3).stdout)
        assert not status["stops_tests"]
        assert {row["id"] for row in status["moved"]} <= set(passed) ^ set(VERDICTS[name])


@pytest.mark.parametrize("name", VERDICTS)
def test_released_tolerances_keep_their_rule_and_evidence_when_saved_again(first_release, name):
    before = calibrate.load_tolerances(first_release / name)
    before.save(first_release / "again.toml")
    after = calibrate.load_tolerances(first_release / "again.toml")
    assert not before.edited and not after.edited
    assert after.to_document(first_release) == before.to_document(first_release)


@pytest.mark.parametrize("name", [name for name in VERDICTS if name != "checks.toml"])
def test_released_tolerances_keep_every_key(first_release, name):
    path = first_release / name
    assert read_tolerances(path).to_document(path.parent) == tomllib.loads(path.read_text())


def test_a_released_config_holds_the_options_that_its_fit_is_migrated_to(first_release):
    config = load_suite(first_release / "configured/calibrate.toml")
    migrated = suite_of(read_tolerances(first_release / "configured"))
    for suite in (config, migrated):
        assert (suite.seed, suite.max_false_pass) == (2, 0.3)
        metrics = suite.stored()["metrics"]
        assert list(metrics) == ["tfidf", "word_pairs"]
        assert metrics["word_pairs"].items() >= {"scorer": "word_precision", "n": 2}.items()
        assert [check.to_table() for check in suite.checks] == [{"scorer": "banned", "phrases": ["60 days"]}]


@pytest.mark.parametrize(("name", "ties"), [("goldens.jsonl", []), ("votes.jsonl", ["3c52e431a62e"])])
def test_a_released_golden_set_opens_whole(first_release, name, ties):
    written = [json.loads(line) for line in (first_release / name).read_text().splitlines()]
    rows = calibrate.read_goldens(first_release / name)
    assert [row.to_dict() for row in rows] == written
    assert [row.id for row in rows if row.undecided] == ties


def test_own_fields_with_the_names_of_later_features_change_neither_a_fit_nor_its_set(first_release):
    path = first_release / "goldens.jsonl"
    own = {"history": "draft 2", "decided_by": "legal", "criteria_votes": {"tone": 3}}
    written = [json.loads(line) | own for line in path.read_text().splitlines()]
    written = [record | {"labels": {"tone": record["label"]}} for record in written]
    path.write_text("".join(json.dumps(record) + "\n" for record in written))
    assert describe(read_tolerances(first_release / "single.toml"), replay=False).goldens == "unchanged"
    session = Session(GoldenFile(path), voter="ana")
    row = session.next()
    assert session.label(session.see(row), row.label).extra.items() >= own.items()
    assert [row.id for row in calibrate.read_goldens(path)] == [record["id"] for record in written]
