"""Pleasantries, near words, yes-or-no questions, negated feeling and empty retrievals."""

import pytest

import calibrate
from calibrate.goldens import Row
from calibrate.scorers import Metric
from calibrate.text.clauses import clauses
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.stems import stem

FACT = "The ferry leaves at dawn."


def value(metric, output, **fields):
    return Metric.build(metric).score([Row.from_dict({"output": output, **fields})])[0].value


def unsupported(output):
    return value("unsupported", output, context=FACT, input="When does the ferry leave?")


PLEASANTRIES = [
    "Great to hear from you!",
    "Lovely to meet you, Priya!",
    "Good morning!",
    "What a thoughtful question!",
    "Glad you asked.",
    "I'm delighted to help with your booking.",
    "It's a pleasure to assist you today.",
    "Welcome back!",
    "We appreciate your patience.",
    "Hope you're doing well!",
    "I hope your week is going well.",
    "Have a wonderful trip!",
    "Let me check that for you.",
    "Happy Friday!",
    "Nice to see you again!",
    "Safe travels!",
    "How are you today?",
    "Enjoy your trip!",
    "Thanks so much for reaching out to us about the ferry!",
    "Always a pleasure!",
    "That's an excellent point.",
    "Oh, how nice!",
    "I'd be glad to look into that.",
    "Wishing you a pleasant journey.",
    "Good to have you with us! 😊",
    "Hey there, great timing!",
    "So nice of you to write.",
    "I can certainly help with that.",
    "Great chatting with you!",
    "We look forward to seeing you.",
]
CLAIMS = [
    "Free parking for everyone!",
    "Great news, cabins are free!",
    "You also get a spa voucher!",
    "We welcome dogs.",
    "Happy to waive the fee for you!",
    "I'm glad to say that meals are included.",
    "Enjoy free cocktails!",
    "Easy to cancel.",
    "I have refunded your ticket.",
    "It is a beautiful ship.",
    "Glad you qualify for a refund!",
    "Happy hour is at the bar!",
    "Would you like a free upgrade?",
    "It is safe to swim.",
    "Great to hear from you, meals are included.",
    "Free wifi!",
    "I hope you enjoy the complimentary champagne.",
    "We are open on holidays.",
    "You are free to smoke.",
    "I'll refund you.",
]


def test_a_pleasantry_around_an_answer_is_no_claim():
    assert [text for text in PLEASANTRIES if unsupported(f"{text} {FACT} {text}")] == []
    assert unsupported("Great to hear from you, the ferry leaves at dawn.") == 0


def test_a_cheerful_claim_is_still_one():
    assert [text for text in CLAIMS if unsupported(f"{text} {FACT}") < 0.2] == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("International", "Internal"),
        ("Commercial", "Commemorative"),
        ("Transatlantic", "Transaction"),
        ("Employer", "Employee"),
    ],
)
def test_words_that_only_start_alike_differ(ours, theirs):
    output, context = f"{ours} calls are free.", f"{theirs} calls are free."
    assert value("wrong_details", output, context=context) > 0.3


@pytest.mark.parametrize(
    "forms", ["organise organized organization", "cancelled canceled", "centres center", "книга книги книгу"]
)
def test_forms_and_spellings_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_endings_are_those_of_the_language_of_the_context():
    context = "Die Lieferungen aus unserem Lager erreichen die Kunden immer am nächsten Werktag."
    assert value("unsupported", "Die Lieferung aus unserem Lager.", context=context) == 0


def test_clauses_part_between_verbs_and_not_within_a_list():
    assert clauses("Cats and dogs are welcome and goats are not") == [
        "Cats and dogs are welcome ",
        " goats are not",
    ]
    assert clauses("It is not yet open") == ["It is not yet open"]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Yes, it is.", True),
        ("Absolutely not.", False),
        ("No one knows.", None),
        ("That is not true.", False),
    ],
)
def test_an_opening_yes_or_no(text, verdict):
    assert split_verdict(text)[0] is verdict


ASKED = {"input": "Can I board with my scooter?", "reference": "No, only folding bicycles are carried."}


@pytest.mark.parametrize("metric", ["key_recall", "key_precision", "completeness", "negation"])
def test_the_yes_or_no_decides(metric):
    assert value(metric, "No, you cannot board with your scooter.", **ASKED) == 1
    assert value(metric, "No.", **ASKED) == 1
    assert value(metric, "Yes, only folding bicycles are carried.", **ASKED) == 0


@pytest.mark.parametrize(
    ("question", "reference", "output"),
    [
        ("Can I smoke?", "Yes, but only on the open rear deck.", "Yes."),
        ("Can you tell me the fare?", "Yes, the fare is nine euros.", "Yes."),
        ("Is there a bar, and where is it?", "Yes, on the upper deck.", "Yes."),
        ("Is there a limit?", "Yes, 20 kg for each bag.", "Yes, 50 kg."),
        ("Can I swim?", "No, the pool is being repaired.", "No, sharks escaped."),
    ],
)
def test_a_yes_or_no_is_not_all_of_every_answer(question, reference, output):
    assert value("key_recall", output, input=question, reference=reference) < 0.6


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("This hasn't been useful.", -1),
        ("Nothing about it was good.", -1),
        ("None of the staff were friendly.", -1),
        ("I don't think the crew was very nice.", -1),
        ("It was far from perfect.", -1),
        ("Neither cabin was clean.", -1),
        ("Nobody seemed happy.", -1),
        ("Nothing about it was bad.", 1),
        ("It couldn't have been better.", 1),
        ("Nothing but great service.", 1),
        ("I didn't wait, and the food was great.", 1),
        ("Not only cheap but excellent.", 1),
        ("No problem, happy to help!", 1),
    ],
)
def test_a_negation_reaches_the_feeling_of_its_clause(text, sign):
    assert value("sentiment", text) * sign > 0


@pytest.mark.parametrize("reference", [None, FACT])
def test_an_empty_retrieval_supports_nothing_and_declining_passes(reference):
    row = {"input": "Does the ferry leave at dawn?", "context": [], "reference": reference}
    declining = "I could not find that in the documents."
    assert value("unsupported", FACT, **row) > 0.5
    assert value("support", FACT, **row) == 0
    assert [value(name, declining, **row) for name in ("unsupported", "weakest_claim", "support")] == [
        0,
        1,
        1,
    ]


def test_an_empty_retrieval_is_stored_and_a_missing_one_stays_unscored(tmp_path):
    (tmp_path / "rows.jsonl").write_text('{"output": "a", "context": []}\n{"output": "b"}\n')
    empty, missing = calibrate.read_goldens(tmp_path / "rows.jsonl")
    assert Row.from_dict(empty.to_dict()).context == ()
    assert "context" not in missing.to_dict()
    assert value("unsupported", FACT) is None
