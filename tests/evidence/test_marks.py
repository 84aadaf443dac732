"""What is marked in a row's texts, and where its citations lead."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.evidence import annotate
from calibrate.evidence.excerpts import quoted, split_at
from calibrate.evidence.passages import MOST_CHARACTERS, cited, passages
from calibrate.goldens import Row

MANUAL = (
    "Lockers are emptied after 40 days. The pool holds 400 swimmers per session. Towels cost $3.",
    "Lessons are taught by Ingrid. The cafe is run by Mateo. Children may not use the sauna.",
)


def marked(row, against="context"):
    found = annotate(row)
    return [found.reply[mark.start : mark.end] for mark in found.marks[against]]


def evidence(row):
    found = annotate(row)
    return [[found.text(quote) for quote in claim.evidence] for claim in found.claims]


@pytest.mark.parametrize(
    ("output", "reference", "ours", "theirs"),
    [
        ("Take 8 tablets, it isn’t safe.", "take 2 tablets; it isn't safe", ["8"], ["2"]),
        ("On Monday the shop opens.", "The shop opens on Monday.", [], []),
        ("The balance is -5.", "The balance is 5.", ["-5"], ["5"]),
        ("The fee is $20.", "The fee is €20.", ["$20"], ["€20"]),
        ("Use age >= 18.", "Use age < 18.", [">="], ["<"]),
        ("Use age ≥ 18.", "Use age >= 18.", [], []),
        ("It costs 1.2 million dollars.", "It costs $1,200,000.", [], []),
        ("Gift cards are not refundable.", "Gift cards are refundable.", ["not refundable"], ["refundable"]),
        ("Your data is stored in Faro.", "Data is stored in Faro.", [], []),
        ("No.", "Yes.", ["No"], ["Yes"]),
        ("商店在九点开门", "商店九点开门", [], []),
        ("商店十点开门", "商店九点开门", ["十"], ["九"]),
        ("The cafe is run by volunteers.", "The cafe is run by students.", ["volunteers"], ["students"]),
        ("blue", "red", ["blue"], ["red"]),
        ("<think>Maybe Lyon, 7.</think>**Paris**", "Paris", [], []),
    ],
)
def test_marks_show_what_matters_in_any_order(output, reference, ours, theirs):
    row = Row(output, reference=reference)
    in_reference = [reference[mark.start : mark.end] for mark in annotate(row).reference_marks[0]]
    assert (marked(row, "reference"), in_reference) == (ours, theirs)


def test_the_output_is_marked_against_its_closest_reference():
    assert marked(Row("Opens at nine.", reference=("Closed.", "It opens at 9")), "reference") == []


@pytest.mark.parametrize("context", [MANUAL, " ".join(MANUAL)])
@pytest.mark.parametrize(
    ("output", "ours", "theirs"),
    [
        ("The pool holds **40** swimmers per session [1].", "40", "400"),
        ("Towels cost $5.", "$5", "$3"),
        ("Lessons are taught by Mateo.", "Mateo", "Ingrid"),
        ("Lessons are taught by Priya.", "Priya", "Ingrid"),
        ("Children may use the sauna.", "use", "not use"),
    ],
)
def test_a_detail_is_judged_against_its_own_sentence(context, output, ours, theirs):
    row = Row(output, context=context)
    assert marked(row) == [ours]
    found = annotate(row)
    (claim,) = found.claims
    assert (theirs, True) in quoted(found, claim, claim.evidence[0], 200)
    assert claim.marks[0].quote == claim.evidence[0]


@pytest.mark.parametrize(
    "output",
    [
        "Yes, during each session the pool has room for 400 swimmers.",
        "Yes.",
        "There are two things to know:\n1. Towels cost three dollars.\n2. Ingrid teaches the lessons.",
        "Lockers are emptied after 40 days, and the pool holds 400 swimmers. Hope that helps!",
        "**Opening Details**: Mateo runs the cafe.",
    ],
)
def test_a_good_answer_has_no_marks(output):
    assert marked(Row(output, context=MANUAL)) == []


def conflicts(row):
    found = annotate(row)
    quotes = [quote for claim in found.claims for quote in claim.evidence]
    return [found.passages[one.passage].text[slice(*span)] for one in quotes for span in one.differences]


@pytest.mark.parametrize(
    ("output", "context", "marks"),
    [
        ("Swimmers must rinse before the sauna.", "Swimmers must shower before the sauna.", []),
        ("The lido reopens in April for swimmers.", "The lido reopens in Apr for swimmers.", ["April"]),
        ("The lido has a slide 9 m high.", "The lido has a slide, and lanes of 50 m.", ["9 m"]),
        (
            "The lido hires lifeguards in Norway.",
            "The lido hires lifeguards in pairs, in Speedos.",
            ["Norway"],
        ),
        (
            "The lido's track runs 1 mile (1.7 km).",
            "The lido's track is beside a lake of 5 miles (8 km).",
            ["1 mile", "1.7 km"],
        ),
        ("Avoid leaving towels in lockers.", "Do not leave towels in lockers.", []),
    ],
)
def test_without_a_reason_the_closest_sentence_is_no_conflict(output, context, marks):
    row = Row(output, context=context)
    assert (conflicts(row), evidence(row), marked(row)) == ([], [[context]], marks)


@pytest.mark.parametrize(
    ("output", "context", "theirs"),
    [
        ("Lessons are taught by Priya Nair.", "Lessons are taught by Ingrid Berg.", "Ingrid Berg"),
        ("Ticket prices rose in winter.", "Ticket prices fell in winter.", "fell"),
        ("Towels are not free.", "Towels are free.", "free"),
        ("Entry needs age > 12.", "Entry needs age < 12.", "<"),
        ("It has a terrace.", '{"terrace": false}', "false"),
    ],
)
def test_a_conflict_shows_what_the_context_has_in_that_place(output, context, theirs):
    assert conflicts(Row(output, context=context)) == [theirs]


@pytest.mark.parametrize("closing", ["```\nTowels cost $3.", ""])
def test_code_is_no_claim(closing):
    code = "```python\nimport lido\nclient = lido.Client(retries=7)\nprint(client.timetable())\n"
    row = Row(f"Mateo runs the cafe.\n{code}{closing}", context=MANUAL)
    assert evidence(row) == [["The cafe is run by Mateo."], *[["Towels cost $3."]] * bool(closing)]
    assert marked(row) == []


def test_a_field_is_no_conflict_where_a_denial_may_be_about_it():
    assert conflicts(Row("It has a pool, but a terrace is not there.", context='{"terrace": false}')) == []


def test_an_answer_in_json_is_no_code_although_it_is_fenced():
    assert marked(Row('```json\n{"towels cost": "$5"}\n```', context=MANUAL)) == ["$5"]


def test_a_wrong_figure_is_marked_although_the_question_has_it():
    said = "The pool holds 90 swimmers per session."
    assert marked(Row(f"Yes. {said}", input=f"Is it true? {said}", context=MANUAL)) == ["90"]


def test_a_dropped_negation_shows_the_sentence_that_has_it():
    row = Row("Children may use the sauna.", context=MANUAL)
    assert (marked(row), evidence(row)) == (["use"], [["Children may not use the sauna."]])


def test_an_invented_sentence_is_marked_whole_and_has_no_evidence():
    row = Row("- Towels cost $3.\n- Dolphins perform acrobatics nightly.", context=MANUAL)
    assert marked(row) == ["Dolphins perform acrobatics nightly."]
    assert evidence(row) == [["Towels cost $3."], []]


def test_the_evidence_in_json_is_a_field_or_a_sentence_of_one():
    record = {"tags": [], "seats": 18, "floors": 80, "terrace": False, "review": 'A "gem". Soup is superb.'}
    row = Row("It has 80 seats. It has a terrace. The soup is superb.", context=json.dumps(record))
    assert marked(row) == ["80", "terrace"]
    assert [own[0] for own in evidence(row)] == ['"seats": 18', '"terrace": false', 'Soup is superb."']


def test_a_citation_leads_to_the_sentence_of_the_passage_that_it_names():
    context = (*MANUAL, "Parking is free. Towels are blue.")
    found = annotate(Row("Towels cost $3. [1][3] Mateo runs the cafe [2][9].", context=context))
    targets = [quote and found.text(quote) for link in found.links for quote in link.quotes]
    assert targets == ["Towels cost $3.", "Towels are blue.", "The cafe is run by Mateo.", None]


def test_a_long_sentence_is_cut_to_its_difference():
    filler = "and so on and so forth, " * 12
    found = annotate(Row("Towels cost $5.", context=f"Well, {filler}towels cost $3, {filler}you see."))
    pieces = quoted(found, found.claims[0], found.claims[0].evidence[0], 60)
    line = "".join(text for text, _ in pieces)
    assert len(line) <= 60 and line[0] == line[-1] == "…" and "towels cost $3" in line


def test_a_huge_row_says_that_it_was_not_read_in_full():
    assert annotate(Row("Towels cost $5.", context="x " * MOST_CHARACTERS)).is_partial
    long = annotate(Row("Towels cost $5. " * 5000, context=MANUAL))
    assert long.is_partial and 0 < len(long.claims) < 5000


@pytest.mark.parametrize(
    ("fields", "output", "places"),
    [
        (
            {"context": ("a", "b")},
            "x [2], y [1, 3], as Passage 2 says\n```\nz [1]\n```",
            [[1], [0, None], [1]],
        ),
        ({"context": "[doc-7] a\n[doc-9] b"}, "x [doc-9]", [[1]]),
        ({"context": "passage 1: a\n\npassage 2: b"}, "x (passage 2)", [[1]]),
        (
            {"context": ("a", "b"), "extra": {"retrieved_ids": ["kb-4", "kb-2"]}},
            "x [kb-2] [2]",
            [[1], [None]],
        ),
        ({}, "x [1]", []),
    ],
)
def test_a_citation_leads_to_its_passage(fields, output, places):
    assert [one.passages for one in cited(output, passages(Row(output, **fields)))] == places


PIECES = [
    "é",
    "😀",
    "İ",
    "7",
    "$3",
    "Towels",
    "cost",
    "not",
    "Yes,",
    "Mateo",
    " ",
    ". ",
    "\n",
    "**",
    "1. ",
    "[1]",
    "<",
]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(texts, inner, max_size=4),
    max_leaves=8,
)


@settings(deadline=None, derandomize=True)
@given(texts | values.map(json.dumps), (texts | values.map(json.dumps)).filter(str.strip))
def test_marks_and_quotes_lie_in_their_texts_and_change_none(output, source):
    found = annotate(Row(output, reference=source, context=source))
    marks = [(found.reply, own) for own in found.marks.values()] + [(source, found.reference_marks[0])]
    for text, own in marks:
        assert all(0 <= mark.start < mark.end <= len(text) for mark in own)
        assert "".join(piece for piece, _ in split_at(text, [mark[:2] for mark in own])) == text
    for claim in found.claims:
        for quote in claim.evidence:
            assert 0 <= quote.start <= quote.end <= len(found.passages[quote.passage].text)
            assert sum(len(piece) for piece, _ in quoted(found, claim, quote, 30)) <= 30


def test_a_reply_that_repeats_the_request_is_not_called_unsupported_by_a_tools_result():
    call = {"name": "hold", "arguments": {}, "result": "ok"}
    row = {
        "input": "Reserve a cabin to Oban.",
        "output": "A cabin to Oban is reserved.",
        "tool_calls": [call],
    }
    assert annotate(Row.from_dict(row)).claims == []
    assert annotate(Row.from_dict(row | {"context": "Dogs ride free."})).claims
