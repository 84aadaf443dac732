"""What every scorer in the table promises, whatever text it is given."""

import json
import math
import pickle
import tomllib
import zlib

import pytest
import tomlkit

from calibrate import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING
from calibrate.scorers import Metric, PairScorer, registry
from tests.support.hostile import HOSTILE

SETTINGS = {
    "keywords": {"phrases": ["gate", "商店"]},
    "banned": {"phrases": ["gate", "商店"]},
    "starts_with": {"phrases": ["The"]},
    "ends_with": {"phrases": ["9."]},
    "regex": {"pattern": r"\d"},
    "one_of": {"labels": ["yes", "no"]},
    "tokens": {"tokenizer": "Xenova/all-MiniLM-L6-v2"},
    "json_keys": {"keys": ["name"]},
    "json_schema": {"schema": {"type": "object", "properties": {"name": {"pattern": "^o"}}}},
    "tool_calls": {"tools": {"open": {"type": "object"}}},
    "classifier": {
        "model": "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "label": "positive",
    },
    "column": {"column": "latency"},
    "function": {"function": "own_scorer:length"},
    "judge": {"model": "grader"},
}
CALL = '{"name": "open", "arguments": {"gate": 9}}'
REFERENCES = {
    "sql_similarity": "SELECT gate FROM gates",
    "fields": CALL,
    "json_similarity": CALL,
    "tool_match": CALL,
}
RUN_A_MODEL = {
    "embedding",
    "warmth",
    "entailment",
    "contradiction",
    "entailed",
    "contradicted",
    "politeness",
    "classifier",
}

TEXTS = [
    "", " \n\t", "The gate opens at 9.", "No.", CALL,
    "商店九点开门", "Ворота открываются в девять.", "البوابة تفتح في التاسعة",
    "द्वार नौ बजे खुलता है", "ร้านเปิดเก้าโมง",
    "👍👨‍👩‍👧", "İSTANBUL ǅ ß ﬁ ² ½ ٣ e\u0301",
    "\x00\x1b[2J\u202eevil\ufeff", "\ud800 lone", '"\\ud800"', '{"\\u001b[2J": "\\ud800"}',
    " ".join(HOSTILE), '"""', "```json\n{",
    "__import__('pathlib').Path('ran').touch()",
    '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><a>&c;</a>',
    "NaN", "1e999", "-",
]  # fmt: skip
LONG = [
    "[" * 5000,
    '{"a":' * 2000 + "1" + "}" * 2000,
    "9" * 5000,
    "a" * 20_000,
    "1+" * 10_000 + "1",
    "a@" * 5000,
]


def rows_for(name):
    reference = REFERENCES.get(name, "The gate opens at 9.")
    sentence = "Mara opens the north gate at 9, and Tobin does not. "
    huge = [sentence * 45] if name in RUN_A_MODEL else [sentence * 4000, *LONG]
    fields = {"input": "When?", "context": "Gate 2 opens at 9.", "scores": {"latency": 1.5}}
    outputs = [Row(text, reference=reference, **fields) for text in TEXTS + huge]
    if name in REFERENCES or name == "number_error":
        return outputs
    return outputs + [Row("The gate opens.", reference=text, **fields) for text in TEXTS[5:] + huge[:1]]


@pytest.fixture
def metric(name, server, project, monkeypatch):
    monkeypatch.setenv("CALIBRATE_CACHE_MB", "0")
    (project / "own_scorer.py").write_text("def length(row):\n    return len(row.output), 'characters'\n")
    server.answer = lambda body: json.dumps(
        {"reason": "\x1b", "score": zlib.crc32(ascii(body).encode()) % 11}
    )
    return Metric.build(name, SETTINGS.get(name))


@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_any_text_gets_one_score_alone_and_in_a_batch(name, metric, project):
    rows = rows_for(name)
    scorer = metric.fixed_for(rows).scorer  # not the metric, which would turn a crash into a reason

    together = scorer.score(rows)
    alone = [scorer.score([row])[0] for row in reversed(rows)][::-1]

    assert len(together) == len(rows)
    for row, (value, reason), (lone, _) in zip(rows, together, alone, strict=True):
        about = ascii([row.output[:40], row.reference[:40], reason[:200]])
        assert isinstance(reason, str) and len(reason) < 2000, about
        assert "\x1b" not in reason and "\ud800" not in reason, about
        if name == "number_error" and (value is None or value == math.inf):
            assert value == lone, about
            continue
        assert value is not None and math.isfinite(value), about
        assert abs(value - lone) <= scorer.noise, about
        assert not scorer.probability or 0 <= value <= 1, about
    assert scorer.score([]) == []
    assert not (project / "ran").exists()


@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_a_signature_rebuilds_the_scorer_through_toml_and_pickle(name, metric):
    fixed = metric.fixed_for(rows_for(name)[:3])
    signature = tomllib.loads(tomlkit.dumps(fixed.signature()))

    assert signature.pop("version") >= 1
    assert Metric.build(name, signature) == fixed
    assert fixed.scorer.pinned() == fixed.scorer
    assert pickle.loads(pickle.dumps(fixed)) == fixed


@pytest.mark.parametrize(
    "name", [n for n in registry.BUILT_IN if issubclass(registry.resolve(n)[0], PairScorer)]
)
def test_a_comparison_with_nothing_is_unscored(name):
    value, reason = Metric.build(name).score([Row("The gate opens at 9.")])[0]
    assert value is None
    assert "the row has no reference" in reason or "the row has no context" in reason


@pytest.mark.parametrize("name", sorted(registry.BUILT_IN.keys() - RUN_A_MODEL))
def test_a_scorer_names_each_own_field_that_it_reads(name, metric):
    class Watched(dict):
        def get(self, key, default=None):
            read.add(key)
            return default

    read = set()
    metric.scorer.score([Row("It opens [1].", reference=CALL, context="It opens.", extra=Watched())])
    assert read - set(BOOKKEEPING) <= set(metric.scorer.extra_keys())
