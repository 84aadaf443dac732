"""Labelling in the terminal: one row on the screen, one key to decide."""

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from calibrate.display import excerpt, printable
from calibrate.errors import InputError
from calibrate.goldens.labels import Label
from calibrate.goldens.notes import lines
from calibrate.goldens.row import Row
from calibrate.goldens.voting import takes_criteria
from calibrate.labelling.keys import END_OF_INPUT, ESCAPE, PASTE, ReadKey, keyboard
from calibrate.labelling.screen import COLOURS, KEYS, REASON_KEYS, draw
from calibrate.labelling.seen import Seen
from calibrate.labelling.session import Session

_LABEL_KEYS: dict[str, Label] = {"p": "pass", "f": "fail"}


def label_in_terminal(session: Session, console: Console, mask: Callable[[Row], Row]) -> None:
    """Show rows until none is left or the labeller quits. ``mask`` gives a row as it is shown."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        name = shlex.quote(str(session.file.path))
        raise InputError(
            "labelling takes key presses, and this is not a terminal.\n"
            f"Run it in one, or use `calibrate label {name} --web` or `calibrate sheet {name}`."
        )
    with keyboard() as read_key, suppress(KeyboardInterrupt):
        keys = _Keys(session, console, read_key, mask)
        try:
            keys.run()
        finally:
            keys.save_drafts()
    console.print()


class _Keys:
    def __init__(
        self, session: Session, console: Console, read_key: ReadKey, mask: Callable[[Row], Row]
    ) -> None:
        self._mask = mask
        self._session = session
        self._console = console
        self._read_key = read_key
        self._message = Text()
        #: The row that has just been failed. A reason for it may follow, and need not.
        self._failed: Row | None = None
        #: Notes that were typed and not saved, by row id, each with the row as its writer saw it.
        self._drafts: dict[str, tuple[Seen, str]] = {}

    def run(self) -> None:
        row, whole = self._session.next(), False
        while True:
            draw(self._console, self._session, row and self._mask(row), whole, self._message, self._failed)
            leaving = ("q", END_OF_INPUT) if row else ("q", END_OF_INPUT, "\n", "\r")
            while (key := self._read_key().lower()) not in (*KEYS, *REASON_KEYS, "r", *leaving):
                pass
            if key in leaving:
                return
            whole = key == "m" and not whole
            try:
                row = self._act(key, row)
            except InputError as error:
                self._message = Text(f"Not saved: {printable(str(error))}", "bold red")
                row = self._fresh(row)

    def _fresh(self, row: Row | None) -> Row | None:
        """The row as the file has it; the next one if it is gone."""
        rows = self._session.file.rows()
        return next((new for new in rows if row and new.id == row.id), None) or self._session.next(rows)

    def _act(self, key: str, row: Row | None) -> Row | None:
        """Do what the key says, and return the row to show next."""
        session = self._session
        self._message = Text()
        if key in (*REASON_KEYS, "r"):
            self._give_reason(key)
            return row
        if key == "u":
            step, self._failed = session.last_step, None
            self._message = Text(f"Undone: {excerpt(step, 80)}." if step else "Nothing to undo.")
            return self._fresh(session.undo() or row)
        if row is None or key == "m":
            return row
        if key == "n":
            return self._write_note(row)
        self._failed = None
        self._save_draft(row.id, session.see(row))
        if key == "s":
            session.skip(session.see(row))
            self._message = Text(f"Skipped {excerpt(row.id, 40)}.", "dim")
        else:
            label = _LABEL_KEYS[key]
            saved = session.label(session.see(row), label)
            self._failed = saved if label == "fail" and takes_criteria(saved) else None
            tie = " Another labeller disagrees, so it needs a decision." if saved.undecided else ""
            self._message = Text(f"Saved {excerpt(row.id, 40)} as {label}.{tie}", COLOURS[label])
        return session.next()

    def _give_reason(self, key: str) -> None:
        session, row = self._session, self._failed
        if row is None:
            return
        if key == "r":
            name, is_entered = self._ask(
                f"Why did {excerpt(row.id, 40)} fail? A short name, such as grounded", ""
            )
            name = name.strip() if is_entered else ""
        else:
            name = dict(zip(REASON_KEYS, session.reasons(session.file.rows()), strict=False)).get(key, "")
        if name:
            fails = key == "r" or session.own_criteria(row).get(name) != "fail"
            self._failed = session.reason(session.see(row), name, fails)
            given = [name for name, label in session.own_criteria(self._failed).items() if label == "fail"]
            why = f": {excerpt(', '.join(given), 60)}" if given else ""
            self._message = Text(f"Saved {excerpt(row.id, 40)} as fail{why}.", COLOURS["fail"])

    def _write_note(self, row: Row) -> Row:
        seen = self._session.see(row)
        start, text = self._drafts.get(row.id, (seen, seen.note + "\n" * self._session.shares_note(row)))

        def keep(typed: str) -> None:
            self._drafts[row.id] = (start, typed)

        text, is_entered = self._ask("Note", text, keep)
        if lines(text) != lines(start.note):
            if not is_entered:
                self._message = Text("The note is not saved yet; n brings it back, and moving on saves it.")
                return row
            row = self._session.note(replace(seen, note=start.note), text)
        del self._drafts[row.id]
        return row

    def save_drafts(self) -> None:
        for id, (start, text) in list(self._drafts.items()):
            try:
                self._save_draft(id, start)
            except InputError as error:
                self._console.print(Text(printable(f"\n{error}\nYour note was: {text}")))

    def _save_draft(self, id: str, seen: Seen) -> None:
        """Add the lines that were typed and never entered. Only Enter removes a line."""
        if id not in self._drafts:
            return
        start, text = self._drafts[id]
        kept = [line for line in lines(start.note) if line in lines(text)]
        if kept != lines(text):
            self._session.note(replace(seen, note="\n".join(kept)), text)
        del self._drafts[id]

    def _ask(self, title: str, text: str, keep: Callable[[str], None] = lambda _: None) -> tuple[str, bool]:
        """What was typed, and whether it was entered. ``keep`` gets the text after every key."""
        self._console.print(f"\n{title} (Enter saves, Esc leaves):", style="bold")
        while True:
            keep(text)
            # Only its end is shown, so that it stays on the one line that is redrawn.
            room = (self._console.width // 2 - 2) * (1 + text.isascii())
            shown = printable(text).replace("\n", " ")[-room:]
            print(f"\r\x1b[K> {shown}", end="", flush=True)
            key = self._read_key()
            if key in ("\r", "\n", ESCAPE, END_OF_INPUT):
                return text, key in ("\r", "\n")
            if key in ("\x7f", "\b"):
                text = text[:-1]
            elif key == "\x15":
                text = ""
            elif key.startswith(PASTE) or key >= " ":
                text += key.removeprefix(PASTE)
