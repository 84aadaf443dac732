"""From rows of cells to records: finding the header under any title, and skipping what is not data."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.goldens import aliases
from calibrate.goldens.credentials import safe_excerpt, without_credentials
from calibrate.goldens.jsonl import Record
from calibrate.goldens.labels import USUAL_WORDS, YES_OR_NO, word

#: The header is looked for among this many rows at the top.
HEADER_ROWS = 40
_VALUES = YES_OR_NO | {"pass", "fail", "good", "bad"}


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> tuple[int, tuple[int, int]]:
    """The index of the header among the first rows of a table, and how much it looks like one."""
    widths = [sum(1 for cell in row if cell.strip()) for row in rows]
    if not any(widths):
        return 0, (0, 0)
    mapped = {aliases.plain(name) for name in wanted} - {""}
    known = [sum(_is_column_name(cell, mapped) for cell in row) for row in rows]
    usual = Counter(width for width in widths if width).most_common(1)[0][0]
    # A title fills far fewer cells than the rows under it.
    wide = [index for index, width in enumerate(widths) if width * 2 > usual]
    best = max(wide, key=lambda index: (known[index], widths[index] > 1, -index))
    # Names that fit only loosely may be texts in the data, such as "No answer."
    is_sure = any(_is_column_name(cell, mapped, aliases.USUAL) for cell in rows[best])
    has_values = any(cell.endswith(".") or word(cell) in _VALUES for cell in rows[best])
    if not is_sure and (known[best] < 2 or has_values):
        best = next(index for index in wide if widths[index] >= min(usual, widths[best]))
    return best, (known[best], widths[best])


def _is_column_name(cell: str, mapped: Collection[str], loosest: int = aliases.WEAK) -> bool:
    if len(cell) > 60:
        return False
    _, sureness = aliases.suggests(cell) or ("", aliases.WEAK + 1)
    return aliases.plain(cell) in mapped or (sureness <= loosest and not USUAL_WORDS.knows(cell))


def title_note(rows: Sequence[Sequence[str]], header_at: int) -> list[str]:
    titles = sum(any(map(str.strip, row)) for row in rows[:header_at])
    return [f"The header is row {header_at + 1}; left out {count(titles, 'row')} above it."] if titles else []


def column_names(header: Sequence[str]) -> list[str]:
    """A distinct name for every cell of the header."""
    seen: Counter[str] = Counter()
    found = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").split()) or f"column {number}"
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found


def records(name: str, rows: Iterable[list[str]], header_at: int) -> Iterator[tuple[int, Record]]:
    """The rows under the header, numbered as a spreadsheet numbers them. A lone empty cell is a row."""
    header: list[str] = []
    columns: list[str] = []
    is_one_column = False
    for number, cells in enumerate(rows, 1):
        if number <= header_at + 1:
            header, columns = cells, column_names(cells)
            is_one_column = sum(bool(cell.strip()) for cell in header) == 1
            continue
        if cells == header or not (any(map(str.strip, cells)) or (cells and is_one_column)):
            continue
        if len(cells) > len(columns) and (surplus := "".join(cells[len(columns) :]).strip()):
            # The cells have shifted, so the last may be a credential's.
            _, credentials = without_credentials(dict.fromkeys(columns, surplus))
            left_over = "" if credentials else f', and "{safe_excerpt(surplus, 40)}" is left over'
            raise InputError(
                f"there are {len(cells)} cells under {len(columns)} column names{left_over}.\n"
                "Put double quotes around a text that holds the separator, or give the column a name.",
                file=name,
                place=f"row {number}",
            )
        yield number, dict(zip(columns, cells, strict=False))
