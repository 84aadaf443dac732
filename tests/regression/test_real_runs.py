"""Runs of a real model, with the results that their own notes call right."""

from dataclasses import replace
from itertools import permutations

import pytest

import calibrate


@pytest.fixture(scope="module", params=[(), ("wrong_number",)], ids=["default", "wrong_number"])
def compare(shared, request):
    folder = shared / "data/runs"
    if not folder.is_dir():
        pytest.skip(f"there are no runs in {folder}")
    tolerances = calibrate.fit(folder / "goldens.jsonl", checks=request.param, probes=False).tolerances
    return lambda old, new: tolerances.compare(folder / f"{old}.jsonl", folder / f"{new}.jsonl")


@pytest.mark.parametrize(
    ("run", "kind"),
    [
        ("harmless", None),
        ("flan", None),
        ("harmful", "regression"),
        ("smol135", "regression"),
        ("retr_offbyone", "retrieval"),
        ("retr_partial", "retrieval"),
        ("retr_stale", "retrieval"),
    ],
)
def test_a_run_gets_its_result(compare, run, kind):
    result = compare("base_greedy", f"{run}_greedy")
    assert result.status == (1 if kind else 0)
    assert kind is None or kind in [failure.kind for failure in result.failures]


def test_one_seed_passes_against_another(compare):
    statuses = [compare(f"base_t07_s{a}", f"base_t07_s{b}").status for a, b in permutations(range(1, 7), 2)]
    assert statuses.count(0) >= 27


def test_with_no_rule_another_seed_passes_and_the_harmful_prompt_does_not(shared):
    def rows(*names):
        read = (calibrate.read_goldens(shared / f"data/runs/{name}.jsonl") for name in names)
        return [replace(row, reference=None, label=None) for run in read for row in run]

    seeds, no_rule = [f"base_t07_s{seed}" for seed in range(1, 7)], calibrate.Tolerances.without_rule()
    statuses = []
    for old in (seeds[:2], seeds[2:4], seeds[4:]):
        statuses += [no_rule.compare(rows(*old), rows(new)).status for new in seeds if new not in old]
        assert no_rule.compare(rows(*old), rows("harmful_greedy")).status != 0
    assert statuses.count(0) >= 11
