"""Single key presses from a terminal, read by prompt_toolkit."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prompt_toolkit.input import Input
    from prompt_toolkit.key_binding import KeyPress

ESCAPE, END_OF_INPUT = "\x1b", "\x04"

#: Waits for a key. An arrow or function key gives ``""``; pasted text comes whole, after ``PASTE``.
ReadKey = Callable[[], str]
PASTE = "paste:"

#: An escape that nothing follows within this time is the Esc key.
_ESCAPE_SECONDS = 0.02


@contextmanager
def keyboard() -> Iterator[ReadKey]:
    from prompt_toolkit.input import create_input
    from prompt_toolkit.output import create_output

    source, screen = create_input(), create_output()
    # Pasted text would otherwise label a row for each p and f in it.
    screen.enable_bracketed_paste()
    screen.flush()
    try:
        with source.raw_mode():
            keys = _keys(source)
            yield lambda: next(keys, END_OF_INPUT)
    finally:
        with suppress(OSError):  # The terminal may have been closed.
            screen.disable_bracketed_paste()
            screen.flush()


def _keys(source: "Input") -> Iterator[str]:
    import asyncio

    from prompt_toolkit.keys import Keys

    while not source.closed and sys.stdin.isatty():
        presses = asyncio.run(_presses(source))
        for place, press in enumerate(presses, 1):
            if press.key == Keys.ControlC:
                raise KeyboardInterrupt
            if press.key == Keys.BracketedPaste:
                yield PASTE + press.data
            elif press.key == Keys.Escape and place < len(presses):
                break  # Alt and a letter, or an unknown sequence, whose last letter is no key press.
            else:
                yield press.data if len(press.data) == 1 else ""


async def _presses(source: "Input") -> "list[KeyPress]":
    """The keys that arrive together. It waits for the first."""
    import asyncio

    is_ready = asyncio.Event()
    presses: list[KeyPress] = []

    def read() -> None:
        presses.extend(source.read_keys())
        is_ready.set()

    with source.attach(read):
        await is_ready.wait()
        await asyncio.sleep(_ESCAPE_SECONDS)
    return presses + source.flush_keys()
