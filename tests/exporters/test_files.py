import json
import re
import runpy
from importlib.resources import files

import jsonschema
import pytest
import yaml

import calibrate
from calibrate import InputError, StaleError, load_tolerances
from calibrate.exporters import TARGETS, export

SCHEMA = json.loads((files("calibrate.exporters") / "thresholds.schema.json").read_text())


def written(folder, to, **options):
    return list(export(load_tolerances(folder), to, folder / "out", **options).files)


def set_status(folder, status):
    path = folder / "tolerances.toml"
    path.write_text(re.sub(r'status = "\w+"', f'status = "{status}"', path.read_text()))


@pytest.mark.parametrize("to", TARGETS)
def test_an_edit_is_kept_unless_forced(project, to):
    paths = written(project, to)
    first = [path.read_text() for path in paths]
    assert str(project) not in "".join(first)
    paths[0].write_bytes(first[0].replace("\n", "\r\n").encode())
    assert [path.read_text() for path in written(project, to)] == first
    edited = first[-1].replace("tolerances.toml", "mine.toml") if to == "json" else f"{first[-1]}# mine\n"
    paths[-1].write_text(edited)
    with pytest.raises(InputError, match="--force"):
        written(project, to, metrics=["embedding"])
    assert [path.read_text() for path in paths] == [*first[:-1], edited]
    assert [path.read_text() for path in written(project, to, force=True)] == first


@pytest.mark.parametrize("to", TARGETS)
@pytest.mark.parametrize("status", ["usable", "promising", "unproven"])
def test_a_rule_that_is_not_usable_warns_and_the_file_says_so(project, caplog, to, status):
    set_status(project, status)
    warning = f"This rule is {status}, not usable"
    for path in written(project, to):
        assert (warning in path.read_text()) == (warning in caplog.text) == (status != "usable")


def test_the_three_formats_agree_and_let_anyone_recompute_the_verdicts(project, checked):
    data = json.loads(written(project, "json")[0].read_text())
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    jsonschema.validate(data, SCHEMA)
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(data | {"rule": {"kind": "blend"}})
    del data["checksum"]
    assert yaml.safe_load(written(project, "yaml")[0].read_text()) == data
    names = runpy.run_path(written(project, "python")[0])
    assert (names["RULE"], names["METRICS"]) == (data["rule"], data["metrics"])
    thresholds = load_tolerances(project).thresholds
    assert names["EMBEDDING_MIN"] == thresholds["embedding"].bounds.min
    assert data["metrics"].keys() == thresholds.keys()
    for line in checked.values():
        blend = sum(weight * line["scores"][name] for name, weight in data["rule"]["weights"].items())
        assert (blend >= names["BLEND_MIN"]) == line["passed"]


def test_metric_exports_plain_thresholds_without_the_rules_figures(project):
    data = json.loads(written(project, "json", metrics=["embedding", "tfidf"])[0].read_text())
    jsonschema.validate(data, SCHEMA)
    own = load_tolerances(project).thresholds
    assert data["rule"]["bounds"] == {
        n: {"min": own[n].bounds.min, "max": None} for n in ("embedding", "tfidf")
    }
    assert (data["status"], data["held_out"]) == (None, None)
    assert "Fit with --metric embedding --metric tfidf" in data["warning"]


@pytest.mark.parametrize("to", TARGETS)
def test_hostile_names_and_settings_stay_text(tmp_path, jsonl, to):
    name = '9"""\nraise SystemExit # {{ 7*7 }} \'\x1b'
    quoted = json.dumps(name)
    jsonl([{"id": name, "input": f"{name} {n}", "output": name, "label": "pass"} for n in range(12)])
    (tmp_path / "tolerances.toml").write_text(
        f'[rule]\nkind = "single"\nmetric = {quoted}\n[metrics.{quoted}]\nscorer = "words"\nmax = 1e-05\n'
        f'[evidence]\ngoldens = "rows.jsonl"\n[[checks]]\nscorer = "banned"\nphrases = [{quoted}]\n'
    )
    for path in written(tmp_path, to, metrics=[name]):
        text = path.read_text()
        assert "\x1b" not in text
        assert not re.search(r"^raise SystemExit #", text, re.M)
        if path.suffix == ".py":
            compile(text, path, "exec")
        elif to in ("json", "yaml"):
            data = json.loads(text) if to == "json" else yaml.safe_load(text)
            jsonschema.validate(data, SCHEMA)
            assert (data["metrics"][name]["max"], data["checks"][0]["settings"]["phrases"]) == (1e-05, [name])


def test_promptfoos_own_scores_become_its_assertions(tmp_path, bounded):
    rows = [{"input": "q", "output": "a", "reference": "file://x", "scores": {"mine": 1, "latency_ms": 5}}]
    bounded(rows, {"mine": "min = 0.71", "latency_ms": "max = 900"})
    result = export(load_tolerances(tmp_path), "promptfoo", tmp_path / "out")
    assert any('--native "mine=KIND"' in warning for warning in result.warnings)
    config = yaml.safe_load(written(tmp_path, "promptfoo", native={"mine": "similar"})[0].read_text())
    assert config["defaultTest"]["assert"] == [
        {"type": "similar", "value": "{{reference}}", "threshold": 0.71, "metric": "mine"},
        {"type": "latency", "threshold": 900, "metric": "latency_ms"},
    ]
    assert config["tests"][0]["options"] == {"disableDefaultAsserts": True}
    assert config["tests"][0]["assert"] == [
        {"type": "similar", "value": '{{ "file://x" }}', "threshold": 0.71, "metric": "mine"},
        {"type": "latency", "threshold": 900, "metric": "latency_ms"},
    ]
    with pytest.raises(InputError, match="one plain maximum"):
        written(tmp_path, "promptfoo", native={"mine": "cost"})


@pytest.mark.parametrize(("bound", "said"), [("max = 0.2", "converted"), ("min = 0.8", "Older versions")])
def test_deepevals_toxicity_passes_at_one(tmp_path, bounded, bound, said):
    bounded([{"input": "q", "output": "a", "scores": {"Toxicity": 0}}], {"Toxicity": bound})
    result = export(load_tolerances(tmp_path), "deepeval", tmp_path / "out")
    assert "ToxicityMetric(threshold=0.8)" in "".join(result.files.values())
    assert said in result.warnings[0]


def test_a_stale_rule_is_not_exported(project):
    path = project / "tolerances.toml"
    path.write_text(path.read_text().replace("version = ", "version = 9"))
    with pytest.raises(StaleError):
        written(project, "json")
    assert not (project / "out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--to", "promptfo"], 'Did you mean "promptfoo"'),
        (["--to", "json", "--metric", "embeding"], 'Did you mean "embedding"'),
        (["--to", "json", "--function", "a:b"], "It goes with: pytest"),
        (["--to", "pytest", "--function", "a:b()"], "module:function"),
        (["--to", "pytest", "--goldens", "gone.jsonl"], "gone.jsonl"),
        (["--to", "promptfoo", "--native", "x"], "COLUMN=KIND"),
        (["--to", "yaml", "--out", "tolerances.toml", "--force"], "another path"),
        (["--to", "json", "--out", "support.jsonl", "--force"], "another path"),
    ],
)
def test_bad_usage_exits_2_and_writes_nothing(project, cli, flags, message):
    before = {path: path.read_bytes() for path in project.iterdir()}
    assert message in cli("export", "tolerances.toml", *flags, status=2).stderr
    assert {path: path.read_bytes() for path in project.iterdir()} == before


@pytest.mark.parametrize("to", ["pytest", "vitest", "deepeval", "inspect", "pydantic-evals"])
def test_an_export_with_no_golden_rows_says_so(project, to):
    checks = project / "checks.toml"
    checks.write_text('[[checks]]\nscorer = "words"\nmax = 50\n')

    def advice(**options):
        return " ".join(export(load_tolerances(checks), to, project / "out", **options).advice)

    assert "--goldens FILE" in advice()
    assert "To judge the golden rows" not in advice()
    assert "--goldens FILE" not in advice(goldens=project / "support.jsonl")
    with pytest.raises(InputError, match=r"typo\.jsonl"):
        advice(goldens=project / "typo.jsonl")


def test_criteria_are_exported_so_that_anyone_can_tell_which_failed(tmp_path, jsonl):
    rows = [
        {
            "output": f"text {n}",
            "scores": {"facts": (n % 3 > 0) + n / 100, "tone": (n % 4 > 0) + n / 100},
            "labels": {"grounded": "pass" if n % 3 else "fail", "polite": "pass" if n % 4 else "fail"},
        }
        for n in range(36)
    ]
    goldens = calibrate.read_goldens(jsonl(rows))
    tolerances = calibrate.fit(goldens, metrics=["column:facts", "column:tone"], probes=False).tolerances
    tolerances.save(tmp_path / "tolerances.toml")
    data = json.loads(written(tmp_path, "json")[0].read_text())
    jsonschema.validate(data, SCHEMA)
    for verdict in tolerances.check_many(goldens):
        failed = [
            name
            for name, own in data["rule"]["criteria"].items()
            if sum(weight * verdict.scores[metric] for metric, weight in own["weights"].items()) < own["min"]
        ]
        assert failed == list(verdict.failed) == [k for k, v in verdict.row.labels.items() if v == "fail"]


@pytest.mark.parametrize("to", TARGETS)
def test_an_export_is_as_private_as_its_golden_set(project, to):
    (project / "support.jsonl").chmod(0o600)
    assert {path.stat().st_mode & 0o077 for path in written(project, to)} == {0}


@pytest.mark.parametrize("to", TARGETS)
def test_an_export_of_other_tolerances_is_kept_unless_forced(project, to):
    other = project / "out/tolerances.toml"
    load_tolerances(project).save(other)
    paths = written(project, to)
    first = [path.read_text() for path in paths]
    with pytest.raises(InputError, match="export of other tolerances"):
        export(load_tolerances(other), to, project / "out")
    assert [path.read_text() for path in paths] == first
    export(load_tolerances(other), to, project / "out", force=True)
    assert [path.read_text() for path in paths] != first


@pytest.mark.parametrize("to", ["vitest", "promptfoo"])
def test_two_files_are_written_together_or_not_at_all(project, to):
    first, second = written(project, to)
    before = first.read_text()
    second.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        written(project, to, metrics=["embedding"])
    assert first.read_text() == before


@pytest.mark.parametrize("to", TARGETS)
def test_no_export_holds_a_leak_a_credential_or_an_unread_field(tmp_path, jsonl, monkeypatch, to):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "any_field.py").write_text("def rule(row):\n    return bool(row.to_dict())\n")
    rows = [
        {"id": "kim@mail.test", "input": "Who?", "output": "It is kim@mail.test.", "label": "fail"},
        {
            "input": "When?",
            "output": "At nine.",
            "label": "pass",
            "headers": {"Authorization": "Basic made-up"},
        },
        {"input": "Where?", "output": "Here.", "label": "pass", "customer": "Unread Name"},
    ]
    jsonl(rows)
    checks = '[evidence]\ngoldens = "rows.jsonl"\n[[checks]]\nscorer = "emails"\n'
    for more, hidden in (("", ["Unread"]), ('[[checks]]\nscorer = "any_field:rule"\n', [])):
        (tmp_path / "tolerances.toml").write_text(checks + more)
        text = "".join(path.read_text() for path in written(tmp_path, to))
        assert [word for word in ["kim@", "made-up", *hidden] if word in text] == []
