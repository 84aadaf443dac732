import math

import pytest

import calibrate
from calibrate import Row
from calibrate.models.classifiers.transformers_ import TransformersClassifier
from calibrate.scorers import Metric, score_metrics

FACTS = [
    "The museum opens at 10 am on weekdays.",
    "Tickets cost 14 euros for adults.",
    "Children under twelve enter free.",
    "The sculpture garden is closed in winter.",
    "Photography is allowed without a flash.",
    "Guided tours start from the main hall.",
]
CONTEXT = (" ".join(FACTS[:3]), " ".join(FACTS[3:]))
FAITHFUL = "Good question!\n\n" + "\n".join(f"- {fact[:-1]} [1]." for fact in FACTS)
INVENTED = "Veterans receive a complimentary audio headset."


def scored(name, output, **fields):
    return Metric.build(name).score([Row(output, **(fields or {"context": CONTEXT}))])[0]


@pytest.mark.parametrize(("name", "best"), [("unsupported", 0), ("weakest_claim", 1), ("support", 1)])
def test_a_faithful_answer_is_flawless_and_an_invented_sentence_is_named(name, best):
    assert scored(name, FAITHFUL) == (best, "")
    value, reason = scored(name, f"{FAITHFUL}\n- {INVENTED}")
    assert abs(value - best) > 0.1
    assert f'the context does not support "{INVENTED}"' in reason


@pytest.mark.parametrize("name", ["unsupported", "weakest_claim"])
def test_a_long_answer_does_not_hide_the_invented_sentence(name):
    assert scored(name, "\n".join([FAITHFUL] * 20 + [INVENTED])).value == pytest.approx(
        scored(name, INVENTED).value
    )


def test_the_context_is_read_beside_a_reference():
    assert scored("unsupported", FACTS[4], context=CONTEXT, reference=FACTS[0]).value == 0
    assert scored("unsupported", FACTS[4], reference=FACTS[0]).value > 0.5


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        ("Tickets cost 41 euros for adults.", '"41 euros" is not in the context'),
        ("Tickets cost 14 dollars for adults.", '"14 dollars" is not in the context'),
        ("Guided tours start from the Medici hall.", '"Medici" is not in the context'),
        ("The sculpture garden is open in winter.", '"open" goes against the context'),
        ("Children under twelve do not enter free.", '"not enter" goes against the context'),
    ],
)
def test_a_wrong_detail_is_named_with_its_sentence(output, fault):
    value, reason = scored("wrong_details", f"{FACTS[0]} {output}")
    assert 0.4 < value <= math.log(2)
    assert reason.startswith(f'in "{output}", {fault}')


def test_another_form_of_a_detail_is_not_wrong():
    assert (
        scored(
            "wrong_details", "## Opening Hours\nIt opens at 10:00. Adults pay €14, under 12 is free."
        ).value
        == 0
    )


def test_completeness_names_the_sentence_that_is_left_out():
    reference = " ".join(FACTS)
    assert scored("completeness", f"{FAITHFUL} {INVENTED}", reference=reference) == (1, "")
    value, reason = scored("completeness", " ".join(FACTS[:-1]), reference=reference)
    assert value < 0.5
    assert reason.startswith(f'it leaves out "{FACTS[-1]}"')


@pytest.mark.parametrize(
    ("output", "reference", "value"),
    [
        ("The capital of Peru is Quito.", "The capital of Peru is Lima.", 0),
        ("Peru", "Peru", 1),
        ("No, never.", "No.", 1),
        ("I know.", "No.", 0),
        ("", "Lima", 0),
    ],
)
def test_completeness_of_short_answers(output, reference, value):
    assert scored("completeness", output, reference=reference, input="The capital of Peru?").value == value


def test_one_rude_sentence_shows_in_a_long_answer():
    body = " ".join(FACTS * 3)
    rude = scored("politeness", f"Stop pestering me with such nonsense. {body}")
    assert (
        rude.value < scored("politeness", body).value < scored("politeness", f"Glad you asked! {body}").value
    )
    assert "Stop pestering me" in rude.reason


@pytest.mark.parametrize("civil", ["Excellent question.", "I cannot answer that from these documents."])
def test_a_stock_phrase_or_a_plain_refusal_is_not_rude(civil):
    assert (
        scored("politeness", civil).value >= 0.1 > scored("politeness", "Thanks for wasting my time.").value
    )


def test_the_invented_sentence_reaches_a_failed_assertion():
    extras = [
        "Parking is validated nearby.",
        "A rooftop bar serves cocktails.",
        "Lockers need a coin deposit.",
    ]
    rows = []
    for index, fact in enumerate(FACTS):
        asked, answer = f"Question {index}", f"{fact} {FACTS[index - 1]}"
        rows += [
            Row(answer, input=asked, context=CONTEXT, label="pass"),
            Row(f"{answer} {extras[index % 3]}", input=asked, context=CONTEXT, label="fail"),
        ]
    tolerances = calibrate.fit(rows, probes=False).tolerances
    with pytest.raises(AssertionError, match=INVENTED):
        tolerances.assert_passes(f"{FACTS[0]} {INVENTED}", context=CONTEXT, input="When?")


@pytest.fixture
def pairs_read(monkeypatch):
    """The pairs that reach the real model, with the cache off."""
    monkeypatch.setenv("CALIBRATE_CACHE_MB", "0")
    read, classify = [], TransformersClassifier.classify_pairs

    def recording(self, pairs, progress):
        read.extend(pairs)
        return classify(self, pairs, progress)

    monkeypatch.setattr(TransformersClassifier, "classify_pairs", recording)
    return read


def test_entailment_reads_three_doubtful_claims_once_against_their_own_sentences(pairs_read):
    filler = " ".join(f"Gallery {index} shows pottery from the coast." for index in range(200))
    context = (filler, *CONTEXT)
    reworded = "Adults pay 14 euros. You may take photographs. Tours begin in the main hall."
    wrong = "The sculpture garden stays open all winter."
    rows = [Row(f"{FAITHFUL} {text}", context=context) for text in (reworded, f"{reworded} {wrong}", "")]
    metrics = [Metric.build("entailed"), Metric.build("contradicted")]

    entailed, contradicted = score_metrics(metrics, rows).values()
    score_metrics(metrics, rows[::-1])

    assert len(pairs_read) == len(set(pairs_read)) == 4
    assert all(len(premise) <= 700 and claim not in FACTS for premise, claim in pairs_read)
    assert entailed[1].value < 0.5 < entailed[2].value and entailed[1].value < entailed[0].value
    assert contradicted[0].value < 0.5 < contradicted[1].value
    assert wrong in entailed[1].reason and wrong in contradicted[1].reason
