import pytest

from calibrate import InputError

UUID = "3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def test_hedges(score):
    assert score("hedging", "I’m not sure; I might be wrong.") == (
        2,
        'hedges: "I\'m not sure", "I might be wrong"',
    )
    assert score("hedging", "You may return the mighty oak by 3 May.").value == 0
    assert (
        score("hedging", "It might, in theory.", allow=["Might"], add=["in theory"]).reason
        == 'hedges: "in theory"'
    )


def test_informal_words(score):
    assert score("informal", "Yeah, gonna check, LOL") == (3, 'informal words: "yeah", "gonna", "lol"')
    assert score("informal", "They bought your brother a lollipop.").value == 0


def test_uuids(score):
    assert score("uuids", f"See id_{UUID.upper()}.").value == 1
    assert score("uuids", f"See {UUID[:-1]}.").value == 0
    output = f"{{{{link:{UUID}}}}} and {UUID} and {{{{x}}}}"
    assert score("uuids", output).value == 2
    assert score("uuids", output, ignore=r"\{\{.*?\}\}").value == 1


def test_emails(score):
    output = "Write to mara+x@mail.example.org, or <help@example.com>."
    assert score("emails", output) == (2, 'e-mail addresses: "[masked]"')
    assert score("emails", output, ignore=[r"@example\.com\b"]).value == 1
    assert score("emails", "Ask @mara, 3@4.50 each, see logo@2x.png, install left-pad@1.3.0").value == 0


@pytest.mark.parametrize(
    "slot",
    ["{{ name }}", "{first_name}", "${city}", "[Your Name]", "[Company Name]",
     "[insert date here]", "[ORDER_ID]", "<customer name>", "<API_KEY>", "%(name)s",
     "[TODO]", "Lorem ipsum"],
)  # fmt: skip
def test_placeholders(score, slot):
    assert score("placeholders", f"Dear {slot}, hello.") == (1, f'unfilled placeholders: "{slot}"')


@pytest.mark.parametrize(
    "output",
    ['{"a": {"name": 1}}', "See [1] and [the link](https://example.com).", "<title>Hi</title><br>",
     "row[name]", r"\frac{ab}{cd}", "```python\nf'{name}'\n```", "[your account](https://example.com)"],
)  # fmt: skip
def test_ordinary_brackets_are_no_placeholders(score, output):
    assert score("placeholders", output).value == 0


def test_a_classifier_agrees_with_the_transformers_pipeline(score):
    from transformers import pipeline

    from calibrate.models import hub

    reference = pipeline("text-classification", str(hub.model_folder(SENTIMENT, None)), top_k=None)
    for text in ("What a lovely answer.", "This is useless.", "It is a gate."):
        wanted = {item["label"]: item["score"] for item in reference([text])[0]}["NEGATIVE"]
        assert score("classifier", text, model=SENTIMENT, label="negative").value == pytest.approx(
            wanted, abs=1e-5
        )


def test_a_classifier_reads_to_the_end(score):
    output = "What a lovely day. " * 102 + "You are useless and I hate this."
    worst, best = (
        score("classifier", output, model=SENTIMENT, label="negative", chunks=c) for c in ("max", "min")
    )
    assert worst.value > 0.9 and best.value < 0.1


def test_a_wrong_label_or_model_is_refused(score):
    with pytest.raises(InputError, match=r'Did you mean "negative".*NEGATIVE, POSITIVE'):
        score("classifier", "Hi", model=SENTIMENT, label="negativ")
    with pytest.raises(InputError, match="not a text classifier"):
        score("classifier", "Hi", model="sentence-transformers/all-MiniLM-L6-v2", label="LABEL_0")


def test_code_and_addresses_are_not_wording(score):
    assert score("informal", "Run `yo` as at https://example.com/awesome/lol.").value == 0
    assert score("informal", "See `this`, lol.").value == 1
    assert score("emails", "git clone git@example.com:a/b.git, or ask digit@example.com").value == 1


def test_a_slot_for_a_person_or_a_product_is_a_placeholder(score):
    assert score("placeholders", "Dear [Customer], your [Product] is with [Recipient].").value == 3
