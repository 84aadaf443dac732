"""Calls beside the reference's, on the labelling page."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_calls_stand_beside_the_references_with_their_differences(jsonl, serve, page):
    def book(cabin):
        return [{"name": "book", "arguments": {"city": "Faro", "cabin": cabin}}]

    row = {
        "input": "To Faro.",
        "output": "Booked.",
        "reference": book("first"),
        "tool_calls": book("<b>low</b>"),
    }
    page.goto(serve(jsonl([row])))
    expect(page.locator("#text-output mark")).to_have_text('"<b>low</b>"')
    expect(page.locator("#text-reference mark")).to_have_text('"first"')
    expect(page.locator("#text-differences")).to_have_text("book.cabin: <b>low</b>, expected first")
    expect(page.locator("#text-output")).to_contain_text("Booked.")
    page.keyboard.press("m")
    expect(page.locator("#text-reference")).to_contain_text('"arguments"')
