"""The page loses no criterion, and a note stays with its file and its author."""

import pytest

from tests.support.labelling import press, restart, shown, stored

expect = pytest.importorskip("playwright.sync_api").expect

MODELS_FAIL = {"label": "fail", "labelled_by": "model", "labels": {"grounded": "fail", "polite": "pass"}}


@pytest.mark.parametrize("flags", [(), ("--review",), ("--as", "ana")], ids=str)
def test_failing_a_models_fail_keeps_its_criteria(page, serve, jsonl, flags):
    path = jsonl([{"id": "a", "output": "x"} | MODELS_FAIL])
    page.goto(serve(path, *flags) + "#rows")
    page.click(".line[data-id=a]")
    expect(page.locator("#row")).to_be_visible()
    press(page, "f", "Saved a as fail")
    row = stored(path)["a"]
    assert row.labels == MODELS_FAIL["labels"] and row.labelled_by != "model"


def test_a_reviewers_reason_does_not_take_back_the_models_unseen_one(page, serve, jsonl):
    path = jsonl([{"id": "a", "output": "x"} | MODELS_FAIL])
    page.goto(serve(path, "--review"))
    shown(page, 1)
    page.keyboard.press("f")
    press(page, "1", "Saved a as fail: grounded")
    assert stored(path)["a"].labels == MODELS_FAIL["labels"]
    press(page, "1", "Saved a as fail.")
    assert stored(path)["a"].labels == {"polite": "pass"}


def test_the_reason_bar_leaves_with_its_row(page, serve, jsonl):
    page.goto(serve(jsonl([{"id": "a", "output": "x", "label": "fail"}, {"output": "y"}])) + "#rows")
    page.click(".line[data-id=a]")
    expect(page.locator("#why")).to_be_visible()
    page.keyboard.press("l")
    expect(page.locator("#list")).to_be_visible()
    assert not page.is_visible("#why")


@pytest.mark.parametrize("is_other_file", [True, False], ids=["another file", "another voter"])
def test_unsent_text_waits_for_its_own_file_and_voter(page, serve, jsonl, is_other_file):
    own = jsonl([{"id": "a", "output": "one"}])
    other = jsonl([{"id": "a", "output": "two"}], "other.jsonl") if is_other_file else own
    page.goto(link := serve(own, "--as", "ana"))
    shown(page, 1)
    page.keyboard.press("e")
    page.fill("#edit-output", "unsent edit")
    press(page, "Escape", "Not saved yet")
    page.keyboard.type("nunsent note")

    page.goto(restart(serve, link, other, "--as", "ana" if is_other_file else "ben"))
    shown(page, 1)
    press(page, "p", "Saved a as pass")
    assert "unsent" not in other.read_text()
    page.keyboard.press("u")
    shown(page, 1)
    page.keyboard.press("e")
    assert page.input_value("#edit-output") == stored(other)["a"].output

    page.goto(restart(serve, link, own, "--as", "ana"))
    shown(page, 1)
    press(page, "p", "Saved a as pass")
    assert stored(own)["a"].note == "ana: unsent note"


def test_closing_the_tab_on_an_unsent_note_asks_first(page, serve, goldens):
    page.goto(serve(goldens))
    shown(page, 5)
    page.keyboard.type("nhalf a thought")
    with page.expect_event("dialog", timeout=10_000) as asked:
        page.close(run_before_unload=True)
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


@pytest.mark.parametrize("flags", [(), ("--as", "ana")], ids=str)
def test_an_edit_resumed_after_ones_own_label_edits_that_row(page, serve, jsonl, flags):
    path = jsonl([{"id": "a", "output": "old"}])
    page.goto(serve(path, *flags))
    shown(page, 1)
    page.keyboard.press("e")
    page.fill("#edit-output", "new")
    press(page, "Escape", "Not saved yet")
    press(page, "p", "Saved a as pass")
    page.keyboard.press("l")
    page.click(".line[data-id=a]")
    shown(page, 0)
    page.keyboard.press("e")
    warning = page.inner_text("#editor-warning")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#editor")).to_be_hidden()
    assert {id: row.output for id, row in stored(path).items()} == {"a": "new"}
    assert "will need a new one" in warning


def test_a_voter_sees_their_own_note_after_a_restart_and_merged_notes_are_signed(page, serve, jsonl):
    path = jsonl([{"id": "a", "output": "x"}])
    for voter, note in (("ana", "too curt"), ("ben", "fine")):
        page.goto(serve(path, "--as", voter))
        shown(page, 1)
        assert page.input_value("#note") == ""
        page.keyboard.type(f"n{note}")
        press(page, "Enter", "Note saved")
    for voter, note, key in (("ana", "too curt", "f"), ("ben", "fine", "p")):
        page.goto(serve(path, "--as", voter))
        shown(page, 1)
        assert page.input_value("#note") == note
        press(page, key, "Saved a as")
    page.goto(serve(path))
    shown(page, 1)
    assert page.input_value("#note") == "ana: too curt\nben: fine"
    page.keyboard.type("ncurt is fine")
    press(page, "Enter", "Note saved")
    assert stored(path)["a"].note == "ana: too curt\nben: fine\ncurt is fine"
