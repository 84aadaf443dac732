import io
import warnings
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

import calibrate
from calibrate.report.figures.files import render_svgs
from calibrate.report.figures.names import file_stems
from calibrate.report.figures.plots import plot_all_roc, plot_roc, plot_scores
from calibrate.report.figures.process import Figures
from calibrate.report.look import score_limits
from calibrate.report.shown import FitPlots, plotted
from calibrate.stats.bounds import Bounds

FINITE = st.floats(allow_nan=False, allow_infinity=False)


@pytest.fixture(scope="module")
def files(varied):
    with warnings.catch_warnings(action="error"):
        return Figures().files(varied)


def axes():
    return Figure().subplots()


def test_each_metric_and_the_blend_get_both_plots_in_both_formats(varied, files):
    stems = ["blend", "column_high", "column_x_b", "column_flat", "column_gaps", "words"]
    stems += [metric.name for metric in varied.metrics if metric.name.startswith("words_")]
    names = ["all_roc", *(f"{kind}_{stem}" for kind in ("roc", "scores") for stem in stems)]
    assert set(files) == {f"{name}.{suffix}" for name in names for suffix in ("png", "svg")}
    for name in names:
        svg = ElementTree.fromstring(files[f"{name}.svg"])
        picture = Image.open(io.BytesIO(files[f"{name}.png"]))
        *_, width, height = map(float, svg.get("viewBox").split())
        assert picture.width / picture.height == pytest.approx(width / height, 0.01)


def test_a_second_drawing_gives_the_same_bytes(varied, files):
    assert Figures().files(varied) == files


def test_a_name_stays_text(files):
    for name in ("roc_column_x_b.svg", "all_roc.svg"):
        assert "column:$x^$ <b>/" in "".join(ElementTree.fromstring(files[name]).itertext())


def test_a_reused_figure_keeps_nothing_of_the_last_plot_or_of_the_users_style(varied, files):
    last = varied.metrics[-1]
    with matplotlib.rc_context({"axes.facecolor": "black", "font.family": "serif", "text.usetex": True}):
        alone = Figures().files(replace(varied, metrics=(last,)))
    assert len(alone) == 10
    assert all(files[name] == content for name, content in alone.items() if not name.startswith("all"))


def test_the_marked_point_is_the_threshold_and_lies_on_the_curve(varied):
    for metric in (metric for metric in plotted(varied) if metric.bounds):
        ax = axes()
        plot_roc(metric, ax)
        _, curve, *_, dot = (line.get_xydata() for line in ax.lines)
        passed = metric.bounds.contains
        assert dot[0] == pytest.approx([passed(metric.failing).mean(), passed(metric.passing).mean()])
        assert np.isclose(curve, dot).all(axis=1).any()


def test_every_score_is_drawn_and_the_crosses_are_the_errors(varied):
    assert {len(metric.bounds.to_table()) if metric.bounds else 0 for metric in varied.metrics} == {0, 1, 2}
    for metric in plotted(varied):
        ax = axes()
        plot_scores(metric, ax)
        drawn = {
            m: [x for line in ax.lines if line.get_marker() == m for x in line.get_xdata()]
            for m in ("o", "x", "None")
        }
        assert sorted(drawn["o"] + drawn["x"]) == sorted([*metric.passing, *metric.failing])
        assert set(drawn["None"]) == set(metric.bounds.to_table().values() if metric.bounds else ())
        assert len(drawn["x"]) == (metric.false_pass + metric.false_fail if metric.bounds else 0)
        ax.figure.savefig(io.BytesIO())


def test_each_curve_has_a_square_of_its_own_and_the_rules_come_first(varied):
    others = tuple(replace(varied.metrics[0], name=f"_$x^${n}") for n in range(12))
    ax = axes()
    plot_all_roc(FitPlots.of(replace(varied, metrics=others + varied.metrics)), ax)
    ax.figure.savefig(io.BytesIO())
    curves = {line.get_label(): line.get_xydata() for line in ax.lines if line.get_label()}
    in_rule = {"blend", *varied.tolerances.rule.metrics}
    assert set(list(curves)[: len(in_rule)]) == in_rule and len(curves) > len(others)
    for first, second in combinations(curves.values(), 2):
        assert (first.min(0) > second.max(0)).any() or (second.min(0) > first.max(0)).any()


def test_a_low_is_good_metric_that_misses_the_limit_says_so_and_keeps_its_curve():
    costs = [0, 1, 2, 3, 4, 5, 0, 7, 8, 9, 10, 11]
    rows = [
        {"output": f"a {n}", "label": "pass" if n < 6 else "fail", "scores": {"cost": cost, "good": -n}}
        for n, cost in enumerate(costs)
    ]
    result = calibrate.fit(rows, metrics=["column:cost", "column:good"], max_false_pass=0.1)
    roc, scores = result.plot_roc("column:cost", axes()), result.plot_scores("column:cost", axes())
    assert "cannot keep within the limit" in scores.get_label()
    auc = result.summary()["metrics"]["column:cost"]["auc"]
    assert auc < 0.2 and f"read it as {1 - auc:.2f}" in roc.get_label()
    bad, good = roc.lines[1].get_data()
    assert (np.diff(bad) * (good[1:] + good[:-1]) / 2).sum() == pytest.approx(1 - auc)


def test_a_metric_that_scored_nothing_still_gets_its_plots(varied):
    empty = np.full(len(varied.rows), np.nan)
    metric = replace(
        varied.metrics[0], name="商店\uffff", scores=empty, bounds=None, auc=None, auc_interval=None
    )
    with warnings.catch_warnings(action="error"):
        drawn = Figures().files(replace(varied, metrics=(metric,)))
    assert "40 rows unscored" in "".join(ElementTree.fromstring(drawn["scores_商店.svg"]).itertext())


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a:", "a_2", "../a"])))
def test_file_names_are_safe_and_distinct(names):
    stems = file_stems(names)
    assert len({stem.casefold() for stem in stems}) == len(names)
    assert all(0 < len(stem.encode()) < 230 and not set(stem) & set('/\\:*?"<>|. \0') for stem in stems)


@settings(max_examples=25, deadline=None)
@given(FINITE, FINITE)
@example(-1.7e308, 1.7e308)
@example(0.0, 5e-324)
@example(1e9, 1e9 + 0.001)
@example(1.0, 1.0)
def test_any_scores_get_the_axis_that_the_slider_assumes_with_distinct_ticks(varied, first, second):
    scores = np.resize([first, second], len(varied.rows))
    metric, ax = replace(varied.metrics[0], scores=scores, bounds=Bounds(first)), axes()
    with warnings.catch_warnings(action="error"):
        plot_scores(metric, ax)
        ax.figure.draw_without_rendering()
    low, high = ax.get_xlim()
    assert (low, high) == score_limits(metric)
    assert all(low <= x <= high for line in ax.lines for x in line.get_xdata())
    ticks = [tick.get_text() for tick in ax.get_xticklabels() if low <= tick.get_position()[0] <= high]
    assert 2 <= len(set(ticks)) == len(ticks) <= 8


def test_the_svg_of_a_large_set_has_no_element_for_each_row(large):
    svg = ElementTree.fromstring(render_svgs(large.metrics[:1], "scores")[0])
    assert svg.findall(".//{*}image")
    assert len(list(svg.iter())) < len(large.rows) / 4
