import json
import pickle
import shutil
import warnings
from dataclasses import replace

import pytest
from joblib import Parallel, delayed

import calibrate
from calibrate import StaleError, load_tolerances
from calibrate.fitting.changes import describe_changes
from calibrate.scorers import registry
from calibrate.tolerances.moved import flip_lines
from calibrate.tolerances.staleness import describe

CHECKS = [
    {"scorer": "banned", "phrases": ["guarantee"]},
    {"scorer": "sentences", "max": 3, "required": False},
]


@pytest.fixture
def goldens(root, tmp_path):
    return shutil.copy(root / "docs/example/goldens/answers.jsonl", tmp_path / "answers.jsonl")


@pytest.fixture
def path(goldens, tmp_path):
    rows = calibrate.read_goldens(goldens)
    result = calibrate.fit(rows, metrics=["word_recall", "words"], rule="best", config={"checks": CHECKS})
    assert result.tolerances.rule.metrics == ["word_recall"]
    result.tolerances.save(tmp_path / "tolerances.toml")
    return tmp_path / "tolerances.toml"


@pytest.fixture
def upgrade(monkeypatch):
    return lambda name: monkeypatch.setattr(registry.resolve(name)[0], "version", 99)


def judge(path):
    return load_tolerances(path).check("Yes.", reference="Yes.")


@pytest.mark.parametrize("name", ["word_recall", "banned"])
def test_a_file_from_a_later_release_says_recalibrate(path, monkeypatch, name):
    monkeypatch.setattr(registry.resolve(name)[0], "version", 0)
    with pytest.raises(StaleError, match=f"(?s){name} was fitted with version .* version 0.*recalibrate"):
        judge(path)
    assert describe(load_tolerances(path)).to_dict()["stops_tests"]


@pytest.mark.parametrize("name", ["word_recall", "banned"])
@pytest.mark.parametrize("action", ["always", "error"])
def test_a_corrected_scorer_still_judges_with_one_warning(path, upgrade, name, action):
    upgrade(name)
    # Saving it again must not make it look fresh.
    load_tolerances(path).save(path)
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter(action)
        assert judge(path) and judge(path)
    assert [str(each.message).count("refit") for each in given] == [1]
    found = describe(load_tolerances(path))
    assert found.changed and not found.stops_tests
    assert name in found.corrected[0]
    assert "No golden verdict moved." in found.lines


def test_a_correction_does_not_excuse_an_edited_setting(path, upgrade):
    upgrade("word_recall")
    path.write_text(path.read_text().replace('against = "reference"', 'against = "input"'))
    with pytest.raises(StaleError, match="settings of word_recall were edited"):
        judge(path)


@pytest.fixture
def corrected(path, upgrade, monkeypatch):
    """An upgrade after which the first good row scores 0 and the first bad row 1."""
    scorer = registry.resolve("word_recall")[0]
    old, values = scorer.score, {"answer-01": 0.0, "answer-02": 1.0}

    def score(self, rows):
        scores = zip(rows, old(self, rows), strict=True)
        return [own._replace(value=values.get(row.id, own.value)) for row, own in scores]

    upgrade("word_recall")
    monkeypatch.setattr(scorer, "score", score)


def test_status_lists_the_verdicts_that_a_correction_moved(path, corrected, cli):
    assert "answer-01: pass -> fail, labelled pass" in cli("status", path, status=3).stdout
    assert json.loads(cli("status", path, "--json", status=3).stdout)["moved"] == [
        {"id": "answer-01", "was": "pass", "now": "fail"},
        {"id": "answer-02", "was": "fail", "now": "pass"},
    ]
    assert cli("check", path, "answers.jsonl", status=None).stderr.count("Warning") == 1


def test_a_file_with_only_counts_claims_no_more_than_they_show(path, corrected):
    tolerances = load_tolerances(path)
    counts = {"false_pass": 0, "false_fail": 1, "unscored": 0}
    tolerances.fitted = replace(tolerances.fitted, rule=counts, misjudged=())
    found = describe(tolerances)
    assert {"id": "answer-02", "was": "fail", "now": "pass"} in found.moved
    assert "answer-01" not in str(found.moved)
    assert "answer-01: now fail" in "\n".join(found.lines)


def test_loading_an_unproven_rule_warns_once(fit_column, tmp_path):
    fit_column([1, 3, 5], [0, 2, 4]).tolerances.save(tmp_path / "tolerances.toml")
    with pytest.warns(UserWarning, match="is unproven") as given:
        load_tolerances(tmp_path)
        load_tolerances(tmp_path / "tolerances.toml")
    assert len(given) == 1


@pytest.mark.parametrize("name", ["words", "sentences"])
def test_a_scorer_that_decides_nothing_is_only_news(path, upgrade, name):
    upgrade(name)
    assert judge(path)
    found = describe(load_tolerances(path))
    assert found.changed
    assert not found.scorers
    assert name in found.other_scorers[0]


def test_a_new_version_of_a_scorer_that_the_file_does_not_name_changes_nothing(path, upgrade):
    upgrade("tfidf")
    assert not describe(load_tolerances(path)).changed


def test_an_edited_setting_is_stale(path):
    path.write_text(path.read_text().replace('against = "reference"', 'against = "input"'))
    with pytest.raises(StaleError, match="settings of word_recall were edited"):
        judge(path)


def test_a_changed_model_is_stale(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model/model.safetensors").write_text("first weights")
    metric = calibrate.scorers.Metric.build("embedding", {"model": str(tmp_path / "model")})
    threshold = calibrate.tolerances.Threshold.of(metric.fixed_for([calibrate.Row("a", reference="a")]), None)
    assert threshold.changes() == []
    (tmp_path / "model/config.json").write_text("{}")
    assert "the revision of embedding was" in threshold.changes()[0]


def test_a_worker_judges_alike_and_looks_at_its_own_scorers(path, goldens, monkeypatch):
    tolerances, rows = load_tolerances(path), calibrate.read_goldens(goldens)
    here = tolerances.check_batch(rows)
    assert Parallel(2)([delayed(tolerances.check_batch)(rows)]) == [here]
    sent = pickle.dumps(tolerances)
    monkeypatch.setattr(registry.resolve("word_recall")[0], "version", 0)
    with pytest.raises(StaleError):
        pickle.loads(sent).check_batch(rows)


def test_new_labels_are_news_for_status_and_stop_nothing(path, goldens, cli):
    lines = goldens.read_text().splitlines()
    goldens.write_text("\n".join([*reversed(lines), '{"output": "unlabelled"}']))
    assert "Up to date." in cli("status", path).stdout
    goldens.write_text("\n".join([*lines, '{"output": "new", "label": "fail"}']))
    assert "now has 10 and 11" in cli("status", path, status=3).stdout
    assert json.loads(cli("status", path, "--json", status=3).stdout)["stops_tests"] is False
    assert judge(path)


@pytest.mark.parametrize(("content", "state"), [(None, "missing"), ("{broken", "unreadable")])
def test_a_lost_golden_set_is_reported(path, goldens, content, state):
    goldens.write_text(content) if content else goldens.unlink()
    found = describe(load_tolerances(path))
    assert (found.changed, found.goldens) == (True, state)
    assert judge(path)


def test_a_new_fit_says_what_moved_and_which_rows_flip(path, goldens, upgrade):
    old, rows = load_tolerances(path), calibrate.read_goldens(goldens)
    assert describe_changes(old, load_tolerances(path), rows) == []
    new = calibrate.fit(rows, metrics=["word_recall"]).tolerances
    text = "\n".join(change.text for change in describe_changes(old, new, rows))
    assert "Removed: Check(scorer='banned'" in text
    assert "Metrics no longer fitted: words" in text
    flipped = [
        a.id for a, b in zip(old.check_many(rows), new.check_many(rows), strict=True) if a.passed != b.passed
    ]
    assert flipped
    assert [row.id for row in rows if row.id in text] == flipped
    upgrade("banned")
    # The old scorers are gone, but the file remembers its verdicts on these very labels.
    assert "\n".join(change.text for change in describe_changes(load_tolerances(path), new, rows)) == text
    fewer = calibrate.fit(rows[2:], metrics=["word_recall"], probes=False).tolerances
    assert "cannot be replayed" in describe_changes(load_tolerances(path), fewer, rows[2:])[-1].text


def test_the_command_to_refit_can_be_pasted_and_keeps_the_fits_tags(cli, root, tmp_path):
    goldens = tmp_path / "g.jsonl"
    shutil.copy(root / "goldens/support.jsonl", goldens)
    result = calibrate.fit(goldens, metrics=["tfidf"], tags=["returns", "shipping"])
    result.tolerances.save(tmp_path / "out/tolerances.toml")
    goldens.write_text(goldens.read_text().replace('"label": "fail"', '"label": "pass"', 1))
    shown = cli("status", "out/tolerances.toml", status=3).stdout
    assert "Next: calibrate fit g.jsonl --tag returns --tag shipping --metric tfidf --out out\n" in shown


def test_a_moved_row_is_listed_without_what_a_leak_check_caught():
    tolerances = calibrate.Tolerances([calibrate.Check("emails")])
    (line,) = flip_lines([(True, tolerances.check("Write to kim@example.org today."))])
    assert "Write to [masked] today." in line and "kim@" not in line
