"""A long, cited, Markdown answer in the page, in real Chromium."""

import pytest

from tests.support.labelling import press, shown, stored

expect = pytest.importorskip("playwright.sync_api").expect

FILLER = "Our offices close on public holidays. " * 120
ROW = {
    "id": "a",
    "input": "And the refund?",
    "history": [{"role": "user", "content": "Is it shipped?"}, {"role": "assistant", "content": "**Yes.**"}],
    "tool_calls": [{"name": "find_order"}],
    "context": [FILLER, FILLER + ".", "Refunds reach your card in 5 days."],
    "output": "<think>Look it up.</think>😀\n\n- Refunds reach your **card** in 9 days [3][4].\n\n"
    "```\nrefunds\n```\n\n|card|days|\n|-|-|\n|x|y|\n\n![card](http://127.0.0.1:9/x.png) <img src=x>",
}


@pytest.mark.parametrize("width", [1200, 390])
def test_a_rag_row_is_laid_out_marked_and_its_citations_jump(page, serve, jsonl, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(serve(jsonl([ROW])))
    shown(page, 1)
    output = page.locator("#text-output")
    assert output.locator("li strong").inner_text() == "card"
    assert output.locator("li mark").all_inner_texts() == ["9 days"]
    assert output.locator("td").count() == 4 and page.locator("main :is(img, a[href^=http])").count() == 0
    assert "x.png" in output.inner_text() and "<img src=x>" in output.inner_text()
    for folded, title in [
        ("Look it up.", "Reasoning"),
        ("Is it shipped?", "2 earlier"),
    ]:
        expect(page.get_by_text(folded)).to_be_hidden()
        page.locator("summary", has_text=title).click()
        expect(page.get_by_text(folded)).to_be_visible()
    expect(page.get_by_text("find_order")).to_be_visible()
    assert page.locator("#text-context .chip").all_inner_texts() == ["1", "2", "3"]
    assert page.locator("#pane-context").bounding_box()["height"] > 400
    assert page.locator(".citation.missing").inner_text() == "[4]"
    passage = page.locator("#text-context .part").last
    expect(passage).not_to_be_in_viewport()
    page.get_by_role("button", name="[3]").click()
    expect(passage).to_be_in_viewport()
    expect(page.locator("#fail")).to_be_in_viewport(ratio=1)
    assert (
        page.evaluate("Math.max(...[...document.querySelectorAll('html, main')].map((e) => e.scrollWidth))")
        <= width
    )
    if width < 800:
        page.click("#back")
    expect(page.get_by_role("button", name="[3]")).to_be_in_viewport()
    page.keyboard.press("m")
    assert output.locator("> p").text_content() == ROW["output"]
    assert "9 days" in output.locator("mark").all_inner_texts()
    page.keyboard.press("d")
    expect(output.locator("mark")).to_have_count(0)


@pytest.mark.parametrize("width", [1200, 390])
@pytest.mark.parametrize("clicked", ["mark", ".citation", ".evidence button"])
def test_evidence_stands_under_its_claim_and_a_click_finds_it_in_one_long_string(
    page, serve, jsonl, width, clicked
):
    source = "The 😀 pool holds 400 <b>swimmers</b> per session."
    context = f"😀 Lockers are emptied after 40 days. {FILLER}{source} {FILLER}"
    output = "The pool holds **40 swimmers** per session [1]. Dolphins perform acrobatics nightly."
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(serve(jsonl([{"output": output, "context": context}])))
    shown(page, 1)
    assert page.inner_text("#text-output").split("\n") == [
        "The pool holds 40 swimmers per session [1].",
        source,
        "Dolphins perform acrobatics nightly.",
        "No sentence of the context is close.",
    ]
    assert page.locator("#text-output mark:not(.whole)").all_inner_texts() == ["40"]
    page.locator(f"#text-output {clicked}").first.click()
    found = page.locator("#text-context mark")
    expect(found).to_be_in_viewport()
    assert (found.inner_text(), found.locator("b").inner_text()) == (source, "400")
    page.keyboard.press("d")
    expect(page.locator(".evidence")).to_have_count(0)


def test_a_fail_takes_an_optional_reason(page, serve, goldens):
    page.goto(serve(goldens))
    first = shown(page, 5)
    page.keyboard.type("frwrong hour")
    press(page, "Enter", f"Saved {first} as fail: wrong hour")
    second = shown(page, 4)
    page.keyboard.press("f")
    press(page, "1", f"Saved {second} as fail: wrong hour")
    press(page, "u", f'Undone: the reason "wrong hour" on {second}')
    expect(page.locator("#why-title")).to_contain_text(second)
    press(page, "p", "as pass")
    expect(page.locator("#why")).to_be_hidden()
    labelled = {id: (row.label, row.labels) for id, row in stored(goldens).items() if row.label}
    assert labelled == {first: ("fail", {"wrong hour": "fail"}), second: ("pass", {})}


def test_a_voter_sees_no_notes_and_is_led_to_the_ties(page, serve, jsonl):
    rows = [{"id": "a", "output": "x", "votes": {"ana": "pass"}}, {"id": "b", "output": "y", "note": "rude"}]
    page.goto(serve(jsonl(rows), "--as", "ben"))
    for waiting in (2, 1):
        shown(page, waiting)
        assert page.input_value("#note") == ""
        page.keyboard.press("f")
    expect(page.locator("#done-title")).to_have_text("1 tie is still open")
    page.click("#done-ties")
    expect(page.locator(".line code")).to_have_text(["a"])
