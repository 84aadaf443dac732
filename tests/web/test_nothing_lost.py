"""Slow replies, reloads and a second page lose nothing."""

import pytest

from tests.support.labelling import press, shown, stored, unsigned

expect = pytest.importorskip("playwright.sync_api").expect

# Each request waits before it leaves, and each reply before it arrives.
LATENCY = """
const send = fetch, pause = () => new Promise((done) => setTimeout(done, 120));
window.fetch = (...request) => pause().then(() => send(...request)).finally(pause);
"""


@pytest.mark.parametrize("flags", [[()], [("--review",)], [("--as", "ana"), ("--as", "ben")]], ids=str)
def test_two_slow_pages_on_one_row(page, serve, jsonl, flags):
    by_model = {"label": "pass", "labelled_by": "model"} if "--review" in flags[0] else {}
    path = jsonl([{"id": name, "output": name} | by_model for name in "ab"])
    links = [serve(path, *own) for own in flags]
    page.context.add_init_script(LATENCY)
    pages = one, other = page, page.context.new_page()
    one.goto(links[0])
    other.goto(links[-1])
    first = shown(one, 2)
    assert shown(other, 2) == first

    for each, keys in ((one, "nfine by me\np"), (other, "nwrong day\nfrdates\n")):
        each.keyboard.type(keys)
    expect(one.locator("#said")).to_contain_text("as pass")
    expect(other.locator("#said")).to_contain_text("as fail: dates")
    row = stored(path)[first]
    assert sorted(unsigned(row.note)) == ["fine by me", "wrong day"]
    assert sorted(vote for name, vote in row.votes.items() if name != "model") == ["fail", "pass"]
    assert row.undecided and "dates" in str(row.extra)

    press(one, "u", f'Undone: "pass" on {first}')
    press(one, "u", "Undone: the note")
    row = stored(path)[first]
    assert (row.label, row.labels, unsigned(row.note)) == ("fail", {"dates": "fail"}, ["wrong day"])

    # One edits the other row, while the other labels it.
    second = "b" if first == "a" else "a"
    for each in pages:
        each.keyboard.press("l")
        each.click(f".line[data-id={second}]")
        expect(each.locator("#row")).to_be_visible()
    one.keyboard.press("e")
    one.fill("#edit-output", "reworded")
    press(other, "p", f"Saved {second} as pass")
    press(one, "Control+Enter", "your text is a new row")
    assert {row.output: row.label for row in stored(path).values()} == {
        first: "fail",
        second: "pass",
        "reworded": None,
    }


def test_undo_acts_on_what_was_done_last(page, serve, goldens):
    page.add_init_script(LATENCY)
    page.goto(serve(goldens))
    first = shown(page, 5)
    press(page, "p", "as pass")
    before = goldens.read_bytes()
    page.keyboard.press("a")
    page.fill("#edit-output", "new")
    press(page, "Control+Enter", "Added")
    press(page, "u", "Undone: adding")
    press(page, "Delete", "Deleted")
    assert len(stored(goldens)) == 4
    press(page, "u", "Undone: deleting")
    assert goldens.read_bytes() == before
    page.keyboard.press("u")
    press(page, "f", "was ignored")
    assert shown(page, 5) == first and not any(row.label for row in stored(goldens).values())


def test_a_note_on_a_row_that_was_edited_meanwhile_stays_in_its_box(page, serve, jsonl):
    page.goto(serve(path := jsonl([{"id": "a", "output": "old"}])))
    shown(page, 1)
    jsonl([{"id": "a", "output": "new"}])
    page.keyboard.type("nmy thought\n")
    expect(page.locator("#problem")).to_contain_text("edited or removed")
    expect(page.locator("#text-output")).to_have_text("new")
    press(page, "p", "Saved a as pass")
    assert stored(path)["a"].note == "my thought"


def test_what_was_typed_outlives_a_reload_and_escape(page, serve, goldens):
    page.goto(serve(goldens) + "#rows")
    page.click(".line[data-id=r3]")
    assert shown(page, 5) == "r3"
    page.keyboard.type("nhalf a th")
    page.reload()
    assert shown(page, 5) == "r3" and page.input_value("#note") == "half a th"
    page.fill("#note", "half a thought")
    press(page, "Escape", "Note saved")
    assert stored(goldens)["r3"].note == "half a thought"
    page.keyboard.press("e")
    page.fill("#edit-output", "We open late.")
    page.reload()
    expect(page.locator("#edit-output")).to_have_value("We open late.")
    shown(page, 5)
    press(page, "Escape", "Not saved yet")
    page.keyboard.press("e")
    press(page, "Control+Enter", "Saved r3")
    assert stored(goldens)["r3"].output == "We open late."
    page.click("nav >> text=Check")
    page.fill("#check-output", "A pasted response.")
    page.reload()
    expect(page.locator("#check-output")).to_have_value("A pasted response.")
