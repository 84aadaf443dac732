"""A project: init, bare fit and status, and refits that repeat every option."""

import json
import shlex
import shutil
import tomllib

import pytest

import calibrate
from calibrate.fitting.refit import refit_command, suite_of
from calibrate.project import Project
from tests.support.commands import run_apart

PROJECT = """
seed = 2
[suites.returns]
goldens = "a/goldens.csv"
map = { label = "verdict" }
max_false_pass = 0.2
[suites.shipping]
goldens = "b/goldens.csv"
map = { label = "verdict" }
"""


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    """Drawing is most of a small fit's time, and has tests of its own."""
    monkeypatch.setattr("calibrate.report.figures.files.render_figures", lambda _: {"plot.svg": b"<svg/>"})
    monkeypatch.setattr("calibrate.report.html.render_html", lambda *_: "<html>")


def write_scores(path, shift=0, header="score,verdict"):
    path.parent.mkdir(exist_ok=True)
    rows = [f"{n + shift},{'pass' if n > 5 else 'fail'}" for n in range(12)]
    path.write_text("\n".join([header, *rows, ""]))


@pytest.fixture
def suites(project):
    (project / "calibrate.toml").write_text(PROJECT)
    write_scores(project / "a/goldens.csv")
    write_scores(project / "b/goldens.csv", 100)
    return project


def due(cli, status):
    found = json.loads(cli("fit", "--check", "--json", status=status).stdout)["suites"]
    return {name: own["out_of_date"] for name, own in found.items() if own["out_of_date"]}


def test_a_bare_fit_refits_what_changed_and_check_writes_nothing(suites, cli):
    assert due(cli, 3) == {"returns": ["not fitted"], "shipping": ["not fitted"]}
    assert not (suites / "calibration").exists()
    cli("fit")
    assert due(cli, 0) == {}
    assert cli("status").stdout.count("up to date") == 2
    assert calibrate.load_tolerances("calibration/returns").fitted.options["seed"] == 2

    write_scores(suites / "b/goldens.csv", 200)
    assert due(cli, 3) == {"shipping": ["golden set changed"]}
    assert "golden set changed" in cli("status", status=3).stdout
    assert "Next: calibrate fit shipping" in cli("status", "shipping", status=3).stdout
    assert "returns: up to date" in cli("fit").stdout

    for edit in ("max_false_pass = 0.1", 'max_false_pass = 0.2\nchecks = [{scorer = "words", max = 9}]'):
        (suites / "calibrate.toml").write_text(PROJECT.replace("max_false_pass = 0.2", edit))
        assert due(cli, 3) == {"returns": ["options changed"]}


def test_a_suites_own_set_is_fitted_with_the_suites_options(suites, cli):
    cli("fit", "a/goldens.csv")
    assert "20% false passes" in calibrate.load_tolerances("calibration/returns").fitted.objective
    assert json.loads(cli("check", "returns", "a/goldens.csv", "--json", status=1).stdout.splitlines()[0])


def test_one_broken_suite_does_not_hold_up_the_others(suites, cli):
    (suites / "a/goldens.csv").unlink()
    assert "returns: a/goldens.csv does not exist" in cli("fit", status=2).stderr
    assert due(cli, 3) == {"returns": ["not fitted"]}


@pytest.mark.parametrize(
    ("text", "args", "message"),
    [
        ("rule = 'best'", [], "calibrate init"),
        ("[suites.a]", [], '"goldens" is missing'),
        ("[suites.'../a']\ngoldens = 'g'", [], "names a folder"),
        ("[suites.a]\ngoldens = 'g'\nthorugh = true", [], '[suites.a]: there is no setting "thorugh"'),
        (PROJECT, ["retruns"], 'Did you mean "returns"?'),
        (PROJECT, ["calibrate.toml"], "Name one of its suites"),
        (PROJECT, ["--rule", "best"], "put them in calibrate.toml"),
    ],
)
def test_a_mistake_is_named(project, cli, text, args, message):
    (project / "calibrate.toml").write_text(text)
    assert message in cli("fit", *args, status=2).stderr


def test_two_sets_of_one_name_keep_their_own_fits(project, cli):
    for folder, shift in (("a", 0), ("b", 100)):
        write_scores(project / folder / "goldens.csv", shift, "score,label")
        cli("fit", f"{folder}/goldens.csv")
    cli("fit", "b/goldens.csv")
    assert sorted(path.name for path in project.glob("calibration/*")) == ["b-goldens", "goldens"]
    first = (project / "calibration/goldens/tolerances.toml").read_text()
    assert "a/goldens.csv" in first
    assert "kept as" in cli("fit", "b/goldens.csv", "--out", "calibration/goldens").stderr
    assert (project / "calibration/goldens/tolerances.toml.replaced").read_text() == first


def test_a_fit_on_other_rows_in_code_is_kept_and_one_on_fewer_rows_is_not(project):
    def rows(word, amount):
        return [
            {"output": f"{word} {n}", "scores": {"score": n}, "label": "pass" if n > 5 or n == 1 else "fail"}
            for n in range(amount)
        ]

    for word, amount, kept in (("a", 12, 0), ("a", 14, 0), ("b", 14, 1)):
        calibrate.fit(rows(word, amount), metrics="column:score", probes=False, out="out")
        assert len(list(project.glob("out/*.replaced*"))) == kept


def test_a_file_of_another_name_is_refitted_in_place(project, cli):
    write_scores(project / "g.csv", 0, "score,label")
    cli("fit", "g.csv", "--out", ".")
    (project / "tolerances.toml").rename("own.toml")
    cli("fit", "own.toml", "--check")
    write_scores(project / "g.csv", 100, "score,label")
    assert "Next: calibrate fit own.toml" in cli("status", "own.toml", status=3).stdout
    cli("fit", "own.toml")
    cli("status", "own.toml")
    assert not (project / "tolerances.toml").exists()


def test_two_suites_exports_do_not_replace_each_other(suites, cli):
    assert json.loads(cli("status", "returns", "--json", status=3).stdout)["changed"]
    cli("fit")
    for name in ("returns", "shipping"):
        cli("export", name, "--to", "pydantic-evals")
    assert sorted(path.name for path in suites.glob("*.py")) == ["returns_evals.py", "shipping_evals.py"]
    flags = ["--to", "pydantic-evals", "--out", "returns_evals.py"]
    cli("export", "returns", *flags)
    assert "other tolerances" in cli("export", "shipping", *flags, status=2).stderr


def test_a_suites_function_is_found_wherever_it_was_exported_from(suites, cli):
    (suites / "calibrate.toml").write_text(f'function = "bot:answer"{PROJECT}')
    (suites / "bot.py").write_text("def answer(question): ...")
    (suites / "inputs.txt").write_text("\n".join(f"question {n}" for n in range(40)))
    cli("fit", "returns")
    flags = ["--to", "pytest", "--goldens", "../inputs.txt", "--out", "test_a.py"]
    assert run_apart(["export", "returns", *flags], suites / "a").returncode == 0
    assert 'sys.path.append(str((HERE / "..")' in (suites / "a/test_a.py").read_text()


def test_a_refit_rewrites_nothing_that_is_unchanged_whatever_the_rows_order(project, cli, root):
    lines = (root / "goldens/support.jsonl").read_text().splitlines()
    fit = [
        "fit",
        "g.jsonl",
        "--no-probes",
        "--metric",
        "words",
        "--metric",
        "tfidf",
        "--metric",
        "key_recall",
    ]
    stamps = []
    for own in (lines, lines[::-1]):
        (project / "g.jsonl").write_text("\n".join(own))
        cli(*fit)
        stamps.append({path: path.stat().st_mtime_ns for path in project.glob("calibration/**/*.*")})
    assert stamps[0] == stamps[1]
    tables = tomllib.loads((project / "calibration/g/tolerances.toml").read_text())["metrics"]
    assert [name for name in tables if name != "words_distance"] == ["words", "tfidf", "key_recall"]


@pytest.mark.parametrize(
    "how",
    [
        ["--metric", "tfidf", "--max-false-fail", "0.2", "--seed", "3", "--map", "input=input"],
        ["--metric", "tfidf", "--add-check", "words,max=80", "--add-check", 'banned,phrases=["a b", "c"]'],
        ["--config", "own.toml", "--cost-ratio", "2", "--add-check", "negation", "--tag", "returns"],
        {"metrics": {"pairs": {"scorer": "word_recall", "n": 2}}, "objective": "f1"},
    ],
)
def test_the_command_to_refit_gives_the_same_file(project, cli, root, how):
    shutil.copy(root / "goldens/support.jsonl", "g.jsonl")
    (project / "own.toml").write_text("[metrics.word_recall]\nn = 2\n[[checks]]\nscorer = 'words'\nmax = 90")
    if isinstance(how, dict):
        calibrate.fit("g.jsonl", config=how, probes=False, out="out")
    else:
        cli("fit", "g.jsonl", *how, "--no-probes", "--out", "out")
    before = (project / "out/tolerances.toml").read_text()
    command = refit_command(calibrate.load_tolerances("out"))
    cli(*shlex.split(command)[1:], "--check")
    cli(*shlex.split(command)[1:], "--no-probes")
    assert (project / "out/tolerances.toml").read_text() == before


def test_the_options_of_a_released_file_are_read_from_what_they_led_to(root, tmp_path):
    released = root / "tests/released/project"
    renamed = shutil.copy(released / "blend.toml", tmp_path / "tolerances.toml")
    assert "--add-check words,max=80 --out" in refit_command(calibrate.load_tolerances(renamed))
    tolerances = calibrate.load_tolerances(released / "all.toml")
    assert (suite_of(tolerances).rule, str(suite_of(tolerances).aim())) == (
        "all",
        tolerances.fitted.objective,
    )


def test_init_then_fit_works_and_replaces_nothing(project, cli, root):
    (project / ".gitignore").write_text("mine")
    cli("init")
    assert (project / "goldens/support.jsonl").read_bytes() == (root / "goldens/support.jsonl").read_bytes()
    ignored = (project / ".gitignore").read_text().splitlines()
    assert {"mine", "calibration/*/figures/", "calibration/*/report.html"} <= set(ignored)
    cli("fit", "--no-probes")
    cli("fit", "--check")
    assert "left alone" in cli("init", status=2).stderr


RUN_ONLY = '[suites.bot]\nfunction = "app:answer"\ninputs = "questions.txt"\n'


def test_a_suite_has_the_keys_of_a_run_and_none_of_them_reaches_a_fit(project):
    keys = 'samples = 2\ntimeout = 1.5\nmargin = 0.1\nignore = ["Bye."]\n'
    (project / "calibrate.toml").write_text(f"jobs = 4\n{RUN_ONLY}{keys}")
    entry = Project.find(project).named("bot")
    assert (entry.jobs, entry.samples, entry.timeout, entry.config) == (4, 2, 1.5, {})
    assert (entry.settings().margin, entry.settings().ignore) == (0.1, ("Bye.",))
    assert entry.goldens == project / "goldens/bot.jsonl"
    assert entry.baseline == project / "calibration/bot/baseline.jsonl"


@pytest.mark.parametrize(
    "line", ["jobs = 0", "jobs = 999", "samples = 1.5", "timeout = -1", "margin = 3", 'baseline = ""']
)
def test_a_bad_key_of_a_run_is_named(project, cli, line):
    (project / "calibrate.toml").write_text(RUN_ONLY + line)
    said = cli("status", status=2).stderr
    assert "[suites.bot]" in said and line.split()[0] in said


def test_a_suite_with_no_labels_yet_is_not_out_of_date(project, cli):
    (project / "calibrate.toml").write_text(RUN_ONLY)
    for command in (["status"], ["status", "bot"], ["fit"], ["fit", "--check"]):
        assert "no labels" in cli(*command).stdout
    assert "calibrate collect app:answer questions.txt" in cli("fit", "bot", status=2).stderr
