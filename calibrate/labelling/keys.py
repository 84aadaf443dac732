"""Single key presses from a terminal."""

import codecs
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

ESCAPE, END_OF_INPUT = "\x1b", "\x04"

#: Waits for a key. An arrow or function key gives ``""``; pasted text comes whole, after ``PASTE``.
ReadKey = Callable[[], str]
PASTE = "paste:"

if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def keyboard() -> Iterator[ReadKey]:
        def read() -> str:
            key = msvcrt.getwch()
            if key == "\x03":
                raise KeyboardInterrupt
            return msvcrt.getwch()[:0] if key in "\x00\xe0" else key

        yield read

else:
    import select
    import termios
    import tty

    @contextmanager
    def keyboard() -> Iterator[ReadKey]:
        descriptor = sys.stdin.fileno()
        before = termios.tcgetattr(descriptor)
        tty.setcbreak(descriptor, termios.TCSANOW)
        # Asks the terminal to bracket pasted text, which would otherwise label a row for each p and f in it.
        print("\x1b[?2004h", end="", flush=True)
        try:
            yield lambda: _key(descriptor)
        finally:
            with suppress(OSError, termios.error):  # The terminal may have been closed.
                termios.tcsetattr(descriptor, termios.TCSAFLUSH, before)
                print("\x1b[?2004l", end="", flush=True)

    def _key(descriptor: int) -> str:
        key = _character(descriptor)
        if key != ESCAPE or not select.select([descriptor], [], [], 0.05)[0]:
            return key
        # The last letter of a sequence is not a key press: End sends ESC [ F, and F1 sends ESC O P.
        sequence = _character(descriptor)
        if sequence in "[O":
            sequence += _character(descriptor)
            while " " <= sequence[-1] < "@":
                sequence += _character(descriptor)
        if sequence != "[200~":
            return ""
        pasted = ""
        while not pasted.endswith(("\x1b[201~", END_OF_INPUT)):
            pasted += _character(descriptor)
        return PASTE + pasted.removesuffix("\x1b[201~")

    def _character(descriptor: int) -> str:
        decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("replace")
        with suppress(OSError):
            while byte := os.read(descriptor, 1):
                if character := decoder.decode(byte):
                    return character
        return END_OF_INPUT
