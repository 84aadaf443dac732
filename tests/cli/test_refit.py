"""A refit keeps what the last fit was told."""

import json
import shutil
import tomllib

import pytest

import calibrate

FIT = "calibration/g/tolerances.toml"
SUITE = '[suites.g]\ngoldens = "g.jsonl"\npanel = ["column:s"]\n'
LONG = '[[checks]]\nscorer = "words"\nmax = 90\n'


@pytest.fixture(autouse=True)
def goldens(project, jsonl, scored, monkeypatch):
    monkeypatch.setattr("calibrate.report.figures.files.render_figures", lambda _: {})
    monkeypatch.setattr("calibrate.report.html.render_html", lambda *_: "<html>")
    return jsonl(scored(range(8, 20), range(10)), "g.jsonl")


@pytest.fixture
def told(project):
    """The options of the stored fit, and its checks less their pins."""

    def read(path=FIT):
        document = tomllib.loads((project / path).read_text())
        checks = [{k: v for k, v in own.items() if k != "fitted_with"} for own in document.get("checks", [])]
        options = {key: value for key, value in document["evidence"]["options"].items() if key != "panel"}
        return options, checks

    return read


@pytest.mark.parametrize("again", [["g.jsonl"], [FIT], ["g.jsonl", "--out", "calibration/g"]])
def test_a_plain_refit_writes_the_same_file_and_says_what_it_kept(cli, project, again):
    flags = ["--metric", "column:s", "--max-false-pass", "0.1", "--seed", "4", "--add-check", "emails"]
    assert "Kept" not in cli("fit", "g.jsonl", *flags).stdout
    before = (project / FIT).read_text()
    shown = cli("fit", *again).stdout
    assert (project / FIT).read_text() == before
    assert all(word in shown.splitlines()[0] for word in [*flags, "--fresh"])
    cli("fit", *again, "--check")
    assert json.loads(cli("fit", *again, "--json").stdout)["rule"]["checks"] == ["emails"]


def test_fresh_forgets(cli, told):
    cli("fit", "g.jsonl", "--metric", "column:s", "--max-false-pass", "0.1", "--add-check", "emails")
    assert "Removed" in cli("fit", "g.jsonl", "--metric", "column:s", "--fresh").stdout
    assert told() == ({}, [])


def test_a_new_flag_replaces_only_its_own_point(cli, told):
    fit = ["fit", "g.jsonl", "--metric", "column:s"]
    cli(*fit, "--max-false-fail", "0.4", "--confidence", "0.7", "--add-check", "words,max=80", "--seed", "2")
    cli(*fit, "--max-false-fail", "0.5", "--add-check", "words,max=90", "--add-check", "emails")
    checks = [{"scorer": "words", "max": 90}, {"scorer": "emails"}]
    assert told() == ({"max_false_fail": 0.5, "confidence": 0.7, "seed": 2}, checks)
    cli(*fit, "--cost-ratio", "2", "--add-check", "words,min=1")
    assert told() == ({"cost_ratio": 2, "seed": 2}, [*checks, {"scorer": "words", "min": 1}])


def test_the_way_the_set_was_read_is_kept(cli, jsonl, project):
    jsonl([{"said": f"row {n}", "mark": 5 - n % 2 * 4, "s": n % 2} for n in range(12)], "g.jsonl")
    reading = ["--map", "output=said", "--map", "label=mark", "--pass-label", ">=4"]
    cli("fit", "g.jsonl", "--metric", "column:s", *reading)
    before = (project / FIT).read_text()
    cli("fit", "g.jsonl")
    calibrate.fit("g.jsonl", out="calibration/g")
    assert (project / FIT).read_text() == before


@pytest.mark.parametrize("home", ["project", "config"])
def test_flags_outlive_a_refit_and_the_config_still_rules_its_own_keys(cli, project, told, home):
    def configure(text):
        if home == "project":
            (project / "calibrate.toml").write_text(text + SUITE)
        else:
            (project / "own.toml").write_text('panel = ["column:s"]\n' + text)

    first, again = (["g"], []) if home == "project" else (["g.jsonl", "--config", "own.toml"], ["g.jsonl"])
    configure("max_false_pass = 0.3\nseed = 1\n" + LONG)
    cli("fit", *first, "--max-false-fail", "0.1", "--add-check", "emails")
    cli("fit", *again, "--check")
    configure("max_false_pass = 0.3\nseed = 2\n")
    cli("fit", *again, "--check", status=3)
    cli("fit", *again)
    assert told() == ({"max_false_fail": 0.1, "seed": 2}, [{"scorer": "emails"}])
    configure("max_false_pass = 0.2\n")
    cli("fit", *again)
    assert told() == ({"max_false_pass": 0.2}, [{"scorer": "emails"}])
    cli("fit", *(again and first), "--fresh")
    assert told() == ({"max_false_pass": 0.2}, [])


def test_a_first_config_adds_to_earlier_flags(cli, project, told):
    cli("fit", "g.jsonl", "--metric", "column:s", "--seed", "3", "--cost-ratio", "2", "--add-check", "emails")
    (project / "own.toml").write_text("max_false_pass = 0.2\n" + LONG)
    cli("fit", "g.jsonl", "--config", "own.toml")
    assert told() == (
        {"max_false_pass": 0.2, "seed": 3},
        [{"scorer": "words", "max": 90}, {"scorer": "emails"}],
    )


def test_a_check_added_by_hand_is_kept(cli, project, told):
    cli("fit", "g.jsonl", "--metric", "column:s")
    (project / FIT).write_text((project / FIT).read_text() + LONG)
    cli("fit", "g.jsonl")
    assert told()[1] == [{"scorer": "words", "max": 90}]


def test_a_moved_set_keeps_its_options_and_another_set_does_not_get_them(cli, project, told, jsonl, scored):
    cli("fit", "g.jsonl", "--metric", "column:s", "--add-check", "emails")
    (project / "sets").mkdir()
    cli("fit", shutil.move("g.jsonl", "sets"))
    assert told()[1] == [{"scorer": "emails"}]
    cli("fit", jsonl(scored([5, 6], [1, 2])), "--metric", "column:s", "--out", "calibration/g")
    assert told()[1] == []


def test_options_that_cannot_be_read_are_not_dropped_and_hold_up_no_other_suite(cli, project):
    (project / "calibrate.toml").write_text(SUITE + SUITE.replace("suites.g", "suites.h"))
    cli("fit", "g", "--add-check", "emails")
    (project / FIT).write_text(broken := "<<<<<<< ours\n" + (project / FIT).read_text())
    assert "--fresh" in cli("fit", status=2).stderr and (project / FIT).read_text() == broken
    assert (project / "calibration/h/tolerances.toml").exists()
    cli("status", status=3)
    cli("fit", "g", "--fresh")
    assert (project / f"{FIT}.edited").read_text() == broken


@pytest.mark.parametrize("in_code", [False, True])
def test_python_keeps_them_too(goldens, told, caplog, in_code):
    rows = [row.to_dict() for row in calibrate.read_goldens(goldens)] if in_code else goldens
    calibrate.fit(rows, metrics="column:s", checks="emails", max_false_pass=0.1, out="calibration/g")
    calibrate.fit(rows, out="calibration/g")
    assert told() == ({"max_false_pass": 0.1}, [{"scorer": "emails"}]) and "fresh=True" in caplog.text
    calibrate.fit(rows, metrics="column:s", out="calibration/g", fresh=True)
    assert told() == ({}, [])


@pytest.mark.parametrize("in_config", [False, True])
def test_checks_given_in_python_replace_the_last_fits(goldens, told, in_config):
    for phrases in (["shop"], ["swear"], []):
        given = {"checks": [{"scorer": "banned", "phrases": [phrase]} for phrase in phrases]}
        keywords = {"config": given} if in_config else given
        calibrate.fit(goldens, metrics="column:s", out="calibration/g", **keywords)
        assert told()[1] == given["checks"]


def test_an_empty_list_of_tags_forgets_the_last_fits(jsonl, scored, told):
    goldens = jsonl([row | {"tags": ["a"]} for row in scored(range(8, 20), range(10))], "g.jsonl")
    for tags, stored in [("a", {"tags": ["a"]}), (None, {"tags": ["a"]}), ([], {})]:
        calibrate.fit(goldens, metrics="column:s", tags=tags, out="calibration/g")
        assert told()[0] == stored


def test_a_suites_checks_add_to_the_projects(cli, project, told):
    (project / "calibrate.toml").write_text(LONG + SUITE + '[[suites.g.checks]]\nscorer = "emails"\n')
    cli("fit")
    assert told()[1] == [{"scorer": "words", "max": 90}, {"scorer": "emails"}]
