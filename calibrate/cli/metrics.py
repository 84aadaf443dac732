"""``calibrate metrics``: what can be measured and checked."""

import json
from itertools import groupby
from typing import Annotated, Any

import typer

from calibrate.cli.common.console import console, say
from calibrate.scorers.listing import DIRECTIONS, VIEWS, describe
from calibrate.scorers.registry import names
from calibrate.stats.bounds import Bounds


def command(
    name: Annotated[str | None, typer.Argument(help="Show this metric's settings.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """List the metrics and checks, or show the settings of one."""
    found = describe(name) if name else [describe(known) for known in names()]
    if as_json:
        print(json.dumps(found, indent=2))
    elif isinstance(found, dict):
        _show_one(found)
    else:
        _show_all(found)


def _show_all(entries: list[dict[str, Any]]) -> None:
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    table.add_column("Metric", no_wrap=True)
    for heading in ("What it gives", "Also reads", "Good is"):
        table.add_column(heading, overflow="fold", max_width=None if heading == "What it gives" else 22)
    for group, members in groupby(entries, key=lambda entry: entry["group"]):
        table.add_row()
        table.add_row(group, style="bold")
        for entry in members:
            table.add_row(
                f"  {entry['name']}", entry["summary"], entry["needs"], DIRECTIONS[entry["direction"]]
            )
    console().print(table)
    say("\nA yes-or-no check gives 1 when its sentence holds, and 0 when it does not.")
    say("Tune one with `calibrate fit GOLDENS --metric NAME`, or fix its bounds under [[checks]].")
    say("`calibrate metrics NAME` shows its settings.")


def _show_one(entry: dict[str, Any]) -> None:
    console().print(f"{entry['name']}: {entry['summary']}", style="bold")
    if entry["details"]:
        console().print(entry["details"])
    bounds = entry["default_bounds"]
    say(f"\nReads:       {VIEWS[entry['reads']]}{'; ' + entry['needs'] if entry['needs'] else ''}")
    say(f"Good is:     {DIRECTIONS[entry['direction']]}")
    say(f"As a check:  {f'{Bounds(**bounds)}, unless you give' if bounds else 'give'} min or max")
    if entry["english_only"]:
        say("Language:    English only")
    say("\nSettings", style="bold")
    for key, setting in entry["settings"].items():
        default = setting["default"]
        given = (
            "optional" if default in (None, [], {}) else f"default {json.dumps(default, ensure_ascii=False)}"
        )
        say(f"  {key:<15} {setting['type']} ({'required' if setting['required'] else given})")
    say(f"  {'raw':<15} true or false (optional): whether to read reasoning and markup too")
    say(f"  {'path':<15} text (optional): score this part of a JSON output, such as items[0].name")
