import pickle
import subprocess
import sys
import tomllib
from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

import calibrate
from calibrate import CalibrateError, Check, InputError, Tolerances, load_tolerances
from calibrate.goldens import labels_digest
from calibrate.scorers import Metric
from calibrate.stats.bounds import Bounds
from calibrate.stats.rule import Clause, Term
from calibrate.tolerances import Rule, Threshold

FORMAT_1 = Path(__file__).parent / "format-1"
BLEND = (FORMAT_1 / "blend.toml").read_text()

numbers = st.floats(-1e12, 1e12)
texts = st.text(min_size=1, max_size=12)


@st.composite
def any_tolerances(draw):
    names = draw(st.lists(texts, min_size=1, max_size=3, unique=True))
    sides = st.tuples(numbers, numbers).map(sorted)
    bounds = st.one_of(
        sides.map(lambda s: Bounds(*s)), numbers.map(Bounds), numbers.map(lambda n: Bounds(max=n))
    )
    thresholds = {n: Threshold.of(Metric.build(n, {"scorer": f"column:{n}"}), draw(bounds)) for n in names}
    terms = tuple(Term(name, draw(numbers.filter(bool)), typical=draw(numbers)) for name in names)
    rules = [
        Rule("blend", (Clause("blend", terms, Bounds(draw(numbers)), blended=True),)),
        Rule.of_bounds("all", {name: draw(bounds) for name in names}),
        Rule.of_bounds("best", {names[0]: thresholds[names[0]].bounds}),
    ]
    phrases = st.lists(texts.map("a{}".format), min_size=1, max_size=3)
    checks = [
        Check(
            "banned",
            phrases=draw(phrases),
            required=draw(st.booleans()),
            tags=draw(st.lists(texts, max_size=2)),
        )
        for _ in range(draw(st.integers(0, 2)))
    ]
    evidence = {"status": "usable", "held_out": {"false_fail_rate": draw(st.floats(0, 1))}}
    return Tolerances(checks, rule=draw(st.sampled_from(rules)), thresholds=thresholds, evidence=evidence)


@given(any_tolerances())
def test_saving_and_pickling_lose_nothing(tmp_path_factory, tolerances):
    path = tmp_path_factory.getbasetemp() / "round.toml"
    tolerances.save(path)
    first, loaded = path.read_bytes(), load_tolerances(path)
    for twin in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert (twin.rule, twin.thresholds, twin.evidence) == (
            tolerances.rule,
            tolerances.thresholds,
            tolerances.evidence,
        )
        assert list(twin.rule.weights) == list(tolerances.rule.weights)
        assert repr(twin.checks) == repr(tolerances.checks)
        assert not twin.edited
        assert not twin.changes()
        twin.save(path)
        assert path.read_bytes() == first


@pytest.mark.parametrize(
    ("good", "bad"), [(0.70004, 0.70001), (0.3 + 1e-11, 0.3), (2e-9, 1e-9), (1e12 + 1, 1e12)]
)
def test_saving_rounds_no_row_to_the_other_side(tmp_path, good, bad):
    rows = [
        {"output": str(n), "label": label, "scores": {"x": score}}
        for n, (label, score) in enumerate([("pass", good), ("fail", bad)] * 4)
    ]
    calibrate.fit(rows, metrics=["column:x"]).tolerances.save(tmp_path / "tolerances.toml")
    assert [verdict.passed for verdict in load_tolerances(tmp_path).check_many(rows)] == [True, False] * 4


@pytest.mark.parametrize("kind", ["blend", "all", "best"])
def test_format_1_opens_for_ever(kind):
    """These files are as the first release wrote them. Never regenerate them."""
    tolerances = load_tolerances(FORMAT_1 / f"{kind}.toml")
    rows = calibrate.read_goldens(tolerances.goldens)
    assert (tolerances.rule.kind, tolerances.edited, len(rows)) == (kind, False, 21)
    assert (rows[0].extra, rows[0].tags, len(rows[0].reference)) == ({"channel": "chat"}, ("returns",), 2)
    assert labels_digest(rows) == tolerances.evidence["hash"]
    # A later release may raise a scorer's version. It may not change a verdict without doing so.
    if changes := tolerances.changes():
        assert all("was fitted with version" in change for change in changes)
        return
    outcomes = [(verdict.row.label, verdict.passed) for verdict in tolerances.check_many(rows)]
    counts = {"false_pass": outcomes.count(("fail", True)), "false_fail": outcomes.count(("pass", False))}
    assert counts | {"unscored": 0} == tolerances.evidence["rule"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('# a\xa0b\n[[checks]]\nscorer\xa0= "words"\n', "line 3: .* no-break"),
        ("```toml\n[[checks]]\n```\n", "line 1: .* code fence"),
        ("[[checks]]\rmax = 1\r", "carriage return"),
    ],
)
def test_a_slip_is_named_as_the_cause(tmp_path, text, cause):
    (tmp_path / "tolerances.toml").write_bytes(text.encode())
    with pytest.raises(InputError, match=cause):
        load_tolerances(tmp_path)


def test_a_file_that_is_not_unicode_is_refused(tmp_path):
    checks = '[[checks]]\nscorer = "contains"\nphrases = ["извините"]\nmax = 0\n'
    (tmp_path / "tolerances.toml").write_bytes(checks.encode("cp1251"))
    with pytest.raises(InputError, match=r"not Unicode text; it looks like cp1251.\nSave it as UTF-8"):
        load_tolerances(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_comments_line_endings_and_encodings_are_no_edit(tmp_path, encoding):
    (tmp_path / "tolerances.toml").write_bytes(f"# révisé\n{BLEND}".replace("\n", "\r\n").encode(encoding))
    loaded, clean = load_tolerances(tmp_path), load_tolerances(FORMAT_1 / "blend.toml")
    assert (loaded.rule, loaded.evidence, loaded.edited) == (clean.rule, clean.evidence, False)


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("blend", lambda d: d["rule"].update(min=0.01)),
        ("blend", lambda d: d["checks"][0]["phrases"].append("refund")),
        ("best", lambda d: d["metrics"][d["rule"]["metric"]].update(min=0.01)),
    ],
)
def test_a_rule_edited_by_hand_works_but_loses_the_fits_figures(tmp_path, kind, edit):
    document = tomllib.loads((FORMAT_1 / f"{kind}.toml").read_text())
    edit(document)
    (tmp_path / "tolerances.toml").write_text(tomlkit.dumps(document))
    loaded = load_tolerances(tmp_path)
    assert loaded.edited
    assert not {"status", "held_out"} & loaded.evidence.keys()
    assert loaded.check("Yes.", reference="Yes.", scores={"rating": 5})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rule and no check"),
        (BLEND.replace("format = 1", "format = 4\nnovelty = 1"), "format 4, from a newer calibrate"),
        (BLEND.replace("format = 1", "format = 0"), "no format 0"),
        (BLEND.replace("[rule]", "[rule"), "not valid TOML.*line 4"),
        (f"<<<<<<< HEAD\n{BLEND}", "merge conflict"),
        (BLEND.replace("[[checks]]", "[[check]]", 1).split("[checks.")[0], 'Did you mean "checks"'),
        (BLEND.replace("[metrics.word_recall]", "[metrics.other]"), r"no \[metrics\] table"),
        (BLEND.replace('kind = "blend"', 'kind = "blend"\nmni = 1'), 'no key "mni"'),
        (BLEND.replace("false_fail_rate = ", "false_fail_rate = 4"), "from 0 to 1"),
        ('[rule]\nkind = "all"\nbounds.words = {min = 1, mx = 9}\n[metrics.words]', 'Did you mean "max"'),
        ('[rule]\nkind = "blend"\nmin = nan\nweights.words = 1\n[metrics.words]', '"min" must be a number'),
        ('[rule]\nkind = "blend"\nmin = 0\nweights.words = 0\n[metrics.words]', "every weight is 0"),
        ('[[checks]]\nscorer = "words"\nmin = 9\nmax = 1', "check 1: min .* is above max"),
        ('[[checks]]\nscorer = "words"\nmax = 1' + "0" * 400, "too large|must be a number"),
        ('rule = "blend"\n[metrics.tfidf]', "a config with metrics still to tune"),
        ("#" * 5_000_001, "over 5 MB"),
    ],
    ids=range(16),
)
def test_a_broken_file_names_itself_and_the_fault(tmp_path, text, message):
    (tmp_path / "broken.toml").write_text(text)
    with pytest.raises(InputError, match=f"(?s)broken.toml.*({message})"):
        load_tolerances(tmp_path / "broken.toml")


def places(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [place for key, item in items for place in [(*path, key), *places(item, (*path, key))]]


DOCUMENTS = [tomllib.loads(path.read_text()) for path in sorted(FORMAT_1.glob("*.toml"))]
ODD = [None, "", "x", "\0", -1, 2.5, 10**400, float("inf"), True, [], [1], [[]], {}, {"a": {}}]


@settings(max_examples=400)
@given(st.sampled_from([(d, place) for d in DOCUMENTS for place in places(d)]), st.sampled_from(ODD))
def test_no_edit_gives_anything_but_our_own_errors(tmp_path_factory, target, odd):
    table = document = deepcopy(target[0])
    *parents, key = target[1]
    for parent in parents:
        table = table[parent]
    if odd is None:
        del table[key]
    else:
        table[key] = odd
    path = tmp_path_factory.getbasetemp() / "edited.toml"
    path.write_text(tomlkit.dumps(document))
    try:
        verdict = load_tolerances(path).check("Yes.", reference="Yes.", scores={"rating": 5})
    except CalibrateError as error:
        assert "edited.toml" in str(error)
    else:
        assert verdict.reason


def test_numpy_figures_are_saved_and_missing_ones_left_out(tmp_path):
    evidence = {
        "rows": np.int64(3),
        "extra": {"a": np.float32(0.5), "b": None, "c": float("nan"), "d": (1, 2)},
    }
    Tolerances([Check("words", max=3)], evidence=evidence).save(tmp_path / "t.toml")
    assert load_tolerances(tmp_path / "t.toml").evidence == {"rows": 3, "extra": {"a": 0.5, "d": [1, 2]}}


def test_a_setting_that_toml_cannot_hold_leaves_the_old_file(tmp_path):
    (tmp_path / "t.toml").write_text("old")
    with pytest.raises(InputError, match="cannot store"):
        Tolerances([Check("json:loads", options={"cls": None})]).save(tmp_path / "t.toml")
    assert (tmp_path / "t.toml").read_text() == "old"


def test_a_test_run_imports_none_of_the_fits_libraries():
    code = (
        "import calibrate, sys; calibrate.load_tolerances(sys.argv[1]).check('a', reference='a'); "
        "print(*{'sklearn', 'scipy', 'matplotlib', 'torch', 'rich', 'tomlkit', 'jinja2'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, FORMAT_1 / "blend.toml"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.strip()) == (0, ""), done.stderr
