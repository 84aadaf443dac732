"""Every count that the report gives for the rule is the one that ``check`` gives."""

import json
import random
import re
from collections import Counter

import pytest

import calibrate
from calibrate.report.figures.files import render_svgs
from calibrate.report.html import render_html
from calibrate.report.shown import plotted

METRICS = ["column:right", "column:slow"]
CHECKS = ["words,max=5", "words,name=brief,max=1,required=false"]
CASES = {
    "blend": {},
    "blend with checks": {"checks": CHECKS},
    "blend within a limit": {"checks": CHECKS, "max_false_pass": 0.1},
    "best": {"rule": "best", "checks": CHECKS, "max_false_fail": 0.2},
    "one metric": {"metrics": METRICS[1:], "checks": CHECKS},
    "all": {"rule": "all", "checks": CHECKS},
    "criteria": {"rule": "criteria", "checks": CHECKS},
    "good only": {"max_false_fail": 0.2, "tags": "good"},
}


def golden_rows():
    """Rows fail for being wrong, slow or long. A few good ones are long too, and some have no score."""
    draw, rows = random.Random(3), []
    for index in range(48):
        fault = (None, "right", None, "quick", None, "long")[index % 6]
        scores = {
            "right": draw.gauss(0.3 if fault == "right" else 0.7, 0.15),
            "slow": draw.gauss(80 if fault == "quick" else 40, 15),
        }
        rows.append(
            {
                "input": f"question {index}",
                "output": f"answer {index}" + " and more" * 3 * (fault == "long" or index % 22 == 0),
                "scores": {} if index % 11 == 0 else scores,
                "label": "fail" if fault else "pass",
                "labels": {name: "fail" if fault == name else "pass" for name in ("right", "quick")},
                "tags": ["bad" if fault else "good"],
            }
        )
    return rows


def figures_of_the_rule(calibration):
    """Every file of the report, with the first result's plots standing in for the others', to save time."""
    first = plotted(calibration)[:1]
    roc, scores = (render_svgs(first, kind)[0] for kind in ("roc", "scores"))

    class Files(dict):
        def __missing__(self, name):
            return scores if name.startswith("scores") else roc

    return Files()


def numbers(text):
    return [int(found) for found in re.findall(r"\d+", text)]


@pytest.mark.parametrize("case", CASES)
def test_the_pages_counts_are_those_of_check(cli, jsonl, show, tmp_path, case):
    options = {"metrics": METRICS, "rule": "blend"} | CASES[case]
    rows = [row for row in golden_rows() if options.get("tags") in (None, *row["tags"])]
    result = calibrate.fit(path := jsonl(rows), **options)
    result.tolerances.save(tmp_path / "tolerances.toml")
    lines = cli("check", tmp_path / "tolerances.toml", path, "--json", status=None).stdout.splitlines()
    verdicts = [json.loads(line) for line in lines]
    seen = Counter((row["label"], verdict["passed"]) for row, verdict in zip(rows, verdicts, strict=True))
    false_pass = [seen["fail", True], seen["fail", True] + seen["fail", False]]
    false_fail = [seen["pass", False], seen["pass", True] + seen["pass", False]]
    unscored = seen["pass", None] + seen["fail", None]
    both = false_pass * (case != "good only") + false_fail
    assert unscored and false_fail[0]

    page = show(render_html(result._calibration, figures_of_the_rule(result._calibration)))
    assert numbers(page.inner_text("#golden-errors")) == [*both, unscored]
    # A row with no score may still fail a check, but the held-out figures do not rest on it.
    assert f"with {sum(bool(row['scores']) for row in rows)} labels" in page.inner_text("#verdict")
    misjudged = false_pass[0] + false_fail[0]
    assert numbers(page.inner_text("#misses > p"))[:2] == [misjudged, len(rows) - unscored]
    assert page.locator("#misses .row").count() == misjudged
    assert numbers(page.inner_text("#tags tbody")) in (both, false_fail + false_pass)

    clauses = result.tolerances.rule.clauses
    for index, clause in enumerate(clauses):
        page.select_option("#metric", index=index)
        fitted = " ".join(page.inner_text(f"#fitted-false-{kind}") for kind in ("pass", "fail"))
        assert numbers(fitted) == both
        assert str(clause).endswith(page.inner_text("#fitted-bounds").replace("≥", ">=").replace("≤", "<="))
        drawn = page.text_content("#slider-plot")
        assert f"{false_fail[0]} false fail" in drawn
        assert (f"{false_pass[0]} false pass" in drawn) == (case != "good only")
    if case == "criteria":
        for index, clause in enumerate(clauses[:2]):
            errors = Counter(
                (row["labels"][clause.name], clause.name in verdict["failed"])
                for row, verdict in zip(rows, verdicts, strict=True)
                if row["scores"]
            )
            line = numbers(" ".join(page.locator(f"#metric-{index} .errors").all_inner_texts()))
            assert line[::2] == [errors["fail", False], errors["pass", True]]
    elif len(clauses) == 1 and case != "good only":
        assert numbers(" ".join(page.locator("#metric-0 .errors").all_inner_texts())) == both
        assert "false passes: {} of {}".format(*false_pass) in page.text_content("#metric-0")
        assert ("smoothed" in page.inner_text("#metric-0")) <= (case in ("blend", "blend with checks"))


def test_a_tag_whose_bad_rows_a_check_stops_needs_no_threshold_of_its_own():
    def row(index, tag, score, label, words=1):
        return {"output": f"a{index} " * words, "tags": [tag], "scores": {"s": score}, "label": label}

    rows = [row(n, "plain", 0.5 + n / 100, "pass") for n in range(10)]
    rows += [row(n, "plain", n / 100, "fail") for n in range(10, 20)]
    rows += [row(n, "wordy", 0.9, "pass") for n in range(20, 25)]
    rows += [row(n, "wordy", 0.7, "fail", words=9) for n in range(25, 30)]
    for checks, is_advised in ([], True), (["words,max=5"], False):
        advice = calibrate.fit(rows, metrics="column:s", checks=checks).summary()["advice"]
        assert any("the tag wordy" in step for step in advice) == is_advised


def test_a_repeated_row_is_listed_and_counted_as_a_label_once():
    rows = [
        {"output": f"o{n}", "scores": {"x": n}, "label": "pass" if n > 5 or n == 1 else "fail"}
        for n in range(12)
    ]
    said = " ".join(str(calibrate.fit(rows * 8, metrics="column:x", probes=False)).split())
    assert "with 12 labels" in said and said.count("false fail o1") == 1
