"""A row's texts in the terminal."""

from rich.console import Console

from calibrate.goldens import Row
from calibrate.labelling.conversation import turns
from calibrate.labelling.row_text import row_parts

ROW = Row(
    "Ingrid teaches lessons. Towels cost $5 [1].\nAsk us!",
    context=("Towels cost $3. " + "The pool is warm. " * 50, "Lessons are taught by Ingrid."),
)


def output(lines):
    return row_parts(ROW, Console(width=60), lines)[-1][1]


def test_each_claim_has_its_evidence_under_it():
    text = output(20)
    assert text.plain.splitlines()[:4] == [
        "Ingrid teaches lessons.",
        "  ↳ [2] Lessons are taught by Ingrid.",
        "Towels cost $5 [1].",
        "  ↳ [1] Towels cost $3.",
    ]
    assert [text.plain[span.start : span.end] for span in text.spans if "underline" in span.style] == [
        "$5",
        "$3",
    ]


def test_with_little_room_only_a_conflict_is_quoted():
    assert output(5).plain.splitlines() == [
        "Ingrid teaches lessons. Towels cost $5 [1].",
        "  ↳ [1] Towels cost $3.",
        "Ask us!",
    ]


def test_a_transcript_is_taken_apart_and_other_inputs_are_not():
    assert turns(Row("", input="user: Hi\nagent: Hello\nuser: Open?")) == (
        [("user", "Hi"), ("agent", "Hello")],
        "Open?",
    )
    quoted = "Summarise this:\nuser: Hi\nagent: Hello"
    assert turns(Row("", input=quoted)) == ([], quoted)
