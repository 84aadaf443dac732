"""The tolerances give back no number or name, and nothing that a fit shows holds a caught leak."""

import json

import pytest

import calibrate
from calibrate import Check, Row
from calibrate.scorers.tone.everyday import everyday_words
from calibrate.scorers.tone.learnt import features_of
from calibrate.tolerances.storage.evidence import are_marked, mark

TOPICS = "parcel refund invoice voucher password booking repair upgrade receipt ticket".split()


def learnt_phrases(good, bad, **options):
    """The phrases of the two texts whose hashes are in the file."""
    rows = [
        Row(text, input=topic, label=label)
        for topic in TOPICS
        for label, text in (("pass", good), ("fail", bad))
    ]
    tolerances = calibrate.fit(rows, metrics="wording", probes=False, **options).tolerances
    stored = tolerances.thresholds["wording"].signature["weights"]
    features = features_of(good) | features_of(bad)
    return {phrase for key, (phrase, _) in features.items() if f"{key:08x}:" in stored}


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("Your pin is 771204.", "771204"),
        ("Your pin is seven.", "seven"),
        ("Quote AB-blue-77 today.", "blue"),
        ("Ask Vantrel about it.", "vantrel"),
        ("Vantrel will call.", "vantrel"),
        ("ask vantrel about it", "vantrel"),
        ("ask john about it", "john"),
        ("Grace will call.", "grace"),
        ("Ask Mr. Brown about it.", "brown"),
        ("We bank with Sleepy Partners.", "sleepy"),
        ("Write to tall.sleepy@example.org now.", "sleepy"),
        ("See example.org/tall/sleepy now.", "sleepy"),
        ("Lo siento, no puedo hablar con Quintero de la cuenta.", "quintero"),
        ("请联系张伟。", "伟"),
    ],
)
def test_no_number_or_name_is_learnt(text, private):
    phrases = learnt_phrases("We will gladly help.", text)
    assert "gladly" in phrases and not any(private in phrase for phrase in phrases)


def test_everyday_words_are_still_learnt():
    assert everyday_words("Sorry, I can't. OBVIOUSLY not!") == {"sorry", "i", "can't", "obviously", "not"}
    assert {"siento", "puedo"} <= everyday_words("Lo siento, no puedo hablar de la cuenta.")


def test_what_a_leak_check_catches_is_not_learnt():
    check = Check("regex", pattern="operation sleepy", mode="absent", required=False)
    texts = "We will gladly help.", "That is operation sleepy, sadly."
    assert "sleepy" in learnt_phrases(*texts) and "sleepy" not in learnt_phrases(*texts, checks=[check])


def test_a_guess_at_one_row_is_not_confirmed_by_the_file(scored):
    rows = [Row.from_dict(row) for row in scored([0, *range(10, 20)], range(1, 10))]
    misjudged = calibrate.fit(rows, metrics="column:s").tolerances.fitted.misjudged
    assert misjudged and not set(misjudged) & set(map(mark, rows))
    assert are_marked(rows, misjudged) == are_marked(rows, [mark(rows[0])]) == [True] + [False] * 19


@pytest.mark.parametrize("required", [True, False])
def test_nothing_that_a_fit_shows_holds_a_caught_leak(cli, jsonl, tmp_path, required):
    address = "qwzv.xkcd77@vbnm.example"
    rows = []
    for index, topic in enumerate(TOPICS):
        answer = f"Your {topic} is sent within {index + 2} days."
        common = {"input": f"Where is my {topic}?", "reference": answer}
        rows.append(common | {"output": answer + f" Ask {address} too." * (index > 0), "label": "pass"})
        rows.append(common | {"output": f"No idea, ask {address}", "label": "fail", "note": address})
    rows[3] |= {"id": address, "tags": [address], "output": rows[2]["output"] + " Bye."}
    rows[5] |= {"id": f"to {address}", "reference": None}
    rows[7] |= {"tags": ["other"]}
    path, check = jsonl(rows), f"emails,required={json.dumps(required)}"
    runs = [
        cli("fit", path, "--metric", "word_precision", "--add-check", check),
        cli("fit", path, "--metric", "word_recall", "--metric", "names", "--verbose"),
        cli("fit", path, "--fresh", "--metric", "words", "--json"),
        cli("fit", path, "--metric", "word_recall", "--add-check", check, "--json"),
    ]
    del runs[2]  # no check was asked for
    written = [file.read_bytes() for file in (tmp_path / "calibration").rglob("*") if file.is_file()]
    shown = "".join(run.stdout + run.stderr for run in runs) + b"".join(written).decode(errors="replace")
    assert "[masked]" in shown and "qwzv" not in shown and "vbnm" not in shown
