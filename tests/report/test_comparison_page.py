"""The page of `compare --html`, in a real browser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate import Check
from calibrate.report.differences import marked_differences
from tests.support.gate import ferries, with_outputs

FILLER = "The harbour lights are lit at dusk, on day {}. "


@pytest.fixture
def opened(cli, jsonl, checks, browser, tmp_path):
    def open_page(old, new, *flags, status, **context):
        for folder in ("monday", "tuesday"):
            (tmp_path / folder).mkdir(exist_ok=True)
        files = [
            jsonl(rows, f"{day}/run.jsonl").relative_to(tmp_path)
            for rows, day in ((old, "monday"), (new, "tuesday"))
        ]
        cli("compare", checks(Check("numbers")), *files, "--html", "c.html", *flags, status=status)
        page = browser.new_context(**context).new_page()
        page.goto((tmp_path / "c.html").as_uri())
        return page

    return open_page


def test_the_only_difference_and_the_question_show_however_long_the_texts(opened):
    padding = "".join(map(FILLER.format, range(500, 800)))
    old = ferries(
        input=lambda row, _: padding + row["input"],
        output=lambda row, _: f"{padding}{row['output']} {padding}",
    )
    page = opened(old, with_outputs(old, old[0]["output"].replace("takes 35", "takes 53")), status=1)
    assert page.locator("article mark").all_inner_texts() == ["35", "53"]
    assert "How long is the crossing to Arran?" in page.locator("article").inner_text()
    assert page.locator("h2").first.inner_text().startswith("WORSE: a required check newly fails")
    assert page.locator("h1").inner_text() == "tuesday/run.jsonl against monday/run.jsonl"
    assert "numbers >= 1" in page.locator("footer").inner_text()
    assert "--no-text" in page.locator("footer").inner_text()


def test_cut_lists_say_so_and_the_page_fits_a_dark_phone(opened):
    old = ferries(60, tags=lambda _, n: [f"route-{n}"])
    new = [row | {"output": row["output"].replace(" minutes", "00 minutes")} for row in old]
    page = opened(old, new, status=1, color_scheme="dark", viewport={"width": 390, "height": 800})
    text = page.locator("body").inner_text()
    assert "the first 50 of 60 inputs" in text and "the 50 of 60 tags" in text
    assert "chance of passing 100% to 0%" in text
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    label = page.locator("svg text", has_text="Old run")
    assert label.evaluate("node => getComputedStyle(node).fill") == "rgb(230, 233, 238)"
    assert label.bounding_box()["height"] >= 11


def test_an_undecided_run_is_not_shown_as_green(opened):
    page = opened(ferries(), ferries(3), status=3)
    assert page.locator(".verdict.promising h2").inner_text().startswith("UNDECIDED")
    assert "17 of 20 inputs could not be compared in full" in page.locator(".reasons").inner_text()


@given(st.text("ab <&\n", max_size=60), st.text("ab <&\n", max_size=60))
def test_short_texts_are_shown_whole_and_marked_only_if_they_differ(before, after):
    sides = marked_differences(before, after)
    plain = [side.replace("&lt;", "\0").striptags().replace("\0", "<").split() for side in sides]
    assert plain == [(text or "(empty)").split() for text in (before, after)]
    assert any("<mark>" in side for side in sides) == (before != after)
