import json

import pytest

import calibrate
from calibrate import Row
from calibrate.fitting.panel import choose_metrics, default_panel

FACT = "The parcel arrives within three working days."
SPANISH = "El paquete llega en tres días y no es necesario que lo firme."
RECORD = '{"days": 3}'


def fields_read(rows):
    return {m.name: getattr(m.scorer, "against", None) for m in choose_metrics(rows, warn=lambda _: None)}


def test_a_reference_and_a_context_are_both_read():
    read = fields_read([Row(FACT, reference=FACT, context=FACT)])
    assert (read["completeness"], read["unsupported"]) == ("reference", "context")


@pytest.mark.parametrize("field", ["reference", "context", "input"])
def test_tfidf_an_embedding_and_sentiment_are_always_there(field):
    metrics = choose_metrics([Row(FACT, **{field: FACT})])
    assert {"tfidf", "embedding", "sentiment"} <= {metric.scorer_name for metric in metrics}


@pytest.mark.parametrize("references", [1, 5])
def test_mixed_rows_are_each_compared_with_what_they_have(references):
    rows = [Row(FACT, reference=FACT)] * references + [Row(FACT, context=FACT)] * (6 - references)
    assert all(score.value is not None for metric in choose_metrics(rows) for score in metric.score(rows))


def test_a_final_answer_is_compared_only_where_the_references_give_one():
    assert "final_answer" in default_panel([Row("It is 12.", reference="3 x 4 = 12\nAnswer: 12")])
    assert "final_answer" not in default_panel([Row(FACT, reference=FACT)])


def test_another_language_drops_what_only_knows_english():
    metrics = choose_metrics([Row(SPANISH, reference=SPANISH, context=SPANISH)], warn=lambda _: None)
    assert [metric.name for metric in metrics if metric.scorer.english_only] == ["embedding"]
    assert {"tfidf", "unsupported", "numbers"} <= {metric.name for metric in metrics}


@pytest.mark.parametrize(
    ("output", "settings"), [(RECORD, {}), (f"```json\n{RECORD}\n```", {"extract": True})]
)
def test_json_outputs_bring_the_json_metrics(output, settings):
    panel = default_panel(
        [Row(output, reference=RECORD, label="pass"), Row("Oops", reference=RECORD, label="fail")]
    )
    assert panel["json"] == panel["json_similarity"] == settings
    assert "json" not in default_panel([Row(f"Send {RECORD} to the server.", reference=FACT)])


def test_a_rule_for_json_rejects_broken_json_that_no_golden_row_showed():
    rows = []
    for index in range(8):
        record = {"city": f"Town {index}", "nights": index + 1, "room": "double"}
        for output, label in ((record, "pass"), (record | {"nights": 40}, "fail")):
            rows.append(Row(json.dumps(output), input=str(index), reference=json.dumps(record), label=label))
    tolerances, good = calibrate.fit(rows, probes=False).tolerances, rows[0].output
    assert tolerances.check(good, reference=good).passed
    assert not tolerances.check(good[:-1], reference=good).passed


def test_a_long_context_is_embedded_only_by_name():
    rows = [Row(FACT, context=[FACT] * 30)]
    assert "embedding" not in default_panel(rows) and "tfidf" in default_panel(rows)
    assert "embedding" in default_panel([Row(FACT, reference=FACT, context=[FACT] * 30)])
    assert [metric.name for metric in choose_metrics(rows, ["embedding"])] == ["embedding"]
