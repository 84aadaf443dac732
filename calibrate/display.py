"""What users are shown: their text and numbers, made safe and short, and the progress of long work."""

import re
import shlex
import sys
import time
from collections.abc import Iterable, Sequence

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_EXACT_DIGITS = 8
_SECONDS_BETWEEN_PROGRESS_LINES = 3.0


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey or XML refuse. Newlines and tabs stay."""
    return _CONTROLS.sub(lambda match: ascii(match.group())[1:-1], text.replace("\r\n", "\n"))


def excerpt(text: str, limit: int = 80) -> str:
    """One printable line of about ``limit`` characters."""
    line = " ".join(text[: limit * 8].split())
    cut = len(line) > limit or len(text) > limit * 8
    return printable(line[: limit - 1] + "…" if cut else line)


def number(value: float, digits: int = 3) -> str:
    """A score to about ``digits`` significant digits, with whole numbers left whole."""
    if abs(value) >= 10 ** (digits - 1):
        return f"{value:.1f}".removesuffix(".0")
    return f"{value:.{digits}g}"


def percent(share: float, *, apart_from: float | None = None, digits: int = 1) -> str:
    """A share as a percentage, such as ``66.7%`` or ``50%``.

    It gets more than ``digits`` decimals where rounding would put it on or across 0%, 100% or ``apart_from``.
    Print a required rate with ``exact_percent``, and the measured one apart from it.
    """
    edges = [0, 100, *([] if apart_from is None else [round(apart_from * 100, _EXACT_DIGITS)])]
    exact = round(share * 100, _EXACT_DIGITS)
    for decimals in range(digits, max(digits, _EXACT_DIGITS) + 1):
        shown = round(exact, decimals)
        if all((shown < edge, shown > edge) == (exact < edge, exact > edge) for edge in edges):
            break
    text = f"{shown + 0.0:.{decimals}f}"
    return (text.rstrip("0").removesuffix(".") if decimals else text) + "%"


def exact_percent(share: float) -> str:
    """A rate that the user gave, with all its digits."""
    return percent(share, digits=_EXACT_DIGITS)


def count(amount: int, noun: str) -> str:
    """``1 row``, ``2 rows``."""
    return f"{amount:,} {noun}" + ("" if amount == 1 else "s")


def some(items: Sequence[str], limit: int = 5) -> str:
    """The first few items, and how many were left out."""
    shown = ", ".join(excerpt(item, 40) for item in items[:limit])
    return shown + (f" and {len(items) - limit:,} more" if len(items) > limit else "")


def shell_line(words: Iterable[str]) -> str:
    """A command or a part of one, quoted for this system's shell: cmd.exe keeps single quotes."""
    return " ".join(map(_double_quoted if sys.platform == "win32" else shlex.quote, words))


def _double_quoted(word: str) -> str:
    """Both cmd.exe and PowerShell read this. ``list2cmdline`` leaves & and > bare."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


class Progress:
    """Logs how far some work has come, every few seconds. Work that ends sooner logs nothing."""

    def __init__(self, what: str, total: int | None = None) -> None:
        self.total = total
        self._what = what
        self._done = 0
        self._last_line = time.monotonic()

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        if time.monotonic() - self._last_line < _SECONDS_BETWEEN_PROGRESS_LINES:
            return
        import logging

        self._last_line = time.monotonic()
        of_total = f" of {max(self.total, self._done):,}" if self.total else ""
        logging.getLogger("calibrate").info("%s: %s%s", self._what, f"{self._done:,}", of_total)
