from tests.support.markdown import Page, run_line


def test_the_examples_record_a_baseline_and_compare(clone):
    assert "WORSE" in Page("docs/guides/regression.md").run(clone)[0]
    assert "nothing was compared" in run_line("pytest test_baseline.py", clone)
    assert "NO DETECTABLE CHANGE" in run_line("pytest test_baseline.py", clone)
