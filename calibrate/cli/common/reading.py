"""The flags of every command that reads rows, and what the commands that write them share."""

import sys
from collections.abc import Callable, Sequence
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from calibrate.cli.common.console import say
from calibrate.display import count, shell_line, some
from calibrate.errors import InputError

if TYPE_CHECKING:
    from calibrate.goldens import Row

Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column. Repeatable."),
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="How the text was saved, such as cp1251.")
]
Goldens = Annotated[Path, typer.Argument(metavar="GOLDENS", help="The golden set, a .jsonl file.")]
Out = Annotated[Path, typer.Option("--out", metavar="GOLDENS", help="The .jsonl file to create or add to.")]
Voter = Annotated[
    str | None,
    typer.Option(
        "--as", metavar="NAME", help="Record labels as this person's votes; \"model\" for a model's."
    ),
]


def reads_rows(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of ``_reading``. Its ``reading`` gets the keywords for ``read_goldens``."""
    flags = signature(_reading).parameters

    @wraps(command)
    def run(**values: Any) -> None:
        reading = _reading(**{name: values.pop(name) for name in flags})
        command(reading=reading, **values)

    declared = [parameter for name, parameter in signature(command).parameters.items() if name != "reading"]
    run.__signature__ = Signature([*declared, *flags.values()])  # type: ignore[attr-defined]
    return run


def _reading(
    map: Map = None,
    pass_label: Annotated[
        list[str] | None,
        typer.Option(metavar="VALUE", help="A label that means pass, or a cut such as '>=4'. Repeatable."),
    ] = None,
    fail_label: Annotated[
        list[str] | None, typer.Option(metavar="VALUE", help="A label that means fail. Repeatable.")
    ] = None,
    encoding: Encoding = None,
) -> dict[str, Any]:
    labels = {"pass_label": pass_label or (), "fail_label": fail_label or ()}
    return {"map": mapping_of(map), "encoding": encoding, **labels}


def mapping_of(map: list[str] | None) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for item in map or ():
        field, equals, column = item.partition("=")
        if not equals:
            raise InputError(f'--map "{item}" needs the form FIELD=COLUMN, such as --map output=answer.')
        if mapping.setdefault(field.strip(), column) != column:
            raise InputError(f'--map gives "{field}" two columns. Keep one.')
    return mapping


def text_or_stdin(given: str) -> str:
    """A flag's text, or standard input for a dash."""
    from calibrate.encoding import unicode_text
    from calibrate.goldens.limits import BYTES_A_CHARACTER, MAX_FIELD_CHARACTERS, too_large

    if given != "-":
        return given
    most = BYTES_A_CHARACTER * MAX_FIELD_CHARACTERS
    data = sys.stdin.buffer.read(most + 1)
    if len(data) > most:
        raise too_large("standard input")
    return unicode_text(data, "standard input").replace("\r\n", "\n").removesuffix("\n")


def voter_name(given: str | None) -> str | None:
    if given is not None and not given.strip():
        raise InputError("--as needs a name, such as --as ana.")
    return given and ("model" if given.strip().casefold() == "model" else given.strip())


def say_dropped(names: Sequence[str], indent: str = "", *, can_keep: bool = False) -> None:
    if names:
        way_out = " To save a column as it is, add --keep COLUMN." if can_keep else ""
        say(f"{indent}Left out as credentials: {some(names, 12)}.{way_out}")


def next_step(path: Path, rows: Sequence["Row"]) -> None:
    """Print where a golden set stands, and the command to run next."""
    from calibrate.goldens.overview import Tally

    tally, name = Tally.of(rows), shell_line([str(path)])
    say(f"{path} has {tally}. {tally.advice()}")
    if ties := sum(row.undecided for row in rows):
        say(f"Labellers are tied on {count(ties, 'row')}. Decide with: calibrate label {name}")
    if tally.can_fit:
        say(f"Next: calibrate fit {name}", "bold")
    elif tally.unlabelled:
        say(f"Next: calibrate label {name}   (or with --web, in a browser)", "bold")
    else:
        say("Next: bring in more outputs with calibrate import, add or collect.", "bold")
