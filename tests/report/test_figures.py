import io
import warnings
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from PIL import Image

from calibrate.report.chart import Axis
from calibrate.report.figures import file_stems, plot_all_roc, plot_roc, plot_scores, render_figures
from calibrate.report.plots import with_blend


@pytest.fixture(scope="module")
def files(varied):
    with warnings.catch_warnings(action="error"):
        return render_figures(varied)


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
        assert picture.width / picture.height == pytest.approx(
            int(svg.get("width")) / int(svg.get("height")), 0.01
        )


def test_a_name_stays_text(files):
    for name in ("roc_column_x_b.svg", "all_roc.svg"):
        assert "column:$x^$ <b>/.." in "".join(ElementTree.fromstring(files[name]).itertext())


def test_a_reused_figure_keeps_nothing_of_the_last_plot_or_of_the_users_style(varied, files):
    last = varied.metrics[-1]
    with matplotlib.rc_context({"axes.facecolor": "black", "font.family": "serif", "text.usetex": True}):
        alone = render_figures(replace(varied, metrics=(last,), blend=None))
    assert len(alone) == 6
    assert all(files[name] == content for name, content in alone.items() if not name.startswith("all"))


def test_the_marked_point_is_the_threshold_and_lies_on_the_curve(varied):
    for metric in (metric for metric in with_blend(varied) if metric.bounds):
        ax = axes()
        assert plot_roc(metric, ax) is ax
        _, curve, *_, dot = (line.get_xydata() for line in ax.lines)
        passed = metric.bounds.contains
        assert dot[0] == pytest.approx([passed(metric.failing).mean(), passed(metric.passing).mean()])
        assert np.isclose(curve, dot).all(axis=1).any()


def test_every_score_is_drawn_and_the_crosses_are_the_errors(varied):
    assert {len(metric.bounds.to_table()) if metric.bounds else 0 for metric in varied.metrics} == {0, 1, 2}
    for metric in with_blend(varied):
        ax = plot_scores(metric, axes())
        drawn = {
            m: [x for line in ax.lines if line.get_marker() == m for x in line.get_xdata()]
            for m in ("o", "x", "None")
        }
        assert sorted(drawn["o"] + drawn["x"]) == sorted([*metric.passing, *metric.failing])
        assert set(drawn["None"]) == set(metric.bounds.to_table().values() if metric.bounds else ())
        assert len(drawn["x"]) == (metric.false_pass + metric.false_fail if metric.bounds else 0)
        ax.figure.savefig(io.BytesIO())


def test_no_two_curves_look_alike(varied):
    many = replace(varied, metrics=tuple(replace(varied.metrics[0], name=f"_$x^${n}") for n in range(20)))
    ax = plot_all_roc(many, axes())
    ax.figure.savefig(io.BytesIO())
    assert len(ax.get_legend().get_texts()) == 21
    svg = ElementTree.fromstring(render_figures(replace(many, metrics=many.metrics[:8]))["all_roc.svg"])
    samples = [(p.get("stroke"), p.get("stroke-dasharray")) for p in svg if p.get("d", "").endswith("h26")]
    assert len(set(samples)) == len(samples) == 9


def test_a_metric_that_scored_nothing_still_gets_its_plots(varied):
    empty = np.full(len(varied.rows), np.nan)
    metric = replace(varied.metrics[0], name="商店", scores=empty, bounds=None, auc=None, auc_interval=None)
    with warnings.catch_warnings(action="error"):
        drawn = render_figures(replace(varied, metrics=(metric,), blend=None))
    assert b"40 rows unscored" in drawn["scores_商店.svg"]


@given(st.lists(st.text() | st.sampled_from(["a", "A", "a:", "a_2", "../a"])))
def test_file_names_are_safe_and_distinct(names):
    stems = file_stems(names)
    assert len({stem.casefold() for stem in stems}) == len(names)
    assert all(0 < len(stem.encode()) < 230 and not set(stem) & set('/\\:*?"<>|. \0') for stem in stems)


@given(st.floats(-1e300, 1e300), st.floats(-1e300, 1e300))
def test_an_axis_holds_its_values_with_a_few_distinct_ticks(first, second):
    low, high = sorted([first, second])
    axis = Axis.spanning("", low, high)
    assert axis.low < low <= high < axis.high
    assert 1 <= len({name for _, name in axis.ticks}) == len(axis.ticks) <= 8
