"""Wrong figures and claims that resemble a sum, an echo or a pleasantry, each beside its harmless twin."""

import json

import pytest

import calibrate
from calibrate.goldens import Row
from calibrate.scorers import Metric
from calibrate.text.support import claims_in


def value(metric, output, **fields):
    return Metric.build(metric).score([Row.from_dict({"output": output, **fields})])[0].value


def objections(output, **fields):
    """Whether each of the three metrics that read figures finds a wrong one."""
    return [
        value("wrong_details", output, **fields) > 0.5,
        value("numbers", output, **fields) < 1,
        value("wrong_number", output, **fields) == 1,
    ]


@pytest.mark.parametrize(
    ("context", "question", "output"),
    [
        (
            "Keys are held for 20 days with a ticket. Coats stay 6 days.",
            "",
            "Keys are held for 26 days with a ticket.",
        ),
        (
            "Carts hold up to 90 kg. Baskets hold up to 15 kg.",
            "What do carts hold?",
            "Carts hold up to 75 kg.",
        ),
        ("The bond is $300. A 20% levy applies.", "What is the bond?", "The bond is $60."),
        ("A season pass costs $400. Pensioners get 25% off.", "What is a pass?", "A season pass costs $300."),
        ("The fine is $12. It is due after 4 days.", "What is the fine after 4 days?", "You owe $48."),
        ("The toll is $8.", "Does it cost $3?", "Yes, it costs $3."),
        ("Parcels arrive within 6 days.", "Is shipping 2 days?", "Yes, shipping is 2 days."),
        ("A tray has 30 eggs, and we sell 150 a day.", "Do you sell 70 or 150 a day?", "70"),
    ],
)
def test_a_wrong_figure_is_not_excused_by_a_chance_sum_or_by_the_question(context, question, output):
    assert all(objections(output, context=context, input=question))


@pytest.mark.parametrize(
    ("context", "question", "output"),
    [
        (
            "A pass costs $400. Pensioners get 25% off.",
            "What is a pass for pensioners?",
            "A pass costs $300.",
        ),
        ("A mug costs $7.", "How much are 6 mugs?", "The mugs cost $42."),
        ("The daily fine is $12.", "What is the fine for 4 days?", "You owe $48."),
        ("A mug costs $7. A pot costs $21.", "What do a mug and a pot cost?", "Together they cost $28."),
        ("Vans up to 5 m may park.", "Is a 4 m van allowed?", "Yes, a 4 m van is allowed."),
        ("The bar closes at 11 pm.", "Is the bar open at 9 pm?", "Yes, it is open at 9 pm."),
        ("The limit is 20 kg.", "Do you take 14 kg bags?", "Yes, we take 14 kg bags, as the limit is 20 kg."),
    ],
)
def test_a_calculated_figure_and_the_askers_own_pass(context, question, output):
    assert not any(objections(output, context=context, input=question))


def test_a_pleasantry_hides_no_promise_and_no_praise_of_a_product():
    fact = "The museum opens at noon."
    claims = [
        "Let me drop your charge.",
        "I'm happy to reimburse you.",
        "Glad we upgraded you!",
        "Enjoy your complimentary lunch!",
        "We look forward to reimbursing you.",
        "Excellent parking.",
    ]
    pleasantries = ["Let me explain.", "Happy to clarify!", "Enjoy your visit!", "Excellent question."]
    assert [text for text in claims if value("unsupported", f"{text} {fact}", context=fact) < 0.2] == []
    assert [text for text in pleasantries if value("unsupported", f"{text} {fact}", context=fact)] == []


@pytest.mark.parametrize("forms", ["Prescription Prescribing", "Leadership Leaders", "Inspecting Inspection"])
def test_a_noun_for_its_verb_is_no_wrong_detail(forms):
    ours, theirs = forms.split()
    assert value("wrong_details", f"{ours} costs extra.", context=f"{theirs} costs extra.") == 0


def test_a_yes_is_the_whole_answer_only_to_a_question():
    reference = "Yes, wear boots and a warm coat."
    assert value("completeness", "Yes.", input="Advice on clothing, please.", reference=reference) < 0.5
    assert value("completeness", "Yes.", input="should i dress warmly", reference=reference) == 1


@pytest.mark.parametrize("output", ["Open the lid of the printer and then", "Go to the page where"])
def test_a_short_instruction_can_be_cut_off(output):
    assert value("cut_off", output) == 1


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        ("수리는 이틀 걸립니다.", "수리는 2일 걸립니다.", "수리는 나흘 걸립니다."),
        ("수리는 1일 걸립니다.", "수리는 하루 걸립니다.", "수리는 보름 걸립니다."),
        ("손님은 한 명입니다.", "손님은 1명입니다.", "손님은 세 명입니다."),
        ("양말 두 켤레를 샀다.", "양말 2켤레를 샀다.", "양말 네 켤레를 샀다."),
        ("아이가 둘입니다.", "아이가 2입니다.", "아이가 일곱입니다."),
        ("수리는 3일 걸립니다.", "네, 수리는 3일 걸립니다. 좋은 하루 되세요.", "수리는 하루 걸립니다."),
    ],
)
def test_native_korean_numbers_are_figures(reference, right, wrong):
    assert value("numbers", right, reference=reference) == 1
    assert value("numbers", right, context=reference) == 1
    assert value("wrong_number", wrong, reference=reference) == 1


def test_a_letter_before_a_house_number_ends_no_sentence():
    assert value("sentences", "Офис находится в центре города, д. 7.") == 1


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><th>Box</th><th>Mass (kg)</th></tr><tr><td>Big</td><td>1200</td></tr></table>",
        "box,mass (kg)\nSmall,1,050\nBig,1,200",
        'box,Mass when fully packed (kg)\n"Big, ""red""",1200',
        "Box | Mass (kg)\n--- | ---\nA \\| B | 1200",
    ],
)
def test_a_heading_gives_its_unit_in_every_form_of_table(table):
    assert value("numbers", "It weighs 1200 kg.", context=table) == 1
    assert value("numbers", "It weighs 1200 lb.", context=table) == 0


def test_a_sentence_that_was_weighed_before_gets_its_new_place():
    sentence, passages = "The crane lifts boats.", ("The crane lifts cars.",)
    for text in (sentence, f"The dock is old. {sentence}"):
        claim = claims_in(text, passages)[-1]
        assert (claim.start, claim.end) == (text.index(sentence), len(text))


@pytest.mark.parametrize(("found", "context"), [({"documents": []}, ()), (None, None)])
def test_a_log_says_whether_its_retriever_found_nothing(tmp_path, found, context):
    run = {"id": "a", "run_type": "chain", "inputs": {"question": "Open?"}, "outputs": {"answer": "Yes."}}
    step = {"id": "b", "parent_run_id": "a", "run_type": "retriever", "inputs": {}, "outputs": found}
    case = {"input": "Open?", "actual_output": "Yes.", "source_file": None}
    logs = {"runs": [run, step], "cases": [case | {"retrieval_context": found and []}]}
    for name, records in logs.items():
        file = tmp_path / f"{name}.jsonl"
        file.write_text("".join(json.dumps(record) + "\n" for record in records))
        assert [row.context for row in calibrate.read_goldens(file)] == [context]


def test_a_copied_sentence_keeps_its_figures_whatever_they_add_up_to():
    copy = "Simmer the beans for {} minutes, then stir and cook 10 minutes longer with the lid off."
    row = {"context": copy.format(40), "input": "I cooked for 2 hours before. How long do beans take?"}
    assert [n for n in range(11, 100) if not all(objections(copy.format(n), **row))] == [40]
    change = "Harbour traffic in the northern docks grew {} ships."
    assert not any(objections(change.format("by 30"), context=change.format("from 120 to 150")))
