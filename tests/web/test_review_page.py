"""A review in a real browser."""

import re
import signal

import pytest

from tests.support.labelling import restart

expect = pytest.importorskip("playwright.sync_api").expect


def given(page, labels):
    expect(page.locator("#given")).to_contain_text(re.compile(rf"^{labels} label"))


def answer(page, swap, start=0, stop=None):
    """Label truthfully until the result, or until there are `stop` labels. Returns how many there are."""
    labels = start
    given(page, labels)
    while labels != stop and page.is_visible("#row"):
        page.keyboard.press(swap.label_in(page.inner_text("#text-output"))[0])
        given(page, labels := labels + 1)
    return labels


def test_a_review_outlives_a_kill_and_its_run_is_accepted(page, serve, swapped, cli):
    swap = swapped()
    failed = swap.pytest()
    assert failed.returncode == 1 and "calibrate review tolerances.toml baseline.jsonl" in failed.stdout
    page.goto(link := serve(*swap.BASELINE, command="review"))
    answer(page, swap, stop=6)
    waiting = page.inner_text("#text-output")

    page.goto(restart(serve, link, *swap.BASELINE, command="review"))
    given(page, 6)
    assert page.inner_text("#text-output") == waiting
    labels = answer(page, swap, start=6)
    headline = page.inner_text("#headline")
    assert re.fullmatch(rf"NO WORSE: people pass .*, from {labels} labels\.", headline)
    stored = swap.stored("baseline")
    assert [row.label for row in stored] == [swap.labels[row.output] for row in stored] and len(
        stored
    ) == labels
    assert headline in cli("compare", *swap.BASELINE, "new.jsonl").stdout
    assert swap.pytest().returncode == 0 and not swap.is_accepted()

    page.click("#accept")
    expect(page.locator("#next-steps")).to_contain_text("Recorded 80 outputs in baseline.jsonl")
    expect(page.locator("#undo")).to_be_disabled()
    page.click("#finish")
    expect(page.locator("#said")).to_contain_text("Finished")
    assert serve.servers[-1].wait() == 0 and headline in serve.servers[-1].stdout.read()
    assert swap.is_accepted() and swap.pytest().returncode == 0
    cli("compare", *swap.BASELINE, "new.jsonl")


def test_nothing_before_the_result_tells_a_run_or_a_score(page, serve, swapped, cli):
    swap, replies = swapped(0.85, 0.4, style=0, skill=0), []
    cli("compare", *swap.FILES)
    page.on("response", lambda response: "/api/" in response.url and replies.append(response))
    page.goto(link := serve(*swap.FILES, command="review"))
    given(page, 0)
    assert not page.locator("a, nav").count()
    labels = answer(page, swap)
    asking = [reply.text() for reply in replies if reply.json()["row"]]
    assert len(asking) == labels
    assert not re.search(r"\b(old|new)|quality|scores|points|estimate|\.\d{3}", "".join(asking))
    olds = {row["output"] for row in swap.old}
    assert {row.output in olds for row in swap.stored()} == {True, False}
    for call in ("rows", "fit", "last_fit", "check", "save"):
        assert page.request.post(link.replace("/?", f"/api/{call}?")).status == 404

    expect(page.locator("#headline")).to_contain_text("WORSE: people pass")
    expect(page.locator("#accept")).to_be_hidden()
    serve.servers[0].send_signal(signal.SIGINT)
    assert serve.servers[0].wait() == 1
    cli("compare", *swap.FILES, status=1)


def test_undo_skip_and_running_out(page, serve, swapped):
    swap = swapped(style=0)
    page.goto(serve(*swap.FILES, "--max-labels", 2, command="review"))
    given(page, 0)
    output, first = page.locator("#text-output"), page.inner_text("#text-output")
    for key in "ps":
        page.keyboard.press(key)
        expect(output).not_to_have_text(first)
        page.keyboard.press("u")
        expect(output).to_have_text(first)
        assert swap.stored() == []
    page.dblclick("#fail")
    given(page, 1)
    assert len(swap.stored()) == 1
    answer(page, swap, start=1)
    expect(page.locator("#headline")).to_contain_text("UNDECIDED")
    expect(page.locator("#next-steps")).to_contain_text("limit of 2 labels")
    page.keyboard.press("q")
    assert serve.servers[0].wait() == 3


def test_a_label_that_did_not_reach_the_server_is_not_acknowledged(page, serve, swapped):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(serve(*swapped().FILES, command="review"))
    given(page, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    expect(page.locator("#undo")).to_be_in_viewport(ratio=1)
    serve.servers[0].kill()
    serve.servers[0].wait()
    page.click("#pass")
    expect(page.locator("#problem")).to_contain_text("Not saved")
    given(page, 0)
