"""Figures that another process draws are those that this one would draw."""

import sys

import pytest

import calibrate
from calibrate.report.figures import files as figure_files
from calibrate.report.figures.process import Figures, figures_alongside


@pytest.fixture(scope="module")
def fit():
    rows = [calibrate.Row("word " * n, label="pass" if n > 6 else "fail") for n in range(1, 13)]
    return calibrate.fit(rows, metrics=["words"], probes=False)._calibration


@pytest.fixture
def alongside(monkeypatch):
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "matplotlib")
        patch.setattr("os.cpu_count", lambda: 2)
        with figures_alongside() as figures:
            patch.undo()
            yield figures


def test_the_other_process_draws_the_same_bytes(fit, alongside, monkeypatch):
    expected = Figures().files(fit)
    monkeypatch.delattr(figure_files, "render_figures")
    alongside.begin(fit)
    assert alongside.files(fit) == expected and "roc_words.png" in expected


def test_a_process_that_died_loses_no_figure(fit, alongside):
    alongside._process.kill()
    alongside._process.wait()
    alongside.begin(fit)
    assert alongside.files(fit) == Figures().files(fit)
