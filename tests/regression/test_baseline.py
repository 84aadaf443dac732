import json
import warnings

import pytest

from calibrate import Check, InputError, ScorerError, load_tolerances, read_goldens
from calibrate.errors import BaselineWarning
from calibrate.testing import outputs


def answers(*changed):
    """Twelve right answers, the first of them replaced."""
    rows = [
        {"id": f"r{n}", "input": f"q{n}", "reference": f"code {n}", "output": f"code {n}"} for n in range(12)
    ]
    return [row | {"output": text} for row, text in zip(rows, changed, strict=False)] + rows[len(changed) :]


@pytest.fixture
def recorded(tuned, tmp_path, monkeypatch):
    """Tolerances that ban "lol", and a baseline whose first answer says it."""
    monkeypatch.chdir(tmp_path)
    tolerances = load_tolerances(tuned("word_recall", checks=[Check("banned", phrases=["lol"])]))
    with pytest.warns(BaselineWarning, match="nothing was compared"):
        assert tolerances.assert_no_regression(answers("code 0 lol"), baseline="b.jsonl") is None
    return tolerances


def test_a_check_fails_the_test_only_where_it_newly_fails(recorded):
    with warnings.catch_warnings(action="error"):
        assert recorded.assert_no_regression(answers("lol, code 0"), "b.jsonl").verdict == "same"
    with pytest.raises(AssertionError, match='"banned" newly fails on 1 input: r1'):
        recorded.assert_no_regression(answers("code 0 lol", "code 1 lol"), "b.jsonl")


def test_a_check_that_rejects_good_rows_counts_in_the_statistics(recorded, jsonl):
    recorded.goldens = jsonl([answers("code 0 lol")[0] | {"label": "pass"}])
    assert recorded.assert_no_regression(answers("code 0 lol", "code 1 lol"), "b.jsonl").verdict == "same"
    with pytest.raises(AssertionError, match="WORSE"):
        recorded.assert_no_regression(answers(*(f"code {n} lol" for n in range(7))), "b.jsonl")


def test_an_update_loses_no_label(recorded, tmp_path, monkeypatch):
    path = tmp_path / "b.jsonl"
    path.write_text("".join(json.dumps(row | {"label": "pass"}) + "\n" for row in answers()))
    monkeypatch.setenv("CALIBRATE_UPDATE", "1")
    recorded.assert_no_regression(answers("other"), path)
    assert [row.label for row in read_goldens(path)] == [None] + ["pass"] * 11
    assert [(row.output, row.label) for row in read_goldens("b.review.jsonl")] == [("code 0", "pass")]


def test_a_function_that_returns_nothing_is_named_as_the_cause():
    with pytest.raises(InputError, match='"q0": it returned None'):
        outputs(lambda question: None, [{"input": "q0"}])


def test_trouble_is_no_regression(recorded):
    rows, other = answers(), {"input": "new", "reference": "code", "output": "code"}
    with pytest.raises(ScorerError, match="r0"):
        recorded.assert_no_regression([{"id": "r0", "input": "q0", "output": "x"}, *rows[1:]], "b.jsonl")
    with pytest.warns(BaselineWarning, match="2 inputs went uncompared"):
        recorded.assert_no_regression([*rows[1:], other], "b.jsonl")
    with pytest.raises(InputError, match="--calibrate-update"):
        recorded.assert_no_regression([other], "b.jsonl")
