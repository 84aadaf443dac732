"""Claims about tables and records, and figures that follow from a context."""

import json

import pytest

from calibrate.evidence.annotation import annotate
from calibrate.goldens import Row
from calibrate.scorers import Metric

HEADINGS = ["Cabin", "Price", "Beds", "Breakfast", "Sea view", "Deck"]
CABINS = [
    ["Inside", "$40", "2", "No", "No", "Lower"],
    ["Comfort", "$75", "4", "Yes", "No", "Middle"],
    ["Comfort Plus", "$110", "6", "Yes", "Yes", "Upper"],
]
ROWS = [HEADINGS, *CABINS]
RECORDS = [dict(zip(HEADINGS, row, strict=True)) for row in CABINS]
TYPED = [
    {key: {"Yes": True, "No": False}.get(value, value) for key, value in each.items()} for each in RECORDS
]


def markdown(rows):
    lines = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


FORMS = {
    "markdown": f"Our cabins:\n\n{markdown(ROWS)}\n\nBook early.",
    "turned": markdown(list(zip(*ROWS, strict=True))).replace("Yes", "✓").replace("No", "✗"),
    "csv": "\n".join(map(",".join, ROWS)).replace("$", ""),
    "tabs": "\r\n".join(map("\t".join, ROWS)),
    "html": f"<table>{''.join(f'<tr><td>{chr(10).join(row)}</td></tr>' for row in ROWS)}</table>".replace(
        "\n", "</td><td>"
    ),
    "json": json.dumps({"cabins": TYPED}),
    "keyed": json.dumps({each["Cabin"]: dict(list(each.items())[1:]) for each in TYPED}),
    "lines": "\n\n".join("\n".join(f"{key}: {value}" for key, value in each.items()) for each in RECORDS),
    "passages": tuple("; ".join(f"{key}: {value}" for key, value in each.items()) for each in RECORDS),
}
RIGHT = [
    "The Inside cabin does not include breakfast.",
    "Breakfast is not included with the Inside cabin.",
    "The Comfort cabin includes breakfast at no charge, but has no sea view.",
    "Comfort Plus has a sea view and costs $110.",
    "Comfort comes with breakfast, while Inside doesn't.",
    "Inside has no breakfast or sea view.",
    "Neither Inside nor Comfort has a sea view.",
    "Inside and Comfort cost $40 and $75 respectively.",
    "Inside costs $40, and for $75, you get Comfort.",
    "For $75 the Comfort cabin has 4 beds.",
    "Comfort is on the middle deck. It costs $75.",
    "Prices run from $40 to $110.",
    "If you want breakfast, Inside is a poor choice.",
    "Only Comfort Plus has a sea view.",
    "Unlike Inside, Comfort includes breakfast.",
    "Comfort costs $35 more than Inside.",
    "Inside and Comfort cost $115 together.",
]
WRONG = [
    "The Inside cabin includes breakfast.",
    "Comfort has no breakfast.",
    "Breakfast is not available with Comfort Plus.",
    "Comfort has breakfast and a sea view.",
    "Both Inside and Comfort include breakfast.",
    "The Comfort cabin costs $110.",
    "Comfort Plus costs $75.",
    "Inside costs $75 and Comfort costs $40.",
    "Comfort costs $75 and has 6 beds.",
    "Comfort has 75 beds.",
    "Comfort is on the upper deck.",
    "Comfort has 4 beds. It costs $40.",
    "Comfort costs $70 more than Inside.",
    "Inside and Comfort cost $150 together.",
]


def score(output, context, question=None, metric="wrong_details"):
    return Metric.build(metric).score([Row(output, input=question, context=context)])[0]


@pytest.mark.parametrize("form", FORMS)
def test_a_claim_is_held_to_its_own_cell_in_any_form_of_table(form):
    assert {text: why for text in RIGHT if (why := score(text, FORMS[form]).reason)} == {}
    assert [text for text in WRONG if score(text, FORMS[form]).value < 0.5] == []


TICKET = "Fare: Saver\nRefundable: No\nSeat choice: Yes\nPets: not allowed"
YEARS = markdown(
    [
        ["Year", "Region", "Sales"],
        ["2023", "North", "410"],
        ["2023", "South", "380"],
        ["2024", "North", "520"],
    ]
)
FEATURES = markdown([["Amenity", "Available"], ["Sauna", "No"], ["Gym", "Yes"]])
PRICES = "A kayak costs $30. A paddle costs $8. A helmet costs $5."
HALL = "The ferry has 200 seats, and 50 are reserved."
STAFF = "The port had 80 staff in May and 100 in June."
TABLE = FORMS["markdown"]


@pytest.mark.parametrize(
    ("context", "question", "right", "wrong"),
    [
        (TICKET, None, "The fare is non-refundable.", "The Saver fare is refundable."),
        (TICKET, None, "Refunds are not available.", "There is no seat choice."),
        (TICKET, None, "Pets are not allowed.", "You may bring pets."),
        ('{"fare": "Saver", "refundable": false}', None, "Refunds are not offered.", "It is refundable."),
        (FEATURES, None, "There is a gym, but no sauna.", "The hotel has a sauna."),
        (TABLE, "Does Inside include breakfast?", "No.", "Yes, it does."),
        (TABLE, "How much is Comfort?", "It is $75.", "It is $110."),
        (TABLE, "Is anything bigger than Comfort?", "The largest has 6 beds.", "All cabins have breakfast."),
        (
            f"{TABLE} Cleaning a Comfort cabin costs $40.",
            None,
            "Cleaning Comfort costs $40.",
            "Inside is $75.",
        ),
        (YEARS, None, "North sold 410 in 2023.", "North sold 380 in 2023."),
        (YEARS, None, "Sales in the North rose from 410 in 2023 to 520 in 2024.", "Sales in 2024 were 410."),
        ("Cars pay $22. Vans pay $35.", None, "Vans pay $35.", "Vans pay $22."),
        ("Cars pay $22 and vans pay $35.", None, "Vans pay $35, cars $22.", "Cars pay $35 and vans pay $22."),
        ("Cars: $22\nVans: $35", None, "A van is $35.", "A van is $22."),
        ("The pass costs $9. It rises to $12 in May.", None, "The pass costs $12 in May.", "It costs $13."),
        (
            "The shop opens at 9 am. The bar opens at 5 pm.",
            None,
            "The bar opens at 5 pm.",
            "The bar opens at 9 am.",
        ),
        (PRICES, "What do a kayak and a paddle cost together?", "They cost $38.", "They cost $35."),
        (PRICES, "What do a kayak and a paddle cost?", "Together they cost $38.", "Together they cost $22."),
        (PRICES, "What does all of it cost?", "The total is $43.", "The total is $44."),
        (PRICES, "What is a kayak?", "A kayak costs $22 more than a paddle.", "A kayak costs $38."),
        (PRICES, "How much for 4 paddles?", "That is $32.", "That is $120."),
        (PRICES, "How much for 2 kayaks and 3 paddles?", "The total is $84.", "The total is $106."),
        (
            PRICES,
            "How much for 2 kayaks and a helmet?",
            "The kayaks are $60. With the $5 helmet, $65.",
            "It is $70.",
        ),
        (PRICES, "I have $50. What is left after a kayak?", "You have $20 left.", "You have $25 left."),
        (HALL, "What share is reserved?", "25% of the seats are reserved.", "20% of the seats are reserved."),
        (HALL, "How many seats are left?", "150 seats are left.", "250 seats are left."),
        (STAFF, "How did staff change?", "Staff grew by 25%.", "Staff grew by 20%."),
        (STAFF, "How did staff change?", "Staff grew by 20.", "Staff grew by 180."),
        (STAFF, "What was the average staff?", "The average was 90.", "The average was 95."),
        ("A coat costs $80. Members get 15% off.", "What does a member pay for a coat?", "$68.", "$65."),
        ("A meal is $50, plus 8% tax.", "What is the total?", "The total is $54.", "The total is $58."),
        (
            "A locker costs $6 per month.",
            "What does it cost for a year?",
            "It comes to $72.",
            "It comes to $60.",
        ),
        ("A room is $90 per night.", "How much for three nights?", "It comes to $270.", "It comes to $93."),
        ("The order has 6 mugs at $4 each.", "What is the total?", "It is $24.", "It is $10."),
        ("A crate holds 12 jars each. We have 5 crates.", "How many jars?", "There are 60 jars.", "70 jars."),
        (
            "item,qty,price\nrope,2,15\nhook,3,4",
            "What is the total?",
            "The total is $42.",
            "The total is $45.",
        ),
        ("You have 20 vacation days. You used 7.", "How many are left?", "13 days are left.", "14 days."),
        ("The crew has 12 cooks and 18 sailors.", "How many people?", "There are 30.", "There are 32."),
        (
            "Lite costs $4 and has 3 seats. Max costs $9 and has 8 seats.",
            None,
            "Max has 8 seats.",
            "Max has 3 seats.",
        ),
        (
            "In stock: false\nPets allowed: No",
            None,
            "It is out of stock, and pets are banned.",
            "It is in stock.",
        ),
        ("The bill is $120.", "We are 4. What does each pay?", "Each pays $30.", "Each pays $40."),
        (
            "The walk takes 45 minutes and the boat 30 minutes.",
            "How long in all?",
            "75 minutes.",
            "75 hours.",
        ),
        ("The desk is open from 9 am to 5 pm.", "How long is it open?", "For 8 hours.", "For 14 hours."),
        (
            "7 of the 9 boats are ready.",
            "What share is ready?",
            "About 78% are ready.",
            "About 70% are ready.",
        ),
        (TABLE, "How many cabins are there?", "There are three cabins.", "There are five cabins."),
        (TABLE, None, "Two cabins include breakfast.", "Three cabins include breakfast."),
        (
            "We sail to Arran, Bute and Islay.",
            "How many islands do you sail to?",
            "We sail to 3 islands.",
            "4.",
        ),
        ("The stops are:\n- Arran\n- Bute\n- Islay", None, "There are 3 stops.", "There are 4 stops."),
        ('{"stops": ["Arran", "Bute", "Islay"]}', None, "There are 3 stops.", "There are 4 stops."),
    ],
)
def test_a_right_reading_has_no_wrong_detail_and_its_twin_has_one(context, question, right, wrong):
    assert score(right, context, question) == (0, "")
    assert score(wrong, context, question).value > 0.5


def test_a_figure_of_another_row_weakens_its_claim_and_the_reason_quotes_the_right_one():
    value, reason = score("Vans pay $22.", "Cars pay $22. Vans pay $35.", metric="weakest_claim")
    assert value < 0.85
    assert "Vans pay $35." in reason


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_a_misread_cell_is_marked_and_a_right_sum_is_not(form):
    output = "Yes, Comfort costs $110. Inside includes breakfast. Inside and Comfort cost $115 together."
    marks = annotate(Row(output, context=FORMS[form])).marks["context"]
    assert [output[mark.start : mark.end] for mark in marks] == ["$110", "breakfast"]


def test_few_invented_figures_follow_by_chance():
    context = f"{PRICES} A tent costs $14. A map costs $3. Delivery takes 2 days. Members get 10% off."
    question = "What do a kayak and a paddle cost together?"
    passed = [n for n in range(1, 200) if not score(f"Together they cost ${n}.", context, question).value]
    assert set(passed) - {30, 8, 5, 14, 3} == {38}


def test_a_dialogue_is_no_record():
    assert (
        score("Ana is coming.", "Ben: Are you staying home?\nAna: No\nBen: Good, so Ana is coming").value == 0
    )
