"""``calibrate sheet``"""

from pathlib import Path
from typing import Annotated, Any

import typer

from calibrate.cli.common.console import say
from calibrate.cli.common.reading import Goldens, reads_rows
from calibrate.display import count, shell_line
from calibrate.errors import InputError


@reads_rows
def command(
    reading: dict[str, Any],
    goldens: Goldens,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An .xlsx, .csv or .tsv file. By default, .xlsx beside the set."),
    ] = None,
    blind: Annotated[
        bool, typer.Option("--blind", help="Leave out the labels so far, for a second opinion.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Overwrite a sheet that someone has edited.")
    ] = False,
) -> None:
    """Write a golden set as a spreadsheet for a colleague. `calibrate import` brings their labels back."""
    from calibrate.goldens.credentials import row_without_credentials
    from calibrate.importers.read import read_goldens
    from calibrate.importers.sheet import write_sheet
    from calibrate.importers.sheet_work import Loss, loss_from_replacing

    rows = read_goldens(goldens, **reading)
    if not rows:
        raise InputError(f"{goldens} has no rows.\nBring some in with calibrate import, add or collect.")
    out = out or goldens.with_suffix(".xlsx")
    if out.exists() and out.samefile(goldens):
        raise InputError(f"{out} is the file being read.\nName another with --out.")
    target = goldens if goldens.suffix.lower() in (".jsonl", ".ndjson") else goldens.with_suffix(".jsonl")
    back = shell_line(["calibrate", "import", str(out), "--out", str(target)])
    loss = loss_from_replacing(out, rows)
    if loss is Loss.ANOTHERS_FILE:
        raise InputError(f"{out} is not a sheet that calibrate wrote, so it stays.\nName another with --out.")
    if loss is Loss.EDITS and not force:
        raise InputError(
            f"{out} has edits that {goldens} does not.\n"
            f"Bring them in with `{back}`, or overwrite them with --force."
        )
    if loss is Loss.MARKS and not force:
        raise InputError(
            f"{out} has a tab, a heading, a comment or a highlight that someone added, which a golden set "
            "cannot hold.\nName another file with --out, or overwrite this one with --force."
        )
    write_sheet([row_without_credentials(row)[0] for row in rows], out, blind=blind, source=goldens)
    say(f"Wrote {count(len(rows), 'row')} to {out}. Fill in the label column with pass or fail.")
    say(f"Then: {back}{' --as NAME' if blind else ''}", "bold")
