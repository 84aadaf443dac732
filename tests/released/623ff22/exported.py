# Written by `calibrate export`.
#
# Rule at the export: correct: word_recall >= 0.57; polite: politeness >= 0.01
# Fixed checks: banned, desk:is_one_line, words
# Status: usable
"""Your model's outputs held to a baseline, and a replay that shows when the rule drifts.

The first run records the baseline. Commit it, and accept later outputs with `pytest --calibrate-update`.
"""

import sys
from pathlib import Path

import calibrate
import pytest
from calibrate.testing import assert_judged_as_before, input_cases, outputs

HERE = Path(__file__).resolve().parent
TOLERANCES = calibrate.load_tolerances(HERE / "calibration/criteria/tolerances.toml")
BASELINE = HERE / "exported.baseline.jsonl"
# Calls for each input. They count as one input, and steady a model that varies.
SAMPLES = 1
# Where your module is.
sys.path.append(str((HERE / ".").resolve()))


# With 10 inputs, a comparison notices 59% of good answers going wrong, four times in five. Add 18 inputs (no
# labels needed) to notice 30%.
def test_model_outputs():
    import desk

    cases = input_cases(TOLERANCES)
    rows = outputs(desk.answer, cases, SAMPLES)
    TOLERANCES.assert_no_regression(rows, baseline=BASELINE)


# A hash of the rule at the export. Then, by a hash of its content, whether each golden row passed.
RULE = "15372d32"
RECORDED = {
    "5d24c03711e9": True,  # atlas-good
    "c5ed60e24f5b": False,  # atlas-wrong
    "926a5ef619cb": True,  # novel-good
    "476d982394c0": False,  # novel-rude
    "38b65e96fec4": True,  # comic-good
    "168a75a6c201": False,  # comic-wrong
    "65e8bb7d9767": False,  # film-good, a known false fail
    "c4249075735c": False,  # film-rude
    "57431bf746cd": True,  # map-good
    "e6b61d047cf9": False,  # map-wrong
    "da6a4a747abd": True,  # record-good
    "8a5ad514361d": False,  # record-rude
    "0424dc705cfa": True,  # puzzle-good
    "8bded5a2d83e": False,  # puzzle-wrong
    "e151cc462fcf": True,  # laptop-good
    "9c4093adfaa7": False,  # laptop-rude
    "673f81924f90": True,  # camera-good
    "6a838785c272": False,  # camera-wrong
    "53c60be9536b": True,  # score-good
    "33ac8f91e426": False,  # score-rude
}


def test_golden_rows_are_judged_as_before():
    if why_not := assert_judged_as_before(TOLERANCES, RULE, RECORDED):
        pytest.skip(why_not)


# calibrate checksum: 69465a6e390e
