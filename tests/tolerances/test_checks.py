"""Checks put together in code."""

import pytest

from calibrate import Check, InputError, Row, Tolerances, assert_similar, load_tolerances
from calibrate.scorers import Metric


def test_advisory_and_tagged_checks():
    tolerances = Tolerances([Check("hedging", required=False), Check("words", max=3, tags=["sms"])])
    verdict = tolerances.check("It probably opens at nine.")
    assert verdict.passed is None and "(advisory)" in verdict.reason and '"probably"' in verdict.reason
    assert tolerances.check("Probably at nine.", tags=["sms"])
    assert tolerances.check("It opens at nine.", tags=["sms"]).passed is False


def test_checks_survive_a_file(tmp_path):
    checks = [
        Check("banned", phrases={"lol", "omg"}, name="slang", required=False, tags=["email"]),
        Check("json_schema", schema={"required": ["a"], "properties": {"a": {"enum": [1, "x"]}}}),
        Check("json_schema", schema={"properties": {"b": {"const": None}}}),
        Check("tool_calls", tools=[{"name": "clock", "parameters": {"default": None}}], expect=[]),
        Check("words", path="a", max=1),
        Check("column:latency", max=2),
    ]
    Tolerances(checks).save(tmp_path / "t.toml")
    loaded = load_tolerances(tmp_path / "t.toml")
    for output in ('{"a": "x", "b": null}', '{"a": "lol omg", "b": 1}'):
        before, after = (t.check(output, tags=["email"], latency=1) for t in (Tolerances(checks), loaded))
        assert before.findings == after.findings


def test_assert_similar():
    assert assert_similar("The shop opens at nine.", "The store opens at 9.", threshold=0.7).passed
    with pytest.raises(AssertionError) as raised:
        assert_similar("I like trains.", ["The store opens at 9.", "At nine."], threshold=0.7)
    for text in ("embedding is 0.", ">= 0.7", "I like trains.", "The store opens at 9."):
        assert text in str(raised.value)


def test_assert_similar_with_another_metric():
    assert_similar("It is in Lisbon.", "Lisbon", threshold=1, metric="rouge1", mode="recall")
    assert_similar("kitten", "sitting", threshold=3, metric="edit_distance")
    with pytest.raises(AssertionError):
        assert_similar("kitten", "sitting", threshold=2, metric="edit_distance")


@pytest.mark.parametrize(
    "wrong",
    [{"metric": "words"}, {"expected": " "}, {"actual": None}, {"threshold": None}, {"threshold": "1"}],
)
def test_a_misuse_of_assert_similar_is_no_assertion_error(wrong):
    with pytest.raises(InputError):
        assert_similar(**{"actual": "a", "expected": "a", "threshold": 0.5, "metric": "tfidf"} | wrong)


def test_one_text_through_two_models_misses_the_cache(project):
    row = Row("La tienda abre a las nueve.", reference="The shop opens at nine.")
    english, multilingual = (
        Metric.build("embedding", settings).score([row])[0].value
        for settings in ({}, {"model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"})
    )
    assert english < 0.4 and multilingual > 0.9


FRENCH = "Je suis désolé, mais je ne peux pas vous aider avec cette demande."


@pytest.mark.parametrize("scorer", ["refusal", "hedging", "informal"])
def test_a_required_check_does_not_pass_a_language_that_it_cannot_read(scorer):
    verdict = Tolerances([Check(scorer)]).check(FRENCH)
    assert verdict.passed is None and "in French" in verdict.reason
    assert Tolerances([Check(scorer, path="reply")]).check(f'{{"reply": "{FRENCH}"}}').passed is None
    assert Tolerances([Check(scorer, required=False), Check("emails")]).check(FRENCH)
    assert Tolerances([Check(scorer), Check("words", max=3)]).check(FRENCH).passed is False


@pytest.mark.parametrize(
    "output",
    [
        "Buenos Aires",
        "Museo Nacional de Bellas Artes",
        "42",
        "Pieter Bruegel (1525 AD - 1569 AD)",
        f'In French, that is "{FRENCH}"',
        f"Run this:\n```\n# {FRENCH}\n```",
        "Bonjour! Your table at Le Petit Jardin de la Rue is booked for nine.",
    ],
)
def test_short_and_mixed_english_is_still_judged(output):
    assert Tolerances([Check("refusal")]).check(output).passed
