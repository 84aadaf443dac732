import re
from types import SimpleNamespace

import pytest

from calibrate.display import exact_percent, percent, shell_line


@pytest.mark.parametrize(
    ("share", "options", "shown"),
    [
        (1 / 2, {}, "50%"),
        (1, {"digits": 0}, "100%"),
        (0, {}, "0%"),
        (2 / 3, {"digits": 0}, "67%"),
        (2 / 3, {"digits": 0, "apart_from": 0.67}, "66.7%"),
        (2 / 3, {"apart_from": 0.667}, "66.67%"),
        (249 / 250, {"digits": 0}, "99.6%"),
        (99_999 / 100_000, {}, "99.999%"),
        (1 / 100_000, {}, "0.001%"),
        (7 / 100, {"apart_from": 0.07}, "7%"),
        (0.9004, {"apart_from": 0.9}, "90.04%"),
    ],
)
def test_rounding_never_crosses_a_bound(share, options, shown):
    assert percent(share, **options) == shown


def test_a_required_rate_keeps_its_digits():
    assert [exact_percent(rate) for rate in (0.07, 0.99995, 1)] == ["7%", "99.995%", "100%"]


@pytest.mark.parametrize(
    ("platform", "line"),
    [
        ("linux", r"calibrate fit 'C:\my sets\a.csv' --pass-label '>=4' 'R&D'"),
        ("win32", r'calibrate fit "C:\my sets\a.csv" --pass-label ">=4" "R&D"'),
    ],
)
def test_a_command_is_quoted_for_the_systems_shell(monkeypatch, platform, line):
    monkeypatch.setattr("calibrate.display.sys", SimpleNamespace(platform=platform))
    assert shell_line(["calibrate", "fit", r"C:\my sets\a.csv", "--pass-label", ">=4", "R&D"]) == line


def test_no_other_module_quotes_a_command(root):
    quoting = re.compile(r"shlex\.(?:join|quote)|pip install '")
    files = (root / "calibrate").rglob("*.py")
    assert [file.name for file in files if quoting.search(file.read_text(encoding="utf-8"))] == ["display.py"]
