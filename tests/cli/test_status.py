"""``calibrate status``"""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibrate.goldens.overview import agreement

ROWS = [
    {"id": "a", "output": "x", "label": "pass", "tags": ["[/bold]"], "labelled_by": "model"},
    {"id": "b", "output": "x", "label": "fail", "tags": ["[/bold]"]},
    {"id": "c", "output": "y", "votes": {"ana": "pass", "ben": "pass"}},
    {"id": "d", "output": "y", "votes": {"ana": "pass", "ben": "fail"}},
]


def test_counts_repeats_ties_and_what_to_get(cli, jsonl):
    state = json.loads(cli("status", jsonl(ROWS), "--json").stdout)
    assert state == {
        "rows": 4,
        "pass": 2,
        "fail": 1,
        "unlabelled": 1,
        "model_labelled": 1,
        "prioritised": 0,
        "inputs": 0,
        "tags": {"[/bold]": {"pass": 1, "fail": 1, "unlabelled": 0}},
        "duplicates": [["c", "d"]],
        "conflicts": [["a", "b"]],
        "ties": ["d"],
        "agreement": [{"labellers": ["ana", "ben"], "rows": 2, "agreed": 0.5, "kappa": 0}],
        "criteria": {},
        "no_reason": [],
        "wanted": {"pass": 13, "fail": 14},
    }
    said = cli("status", jsonl(ROWS)).stdout
    assert all(
        part in said for part in ("[/bold]", "50% agreed", "kappa 0.00", "13 more pass and 14 more fail")
    )
    assert "no rows" in cli("status", jsonl([]), status=2).stderr


@given(st.lists(st.tuples(*[st.sampled_from(["pass", "fail"])] * 2), min_size=1, max_size=20))
def test_kappa_equals_scikit_learns(pairs):
    from sklearn.metrics import cohen_kappa_score

    (found,) = agreement([{"a": a, "b": b} for a, b in pairs])
    if len({label for pair in pairs for label in pair}) == 1:
        assert found.kappa is None
    else:
        assert found.kappa == pytest.approx(cohen_kappa_score(*zip(*pairs, strict=True)))


def test_for_tolerances_it_says_whether_the_labels_have_changed(cli, jsonl, tmp_path):
    from calibrate import fit, read_goldens

    rows = [{"output": "word " * n, "label": "pass" if n > 6 else "fail"} for n in range(1, 13)]
    fit(read_goldens(jsonl(rows)), metrics=["words"], probes=False).tolerances.save(tmp_path / "t.toml")
    cli("status", "t.toml")
    jsonl([*rows, {"output": "new", "label": "fail"}])
    assert json.loads(cli("status", "t.toml", "--json", status=3).stdout)["changed"] is True


def test_rows_that_differ_in_an_own_column_are_no_repeats(cli, jsonl):
    own = [{"plan": "pro", "label": "pass"}, {"plan": "free", "label": "fail"}, {"plan": "pro", "cost": 2}]
    rows = [{"id": f"r{n}", "input": "Can I?", "output": "Yes.", **each} for n, each in enumerate(own)]
    state = json.loads(cli("status", jsonl(rows), "--json").stdout)
    assert (state["duplicates"], state["conflicts"]) == ([["r0", "r2"]], [])
