"""Which sentence a misjudged row's card marks, and how its texts are folded."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import calibrate
from calibrate import Check, Row, Tolerances
from calibrate.display import printable
from calibrate.report.blame import Blame, blame_of
from calibrate.report.cards import SHOWN_CHARACTERS, row_texts
from calibrate.report.figures.process import Figures
from calibrate.report.html import render_html

FILLER = "The library opens at nine and lends books for three weeks. " * 30


def pieces(checks, **texts):
    tolerances = Tolerances(checks)
    verdict = tolerances.check(**texts)
    return dict(row_texts(verdict.row, blame_of(verdict, tolerances)))


def of_kind(kind, found):
    return [piece.text for piece in found if piece.kind == kind]


SHOP = {
    "output": "The rooftop cafe serves sushi and ramen. The library opens at 10. Sorry, I cannot say more.",
    "context": f"{FILLER[:59] * 20}\n\nThe rooftop cafe serves soup.",
    "reference": "The library opens at 10. Members borrow laptops overnight.",
}


@pytest.mark.parametrize(
    ("check", "field", "sentence"),
    [
        (Check("unsupported", max=0.01), "Output", "The rooftop cafe serves sushi and ramen."),
        (Check("numbers", against="context"), "Output", "The library opens at 10."),
        (Check("banned", phrases=["sorry"]), "Output", "Sorry, I cannot say more."),
        (Check("completeness", min=0.9), "Reference", "Members borrow laptops overnight."),
    ],
)
def test_the_marked_sentence_is_the_one_that_made_the_check_fail(check, field, sentence):
    found = pieces([check], **SHOP)
    marked = {name: "".join(of_kind("mark", own) + of_kind("detail", own)) for name, own in found.items()}
    assert sorted(marked[field]) == sorted(sentence)
    assert not marked["Reference" if field == "Output" else "Output"]


def test_one_sentence_among_many_is_found_and_shown_with_its_evidence():
    claim, source = "The rooftop cafe seats 90 guests.", "The rooftop cafe seats 19 guests."
    found = pieces(
        [Check("numbers")], output=f"{FILLER}{claim} {FILLER}", context=f"{FILLER}{source} {FILLER}"
    )
    assert [piece.kind for piece in found["Output"]] == [
        "gap",
        "plain",
        "mark",
        "detail",
        "mark",
        "plain",
        "gap",
    ]
    assert (of_kind("detail", found["Output"]), of_kind("detail", found["Evidence"])) == (["90"], ["19"])
    assert of_kind("mark", found["Context"]) == [source]


def test_a_model_that_is_not_run_again_names_its_sentence():
    sentence = "You are **useless** [2] and your question is a waste of my time."
    tolerances = Tolerances([Check("politeness", min=5)])
    verdict = tolerances.check(f"Thank you for writing. The library opens at nine. {sentence} Goodbye.")
    start, end = blame_of(verdict, tolerances).span
    assert verdict.row.output[start:end] == sentence


def test_a_quotation_in_a_reason_marks_nothing():
    tolerances = Tolerances([Check("column:judge", min=1)])
    verdict = tolerances.check("Parking is free on Sundays. It is.", scores={"judge": 0})
    finding = replace(verdict.findings[0], detail='no support for "Parking is free on Sundays."')
    assert blame_of(replace(verdict, findings=(finding,)), tolerances) is None


def test_a_long_conversation_shows_its_end():
    found = dict(row_texts(Row("a", input=FILLER + "And on Monday?")))
    assert of_kind("plain", found["Input"])[0].endswith("Monday?")


@settings(max_examples=50, deadline=None)
@given(st.text("ab .*商", min_size=1), st.integers(1, 90), st.floats(0, 1))
def test_nothing_is_lost_and_every_cut_has_a_sign(text, times, place):
    output = text * times
    blame = Blame("a", "output", (int(place * len(output)), len(output)))
    found = dict(row_texts(Row(output), blame))["Output"]
    assert "".join(piece.text for piece in found) == printable(output)
    assert all(bool(piece.sign) == (piece.kind == "gap") for piece in found)
    assert sum(len(piece.text) for piece in found if piece.kind != "gap") < 1.25 * SHOWN_CHARACTERS


def test_a_card_names_its_criterion_opens_whole_and_is_printed(show):
    rows = []
    for index in range(60):
        # One row in six has the wrong label.
        is_whole = index % 2 == 0
        is_good = is_whole != (index % 12 < 2)
        reference = f"Desk {index} lends atlases. Members borrow laptops overnight."
        label = "pass" if is_good else "fail"
        output = reference if is_whole else f"Desk {index} lends atlases."
        texts = {"output": output, "reference": reference, "context": f"{FILLER * 4}The very end."}
        rows.append({"id": f"r{index}", **texts, "label": label, "labels": {"complete": label}})
    fit = calibrate.fit(rows, metrics=["word_recall"])._calibration
    page = show(render_html(fit, Figures().files(fit)))
    cards, visible = page.locator("#misses article"), page.locator("#misses article:visible")
    assert cards.count() > 6 == visible.count()
    page.click(".rest > summary")
    assert "labelled fail on complete," in cards.filter(has_text="false pass").first.inner_text()
    card = cards.filter(has_text="false fail").first
    assert card.locator(".reference mark").inner_text() == "Members borrow laptops overnight."
    card.locator(".context summary").last.click()
    assert card.locator(".context").inner_text().endswith("The very end.")
    page.click(".rest > summary")
    page.emulate_media(media="print")
    assert visible.count() == cards.count()
