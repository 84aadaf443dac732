"""A fit says that it cannot judge code."""

import pytest

from calibrate.fitting.code import is_blind_to_code, is_program
from calibrate.goldens import Row


@pytest.mark.parametrize(
    "text",
    [
        "    total = 0\n    for n in items:\n        total += n\n    return total",
        "    return sorted(items)[0]",
        "function half(n) {\n  return n / 2;\n}",
        "func Half(n int) int {\n\treturn n / 2\n}",
        "Here:\n```ruby\ndef half(n)\n  n / 2\nend\n```",
    ],
)
def test_code_is_known(text):
    assert is_program(text)


@pytest.mark.parametrize(
    "text",
    [
        "Lisbon",
        "x = 5",
        "return it",
        "SELECT count(*) FROM towns;",
        "```sql\nSELECT count(*) FROM towns WHERE size > 4;\n```",
        '```\n{"call": "f(x) {"}\n```',
        "Install it with pip, and then open a new terminal so that it is found:\n```sh\npip install x\n```",
    ],
)
def test_prose_sql_and_json_are_not(text):
    assert not is_program(text)


def test_the_fit_points_to_running_the_tests(cli, jsonl):
    rows = [
        {
            "input": f"Add {n}.",
            "reference": f"return x + {n}",
            "output": f"return x {sign} {n}",
            "label": label,
        }
        for n in range(6)
        for sign, label in (("+", "pass"), ("* x -", "fail"))
    ]
    done = cli("fit", jsonl(rows), "--metric", "fuzzy", "--no-probes")
    assert "text similarity cannot judge code" in " ".join(done.stderr.split())
    assert "--metric MODULE:FUNCTION" in done.stdout
    assert not is_blind_to_code([Row.from_dict(row) for row in rows], ["fuzzy", "mine:passes"])
