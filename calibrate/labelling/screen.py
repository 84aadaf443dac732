"""One screen of labelling in the terminal: the row, the counts and the keys."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from calibrate.display import count, excerpt, printable
from calibrate.goldens.labels import Label
from calibrate.goldens.overview import GOAL
from calibrate.labelling.row_text import row_parts
from calibrate.labelling.view import RowView, View

KEYS = {"p": "pass", "f": "fail", "s": "skip", "u": "undo", "n": "note", "m": "more", "q": "quit"}
LABEL_KEYS: dict[str, Label] = {"p": "pass", "f": "fail"}
REASON_KEYS = tuple("123456789")
COLOURS = {"pass": "blue", "fail": "red"}
# The lines of the screen that are not a row's text.
_FRAME_LINES = 8


def draw(console: Console, view: View, whole: bool, message: Text, asks_why: bool) -> None:
    """``asks_why`` offers the keys that give the reason for the row that has just been failed."""
    row, tally = view.row, view.tally
    with console:
        console.clear()
        who = f" as {excerpt(view.voter, 30)}" if view.voter else ""
        title = f"{excerpt(view.file, 40)}{who} · {view.waiting:,} to go"
        console.rule(Text(title + (f" · {excerpt(row.id, 40)}" if row else "")), align="left", style="dim")
        is_cut = draw_row(console, row, whole) if row else False
        if row is None:
            console.print(f"\n{_ending(view)}", style="bold")
        console.print()
        console.print(Text("   ").join([_bar("pass", tally.passing), _bar("fail", tally.failing)]))
        console.print(tally.advice(), style="dim")
        console.print(message)
        if asks_why:
            reasons = [*zip(REASON_KEYS, view.reasons, strict=False), ("r", "new reason")]
            console.print(Text("Why? (optional)  ") + key_line(reasons))
        offered = ("pfsun" + "m" * is_cut + "q") if row else "uq"
        console.print(key_line((key, KEYS[key]) for key in offered), end="")


def _ending(view: View) -> str:
    text = "No rows are left."
    if view.skipped:
        text += f" {view.skipped:,} skipped; they come back next time."
    if view.ties:
        ties = count(view.ties, "tie")
        text += f" Still open: {ties}, for another vote or for calibrate label without --as."
    return text


def draw_row(console: Console, row: RowView, whole: bool) -> bool:
    """Print the row's texts, and say whether any had to be cut to fit the screen."""
    opinions = _opinions(row)
    free = None if whole else console.height - _FRAME_LINES - 2 * len(opinions)
    parts = row_parts(row.texts, console, free) + opinions
    width = max(console.width - 2, 10)
    most = None if whole else width * console.height
    wrapped = [(text if whole else text[:most]).wrap(console, width) for _, text in parts]
    needs = [len(lines) for lines in wrapped]
    free = console.height - _FRAME_LINES - len(parts)
    if parts[0][0] == "Context":
        # Its evidence stands in the output, so the context only gets the lines that are left.
        needs[0] = min(needs[0], max(free - sum(needs[1:]), 2))
    room = _shares(needs, free)
    is_cut = False
    for (title, _), lines, share in zip(parts, wrapped, room, strict=True):
        cut = not whole and len(lines) > share
        is_cut |= cut
        name, dot, legend = title.partition(" · ")
        console.print(
            Text.assemble((name, "bold"), (" (cut short; m shows it all)" * cut + dot + legend, "dim"))
        )
        console.print(Padding.indent(Text("\n").join(list(lines)[: share if cut else None]), 2))
    return is_cut


def _opinions(row: RowView) -> list[tuple[str, Text]]:
    parts = []
    if row.is_tie:
        votes = ", ".join(f"{name}: {vote}" for name, vote in row.votes.items())
        parts.append(("Tie: your label decides", Text(printable(votes))))
    if row.note:
        parts.append(("Note", Text(printable(row.note))))
    return parts


def key_line(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(
        Text.assemble((f" {key} ", "reverse"), f" {excerpt(name, 20)}") for key, name in keys
    )


def _shares(needs: Sequence[int], room: int) -> list[int]:
    """Lines for each text: short ones get all they need, and the long ones share the rest."""
    shares = [0] * len(needs)
    for done, at in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        shares[at] = min(needs[at], max(room // (len(needs) - done), 2))
        room -= shares[at]
    return shares


def _bar(label: str, amount: int) -> Text:
    filled = min(amount, GOAL)
    return Text.assemble(
        f"{label} {amount:,} ", ("█" * filled, COLOURS[label]), ("░" * (GOAL - filled), "dim")
    )
