"""A confusion matrix as rows of text, for the terminal and the report."""

from calibrate.display import excerpt
from calibrate.fitting.classes import Confusion

OTHER = "(other)"
#: More classes than this do not fit side by side.
MAX_COLUMNS = 8


def heading(matrix: Confusion) -> str:
    return f"Classes: {matrix.right:,} of {matrix.total:,} golden outputs name the reference's"


def cells(matrix: Confusion, width: int = 40) -> list[list[str]]:
    """A header, and a line for each expected class. Outputs of no class, if any, get a column."""
    names = [excerpt(name, width) for name in matrix.classes]
    columns = [*names, OTHER] if any(line[-1] for line in matrix.counts) else names
    lines = zip(names, matrix.counts, strict=True)
    body = [[name, *(f"{count:,}" for count in line[: len(columns)])] for name, line in lines]
    return [["expected \\ output", *columns], *body]


def mix_ups(matrix: Confusion) -> list[str]:
    """Such as ``billing as shipping (3)``, the commonest first."""
    names = [*(excerpt(name, 30) for name in matrix.classes), OTHER]
    found = [
        (count, f"{names[expected]} as {names[got]} ({count:,})")
        for expected, line in enumerate(matrix.counts)
        for got, count in enumerate(line)
        if count and got != expected
    ]
    return [text for _, text in sorted(found, key=lambda pair: -pair[0])]
