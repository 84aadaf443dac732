"""Labelling in the terminal: one row on the screen, one key to decide."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from calibrate.display import excerpt, printable, shell_line
from calibrate.errors import InputError
from calibrate.goldens.notes import lines
from calibrate.labelling.keys import END_OF_INPUT, ESCAPE, PASTE, ReadKey, keyboard
from calibrate.labelling.screen import COLOURS, KEYS, LABEL_KEYS, REASON_KEYS, draw
from calibrate.labelling.seen import Seen
from calibrate.labelling.session import Mask, Session
from calibrate.labelling.view import RowView, View


def label_in_terminal(session: Session, console: Console, mask: Mask) -> None:
    """Show rows until none is left or the labeller quits. ``mask`` gives a row as it is shown."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        name = shell_line([str(session.file.path)])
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
    def __init__(self, session: Session, console: Console, read_key: ReadKey, mask: Mask) -> None:
        self._mask = mask
        self._session = session
        self._console = console
        self._read_key = read_key
        self._message = Text()
        #: The row that has just been failed. A reason for it may follow, and need not.
        self._failed: RowView | None = None
        #: Notes that were typed and not saved, by row id, each with the row as its writer saw it.
        self._drafts: dict[str, tuple[Seen, str]] = {}

    def run(self) -> None:
        view, whole = self._view(), False
        while True:
            draw(self._console, view, whole, self._message, asks_why=self._failed is not None)
            leaving = ("q", END_OF_INPUT) if view.row else ("q", END_OF_INPUT, "\n", "\r")
            while (key := self._read_key().lower()) not in (*KEYS, *REASON_KEYS, "r", *leaving):
                pass
            if key in leaving:
                return
            whole = key == "m" and not whole
            try:
                view = self._view(self._act(key, view))
            except InputError as error:
                self._message = Text(f"Not saved: {printable(str(error))}", "bold red")
                view = self._view(view.row.id if view.row else "")

    def _view(self, id: str = "") -> View:
        return self._session.view(id, self._mask)

    def _act(self, key: str, view: View) -> str:
        """Do what the key says, and return the id of the row to show; none for the next in the queue."""
        session, row = self._session, view.row
        same = row.id if row else ""
        self._message = Text()
        if key in (*REASON_KEYS, "r"):
            self._give_reason(key, view.reasons)
            return same
        if key == "u":
            step, self._failed = view.last_step, None
            self._message = Text(f"Undone: {excerpt(step, 80)}." if step else "Nothing to undo.")
            undone = session.undo()
            return undone.id if undone else same
        if row is None or key == "m":
            return same
        if key == "n":
            self._write_note(row)
            return same
        self._failed = None
        self._save_draft(row.id, row.seen)
        if key == "s":
            session.skip(row.seen)
            self._message = Text(f"Skipped {excerpt(row.id, 40)}.", "dim")
        else:
            label = LABEL_KEYS[key]
            saved = session.row_view(session.label(row.seen, label))
            self._failed = saved if label == "fail" and saved.own_reasons is not None else None
            tie = " Another labeller disagrees, so it needs a decision." if saved.is_tie else ""
            self._message = Text(f"Saved {excerpt(row.id, 40)} as {label}.{tie}", COLOURS[label])
        return ""

    def _give_reason(self, key: str, reasons: list[str]) -> None:
        session, row = self._session, self._failed
        if row is None:
            return
        if key == "r":
            name, is_entered = self._ask(
                f"Why did {excerpt(row.id, 40)} fail? A short name, such as grounded", ""
            )
            name = name.strip() if is_entered else ""
        else:
            name = dict(zip(REASON_KEYS, reasons, strict=False)).get(key, "")
        if name:
            fails = key == "r" or name not in (row.own_reasons or ())
            self._failed = session.row_view(session.reason(row.seen, name, fails))
            given = self._failed.own_reasons
            why = f": {excerpt(', '.join(given), 60)}" if given else ""
            self._message = Text(f"Saved {excerpt(row.id, 40)} as fail{why}.", COLOURS["fail"])

    def _write_note(self, row: RowView) -> None:
        seen = row.seen
        start, text = self._drafts.get(row.id, (seen, seen.note + "\n" * row.shares_note))

        def keep(typed: str) -> None:
            self._drafts[row.id] = (start, typed)

        text, is_entered = self._ask("Note", text, keep)
        if lines(text) != lines(start.note):
            if not is_entered:
                self._message = Text("The note is not saved yet; n brings it back, and moving on saves it.")
                return
            self._session.note(replace(seen, note=start.note), text)
        del self._drafts[row.id]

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
