"""Floors on balanced accuracy after a few labels, on the score matrices of the public sets."""

import json
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest

from calibrate.optimizer.priors import TABLE

DRAWS = 150
# For 25 labels, with no wording. Each is at most half a point under what these draws give.
FLOORS = {
    "nq301": 80.8,
    "evouna_nq": 88.6,
    "q2_dialogue": 62.9,
    "begin_wow": 84.0,
    "ragtruth_qa": 76.1,
    "ragtruth_data2txt": 68.6,
    "summedits": 62.3,
    "mtrag": 74.5,
    "roscoe_gsm8k": 96.9,
    "wmt23_en_de": 65.1,
    "mrbench_tone": 70.7,
    "truthfulqa_multi_es": 71.5,
    "sentiment_amazon": 71.1,
}
ONE_METRIC_FLOORS = {"embedding": 95.3, "fuzzy": 94.3, "words": 93.8}


@pytest.fixture
def load(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    return import_module("protocol").Scored.load


def mean_accuracy(data, size=25, draws=DRAWS):
    rng, labels, groups, results = np.random.default_rng(0), data.sample.labels, data.sample.groups, []
    while len(results) < draws:
        drawn = np.isin(np.arange(len(labels)), rng.choice(len(labels), size, replace=False))
        if 3 <= labels[drawn].sum() <= size - 3:
            results.append(data.accuracy(drawn, ~np.isin(groups, groups[drawn])))
    return 100 * np.mean(results)


@pytest.mark.parametrize("name", FLOORS)
def test_the_blend_keeps_its_accuracy(load, name):
    assert mean_accuracy(load(name)) >= FLOORS[name]


@pytest.mark.parametrize("name", ONE_METRIC_FLOORS)
def test_the_blend_finds_the_one_metric_that_the_labels_follow(load, name):
    data = load("nq301")
    column = data.sample.scores[name]
    relabelled = replace(data, sample=replace(data.sample, labels=column > np.median(column)))
    assert mean_accuracy(relabelled) >= ONE_METRIC_FLOORS[name]


def test_wording_gains_where_there_is_some_to_learn(load, shared):
    without, learnt = (load("ragtruth_data2txt", folder) for folder in (None, shared / "data"))
    assert mean_accuracy(learnt, 100, 60) > mean_accuracy(without, 100, 60) + 3


def test_the_embedding_of_a_long_context_would_seldom_enter_a_rule(load):
    data = load("ragtruth_qa", by_name=True)
    assert "embedding" in data.sample.scores
    assert sum("embedding" in data.fit(drawn)[0].reads for drawn, _ in data.draws(25, 60)) <= 2


def test_the_starting_weights_are_those_that_the_script_fits(load):
    stored, fitted = json.loads(TABLE.read_text()), import_module("starting_weights").fit_weights()
    assert stored == {field: pytest.approx(weights, abs=0.002) for field, weights in fitted.items()}
