"""Tool calls and JSON for the terminal: beside the reference's if there is room, and else under them."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from calibrate.display import printable
from calibrate.evidence.outline import Line
from calibrate.evidence.structure import SideBySide

_STYLES = {"key": "dim", "tool": "bold", "aside": "italic dim"}
_IN_OUTPUT, _IN_REFERENCE = "underline bold yellow", "underline bold cyan"
_NARROWEST_COLUMN, _GUTTER = 36, " │ "


def structure_parts(structure: SideBySide, console: Console, width: int) -> list[tuple[str, Text]]:
    """Each text with its title. The differences come first, since the rest may be cut to fit the screen."""
    parts = []
    if structure.differences is not None:
        listed = "\n".join(printable(text) for text, _ in structure.differences)
        parts.append(("Differences from the reference", Text(listed or "none", "" if listed else "dim")))
    reference, output = _text(structure.reference, _IN_REFERENCE), _text(structure.output, _IN_OUTPUT)
    column = (width - len(_GUTTER)) // 2
    if reference and output and column >= _NARROWEST_COLUMN:
        title = f"{'Reference':<{column + len(_GUTTER) + 2}}{structure.title}"
        return [*parts, (title, _in_columns(reference, output, console, column))]
    return parts + [
        (title, text) for title, text in (("Reference", reference), (structure.title, output)) if text
    ]


def _text(lines: Sequence[Line], marked: str) -> Text:
    styles = _STYLES | {"differs": marked}
    return Text("\n").join(
        Text.assemble("  " * min(depth, 8), *((text, styles.get(style, "")) for style, text in pieces))
        for depth, pieces in lines
    )


def _in_columns(left: Text, right: Text, console: Console, column: int) -> Text:
    rows = []
    for first, second in zip_longest(left.wrap(console, column), right.wrap(console, column)):
        first = first or Text()
        first.truncate(column, pad=True)
        rows.append(Text.assemble(first, (_GUTTER, "dim"), second or ""))
    return Text("\n").join(rows)
