"""judge/ holds two files that the first release fitted, and the requests that it sent for them."""

import json
from pathlib import Path

import pytest

import calibrate

FOLDER = Path(__file__).parent / "judge"


@pytest.mark.filterwarnings("ignore::calibrate.errors.RefitWarning")
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_stored_judge_sends_and_scores_what_it_did(server, provider):
    released = json.loads((FOLDER / "requests.json").read_text())
    server.script(*(json.dumps({"reason": "As it reads.", "score": score}) for score in (9, 2)))
    tolerances = calibrate.load_tolerances(FOLDER / f"{provider}.toml")

    verdicts = [next(tolerances.check_many([row])) for row in released["rows"]]

    assert [body.decode() for body in server.sent] == released["requests"][provider]
    assert [verdict.scores["judge"] for verdict in verdicts] == released["scores"]
    assert [verdict.passed for verdict in verdicts] == [True, False]
