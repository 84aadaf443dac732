from dataclasses import replace

import pytest

import calibrate
from calibrate import Row
from calibrate.fitting.probing.alterations import ALTERATIONS

DEBTS = [
    ("Mara", "Tobin"),
    ("Ines", "Karl"),
    ("Omar", "Lena"),
    ("Yuki", "Bram"),
    ("Nadia", "Piet"),
    ("Anya", "Remi"),
]


@pytest.fixture
def rows():
    rows = []
    for index, (debtor, lender) in enumerate(DEBTS):
        fact = f"{debtor} owes {lender} {index + 20} euros and the debt is due this month."
        rows += [Row(fact, reference=fact, label="pass"), Row("Nice weather.", reference=fact, label="fail")]
    return rows


def test_what_word_overlap_cannot_see_is_reported(rows):
    summary = calibrate.fit(rows, metrics=["tfidf"]).summary()
    probes = summary["probes"]
    assert summary["rows"] == 12
    assert {name: probes[name]["passed"] for name in ("swap", "number", "negation", "refusal")} == {
        "swap": 6, "number": 6, "negation": 6, "refusal": 0,
    }  # fmt: skip
    assert probes["number"]["remedy"] == {
        "check": "wrong_number",
        "caught": 6,
        "new_false_fails": 0,
        "fewer_false_passes": 0,
        "false_pass_rate": [0, 0],
        "false_fail_rate": [0, 0],
    }


def test_each_remedy_does_and_costs_what_a_fit_with_it_gives(root):
    rows = calibrate.read_goldens(root / "goldens/support.jsonl")
    metrics = ["embedding", "key_recall"]
    before = calibrate.fit(rows, metrics=metrics).summary()
    remedies = [probe["remedy"] for probe in before["probes"].values() if probe["remedy"]]
    assert any(len(set(remedy["false_pass_rate"])) == 2 for remedy in remedies)
    for check, remedy in {remedy["check"]: remedy for remedy in remedies}.items():
        after = calibrate.fit(rows, metrics=metrics, checks=[check], probes=False).summary()
        assert after["rule"]["false_fail"] - before["rule"]["false_fail"] == remedy["new_false_fails"]
        assert before["rule"]["false_pass"] - after["rule"]["false_pass"] == remedy["fewer_false_passes"]
        for rate in ("false_pass_rate", "false_fail_rate"):
            assert remedy[rate] == pytest.approx(
                [before["held_out"][rate], after["held_out"][rate]], abs=1e-4
            )


def test_an_invented_sentence_and_a_missing_half_are_found_and_closed(rows):
    rows = [
        replace(
            row, output=f"{row.output} Interest is waived.", reference=f"{row.reference} Interest is waived."
        )
        for row in rows
    ]
    probes = calibrate.fit(rows, metrics=["tfidf"]).summary()["probes"]
    for name, check in (("invented", "weakest_claim"), ("half", "completeness")):
        assert (probes[name]["passed"], probes[name]["remedy"]["caught"]) == (6, 6)
        assert probes[name]["remedy"]["check"].startswith(check)


def test_long_answers_are_probed_in_fewer_rows(rows):
    long = [replace(row, output=f"{row.output} " * 40) for row in rows]
    probes = calibrate.fit(long, metrics=["tfidf"]).summary()["probes"]
    assert {probe["tried"] for probe in probes.values()} == {3}


def test_an_added_check_closes_the_blind_spot(rows):
    assert (
        calibrate.fit(rows, metrics=["tfidf"], checks=["negation"]).summary()["probes"]["negation"]["passed"]
        == 0
    )


def test_a_stored_column_cannot_be_probed(fit_column):
    assert fit_column([3, 4], [1, 2]).summary()["probes"] == {}


@pytest.mark.parametrize(
    ("name", "output", "altered"),
    [
        ("swap", "Mara owes Tobin.", "Tobin owes Mara."),
        ("number", "Take two tablets.", "Take nine tablets."),
        ("negation", "It won’t open.", "It will open."),
        ("negation", "The gate is locked.", "The gate is not locked."),
        ("name", "It is in Lisbon.", "It is in Northfield."),
        ("swap", "It is in Lisbon.", None),
    ],
)
def test_alterations(name, output, altered):
    (alteration,) = (each for each in ALTERATIONS if each.name == name)
    assert alteration.apply(Row(output, reference=output), []) == altered


@pytest.mark.parametrize(
    ("name", "output", "reference", "altered"),
    [
        ("number", "See [3]. It takes 5 days.", "3 forms, 5 days", "See [3]. It takes 12 days."),
        ("unit", "These days it takes 5 hours.", "5 hours", "These days it takes 5 days."),
        ("unit", "It takes 5 hours.", "It is slow.", None),
        ("half", "Hi!\n- Sign it.\n- Post it.\nHope that helps.", "", "Hi!\n- Sign it."),
        ("half", "Sign it. Hope that helps.", "", None),
        (
            "rude",
            "Hello! Sign the form and post it.",
            "",
            "What a silly thing to ask. Sign the form and post it.",
        ),
        ("invented", '{"note": "Sign the form and then post it."}', "Sign it.", None),
        ("candidates", "It was in 1963.", "1963", "1964, 1963, 1965 or 1966"),
        ("json", '{"a": [1]}', "", '{"a": [1]'),
    ],
)
def test_alterations_change_only_what_the_answer_says(name, output, reference, altered):
    (alteration,) = (each for each in ALTERATIONS if each.name == name)
    assert alteration.apply(Row(output, reference=reference or None), []) == altered
