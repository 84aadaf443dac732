"""The flags of every command that reads rows."""

from typing import Annotated, Any

import typer

from calibrate.errors import InputError

Map = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from this column. Repeatable."),
]
PassLabel = Annotated[
    list[str] | None,
    typer.Option("--pass-label", metavar="VALUE", help="A label that means pass. Repeatable."),
]
FailLabel = Annotated[
    list[str] | None,
    typer.Option("--fail-label", metavar="VALUE", help="A label that means fail. Repeatable."),
]


def reading_options(
    map: list[str] | None, pass_label: list[str] | None, fail_label: list[str] | None
) -> dict[str, Any]:
    """The keywords for ``read_goldens`` and ``iter_rows``."""
    mapping = {}
    for item in map or ():
        field, equals, column = item.partition("=")
        if not equals:
            raise InputError(f'--map "{item}" needs the form FIELD=COLUMN, such as --map output=answer.')
        mapping[field.strip()] = column
    return {"map": mapping, "pass_label": pass_label or (), "fail_label": fail_label or ()}
