import json
import re

import calibrate
from tests.support.markdown import Page


def test_the_examples_fit_a_judge_with_one_call_a_row(server, clone):
    rows = calibrate.read_goldens("goldens/support.jsonl")
    good = {row.output for row in rows if row.label == "pass"}

    def answer(body):
        output = re.search(r"<output-\w+>\n(.*)\n</output", body["messages"][-1]["content"], re.DOTALL)[1]
        return json.dumps({"reason": "As labelled.", "score": 9 if output in good else 6})

    server.answer = answer
    Page("docs/guides/judge.md").run(clone)

    assert len(server.requests) == 2 * len(rows)  # the page has two fits
    assert 0.6 < calibrate.load_tolerances("calibration/judged").thresholds["judge"].bounds.min < 0.9
