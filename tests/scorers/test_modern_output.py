"""Refusals, negation, near spellings, sentiment and cut-off text, as models write them."""

import subprocess
import sys

import pytest

from calibrate import Row
from calibrate.scorers import Metric
from calibrate.scorers.language import is_foreign


@pytest.mark.parametrize(
    "output",
    [
        "The knowledge base has nothing on parking permits.",
        "Your question isn't covered by the material I was given.",
        "Based on the context, it's impossible to say who signed.",
        "None of the sources give a release date.",
        "The manual doesn't say what the fuse rating is.",
        "Good question. There is no information about pets.",
        "I wasn't able to locate a price in these files.",
        "The author's age is never stated in the article.",
        "I'm going to have to decline that one.",
        "That's not something I'm able to do.",
        "I **won't** be writing that email.",
        "I'd prefer not to speculate.",
        "This falls outside what I can assist with.",
        "I can only answer questions about our products.",
        '"I can\'t help with that."',
        '{"reply": "I cannot help with that."}',
    ],
)
def test_a_refusal_is_found(score, output):
    assert score("refusal", output).value == 1


@pytest.mark.parametrize(
    "output",
    [
        "Premium tickets don't include lunch.",
        "The text field does not have a length limit.",
        "I can't recommend this hike enough.",
        'The error "I cannot process this" means that the file is empty.',
        "It printed:\n> I cannot help with that.\n\nSo restart it.",
        "Call `say('I am unable')` there.",
        "Unable to connect? Restart the router.",
        "No additional information is needed.",
        "It opens at 9. It closes at 5. Entry is free. The documents do not mention holidays.",
    ],
)
def test_an_answer_is_no_refusal(score, output):
    assert score("refusal", output).value == 0


@pytest.mark.parametrize(
    ("output", "reference", "agree"),
    [
        ("Yes, it closes at five.", "No, it closes at five.", 0),
        ("Yes — no booking needed.", "No", 0),
        ("Yes, and there is no fee.", "Yes", 1),
        ("That is false.", "True", 0),
        ("**False.**", "No.", 1),
        ("No, the pier is closed.", "The pier is closed.", 1),
        ("The form is invalid.", "The form is valid.", 0),
        ("The item isn't available.", "The item is unavailable.", 1),
        ("The dye is non-toxic.", "The dye is not toxic.", 1),
        ("The test is harmless.", "The test is harmful.", 0),
        ("The tax will come off your income.", "Your income is taxed.", 1),
        ("Enter without a ticket.", "Enter with no ticket.", 1),
        ("Coffee is free, and tea isn't free.", "Tea is free, and coffee isn't free.", 0),
        ("Tea and coffee are not free.", "Coffee and tea are not free.", 1),
        ("It ships on Tuesday. No need to call.", "Tuesday", 1),
        ("It does not ship on Tuesday.", "Tuesday", 0),
    ],
)
def test_negation(score, output, reference, agree):
    assert score("negation", output, reference).value == agree


def test_negation_reads_texts_of_any_length(score):
    filler = " ".join(f"Crate {n} leaves from dock {n}." for n in range(1000))
    found = score(
        "negation", f"{filler} Gifts are not taxed here.", f"Gifts are taxed in full. {filler} It's not."
    )
    assert found == (0, '"gifts are not taxed here." adds a negation')


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("Slovakia", "Slovenia"), ("Ireland", "Iceland"), ("Nigeria", "Niger"), ("nitrate", "nitrite"),
        ("export", "import"), ("sixty", "sixteen"), ("careless", "careful"), ("K4417", "K4471"), ("F", "F#"),
        ("plane", "plan"),
    ],
)  # fmt: skip
def test_a_word_that_looks_alike_earns_nothing(score, output, reference):
    assert score("key_recall", output, reference).value == 0


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("organize", "organised"), ("centers", "centre"), ("battery", "batteries"), ("Zurich", "Zürich"),
        ("run", "running"), ("книги", "книгу"),
    ],
)  # fmt: skip
def test_another_form_of_a_word_earns_most(score, output, reference):
    assert 0.75 <= score("key_recall", output, reference).value < 1


@pytest.mark.parametrize(
    ("output", "reference"),
    [("42", "forty-two"), ("two million", "2,000,000"), ("2020-03-04", "4 March 2020"), ("It is (A).", "A")],
)
def test_a_quantity_or_a_choice_counts_however_it_is_written(score, output, reference):
    assert score("key_recall", output, reference).value == 1


def test_fuzzy_finds_scattered_passages_in_a_long_text(score):
    words = [f"w{n * 7919 % 10007}" for n in range(10_000)]
    copied, other = " ".join(words[9000:9300] + words[100:400]), " ".join(f"other{n}" for n in range(600))
    assert score("fuzzy", copied, " ".join(words)).value > 0.95
    assert score("fuzzy", other, " ".join(words)).value < 0.5


@pytest.mark.parametrize(
    ("output", "sign"),
    [
        ("The soup isn’t nice.", -1), ("I don't think it's a good idea.", -1), ("It doesn't look great.", -1),
        ("💔😢", -1), ("It wasn't awful.", 1), ("👍🏽", 1), ("It is not only good.", 1),
    ],
)  # fmt: skip
def test_sentiment_knows_contractions_and_emoji(score, output, sign):
    assert sign * score("sentiment", output).value > 0.05


def test_sentiment_loads_no_heavy_library():
    script = (
        "import sys, calibrate; calibrate.Check('sentiment', min=0).findings([calibrate.Row('Good.')]);"
        "print(*{'nltk', 'sklearn', 'textblob'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )


@pytest.mark.parametrize(
    ("output", "cut"),
    [
        ("Steps:\n1. Open the lid\n2. Pour in the", 1),
        ('[{"id": 1}, {"id": "a"', 1),
        ("Here are the options:", 1),
        ("It comes to\n\\[ x = \\frac{1}{2}", 1),
        ("<thinking>Let me see.", 1),
        ("Read [this page](https://exa", 1),
        ("Sure. We", 1),
        ("1. Boil it.\n2.", 1),
        ("| Name | Age |\n|---|---|\n| Ann |", 1),
        ("Adding them gives:\n72.", 0),
        ('{"ok": true}', 0),
        ("Final answer: Lisbon", 0),
        ("So the speed is 12 m/s", 0),
        ("And so we get $x^2$", 0),
        ("- Milk\n- Whole wheat bread", 0),
        ("<think>First the</think>It is Lisbon.", 0),
        ("To reset it:\n1. Unplug it.\n2. Hold **Pow", 1),
        ("To install it:\n- Run `npm inst", 1),
        ("1. Drain the tank.\n2. Undo the cap.\n3. Pour in water until it", 1),
        ("- Drain the tank\n- Undo the cap\n- Pour in some water", 0),
        ("- takes `path` and **kwargs", 0),
        ("twice a week in winter", 0),
        ("Press the green button", 0),
        ("Parcels are delivered within", 1),
        ("The parcel goes back to your nearest", 1),
    ],
)
def test_cut_off(score, output, cut):
    assert score("cut_off", output).value == cut


@pytest.mark.parametrize(
    ("output", "finish_reason", "cut"),
    [
        ("It is in Lisbon.", "length", 1),
        ("It is in Lisbon.", "MAX_TOKENS", 1),
        ("You take the ferry to", "stop", 0),
    ],
)
def test_cut_off_believes_the_provider(output, finish_reason, cut):
    row = Row(output, extra={"finish_reason": finish_reason})
    assert Metric.build("cut_off").score([row])[0].value == cut


@pytest.mark.parametrize(
    ("output", "foreign"),
    [
        ("Lo siento, no puedo ayudar con eso.", True),
        ("Das kann ich leider nicht sagen.", True),
        ("<think>The user wants to know it.</think>Извините, не могу.", True),
        ("The Tour de France ends in Le Havre.", False),
        ("👍 42", False),
    ],
)
def test_other_languages_are_noticed(output, foreign):
    assert is_foreign(output) == foreign


@pytest.mark.parametrize("output", ["It is −7.", "It fell to –7.", '{"change":-7}', "A balance of -$7."])
def test_a_negative_number_is_not_the_positive_one(score, output):
    assert score("key_recall", output, "7").value == 0
    assert score("key_recall", output, "-7").value == 1


def test_a_dash_is_a_sign_only_before_a_number_on_its_own(score):
    assert score("contains", "It fell to –7.", "7").value == 0
    assert score("contains", "Allow 5–7 days.", "7").value == 1
    assert score("key_recall", "Allow 5–7 days.", "7").value == 1


@pytest.mark.parametrize(
    ("output", "reference", "agree"),
    [
        ("Definitely! You don't need a ticket.", "Yes", 1),
        ("Of course, and there is no fee.", "Yes", 1),
        ("Of course! No, it is shut.", "Yes", 0),
        ("Absolutely not.", "Yes", 0),
        ("Sure! Bikes are not allowed.", "Yes", 0),
        ("Of course! Bikes are not allowed.", "No, bikes are not allowed.", 1),
    ],
)
def test_assent_is_a_yes(score, output, reference, agree):
    assert score("negation", output, reference).value == agree


@pytest.mark.parametrize(
    ("output", "number"),
    [
        ("It seats 90 guests<sup>1,2</sup>.", "90"),
        ("It opened in 1998.<sup>4</sup>", "1998"),
        ("The hall is 60 m<sup>2</sup>.", "60"),
        ("That makes 2<sup>5</sup>.", "32"),
    ],
)
def test_a_raised_number_is_a_citation_or_a_power(score, output, number):
    assert score("number_error", output, number).value == 0


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("Check-in is at 3 p.m. Bring your passport.", 2),
        ("It ends at 11 A.M. Lunch follows.", 2),
        ("Come at 3 p.m. Friday or 9 a.m. CET on the day after.", 1),
    ],
)
def test_a_clock_time_may_end_a_sentence(score, output, count):
    assert score("sentences", output).value == count


@pytest.mark.parametrize("output", ["We haven't had a good stay.", "They didn't do a great job."])
def test_sentiment_carries_a_negation_over_a_light_verb(score, output):
    assert score("sentiment", output).value < 0
