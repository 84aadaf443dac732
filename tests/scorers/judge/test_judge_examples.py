"""A judge that is shown labelled rows."""

import json
import random
import re
import tomllib

import pytest

import calibrate
from calibrate import Check, InputError, StaleError, Tolerances
from calibrate.scorers.custom import judge_examples


def goldens(inputs=8):
    return [
        {"input": f"Question {n}?", "output": f"{word} answer {n}.", "label": label, "note": f"Remark {n}."}
        for n in range(inputs)
        for word, label in (("Sound", "pass"), ("Faulty", "fail"))
    ]


def blocks(body, name):
    return re.findall(rf"<{name}-\w+>\n(.*)\n", body["messages"][-1]["content"])


def shown(body, field):
    return blocks(body, rf"example_\d+_{field}")


def fit(rows, checks=(), **settings):
    config = {"metrics": {"judge": {"model": "grader", "examples": 4} | settings}, "checks": list(checks)}
    return calibrate.fit(rows, config=config)


def in_a_new_process(path="tolerances.toml"):
    judge_examples._TEXTS.clear()
    return calibrate.load_tolerances(path)


@pytest.fixture(autouse=True)
def grader(server, monkeypatch):
    monkeypatch.setenv("CALIBRATE_CACHE_MB", "0")
    server.answer = lambda body: json.dumps(
        {"reason": "", "score": 9 * ("Sound" in blocks(body, "output")[0])}
    )


def test_a_fit_costs_one_call_a_row_and_no_row_sees_its_own_input(server):
    fit(goldens())
    assert len(server.requests) == 16
    for body in server.requests:
        assert sorted(shown(body, "label")) == ["fail", "fail", "pass", "pass"]
        assert len(set(shown(body, "input")) - set(blocks(body, "input"))) == 4
        assert len(shown(body, "note")) == 4 and not blocks(body, "note") and not blocks(body, "label")


def test_a_row_checked_without_its_input_is_not_shown_itself(server):
    rows = [row | {"reference": f"Truth {at // 2}."} for at, row in enumerate(goldens())]
    tolerances = fit(rows).tolerances
    server.requests.clear()
    for row in rows:
        tolerances.check(row["output"], reference=row["reference"])
    assert len(server.requests) == 16
    for body in server.requests:
        assert len(set(shown(body, "reference")) - set(blocks(body, "reference"))) == 4


def test_a_judge_that_copies_its_examples_is_not_flattered(server):
    """The labels are random. The judge knows a row's label only if an example of its input gives it away."""
    rng = random.Random(0)
    rows = [
        row | {"label": label}
        for first in range(0, 24, 2)
        for label in [rng.choice(["pass", "fail"])]
        for row in goldens(12)[first : first + 2]
    ]

    def copy(body):
        known = dict(zip(shown(body, "input"), shown(body, "label"), strict=True))
        grade = {"pass": 10, "fail": 0, None: 5}[known.get(blocks(body, "input")[0])]
        return json.dumps({"reason": "", "score": grade})

    server.answer = copy
    with pytest.raises(InputError, match="No threshold separates the labels"):
        fit(rows, examples=10)


def test_the_file_holds_hashes_and_the_golden_set_the_text(server, jsonl, project):
    fit(jsonl(goldens())).tolerances.save("tolerances.toml")
    at_the_fit = next(body for body in server.requests if blocks(body, "output") == ["Sound answer 3."])
    text = (project / "tolerances.toml").read_text()
    assert tomllib.loads(text)["format"] == 3 and not re.search("Question|answer|Remark", text)

    jsonl([*reversed(goldens()), *goldens(10)[16:]])
    assert in_a_new_process().check("Sound answer 3.", input="Question 3?").passed
    assert server.requests[-1] == at_the_fit


def test_the_order_of_the_rows_does_not_choose_the_examples():
    first, second = (fit(rows).tolerances.thresholds["judge"] for rows in (goldens(), goldens()[::-1]))
    assert first == second


@pytest.mark.parametrize("change", [{"note": "Other."}, {"label": "pass"}, {"reference": "New."}, None])
def test_an_edited_or_missing_example_says_recalibrate(server, jsonl, change):
    path = jsonl(goldens())
    fit(path).tolerances.save("tolerances.toml")
    example = shown(server.requests[0], "output")[shown(server.requests[0], "label").index("fail")]
    if change:
        jsonl([row | change if row["output"] == example else row for row in goldens()])
    else:
        path.unlink()
    server.requests.clear()
    with pytest.raises(StaleError, match=r"(?s)examples? of judge.*recalibrate"):
        in_a_new_process().check("Sound.", input="Which?")
    assert not server.requests


def test_examples_are_masked(server, jsonl):
    rows = [row | {"note": "Told by ana@example.org."} for row in goldens()]
    fit(jsonl(rows), [{"scorer": "emails"}]).tolerances.save("tolerances.toml")
    assert in_a_new_process().check("Sound.", input="Which?").passed
    assert {note for body in server.requests for note in shown(body, "note")} == {"Told by [masked]."}


def test_rows_with_a_note_and_a_persons_label_come_first(server):
    rows = [row | {"note": None} for row in goldens()]
    rows[0] |= {"note": "Kind."}
    rows[3] |= {"note": "Rude."}
    rows[5] |= {"note": "A guess.", "labelled_by": "model"}
    fit(rows, examples=2).tolerances.check("Sound.", input="Which?")
    assert shown(server.requests[-1], "note") == ["Rude.", "Kind."]


def test_examples_need_a_fit_and_enough_inputs(server):
    with pytest.raises(InputError, match="chosen by a fit"):
        Tolerances([Check("judge", model="grader", examples=2, min=0.5)]).check("Sound.", input="Which?")
    with pytest.raises(InputError, match="5 different inputs"):
        fit(goldens(4))
    assert not server.requests
