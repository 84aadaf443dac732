"""What the page shows after leaving a row, a search or the server."""

import pytest

from tests.support.labelling import press, restart, shown, stored

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def labelled(jsonl):
    good = [{"output": f"Thank you, order {n} ships to you today.", "label": "pass"} for n in range(10)]
    bad = [{"output": f"Terrible {n}.", "label": "fail", "labels": {"polite": "fail"}} for n in range(9)]
    return jsonl([*good, *bad, {"id": "odd", "output": "Terrible 9.", "label": "pass"}])


def test_escape_leaves_the_search_box_saying_what_the_list_shows(page, serve, goldens):
    page.goto(serve(goldens) + "#rows")
    expect(page.locator(".line")).to_have_count(5)
    page.keyboard.type("/at 3")
    expect(page.locator(".line")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator("#search")).not_to_be_focused()
    assert (page.input_value("#search"), page.locator(".line").count()) == ("at 3", 1)


def test_a_reason_box_with_no_failed_row_goes_away(page, serve, goldens):
    page.goto(serve(goldens))
    shown(page, 5)
    held = []
    page.route("**/api/label", lambda route: held.append(route))
    page.keyboard.type("pr")
    expect(page.locator("#new-reason")).to_be_focused()
    for _ in range(500):  # the browser reports the request in its own time
        if held:
            break
        page.wait_for_timeout(20)
    held[0].continue_()
    shown(page, 4)
    page.keyboard.press("Escape")
    expect(page.locator("#why")).to_be_hidden()


def test_reasons_keep_their_keys_after_a_restart(page, serve, jsonl):
    path = jsonl([{"id": name, "output": name} for name in "abc"])
    page.goto((link := serve(path)) + "#rows")
    for id, reason in (("c", "wrong"), ("a", "curt")):
        page.click(f".line[data-id={id}]")
        expect(page.locator("#row-id")).to_have_text(id)
        expect(page.locator("#row")).to_be_visible()
        press(page, "f", f"Saved {id} as fail")
        expect(page.locator("#list")).to_be_visible()
        page.keyboard.type(f"r{reason}")
        press(page, "Enter", reason)
    page.goto(restart(serve, link, path))
    shown(page, 1)
    page.keyboard.press("f")
    press(page, "1", "Saved b as fail: wrong")


def test_a_row_goes_with_its_models_note_and_not_with_a_persons(page, serve, jsonl):
    row = {"label": "pass", "labelled_by": "model"}
    path = jsonl([row | {"id": "a", "output": "x", "note": "It says what the reference says."}])
    page.goto(serve(path, "--review"))
    shown(page, 1)
    press(page, "Delete", "Deleted a")
    assert path.read_text() == ""
    jsonl([row | {"id": "b", "output": "y", "note": "Fine.\nana: keep this one"}])
    page.reload()
    shown(page, 1)
    page.keyboard.press("Delete")
    expect(page.locator("#problem")).to_contain_text("Label it to see")
    assert list(stored(path)) == ["b"]


def test_failing_a_row_from_the_fit_asks_why(page, serve, labelled, cli):
    cli("fit", labelled, "--metric", "words", "--no-probes")
    page.goto(serve(labelled) + "#fit")
    page.click("#fit-run")
    page.click("#fit-result .line >> text=odd")
    shown(page, 0)
    page.keyboard.press("f")
    expect(page.locator("#fit-stale")).to_be_visible()
    expect(page.locator("#why")).to_be_visible()
    press(page, "1", "Saved odd as fail: polite")
    assert stored(labelled)["odd"].labels == {"polite": "fail"}


def test_the_saved_fit_is_shown_with_its_report_but_not_to_a_voter(page, serve, labelled, cli):
    cli("fit", labelled, "--metric", "words", "--no-probes")
    page.goto(serve(labelled) + "#fit")
    result = page.locator("#fit-result")
    for text in ("20 labelled rows: 11 pass, 9 fail", "words >=", "Balanced accuracy", "95% interval"):
        expect(result).to_contain_text(text)
    expect(page.locator("#fit-stale")).to_be_hidden()
    with page.expect_popup() as report:
        page.get_by_text("Open the full report").click()
    expect(report.value.locator("body")).to_contain_text("Terrible 9.")

    cli("add", labelled, "--output", "Awful.", "--label", "fail")
    page.goto((link := serve(labelled, "--as", "ana")) + "#fit")
    expect(page.locator("#fit-stale")).to_be_visible()
    expect(result).not_to_contain_text("Open the full report")
    assert page.request.get(link.replace("/?", "/report?")).status == 403
