"""No command that brings rows in stores or prints a credential, or makes a private file public."""

import json
import sys

import pytest

from calibrate import Check, Tolerances
from calibrate.importers.merge import append_rows
from calibrate.importers.read import read_goldens
from tests.support.reading import fill_in

KEY = "made-up-7Qz81xLp"
CALL = {"name": "login", "arguments": {"user": "kim", "password": KEY}}


def everything(result, folder, name="set.jsonl"):
    stored = (folder / name).read_text() if (folder / name).exists() else ""
    return result.stdout + result.stderr + stored


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"api_key": KEY}, "api_key"),
        ({"http": {"headers": {"X-Own": KEY}}}, "http.headers"),
        ({"meta": json.dumps({"n": 1, "accessToken": KEY})}, "meta.accessToken"),
        ({"meta": repr({"n": 1, "password": KEY})}, "meta"),
        ({"url": f"https://llm.example/v1?alt=sse&key={KEY}"}, "url"),
        ({"url": f"https://files.example/a?X-Amz-Expires=600&X-Amz-Signature={KEY}"}, "url"),
        ({"db": f"postgres://kim:{KEY}@db.example/x"}, "db"),
        ({"sent": f"Bearer {KEY}"}, "sent"),
        ({"tool_calls": [CALL]}, "tool_calls.arguments.password"),
        ({"input": {"city": "Faro", "days": 2, "api_key": KEY}}, "input.api_key"),
    ],
)
def test_import_drops_a_credential_and_names_it(cli, jsonl, tmp_path, fields, name):
    jsonl([{"input": "Warm?", "output": "Yes.", "max_tokens": 9} | fields])
    result = cli("import", "rows.jsonl", "--out", "set.jsonl")
    assert f"Left out as credentials: {name}." in result.stdout
    assert KEY not in everything(result, tmp_path)
    assert read_goldens(tmp_path / "set.jsonl")[0].extra["max_tokens"] == 9
    assert "1 already there" in cli("import", "rows.jsonl", "--out", "set.jsonl").stdout


def test_the_text_under_test_is_kept_as_it_is(cli, jsonl, tmp_path):
    text = json.dumps({"password": KEY})
    jsonl([{"output": text, "reference": text}])
    cli("import", "rows.jsonl", "--out", "set.jsonl")
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert row.output == row.reference == text


def test_add_and_append_rows_drop_them_too(cli, tmp_path):
    append_rows(tmp_path / "set.jsonl", [{"output": "No.", "cookie": KEY}])
    result = cli("add", "set.jsonl", "--input", json.dumps({"q": "Warm?", "token": KEY}), "--output", "Yes.")
    assert "input.token" in result.stdout and KEY not in everything(result, tmp_path)


def test_a_set_that_holds_one_says_so_and_its_sheet_comes_back_to_the_same_row(cli, jsonl, tmp_path):
    goldens = jsonl([{"id": "a", "output": "In.", "tool_calls": [CALL]}])
    cli("sheet", "rows.jsonl")
    assert KEY not in str(read_goldens(tmp_path / "rows.xlsx"))
    fill_in(tmp_path / "rows.xlsx", a={"label": "pass"})
    assert "already held credentials" in cli("import", "rows.xlsx", "--out", "rows.jsonl").stderr
    assert [(row.label, row.extra["tool_calls"]) for row in read_goldens(goldens)] == [("pass", [CALL])]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", f'{{"api_key": "{KEY}", "output": "Yes." "n": 1}}\n'),
        ("a.jsonl", f'{{"output": "a"}}\n{{"api_key": "{KEY}'),
        ("a.jsonl", f'{{"output": "a"}}\nAuthorization: Bearer {KEY}\n'),
        ("a.jsonl", f'{{"output": "a"}}\n["token={KEY}"]\n'),
        ("a.jsonl", json.dumps({"output": "a", "tags": [{"password": KEY}]})),
        ("a.csv", f"output,api_key\nYes, it is,{KEY}\n"),
    ],
)
def test_an_error_quotes_no_credential(cli, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert KEY[:10] not in everything(cli("import", name, "--out", "set.jsonl", status=2), tmp_path)


APP = """
import os

def answer(question, api_key):
    return {"output": str(len(api_key)), "headers": {"Authorization": api_key}}

def refused(question, api_key):
    raise RuntimeError(f"wrong key {api_key}, and {os.environ['SHOP_TOKEN']}")
"""


def test_collect_hands_a_credential_to_the_function_alone(cli, jsonl, tmp_path):
    (tmp_path / "app.py").write_text(APP)
    jsonl([{"input": "Warm?", "api_key": KEY, "password": KEY}])
    result = cli("collect", "app:answer", "rows.jsonl", "--out", "set.jsonl")
    assert "credentials: api_key, password, headers" in result.stdout
    assert read_goldens(tmp_path / "set.jsonl")[0].output == str(len(KEY))
    assert "Collected 0" in cli("collect", "app:answer", "rows.jsonl", "--out", "set.jsonl").stdout
    env = {"SHOP_TOKEN": KEY[::-1]}
    failed = cli("collect", "app:refused", "rows.jsonl", "--out", "set.jsonl", status=2, env=env)
    assert "RuntimeError: wrong key" in failed.stderr
    assert KEY not in everything(result, tmp_path) + failed.stderr and KEY[::-1] not in failed.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize(
    "command",
    [
        "import rows.jsonl --out made.jsonl",
        "collect string:capwords rows.jsonl --out made.jsonl",
        "sheet rows.jsonl --out made.xlsx",
        "sheet rows.jsonl --out made.csv",
    ],
)
def test_a_file_is_as_private_as_its_source(cli, jsonl, tmp_path, command):
    jsonl([{"input": "Warm?", "output": "Yes."}]).chmod(0o600)
    cli(*command.split())
    assert (tmp_path / command.split()[-1]).stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("command", ["import", "collect string:capwords"])
@pytest.mark.parametrize(
    ("source", "mode", "warnings"),
    [(0o600, 0o664, 1), (0o640, 0o644, 1), (0o644, 0o664, 0), (0o600, 0o600, 0)],
)
def test_an_existing_set_keeps_its_mode(cli, jsonl, command, source, mode, warnings):
    jsonl([{"input": "Warm?", "output": "Yes."}, {"input": "Deep?", "output": "No."}]).chmod(source)
    team = jsonl([{"output": "At nine."}], "team.jsonl")
    team.chmod(mode)
    done = cli(*command.split(), "rows.jsonl", "--out", "team.jsonl")
    assert (team.stat().st_mode & 0o777, len(team.read_text().splitlines())) == (mode, 3)
    assert done.stderr.count("keeps its permissions") == warnings


@pytest.mark.parametrize("command", ["import", "collect string:capwords"])
def test_keep_saves_a_column_as_it_is(cli, jsonl, tmp_path, command):
    jsonl([{"input": "Strong?", "output": "Yes.", "password": "tulip", "api_key": KEY}])
    arguments = [*command.split(), "rows.jsonl", "--out", "set.jsonl", "--keep"]
    assert '"pasword" to keep' in cli(*arguments, "pasword", status=2).stderr
    assert "credentials: api_key. To save" in cli(*arguments, "password").stdout
    assert "already held" not in cli(*arguments, "password").stderr
    (row,) = read_goldens(tmp_path / "set.jsonl")
    assert row.extra["password"] == "tulip" and "api_key" not in row.extra


def test_an_imported_call_scores_as_it_did(cli, jsonl, tmp_path):
    wanted = {"name": "price", "arguments": {"token": "ETH", "api_key": KEY}}
    calls = [wanted, {**wanted, "arguments": {"token": "BTC", "api_key": KEY}}]
    rows = [{"output": "9", "tool_calls": [call], "reference": json.dumps([wanted])} for call in calls]
    jsonl([*rows, {"output": "In.", "tool_calls": [CALL]}])
    cli("import", "rows.jsonl", "--out", "set.jsonl")
    *priced, leaking = read_goldens(tmp_path / "set.jsonl")
    assert [v.passed for v in Tolerances([Check("tool_match")]).check_many(priced)] == [True, False]
    assert KEY not in str(leaking)
    assert [v.passed for v in Tolerances([Check("secrets")]).check_many([leaking])] == [False]


def test_collect_masks_a_key_that_only_an_error_holds(cli, tmp_path):
    (tmp_path / "app.py").write_text("def ask(q):\n    raise OSError('401: sk-proj-' + 'a1B2c3D4' * 3)\n")
    (tmp_path / "q.txt").write_text("Warm?")
    assert "401: [masked]" in cli("collect", "app:ask", "q.txt", "--out", "set.jsonl", status=2).stderr
