import pytest

from calibrate.scorers import Metric
from calibrate.stats.bounds import Bounds
from calibrate.stats.intervals import clopper_pearson
from calibrate.tolerances import Rule, Threshold, Tolerances


@pytest.fixture
def short(tmp_path):
    """A file of fixed checks: at most three words."""
    path = tmp_path / "short.toml"
    path.write_text('[[checks]]\nscorer = "words"\nmax = 3\n')
    return path


@pytest.fixture
def tuned(tmp_path):
    """Write a fitted file with one metric, and the held-out errors of so many rows of each label."""

    def write(name="column:quality", settings=None, *, errors=(2, 2), each=12, checks=()):
        bounds, held_out = Bounds(0.5), {}
        for kind, wrong in zip(("false_pass", "false_fail"), errors, strict=True):
            held_out[f"{kind}_rate"] = wrong / each
            held_out[f"{kind}_interval"] = [float(end) for end in clopper_pearson(wrong, each)]
        Tolerances(
            checks,
            rule=Rule.of_bounds("single", {name: bounds}),
            thresholds={name: Threshold.of(Metric.build(name, settings), bounds)},
            evidence={"status": "usable", "held_out": held_out},
        ).save(tmp_path / "tolerances.toml")
        return tmp_path / "tolerances.toml"

    return write


@pytest.fixture
def rated(jsonl):
    """Write rows with these values of `quality`. `None` leaves a row without one."""

    def write(values, **fields):
        rows = [
            {"id": f"r{i}", "output": f"text {i}", "scores": {} if v is None else {"quality": v}}
            | {name: column[i] for name, column in fields.items()}
            for i, v in enumerate(values)
        ]
        return jsonl(rows)

    return write
