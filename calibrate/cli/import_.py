"""``calibrate import``"""

from pathlib import Path
from typing import Annotated, Any

import typer

from calibrate.cli.common.console import note, say
from calibrate.cli.common.reading import Out, Voter, next_step, reads_rows, say_dropped, voter_name
from calibrate.display import count, excerpt, shell_line, some
from calibrate.errors import InputError


@reads_rows
def command(
    reading: dict[str, Any],
    sources: Annotated[
        list[Path],
        typer.Argument(metavar="SOURCE", help="CSV, TSV, xlsx, JSON, JSON Lines, YAML, Parquet or a log."),
    ],
    out: Out,
    voter: Voter = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="Save this column, though it looks like a credential. Repeatable."
        ),
    ] = None,
) -> None:
    """Bring rows into a golden set. Importing again adds only what is new, and loses no label.

    It knows chat logs, and the exports of evaluation, tracing and labelling tools. A file may be gzipped.
    """
    from calibrate.goldens.bookkeeping import OTHER_VALUES
    from calibrate.goldens.credentials import row_without_credentials
    from calibrate.goldens.overview import Tally
    from calibrate.goldens.store import GoldenFile
    from calibrate.importers.inputs import require_columns
    from calibrate.importers.merge import merge
    from calibrate.importers.read import read_goldens

    file = GoldenFile(out, create=True, like=sources)
    name = voter_name(voter)
    # Every source is read before anything is written, so that a fault in the last changes nothing.
    sets = [read_goldens(source, **reading) for source in sources]
    for source, rows in zip(sources, sets, strict=True):
        if not rows:
            raise InputError(
                " ".join([f"{source} has no rows.", *rows.notes]) + "\nCheck that it is the right file."
            )
        has_only_inputs = len(rows) > 1 and all(r.input and not r.output and not r.label for r in rows)
        if has_only_inputs and "output" not in reading["map"]:
            raise InputError(
                f"{source} has inputs, but every output is empty.\nRun your model on them with `calibrate "
                "collect`, or name the outputs' column with --map output=COLUMN."
            )
    kept = keep or []
    require_columns(kept, (name for rows in sets for row in rows for name in row.extra), sources[0])
    with file.edit() as draft:
        results = [
            merge(
                draft,
                rows,
                origin=source.name,
                voter=name,
                keep_repeats=True,
                criteria_only=rows.criteria_only,
                keep=kept,
            )
            for source, rows in zip(sources, sets, strict=True)
        ]
    for source, rows, merged in zip(sources, sets, results, strict=True):
        say(f"{source} has {Tally.of(rows)}", "bold")
        for line in rows.notes:
            say(f"  {line}")
        say_dropped(merged.dropped, "  ", can_keep=True)
        say(f"  {merged.added:,} added, {merged.updated:,} updated, {merged.unchanged:,} already there.")
        if empty := [
            row.id for row in rows if not row.output and (row.input or row.reference or row.context)
        ]:
            note(
                f"Warning: in {source}, the output is empty on {count(len(empty), 'row')}: {some(empty)}.\n"
                "If the outputs are in another column, name it with --map output=COLUMN.",
                "yellow",
            )
        if merged.reused_ids:
            say(f"  Added beside the rows that have the same ids and other texts: {some(merged.reused_ids)}.")
        for column, ids in merged.other_cases.items():
            say(f'  Added beside the same texts, since "{excerpt(column, 40)}" differs: {some(ids)}.')
        if merged.conflicts:
            note(
                f"Warning: {out} has the same texts labelled both pass and fail: {some(merged.conflicts)}.\n"
                "Where two rows are one case, delete the wrong one. "
                f"List them with: calibrate status {shell_line([str(out)])}",
                "yellow",
            )
        if merged.completed:
            say(
                "  Rows with the same texts keep their labels, and gained earlier turns or tool calls: "
                f"{some(merged.completed)}."
            )
        if merged.left_behind:
            say(
                "  Labelled rows that hold an earlier turn or the calls of an added conversation stay as "
                f"they are. Check that their labels are about these texts: {some(merged.left_behind)}."
            )
        if merged.set_aside:
            say(
                f"  Rows keep their values of {some(merged.set_aside)}, and have this file's under "
                f"{OTHER_VALUES}."
            )
        if merged.split:
            say(f"  Votes are tied on a criterion, which is left unlabelled, for: {some(merged.split)}.")
        if merged.disputed:
            note(
                f"Warning: {source} conflicts with the label of {count(len(merged.disputed), 'row')}: "
                f"{some(merged.disputed)}. The set keeps its label, and has both as votes.\n"
                f"Decide with: calibrate label {shell_line([str(out)])}",
                "yellow",
            )
    if held := list(
        dict.fromkeys(name for row in draft.rows for name in row_without_credentials(row, kept)[1])
    ):
        note(
            f"Warning: {out} already held credentials: {some(held)}.\n"
            "Remove them from the file, and replace any that was committed.",
            "yellow",
        )
    say()
    next_step(out, draft.rows)
