import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.text.support import SourceIndex, claims_in, support_of, terms_in
from calibrate.text.support.remarks import is_courtesy

PASSAGES = (
    "The ferry leaves Harwick at dawn. Bicycles travel free of charge.",
    "Kennels are on the lower deck. They must be booked two days ahead.",
)


def unsupported(claim):
    return [term.word for term in claim.unsupported]


def test_each_claim_has_its_span_its_passage_and_its_new_words():
    output = "Bicycles travel free. Book a kennel 2 days ahead. A sauna is on the lower deck."
    claims = claims_in(output, PASSAGES)
    assert [output[claim.start : claim.end] for claim in claims] == [claim.text for claim in claims]
    assert [claim.passage for claim in claims] == [0, 1, 1]
    assert list(map(unsupported, claims)) == [[], [], ["sauna"]]
    assert claims[1].evidence == PASSAGES[1]


def test_words_from_all_over_the_source_are_doubted_less_than_new_ones_and_more_than_a_copy():
    texts = (
        "Kennels are on the lower deck.",
        "Bicycles are on the lower deck.",
        "Saunas are on the top floor.",
    )
    copied, recombined, invented = (claims_in(text, PASSAGES)[0].doubt for text in texts)
    assert 0 == copied < recombined < invented < 1


def test_spans_are_in_the_output_as_written_where_reasoning_and_citations_claim_nothing():
    output = "<think>Perhaps zebras.</think>\n1. **Bicycles** travel free [7].\n2. So do _llamas_ [8]."
    first, second = support_of(output, PASSAGES)
    assert "Bicycles" in output[first.start : first.end]
    assert (unsupported(first), unsupported(second)) == ([], ["llamas"])


def test_a_word_of_the_question_is_not_new():
    claim = claims_in("Your terrier goes in a heated kennel.", PASSAGES, "Where does my terrier go?")[0]
    assert unsupported(claim) == ["heated"]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Hello Ana, thanks for getting in touch!", True),
        ("If you have any other questions, feel free to ask.", True),
        ("I hope this helps.", True),
        ("Thanks, the fee is 40 euros.", False),
        ("Feel free to bring two dogs.", False),
        ("Let us know 3 days before you travel.", False),
    ],
)
def test_courtesies_are_no_claims(sentence, expected):
    assert is_courtesy(sentence) is expected
    assert bool(claims_in(sentence, PASSAGES)) is not expected


@pytest.mark.parametrize(
    ("sentence", "new"),
    [
        ("What a dumb thing to ask.", []),
        ("I understand how annoying that must be.", []),
        ("The passages do not mention prices.", []),
        ("Sorry, cabins are sold out.", ["cabins", "sold", "out"]),
        ("I am sorry that the cabins leak.", ["cabins", "leak"]),
        ("Cabins are obviously free.", ["cabins", "obviously"]),
        ("I have no information on fares, but cabins leak.", ["i", "fares", "cabins", "leak"]),
    ],
)
def test_a_remark_or_a_refusal_invents_nothing_and_hides_nothing(sentence, new):
    assert [word for claim in claims_in(sentence, PASSAGES) for word in unsupported(claim)] == new


@pytest.mark.parametrize(
    ("first", "second"),
    [("paid", "pays"), ("colours", "color"), ("1,200", "1200"), ("twelve", "12th"), ("café", "cafes")],
)
def test_forms_of_a_word_share_a_stem(first, second):
    assert terms_in(first)[0].key == terms_in(second)[0].key


RECORD = json.dumps(
    {"name": "Osprey Inn", "rooms": {"hasBalcony": False, "sauna": None, "free_parking": True}}
)


@pytest.mark.parametrize(
    ("source", "claim", "words"),
    [
        ("Sales rose in March.", "Sales fell in March.", ["fell"]),
        ("Sales rose in March.", "Sales did not fall in March.", []),
        ("Sales rose and costs fell.", "Costs fell and sales rose.", []),
        ("The bridge is safe.", "The bridge is unsafe.", ["unsafe"]),
        ("Dogs are allowed.", "Dogs aren't allowed.", ["allowed"]),
        ("Dogs are not allowed.", "Dogs are allowed.", ["allowed"]),
        ("Dogs are not allowed.", "No dogs are allowed.", []),
        ("Dogs are allowed.", "Not only dogs are allowed.", []),
        (RECORD, "Rooms have a balcony.", ["balcony"]),
        (RECORD, "Rooms have no balcony, but parking is free.", []),
        (RECORD, "There is no parking.", ["parking"]),
        (RECORD, "It has a sauna.", ["sauna"]),
        (RECORD, "The data does not mention a sauna.", []),
    ],
)
def test_what_reverses_the_source(source, claim, words):
    assert [
        conflict.term.word for each in claims_in(claim, (source,)) for conflict in each.conflicts
    ] == words


def test_a_claim_visits_a_bounded_part_of_a_long_source_and_still_finds_its_sentence():
    source = SourceIndex([" ".join(f"The crate number {index} holds apples." for index in range(3000))])
    weights = {term.key: term.weight for term in terms_in("Crate 2871 holds apples.")}
    assert source.window(weights) == (2871,)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text("ab9 .,\n!{}[]\":é店-'", max_size=60), st.text('ab9 .,\n{}[]":é店', max_size=40))
def test_any_text_has_claims_within_it_and_supports_itself(text, passage):
    for claim in claims_in(text, (passage,)):
        assert text[claim.start : claim.end] == claim.text
        assert 0 <= claim.new <= claim.apart + 1e-9 <= claim.weight + 2e-9
    assert not any(claim.unsupported for claim in claims_in(text, (f"- {text}",)))
