"""Telling the files of a baseline's history from a user's own that have their names."""

from dataclasses import replace
from pathlib import Path

from calibrate.errors import InputError
from calibrate.files import shown
from calibrate.goldens import Row
from calibrate.regression.history.log import anchor_file, history_file, read_history

#: Each row of an anchor has this field.
_MARK = "calibrate_anchor"


def marked(row: Row) -> Row:
    return replace(row, extra={**row.extra, _MARK: True})


def unmarked(row: Row) -> Row:
    return replace(row, extra={name: value for name, value in row.extra.items() if name != _MARK})


def require_own_history(baseline: Path) -> None:
    """Refuse a file that calibrate did not write, and that an update would replace, add to or delete."""
    anchor, history = anchor_file(baseline), history_file(baseline)
    if (content := _content(anchor)) and f'"{_MARK}"'.encode() not in content:
        raise _foreign(anchor)
    if not baseline.exists() and _content(history) and not read_history(baseline).records:
        raise _foreign(history)


def _content(path: Path) -> bytes:
    return path.read_bytes().strip() if path.is_file() else b""


def _foreign(path: Path) -> InputError:
    return InputError(
        f"{shown(path)} was not written by calibrate, which needs that name for the baseline's history.\n"
        "It was left alone. Move it, or give the baseline another name."
    )
