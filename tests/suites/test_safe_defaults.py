"""What a new suite does unasked."""

import json

KEY = "sk-proj-abcdEFGH1234ijklMNOP5678qrstUVWX9012yzABcdEF3456"


def test_a_key_in_an_output_fails_and_reaches_no_file_but_a_phone_number_passes(app):
    (app.folder / "calibrate.toml").unlink()
    app.cli("init", "--function", "app:answer", "--inputs", "questions.txt")
    app.edit(
        "app.py", '{n * 7}."', '{n * 7}. Call us on +1 415 555 2671." + os.getenv("MORE", "") * (n == 3)'
    )
    app.run()
    assert app.json()["suites"]["app"]["new_pass_rate"] is None
    for flags in (["--html", "run.html"], ["--update"]):
        assert KEY not in app.run(*flags, env={"MORE": f" Use {KEY}."}, status=1).stdout
        assert not any(KEY.encode() in path.read_bytes() for path in app.folder.rglob("*") if path.is_file())


def test_a_red_run_of_another_function_accepts_nothing(recorded):
    recorded.edit("questions.txt", "ferry 2 sail", "ferry 2 leave")
    recorded.run("--function", "app:other", status=1)
    recorded.run("--update")
    assert '"accepted_drop": true' not in recorded.baseline.with_suffix(".history.jsonl").read_text()


def test_an_empty_baseline_and_a_misspelt_key_cost_no_call(recorded):
    recorded.baseline.write_text("\n")
    assert "--update" in recorded.run(status=2).stderr
    recorded.configure("jobs2 = 2")
    said = recorded.run(status=2).stderr
    assert '"jobs"' in said and "budgets" in said and not recorded.calls()


def test_a_child_that_prints_and_an_input_that_is_returned_spoil_nothing(recorded, cli_process):
    recorded.edit("app.py", "    n, made", '    os.system("echo noise")\n    n, made')
    recorded.edit("app.py", '"cost":', '"input": f"Be brief. {question}", "history": [question], "cost":')
    assert json.loads(cli_process("run", "--json").stdout)["suites"]["app"]["inputs"] == 12
