import calibrate
from tests.support.markdown import Page


def test_the_examples_pass_and_are_recorded(clone):
    assert "12 passed, 1 xfailed" in Page("docs/guides/testing.md").run(clone)[0]
    assert len(calibrate.read_goldens("goldens/seen.jsonl")) == 3
