"""A review in the terminal: one output on the screen, one key to label it."""

from collections.abc import Mapping
from contextlib import suppress

from rich.console import Console
from rich.text import Text

from calibrate.display import count, printable
from calibrate.errors import CalibrateError
from calibrate.labelling.keys import END_OF_INPUT, keyboard
from calibrate.labelling.screen import COLOURS, KEYS, LABEL_KEYS, draw_row, key_line
from calibrate.reviewing.sitting import Ending, ReviewView, Sitting
from calibrate.reviewing.words import findings, next_steps

_KEYS = KEYS | {"a": "accept the new run", "g": "add to golden set", "r": "see skipped again"}
_BAR = 30

#: The style of a headline, by the gate's status.
Styles = Mapping[int, str]


def review_in_terminal(sitting: Sitting, console: Console, styles: Styles, *, waits: bool) -> None:
    """Ask until the reviewer quits; or, unless it ``waits`` at the result, until nothing is left to ask."""
    with keyboard() as read_key, suppress(KeyboardInterrupt):
        view, whole, message = sitting.view(), False, Text()
        while view.row or waits:
            offered = _draw(console, styles, view, whole, message)
            leaving = ("q", END_OF_INPUT) if view.row else ("q", END_OF_INPUT, "\n", "\r")
            while (key := read_key().lower()) not in (*offered, *leaving):
                pass
            if key in leaving:
                break
            whole = key == "m" and not whole
            try:
                message = _act(sitting, key, view)
            except CalibrateError as error:
                message = Text(f"Error: {printable(str(error))}", "bold red")
            view = sitting.view()
    console.clear()


def _act(sitting: Sitting, key: str, view: ReviewView) -> Text:
    """Do what the key says, and give the message to show."""
    if view.row and key in LABEL_KEYS:
        label = LABEL_KEYS[key]
        sitting.label(view.row.seen, label)
        return Text(f"Saved as {label}.", COLOURS[label])
    if view.row and key == "s":
        sitting.skip(view.row.seen)
        return Text("Skipped.", "dim")
    if key == "u":
        return Text("Undone." if sitting.undo() else "Nothing to undo.")
    actions = {"a": sitting.accept, "g": sitting.add_to_goldens, "r": sitting.ask_skipped_again}
    if key in actions:
        actions[key]()
    return Text()


def _draw(console: Console, styles: Styles, view: ReviewView, whole: bool, message: Text) -> str:
    """Draw the screen, and give the keys that it offers."""
    with console:
        console.clear()
        title = "Would you pass this output?" if view.row else "The review's result"
        console.rule(Text(title), align="left", style="dim")
        offered = ""
        if view.row:
            is_cut = draw_row(console, view.row, whole)
            offered = "pfsu" + "m" * (is_cut or whole)
            console.print()
            console.print(_progress(view))
        elif view.ending:
            _draw_ending(console, styles, view.ending)
            offered = "a" * view.ending.can_accept + "g" * view.ending.can_add
            offered += "r" * view.has_skipped + "u" * view.can_undo
        console.print(message)
        console.print(key_line((key, _KEYS[key]) for key in offered + "q"), end="")
    return offered


def _progress(view: ReviewView) -> Text:
    filled = int(view.progress * _BAR)
    given = f" {count(view.labels, 'label')} of at most {view.max_labels:,}"
    return Text.assemble("Decision ", ("█" * filled, "blue"), ("░" * (_BAR - filled), "dim"), given)


def _draw_ending(console: Console, styles: Styles, ending: Ending) -> None:
    comparison = ending.comparison
    console.print(Text(f"\n{printable(comparison.headline)}", styles[comparison.status]))
    for lines in filter(None, (findings(ending), next_steps(ending))):
        console.print(Text("\n" + printable("\n".join(lines))))
