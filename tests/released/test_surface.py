"""What the user docs show and exported files call keeps working: names, flags, keys and exit codes."""

import dataclasses
import inspect
import json
import shlex
from pathlib import Path

import pytest
import typer

import calibrate
import calibrate.testing
from calibrate.cli.app import app

HERE = Path(__file__).parent
NAMES = (HERE / "surface.txt").read_text().splitlines()
COMMANDS = json.loads((HERE / "commands.json").read_text())
# The keys under these are names that depend on the rows.
BY_NAME = (".metrics", ".weights", ".baselines", ".probes")


def key_paths(value, prefix=""):
    """Every key of a JSON value, with the keys above it."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, prefix)}
    if not isinstance(value, dict):
        return set()
    paths = set()
    for key, item in value.items():
        path = f"{prefix}.{'*' if prefix.endswith(BY_NAME) else key}"
        paths |= {path} | key_paths(item, path)
    return paths


def printed_keys(text):
    if not text.startswith(("{", "[")):
        return set()
    try:
        return key_paths(json.loads(text))
    except ValueError:
        return key_paths([json.loads(line) for line in text.splitlines()])


@pytest.mark.parametrize("entry", [name for name in NAMES if " --" not in name])
def test_a_released_name_and_its_arguments_stay(entry):
    dotted, _, argument = entry.removesuffix(")").partition("(")
    first, *rest = dotted.split(".")
    found = getattr(calibrate.testing if first in calibrate.testing.__all__ else calibrate, first)
    for name in rest:
        found = getattr(found, name)
    if argument:
        assert argument in inspect.signature(found).parameters


def test_a_case_has_the_fields_that_exported_files_read():
    assert {"row", "fields", "scores"} <= {field.name for field in dataclasses.fields(calibrate.testing.Case)}


def test_every_released_flag_stays():
    commands = typer.main.get_command(app).commands
    flags = {
        f"{name} {flag}"
        for name, command in commands.items()
        for option in command.params
        for flag in (*option.opts, *option.secondary_opts)
    }
    assert {name for name in NAMES if " --" in name} - flags == set()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_exit_code_and_json_keys(first_release, cli, command):
    released = COMMANDS[command]
    done = cli(*shlex.split(command), status=released["status"])
    assert set(released["keys"]) - printed_keys(done.stdout) == set()
