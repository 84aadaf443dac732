"""``calibrate add``"""

from typing import Annotated, Any

import typer

from calibrate.cli.common.console import note, say
from calibrate.cli.common.reading import Goldens, Voter, next_step, say_dropped, text_or_stdin, voter_name
from calibrate.errors import InputError


def command(
    goldens: Goldens,
    output: Annotated[str, typer.Option(metavar="TEXT", help="The text under test; - reads it from stdin.")],
    input: Annotated[str | None, typer.Option(metavar="TEXT", help="The prompt or question.")] = None,
    reference: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A right answer. Repeatable.")
    ] = None,
    context: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="Source text. Repeatable.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(metavar="pass|fail", help="Leave it out to label later.")
    ] = None,
    criterion: Annotated[
        list[str] | None,
        typer.Option("--criterion", metavar="NAME=pass|fail", help="A label for one criterion. Repeatable."),
    ] = None,
    why: Annotated[str | None, typer.Option("--note", metavar="TEXT", help="Why it passes or fails.")] = None,
    tag: Annotated[list[str] | None, typer.Option("--tag", metavar="TAG", help="Repeatable.")] = None,
    id: Annotated[str | None, typer.Option("--id", metavar="ID", help="By default, from the texts.")] = None,
    voter: Voter = None,
) -> None:
    """Add one row to a golden set, creating the file if need be."""
    from calibrate.goldens import Row, voting
    from calibrate.goldens.credentials import row_without_credentials
    from calibrate.goldens.store import GoldenFile
    from calibrate.importers.matching import places_in
    from calibrate.importers.merge import merge

    file, voter = GoldenFile(goldens, create=True), voter_name(voter)
    row = Row.from_dict(
        {
            "id": id,
            "input": input,
            "output": text_or_stdin(output),
            "reference": _one_or_many(reference),
            "context": _one_or_many(context),
            "label": _label("--label", label),
            "note": why,
            "tags": tag,
        }
        | _criteria(criterion)
    )
    if row.label == "pass" and "fail" in row.labels.values():
        raise InputError("--label is pass, but a --criterion is fail.\nA row that fails a criterion fails.")
    row, dropped = row_without_credentials(row)
    with file.edit() as draft:
        (at,) = places_in(draft.rows, [row], keep_repeats=False)
        before = draft.rows[at] if at < len(draft.rows) else None
        if before and voter and row.label:
            # Unlike a file's, this vote is the voter's latest word, and so replaces their earlier one.
            draft.update(at, voting.vote(before, voter, row.label, row.labels or None))
        merged = merge(draft, [row], voter=voter)
    stored = draft.rows[at]
    say_dropped(dropped)
    if merged.disputed:
        warning = f"{stored.id} has these texts and is labelled {stored.label}. Both are now votes."
        note(f"Warning: {warning}", "yellow")
    else:
        say(f"{'Added' if not before else 'Updated' if stored != before else 'Already there:'} {stored.id}.")
    next_step(goldens, draft.rows)


def _label(flag: str, value: str | None) -> str | None:
    from calibrate.goldens.labels import USUAL_WORDS

    if not USUAL_WORDS.knows(value):
        raise InputError(f'{flag} "{value}" is neither pass nor fail.\nGive one of those, or leave it out.')
    return USUAL_WORDS.read(value)


def _criteria(items: list[str] | None) -> dict[str, Any]:
    labels = {}
    for item in items or ():
        name, _, value = item.rpartition("=")
        if not name.strip() or not (label := _label("--criterion", value)):
            raise InputError(f'--criterion "{item}" needs a name and a label, such as polite=fail.')
        labels[name.strip()] = label
    return {"labels": labels} if labels else {}


def _one_or_many(texts: list[str] | None) -> str | list[str] | None:
    return texts[0] if texts and len(texts) == 1 else texts
