"""One screen of labelling in the terminal: the row, the counts and the keys."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from calibrate.display import count, excerpt, printable
from calibrate.goldens.overview import GOAL
from calibrate.goldens.row import Row
from calibrate.labelling.conversation import tool_calls, turns
from calibrate.labelling.marks import Span, marked
from calibrate.labelling.passages import passages
from calibrate.labelling.view import RowView, View

KEYS = {"p": "pass", "f": "fail", "s": "skip", "u": "undo", "n": "note", "m": "more", "q": "quit"}
REASON_KEYS = tuple("123456789")
COLOURS = {"pass": "blue", "fail": "red"}
# Underlined as well as coloured, for those who cannot tell the colours apart.
_MARKS = {"Reference": "underline cyan", "Output": "underline yellow"}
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
        is_cut = _draw_parts(console, _parts(row.texts) + _opinions(row), whole) if row else False
        if row is None:
            console.print(f"\n{_ending(view)}", style="bold")
        console.print()
        console.print(Text("   ").join([_bar("pass", tally.passing), _bar("fail", tally.failing)]))
        console.print(tally.advice(), style="dim")
        console.print(message)
        if asks_why:
            reasons = [*zip(REASON_KEYS, view.reasons, strict=False), ("r", "new reason")]
            console.print(Text("Why? (optional)  ") + _keys(reasons))
        offered = ("pfsun" + "m" * is_cut + "q") if row else "uq"
        console.print(_keys((key, KEYS[key]) for key in offered), end="")


def _ending(view: View) -> str:
    text = "No rows are left."
    if view.skipped:
        text += f" {view.skipped:,} skipped; they come back next time."
    if view.ties:
        ties = count(view.ties, "tie")
        text += f" Still open: {ties}, for another vote or for calibrate label without --as."
    return text


def _draw_parts(console: Console, texts: list[tuple[str, list[Span]]], whole: bool) -> bool:
    """Print the row's texts, and say whether any had to be cut to fit the screen."""
    parts = [(title, _text(spans, _MARKS.get(title.split()[0], ""))) for title, spans in texts]
    width = max(console.width - 2, 10)
    most = None if whole else width * console.height
    wrapped = [(text if whole else text[:most]).wrap(console, width) for _, text in parts]
    room = _shares([len(lines) for lines in wrapped], console.height - _FRAME_LINES - len(parts))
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


def _parts(row: Row) -> list[tuple[str, list[Span]]]:
    marks, sources = marked(row), passages(row)
    earlier, question = turns(row)
    numbered = (f"[{name}] {text}" if len(sources) > 1 and text[0] != "[" else text for name, text in sources)
    before = {
        "Context": "\n".join(numbered),
        "Earlier turns": "\n".join(f"{turn.role}: {turn.text}" for turn in earlier),
        "Input": question,
        "Tool calls": "\n".join(tool_calls(row)),
    }
    parts = [(title, [(text, False)]) for title, text in before.items() if text.strip()]
    if marks.references:
        several = len(marks.references) > 1
        spans = [span for one in marks.references for span in [("\n" + "• " * several, False), *one]]
        parts.append(("Reference" + " (any of these)" * several, [("• " * several, False), *spans[1:]]))
    against = f" · underlined: not in the {marks.against}" if marks.against else ""
    parts.append(("Output" + (against if row.output.strip() else " (empty)"), marks.output))
    return parts


def _opinions(row: RowView) -> list[tuple[str, list[Span]]]:
    parts = []
    if row.is_tie:
        votes = ", ".join(f"{name}: {vote}" for name, vote in row.votes.items())
        parts.append(("Tie: your label decides", [(votes, False)]))
    if row.note:
        parts.append(("Note", [(row.note, False)]))
    return parts


def _keys(keys: Iterable[tuple[str, str]]) -> Text:
    return Text("  ").join(
        Text.assemble((f" {key} ", "reverse"), f" {excerpt(name, 20)}") for key, name in keys
    )


def _text(spans: Iterable[Span], style: str) -> Text:
    return Text.assemble(*((printable(piece), style if is_marked else "") for piece, is_marked in spans))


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
