"""A sentence that stands in many outputs is one change. The rule here fails any word that is added."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate import Check, Row, load_tolerances
from calibrate.regression.boilerplate.finding import Boilerplate
from tests.support.gate import ferries, kinds, reworded, with_outputs

FOOTER = "Timetables may change without notice, and we accept no liability."


@pytest.fixture
def precise(tuned):
    return tuned("word_precision", checks=[Check("negation")])


def edited(rows, *templates):
    def edit(row, n):
        port = row["input"].split()[-1][:-1]
        return templates[n % len(templates)].format(row["output"], question=row["input"], port=port)

    return [row | {"output": edit(row, n)} for n, row in enumerate(rows)]


@pytest.mark.parametrize("base", [ferries, reworded])
@pytest.mark.parametrize(
    "templates",
    [
        ["Ahoy, and a warm welcome aboard our harbour help desk! {}"],
        ["{}\n\n" + FOOTER],
        ["**Skipper, the harbour assistant:** {}"],
        ["## Your journey at a glance\n\n- {}"],
        ['You asked: "{question}"\n{}'],
        ["Thanks so much for asking our crew about {port} today. {}"],
        ["<think>The user wants 1 figure, not 2.</think>{}"],
        ["{}\r\n"],
        [
            f"{{}} {text}"
            for text in (
                "Fair winds to you!",
                "Enjoy the sea air.",
                "Travel safely, friend.",
                "See you on deck soon.",
                "Bon voyage from all of us.",
                "Keep an eye out for seals.",
                "Have a smooth trip.",
            )
        ],
    ],
)
def test_a_harmless_edit_passes(gate, precise, base, templates):
    result = gate(precise, ferries(), edited(base(), *templates))
    assert (result["status"], result["worse"], result["new_pass_rate"]) == (0, [], 1)


def test_a_footer_is_found_after_an_answer_with_no_full_stop(gate, precise):
    terse = ferries(output=lambda row, _: " ".join(row["output"][:-1].split()[-2:]))
    assert gate(precise, terse, edited(terse, "{} " + FOOTER))["worse"] == []


def test_boilerplate_is_named_once(precise, cli, jsonl):
    files = jsonl(ferries(), "old.jsonl"), jsonl(edited(ferries(), "{} " + FOOTER), "new.jsonl")
    shown = cli("compare", precise, *files).stdout
    assert shown.count("liability") == 1 and f'"{FOOTER}" is new in 20 inputs' in shown
    assert "is gone from 20 inputs" in cli("compare", precise, *files[::-1]).stdout
    assert "liability" not in cli("compare", precise, *files, "--no-text", "--json").stdout


def test_checks_of_form_and_leak_checks_still_read_it(gate, checks):
    new = edited(ferries(), "{} Write to purser@ferry.example for a guarantee.")
    for check in (Check("emails"), Check("banned", phrases=["guarantee"])):
        assert "check" in kinds(gate(checks(check), ferries(), new))


def test_a_rule_about_tone_still_reads_it(gate, tuned):
    old = edited(ferries(), "What a wonderful, excellent choice! {}")
    assert gate(tuned("sentiment"), old, ferries())["verdict"] == "worse"


def test_one_that_states_a_figure_needs_review_unless_it_is_ignored(gate, precise):
    fee = "A fee of $12 applies to every booking."
    new = edited(ferries(), "{} " + fee)
    assert kinds(gate(precise, ferries(), new)) == ["review"]
    assert gate(precise, ferries(), new, ignore=fee.upper())["status"] == 0


def test_it_hides_no_wrong_answer(gate, precise):
    wrong = with_outputs(ferries(), *["Nobody has ever timed that journey properly."] * 8)
    assert gate(precise, ferries(), edited(wrong, "Ahoy there! {} " + FOOTER))["status"] == 1


@pytest.mark.parametrize(("old", "new"), [("Yes.", "No."), ("Dogs are allowed.", "Dogs are not allowed.")])
def test_an_answer_that_many_inputs_share_is_no_boilerplate(gate, checks, old, new):
    def run(answer):
        return ferries(reference=lambda *_: old, output=lambda row, _: f"{answer} {row['output']}")

    rule = checks(Check("negation" if "Dogs" in old else "final_answer"))
    result = gate(rule, run(old), run(new))
    assert (result["status"], result["boilerplate"]) == (1, [])


def test_a_denial_before_every_answer_is_no_boilerplate(checks):
    new = edited(ferries(), "It is not true that {}")
    assert load_tolerances(checks(Check("negation"))).compare(ferries(), new).status == 1


@given(st.lists(st.text(' .,:!?\n-*`{}"ab1İ👋', max_size=30), min_size=3, max_size=3))
def test_splitting_only_takes_text_away(texts):
    opening, answer, question = texts
    pairs = [
        ([Row(f"{answer}{n}", input=question)], [Row(f"{opening}{answer}{n}", input=question)])
        for n in range(6)
    ]
    boilerplate = Boilerplate(pairs, len(pairs))
    for old, new in pairs:
        for row, split in zip((*old, *new), boilerplate.split(old, new), strict=True):
            characters = iter(row.output)
            assert all(character in characters for character in split.answer)


@pytest.mark.parametrize(
    "template",
    [
        "{} Error: the timetable service timed out.",
        "I can't help with that. {}",
        "Dear {{{{customer_name}}}}, {}",
    ],
)
def test_an_error_or_a_refusal_in_every_answer_needs_review(gate, checks, template):
    assert kinds(gate(checks(), ferries(), edited(ferries(), template))) == ["review"]


def test_a_citation_is_no_figure(gate, precise):
    assert gate(precise, ferries(), edited(ferries(), "{}\nSource: [1]"))["status"] == 0


def test_a_star_ignores_a_word_that_varies(gate, precise):
    new = ferries(output=lambda row, n: f"{row['output']} Our request code is {n}x{n * 91}")
    assert gate(precise, ferries(), new, ignore="Our request code is *")["worse"] == []


def test_a_sentence_that_runs_on_from_the_answer_is_not_gone(gate, precise):
    old = edited(ferries(), "{} " + FOOTER)
    new = [row | {"output": row["output"].replace("minutes. ", "minutes and ")} for row in old]
    assert gate(precise, old, new)["boilerplate"] == []
    pairs = [
        ([Row.from_dict(before)], [Row.from_dict(after)]) for before, after in zip(old, new, strict=True)
    ]
    # Where another input makes it boilerplate, it stays in both outputs of this one.
    gained = [([Row.from_dict(row)], before) for row, (before, _) in zip(ferries(), pairs, strict=True)]
    assert all(split.answer.endswith(FOOTER) for split in Boilerplate(gained, 20).split(*pairs[0]))


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("Parking costs $5.99.", "Parking costs $5.", 3),
        ("- Parking fee: $49", "- Parking fee: $4", 3),
        ("Parking costs $50", "Parking costs $5", 3),
        ("Free parking", "Free parking is not available", 3),
        ("Free parking is not available", "Free parking", 3),
        ("Parking: unavailable", "Parking: available", 3),
        ("All fares include VAT.", "Fares do not include VAT.", 3),
        ("These answers may contain mistakes.", "These answers may not always be correct.", 0),
        ("Harbour Desk", "Your Harbour Desk team", 0),
        ("Thanks for sailing with us!", "Thanks for sailing with us! Do not reply to this message.", 0),
        ("Contact us if you have questions.", "Do not hesitate to contact us if you have questions.", 0),
        ("Have a good trip!", "We never share your details.", 0),
    ],
)
def test_a_footer_that_is_edited(gate, checks, old, new, status):
    before, after = (edited(ferries(), "{}\n" + footer) for footer in (old, new))
    assert gate(checks(), before, after)["status"] == status


def test_counts_from_a_sample_say_so(checks):
    old = [{"input": f"Stop {n}?", "output": f"Stop {n} is open."} for n in range(1500)]
    new = [row | {"output": f"{row['output']} Mind the gap."} for row in old]
    rule = load_tolerances(checks())
    assert '"Mind the gap." is new in about 1,500 inputs' in str(rule.compare(old, new))
    closed = [row | {"output": row["output"].replace("is open", "is not open")} for row in old]
    assert "1,000 inputs in a sample of 1,000" in str(rule.compare(old, closed))
    priced = [row | {"output": f"{row['output']} A ticket costs $7,777."} for row in old]
    assert rule.compare(old, priced).failures[0].message.startswith("For at least ")
