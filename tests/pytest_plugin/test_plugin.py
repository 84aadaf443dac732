import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

both_ways = pytest.mark.parametrize("flags", [(), ("-p", "xdist", "-n", "2")], ids=["alone", "xdist"])

MIXED = """
def test_good(tolerances):
    tolerances.assert_passes(GOOD, reference=GOOD, id="golden-1", label="pass")

def test_bad(tolerances):
    tolerances.assert_passes("cat \\x1b[2J {{ 7*7 }}", reference=GOOD, input="Which colours?")

def test_plain_assert(tolerances):
    assert tolerances.check("dog", reference=GOOD).passed

def test_unscored(tolerances):
    assert tolerances.check("no reference here")

@pytest.mark.calibrate(metrics="words")
def test_near(tolerances):
    tolerances.assert_passes("word " * 39)
"""


def cases(path):
    return {case.get("name"): case for case in ElementTree.parse(path).iter("testcase")}


def properties(case):
    return {item.get("name"): item.get("value") for item in case.iter("property")}


@both_ways
def test_failures_summary_junit_and_record(suite, pytester, flags):
    result = suite(MIXED, "--junitxml=out.xml", "--calibrate-record=seen.jsonl", *flags)
    result.assert_outcomes(passed=2, failed=2, errors=1)
    text = result.stdout.str()
    for expected in [
        "FAIL  tfidf is 0 (needs >= 0.5)",
        "reference: red green blue",
        "output:    cat \\x1b[2J {{ 7*7 }}",
        "output:    dog",
        "ScorerError: The output could not be scored",
        "tolerances.toml: 2 of 5 outputs passed (40%), 1 unscored",
        "words is 39 (meets <= 40)  test_it.py::test_near",
        "1 test not judged: a scorer failed",
        "Recorded 5 new outputs in seen.jsonl. Next: calibrate label seen.jsonl",
    ]:
        assert expected in text
    assert "validator.py" not in text
    assert text.count("  test_it.py::") == 1

    junit = cases(pytester.path / "out.xml")
    assert float(properties(junit["test_good"])["calibrate.score.tfidf"]) == 1
    assert properties(junit["test_bad"])["calibrate.verdict"] == "failed"
    assert properties(junit["test_unscored"])["calibrate.error"] == "unscored"

    rows = [json.loads(line) for line in (pytester.path / "seen.jsonl").read_text().splitlines()]
    assert [row["test"].split("::test_")[1] for row in rows] == [
        "bad",
        "good",
        "near",
        "plain_assert",
        "unscored",
    ]
    assert rows[0]["output"] == "cat \x1b[2J {{ 7*7 }}"
    assert rows[0]["input"] == "Which colours?"
    assert not any("label" in row or row["id"] == "golden-1" for row in rows)


def test_recording_again_keeps_labels_and_adds_no_duplicate(suite, pytester):
    line = json.dumps({"output": "red green blue", "reference": "red green blue", "label": "fail"}) + "\n"
    (pytester.path / "seen.jsonl").write_text(line)
    assert "Recorded 4 new outputs" in suite(MIXED, "--calibrate-record=seen.jsonl").stdout.str()
    assert "Recorded 0 new outputs" in suite(MIXED, "--calibrate-record=seen.jsonl").stdout.str()
    assert json.loads((pytester.path / "seen.jsonl").read_text().splitlines()[0])["label"] == "fail"


def test_a_bad_record_path_is_refused_before_any_test_runs(suite):
    result = suite(MIXED, "--calibrate-record=seen.csv")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "seen.jsonl" in result.stderr.str()
    assert "test_it.py" not in result.stdout.str()


def test_a_stale_file_is_an_error_and_no_bad_output(suite, pytester):
    path = pytester.path / "tolerances.toml"
    path.write_text(path.read_text().replace("version = 1", "version = 0"))
    result = suite("""
        import calibrate
        def test_fixture(tolerances):
            tolerances.assert_passes(GOOD, reference=GOOD)
        def test_loaded():
            calibrate.load_tolerances("tolerances.toml").assert_passes(GOOD, reference=GOOD)
    """)
    result.assert_outcomes(errors=2)
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*tfidf was fitted with version 0*", "2 tests not judged*recalibrate."])


GATED = """
@pytest.mark.calibrate(min_pass_rate={rate}, strict_checks={strict})
@pytest.mark.parametrize("output", [GOOD] * 8 + ["cat", GOOD + " lol"])
def test_many(tolerances, output):
    tolerances.assert_passes(output, reference=GOOD)
"""


@both_ways
def test_a_gate_allows_its_share_of_misses_and_no_more(suite, pytester, flags):
    met = suite(GATED.format(rate=0.8, strict=False), *flags)
    met.assert_outcomes(passed=9, xfailed=2)
    assert met.ret == 0
    missed = suite(GATED.format(rate=0.9, strict=False), "--junitxml=out.xml", *flags)
    missed.assert_outcomes(passed=8, xfailed=2, failed=1)
    assert missed.ret == 1
    failure = cases(pytester.path / "out.xml")["test_many[pass rate 90%]"].find("failure").text
    assert "8 of 10 passed (80%); a pass rate of 90% needs 9" in failure
    assert "output:    cat" in failure


def test_strict_checks_are_outside_the_allowance(suite):
    result = suite(GATED.format(rate=0.8, strict=True))
    result.assert_outcomes(passed=9, xfailed=1, failed=1)


def test_a_gate_hides_no_crash_and_no_other_assertion(suite):
    result = suite("""
        pytestmark = pytest.mark.calibrate(min_pass_rate=0.2)
        def test_good(tolerances):
            tolerances.assert_passes(GOOD, reference=GOOD)
        def test_crash(tolerances):
            tolerances.check("cat", reference=GOOD)
            raise KeyError
        def test_other(tolerances):
            tolerances.assert_passes(GOOD, reference=GOOD)
            assert 1 == 2
        def test_unscored(tolerances):
            tolerances.assert_passes("cat")
        def test_unrelated():
            pass
    """)
    result.assert_outcomes(passed=3, failed=2, errors=1)
    result.stdout.fnmatch_lines(["test_it.py: 1 of 4 passed (25%)*"])


@both_ways
def test_a_rate_missed_for_want_of_scores_is_not_a_failure(suite, flags):
    source = """
        @pytest.mark.parametrize("rate", [
            pytest.param(rate, marks=pytest.mark.calibrate(min_pass_rate=rate)) for rate in (0.3, 0.6, 0.9)
        ])
        @pytest.mark.parametrize(("output", "reference"), [(GOOD, GOOD), ("cat", GOOD), (GOOD, None)])
        def test_many(tolerances, rate, output, reference):
            tolerances.assert_passes(output, reference=reference)
    """
    result = suite(source, *flags)
    result.assert_outcomes(passed=4, xfailed=3, errors=4, failed=1)
    result.stdout.fnmatch_lines(["ERROR *pass rate 60%* 1 of 3 cases could not be scored*"])
    result.stdout.fnmatch_lines(["FAILED *pass rate 90%*"])


def test_an_assertion_on_a_batch_is_told_by_its_worst_row(suite):
    result = suite("""
        LAST = {"output": GOOD, "reference": GOOD}
        def test_unscored(tolerances):
            assert all(tolerances.check_many([{"output": "cat"}, LAST]))
        def test_bad(tolerances):
            assert all(tolerances.check_many([{"output": "dog", "reference": GOOD}, LAST]))
    """)
    result.assert_outcomes(errors=1, failed=1)
    result.stdout.fnmatch_lines(["*FAIL  tfidf is 0 (needs >= 0.5)*", "*output:    dog"])


def test_an_unscored_output_hides_no_other_assertion(suite):
    result = suite("""
        def test_other(tolerances):
            tolerances.check("no reference here")
            assert 2 + 2 == 5, "the sum is wrong"
    """)
    result.stdout.fnmatch_lines(["*could not be scored*", "*AssertionError: the sum is wrong"])


def test_the_marker_beats_the_flag_which_beats_the_ini_option(suite, pytester):
    for name, limit in (("ini", 1), ("flag", 2), ("marker", 3)):
        (pytester.path / f"{name}.toml").write_text(f'[[checks]]\nscorer = "words"\nmax = {limit}\n')
    pytester.makeini("[pytest]\ncalibrate_tolerances = ini.toml")
    source = """
        def test_default(tolerances):
            assert tolerances.path.name == "{}.toml"
        @pytest.mark.calibrate("marker.toml")
        def test_marked(tolerances):
            assert tolerances.path.name == "marker.toml"
    """
    suite(source.format("ini")).assert_outcomes(passed=2)
    suite(source.format("flag"), "--calibrate-tolerances=flag.toml").assert_outcomes(passed=2)


def test_mistakes_in_setting_up_get_a_plain_message(suite, pytester):
    (pytester.path / "tolerances.toml").rename(pytester.path / "other.toml")
    result = suite("""
        def test_none(tolerances): pass
        @pytest.mark.calibrate("gone.toml")
        def test_missing(tolerances): pass
        @pytest.mark.calibrate("other.toml", min_pass_rate=90)
        def test_percent(tolerances): pass
        @pytest.mark.calibrate("other.toml", min_passrate=0.9)
        def test_misspelt(tolerances): pass
    """)
    result.assert_outcomes(errors=4)
    result.stdout.fnmatch_lines(
        [
            "*has no tolerances file*",
            "*gone.toml cannot be read*",
            "*0.9 means 90%*",
            '*mean "min_pass_rate"*',
        ]
    )


def test_a_run_that_does_not_use_it_sees_nothing(pytester):
    pytester.makepyfile("""
        import sys
        def test_other():
            ours = {name for name in sys.modules if name.split(".")[0] == "calibrate"}
            assert ours == {"calibrate", "calibrate.errors", "calibrate.observers", "calibrate.pytest_plugin"}
            assert not {"numpy", "onnxruntime", "rich", "typer"} & set(sys.modules)
    """)
    before = set(pytester.path.iterdir())
    command = [
        sys.executable,
        "-B",
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "-p",
        "no:hypothesispytest",
    ]
    done = subprocess.run(command, cwd=pytester.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "calibrate" not in done.stdout + done.stderr
    assert set(pytester.path.iterdir()) == before


def test_unittest_tells_a_failure_from_an_error(suite, pytester):
    pytester.makepyfile(test_unit="""
        import unittest, calibrate
        class Answers(unittest.TestCase):
            tolerances = calibrate.load_tolerances("tolerances.toml")
            def test_good(self): self.tolerances.assert_passes("red", reference="red")
            def test_bad(self): self.tolerances.assert_passes("cat", reference="red")
            def test_unscored(self): self.tolerances.assert_passes("cat")
    """)  # fmt: skip
    result = pytester.run(sys.executable, "-m", "unittest")
    result.stderr.fnmatch_lines(
        ["*tfidf is 0 (needs >= 0.5)*", "Ran 3 tests*", "FAILED (failures=1, errors=1)"]
    )
    suite("", "test_unit.py").assert_outcomes(passed=1, failed=1, errors=1)


@pytest.mark.parametrize(("good", "status"), [(1, 1), (9, 0)])
def test_each_subtest_counts_in_a_pass_rate(suite, good, status):
    source = f"""
    @pytest.mark.calibrate(min_pass_rate=0.9)
    def test_each(tolerances, subtests):
        for left in range(10, 0, -1):
            with subtests.test():
                tolerances.assert_passes(GOOD if left <= {good} else "no", reference=GOOD)
    """
    result = suite(source)
    assert result.ret == status
    assert f"{good} of 10 passed" in result.stdout.str()


def test_every_warning_is_in_a_module_that_the_plugin_has_loaded(root):
    """Under xdist, any other would be imported in a second thread, in a race with the plugin."""
    sources = (root / "calibrate").rglob("*.py")
    homes = {path.name for path in sources if "Warning):\n" in path.read_text(encoding="utf-8")}
    assert homes == {"errors.py"}
