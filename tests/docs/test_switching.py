import calibrate
from tests.support.markdown import Page


def test_the_examples_review_a_swap_and_accept_it(server, clone, monkeypatch):
    monkeypatch.setenv("CALIBRATE_JUDGE_MODEL", "your-model")
    Page("docs/guides/switching.md").run(clone)

    labels = calibrate.read_goldens("calibration/support/baseline.review.jsonl")
    assert [row.labelled_by for row in labels] == ["model"] * len(server.requests)
    baseline = calibrate.read_goldens("calibration/support/baseline.jsonl")
    assert all(row.output == row.reference for row in baseline)
