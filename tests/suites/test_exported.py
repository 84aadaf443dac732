"""A suite exported to pytest is the same run."""

import os
import subprocess
import sys


def pytest_says(app, *flags, status=0, within=".", **env):
    command = [sys.executable, "-BP", "-m", "pytest", "-q", "-p", "calibrate", *flags]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_XDIST_TESTRUNUID": ""} | env
    done = subprocess.run(command, cwd=app.folder / within, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout
    return done.stdout


def test_it_needs_no_fit_and_shares_the_suites_baseline_and_keys(app, cli):
    cli("export", "app", "--to", "pytest", "--out", "tests")
    assert "no baseline" in pytest_says(app, status=1, CI="1") and not app.calls()
    assert "nothing was compared" in pytest_says(app, within="tests")
    assert "required check" not in pytest_says(app)
    app.run()
    app.configure("budgets = { cost = { ratio = 1.5 } }")
    app.write("prompt.txt", "dear")
    assert "cost" in pytest_says(app, status=1)
    pytest_says(app, "--calibrate-update")
    app.run()


def test_a_test_with_a_baseline_of_its_own_keeps_it_and_takes_the_suites_keys(app, cli):
    app.configure("jobs = 4\nbudgets = { cost = { ratio = 1.5 } }")
    app.baseline.parent.mkdir(parents=True)
    app.write("calibration/app/tolerances.toml", '[[checks]]\nscorer = "words"\nmax = 50\n')
    cli("export", "app", "--to", "pytest", "--out", "tests", "--baseline", "tests/app.baseline.jsonl")
    pytest_says(app)
    cli("export", "app", "--to", "pytest", "--out", "tests")
    app.write("prompt.txt", "dear")
    assert "cost" in pytest_says(app, status=1) and not app.baseline.exists()
    (app.folder / "tests/app.baseline.jsonl").unlink()
    cli("export", "app", "--to", "pytest", "--out", "tests")
    assert "2 passed" in pytest_says(app) and app.baseline.exists()


def test_a_killed_test_resumes_but_lends_no_call_to_the_command(recorded, cli):
    cli("export", "app", "--to", "pytest", "--out", "tests")
    for resume, calls in ((lambda: pytest_says(recorded), 6), (recorded.run, 12)):
        recorded.write(".log/die-at-7")
        pytest_says(recorded, status=-9)
        (recorded.folder / ".log/die-at-7").unlink()
        recorded.calls()
        resume()
        assert len(recorded.calls()) == calls
