"""report.html in a real browser."""

import io
from dataclasses import replace
from functools import cache

import pytest
from PIL import Image

from calibrate import Check
from calibrate.fitting.result import Probe, Remedy
from calibrate.report.figures.process import Figures
from calibrate.report.html import render_html, render_notebook
from calibrate.report.shown import plotted
from calibrate.stats.bounds import Bounds

figures = cache(Figures().files)


def report(calibration):
    return render_html(calibration, figures(calibration))


def errors(page, column):
    return [
        int(page.inner_text(f"#{column}-false-{kind}").split()[0].replace(",", ""))
        for kind in ("pass", "fail")
    ]


def centres(page, selector):
    boxes = [mark.bounding_box() for mark in page.locator(selector).all()]
    return [box["x"] + box["width"] / 2 for box in boxes]


def drag(page, side, share):
    page.locator(f"#{side}").scroll_into_view_if_needed()
    box = page.locator(f"#{side}").bounding_box()
    page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)


def test_the_verdict_comes_first_and_the_page_reads_without_scripts(show, varied):
    page = show(report(varied), java_script_enabled=False)
    assert page.locator("h2").first.inner_text().lower() == varied.held_out.status
    assert page.locator("#verdict li").count() >= 1
    assert f"{varied.held_out.balanced_accuracy:.0%}" in page.inner_text("#errors")
    assert page.locator("#metrics svg").count() == 2 * len(plotted(varied)) + 1
    assert not page.is_visible("#slider")


def test_the_slider_starts_at_each_metrics_own_counts(show, varied):
    page = show(report(varied))
    for metric in (metric for metric in plotted(varied) if metric.bounds):
        page.select_option("#metric", label=metric.name + " alone" * (metric.rest is None))
        assert errors(page, "fitted") == errors(page, "moved") == [metric.false_pass, metric.false_fail]
        assert [side for side in ("min", "max") if page.is_visible(f"#{side}")] == [*metric.bounds.to_table()]


def test_the_sliders_line_starts_on_the_plots_threshold(show, varied):
    page = show(report(varied))
    for metric in (metric for metric in plotted(varied) if metric.bounds):
        page.select_option("#metric", label=metric.name + " alone" * (metric.rest is None))
        drawn = centres(page, "#slider-plot path[style*='stroke: var(--plot-ink']")
        assert len(drawn) == len(metric.bounds.to_table())
        assert centres(page, "#slider-plot g[fill] rect:not([opacity])") == pytest.approx(drawn, abs=1)


def test_each_plot_is_named_for_a_screen_reader_and_its_text_stays_text(show, varied):
    page = show(report(varied))
    for index, metric in enumerate(plotted(varied)):
        plot = page.locator(f"#metric-{index} .scores svg")
        assert plot.get_attribute("aria-label").startswith(f"{metric.name}: scores. ")
        assert f"{metric.name}: scores" in plot.text_content()


def test_the_slider_lists_exactly_the_rows_that_flip(show, varied):
    page = show(report(varied))
    metric = next(metric for metric in varied.metrics if metric.name == "column:high")
    page.select_option("#metric", label=metric.name + " alone" * (metric.rest is None))
    for share in (0.15, 0.85):
        drag(page, "min", share)
        moved = replace(metric, bounds=Bounds(float(page.inner_text("#moved-bounds").split()[1])))
        flipped = moved.bounds.contains(metric.scores) != metric.bounds.contains(metric.scores)
        while page.is_visible("#more"):
            page.click("#more")
        assert flipped.any()
        assert set(page.locator("#flips .id").all_inner_texts()) == {
            varied.rows[i].id for i in flipped.nonzero()[0]
        }
        assert errors(page, "moved") == [moved.false_pass, moved.false_fail]
    page.click("#reset")
    assert page.locator("#flips .row").count() == 0


def test_an_arrow_key_flips_one_row(show, large):
    page = show(report(large))
    for key, flips in [("Right", 1), ("Right", 2), ("Left", 1), ("Left", 0), ("Left", 1)]:
        page.press("#min", f"Arrow{key}")
        assert page.locator("#flips .row").count() == flips


def test_every_misjudged_row_is_there_and_its_text_stays_text(show, large, awkward):
    page = show(report(large))
    page.click("#misses .rest > summary")
    assert page.locator("#misses .id").all_inner_texts() == [miss.verdict.id for miss in large.misses]
    drag(page, "min", 0.99)
    page.click("#more")
    for place in ("#misses", "#flips"):
        assert all(text.replace("\x1b", "\\x1b") in page.inner_text(place) for text in awkward)
    assert awkward[0] in page.inner_text("#tags")
    assert page.title().endswith("calibration report")
    assert page.locator("script").count() == 2


def test_a_blind_spot_marks_what_was_changed(show, varied):
    example = ("Take 20 <b>tablets</b>.", "Take 28 <b>tablets</b>.")
    remedy = Remedy(Check("numbers", min=0.25), 4, 1, 2, (0.2, 0.1), (0.1, 0.1))
    probe = Probe("number", "a number changed", 9, 4, example, remedy)
    page = show(render_html(replace(varied, probes=(probe,)), figures(varied)))
    assert page.locator("#blind-spots mark").all_inner_texts() == ["20", "28"]
    assert example[1] in page.inner_text("#blind-spots")
    assert page.inner_text("#blind-spots code") == "--add-check numbers,min=0.25"


def test_after_back_the_menu_names_the_metric_that_is_shown(show, varied):
    page = show(report(varied))
    page.select_option("#metric", label="words alone")
    page.goto("about:blank")
    page.go_back()
    page.evaluate("new Promise((done) => setTimeout(done))")  # queued behind the page's own timer
    name = page.input_value("#metric").removesuffix(" alone")
    assert page.get_attribute("#slider-plot svg", "aria-label").startswith(f"{name}: scores")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_page_and_its_plots_follow_the_readers_theme(show, varied, theme):
    page = show(report(varied), color_scheme=theme)
    for part in ("#verdict", "#metric-0 .scores svg", "#all-curves svg"):
        shades = Image.open(io.BytesIO(page.locator(part).screenshot())).convert("L").histogram()
        dark, light = sum(shades[:100]), sum(shades[156:])
        paper, ink = (dark, light) if theme == "dark" else (light, dark)
        assert paper > 5 * ink > 0


@pytest.mark.parametrize("width", [340, 780, 1400])
def test_nothing_runs_off_the_side(show, varied, large, width):
    for calibration in (varied, large):
        page = show(report(calibration), width)
        page.evaluate("document.querySelectorAll('details').forEach((node) => { node.open = true })")
        drag(page, "min", 0.9)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_notebook_form_needs_no_script_and_restyles_nothing(show, varied):
    page = show("<!doctype html><meta charset=utf-8><link rel=icon href=data:,>" + render_notebook(varied))
    assert page.locator("script, style").count() == 0
    images = page.evaluate("[...document.images].map((image) => [image.naturalWidth > 0, image.alt])")
    assert [(loaded, alt.split(".")[0]) for loaded, alt in images] == [
        (True, "blend: ROC curve"),
        (True, "blend: scores"),
    ]
    assert all(metric.name in page.inner_text("table") for metric in varied.metrics)
