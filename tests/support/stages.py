"""Rows with a noisy cheap score, and a second stage that knows each row's truth from its text."""

import numpy as np

STAGE = """
import os
from threading import Event

def judge(row):
    with open("calls", "a") as log:
        log.write(row.id + "\\n")
    fault = os.environ.get("FAULT")
    if fault == "raises":
        raise ConnectionError("the judge is down")
    if fault == "hangs":
        Event().wait(5)
    return {"high": 7, "negative": -1, "nan": float("nan")}.get(fault, float("right" in row.output))
"""


def noisy_rows(count, seed=0, lead=2.0, mistakes=0.0, columns=("a",)):
    """Half are good. Good rows score `lead` deviations higher; a share of the texts mislead the judge."""
    rng, rows = np.random.default_rng(seed), []
    for index in range(count):
        good = index % 2 == 0
        word = "right" if good != (rng.random() < mistakes) else "wrong"
        scores = {name: round(float(rng.normal(lead * good)), 3) for name in columns}
        rows.append(
            {
                "id": f"r{seed}-{index}",
                "input": f"Question {seed}-{index}?",
                "output": f"This is the {word} answer to it.",
                "label": "pass" if good else "fail",
                "scores": scores,
            }
        )
    return rows


def reads_the_word(row):
    return float("right" in row.output)


def taken_calls(folder):
    """The ids of the rows that `STAGE` was asked about since the last look."""
    log = folder / "calls"
    ids = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return ids
