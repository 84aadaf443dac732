"""``calibrate label``"""

from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibrate.cli.common.console import console, note, say
from calibrate.cli.common.reading import Voter, next_step, voter_name
from calibrate.display import count, shell_line
from calibrate.errors import CalibrateError, InputError

if TYPE_CHECKING:
    from calibrate.labelling.session import Session
    from calibrate.tolerances import Check

Port = Annotated[
    int, typer.Option(min=0, max=65535, metavar="N", help="For --web. By default, any free one.")
]
Browser = Annotated[bool, typer.Option(help="For --web: open the page.")]


def command(
    goldens: Annotated[
        Path | None,
        typer.Argument(
            metavar="GOLDENS",
            help="A .jsonl file or a suite's name. Without one, --web only checks a pasted response.",
        ),
    ] = None,
    web: Annotated[
        bool, typer.Option("--web", help="Label in a local page instead of the terminal.")
    ] = False,
    voter: Voter = None,
    review: Annotated[
        bool, typer.Option("--review", help="Also go through the rows that a model labelled.")
    ] = False,
    scarce_first: Annotated[
        bool, typer.Option("--scarce-first", help="Bring forward rows that likely have the rarer label.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives another order.")] = 0,
    port: Port = 0,
    browser: Browser = True,
) -> None:
    """Label outputs pass or fail, one key each. Every label is saved at once."""
    from calibrate.files import shown
    from calibrate.goldens.store import GoldenFile
    from calibrate.labelling.order import Order
    from calibrate.labelling.session import Session
    from calibrate.project import suite_named

    if goldens is None:
        if not web:
            raise InputError("no golden set is named.\nGive its path: calibrate label goldens.jsonl")
        _serve(None, "Check a response", port, browser)
        return
    entry = suite_named(goldens, Path.cwd())
    # A suite's fit finds the user's functions from the project's folder.
    with chdir(entry.root if entry else Path.cwd()):
        file = GoldenFile(shown(entry.goldens) if entry else goldens)
        session = Session(file, Order(seed, scarce_first), voter=voter_name(voter), review=review)
        _label(session, web, port, browser)


def _label(session: "Session", web: bool, port: int, browser: bool) -> None:
    from calibrate.goldens.labels import MODEL

    goldens, rows = session.file.path, session.file.rows()
    if web:
        _serve(session, f"Label {goldens}", port, browser)
    elif session.next() is None:
        say("Nothing is left to label.")
        if by_model := sum(row.labelled_by == MODEL for row in rows):
            command_line = f"calibrate label {shell_line([str(goldens)])} --review"
            say(f"{count(by_model, 'label')} came from a model. Check them with: {command_line}")
    else:
        from calibrate.labelling.terminal import label_in_terminal
        from calibrate.tolerances.masking import masked_row

        label_in_terminal(session, console(), partial(masked_row, checks=_leak_checks(goldens)))
    if session.saved:
        say(f"Saved {count(session.saved, 'label')}.")
    next_step(goldens, session.file.rows())


def _leak_checks(goldens: Path) -> list["Check"]:
    """Those of the set's suite and its last fit. A terminal may be recorded, so what they catch is masked."""
    from calibrate.fitting.job import Job

    try:
        return [check for check in Job.named(goldens).suite.checks if check.is_leak]
    except CalibrateError as error:
        note(f"Warning: nothing is masked, since the set's checks could not be read: {error}", "yellow")
        return []


def _serve(session: "Session | None", purpose: str, port: int, browser: bool) -> None:
    from calibrate.web.server import serve

    serve(session, port=port, open_browser=browser, announce=announcing(purpose))
    say()


def announcing(purpose: str) -> Callable[[str], None]:
    """Prints a page's link."""
    return lambda link: say(f"{purpose} at\n\n  {link}\n\nPress Ctrl+C to stop.")
