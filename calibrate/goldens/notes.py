"""Changing a note or tags that someone else may have changed meanwhile.

A row has one note. A line that a named labeller wrote is signed, as in ``ana: too curt``.
"""

import re
from collections import Counter
from collections.abc import Sequence


def merged_note(current: str | None, seen: str | None, written: str | None) -> str | None:
    """The note, after someone who saw ``seen`` wrote ``written``. Lines that they did not see stay."""
    return "\n".join(merged(lines(current), lines(seen), lines(written))).strip() or None


def signed_note(current: str | None, seen: str, written: str, author: str, *, blind: bool) -> str | None:
    """``merged_note``, with the new lines signed. A ``blind`` author saw only their ``own_note``."""
    signature = _signature(author)
    kept = set() if blind else set(lines(current)) & set(lines(seen))

    def stored(text: str) -> str:
        return "\n".join(
            line if line in kept or line.startswith(signature) else signature + line
            for line in lines(text)
            if line in kept or line.strip()
        )

    return merged_note(current, stored(seen), stored(written))


def own_note(note: str | None, author: str) -> str:
    """The lines that ``author`` signed, without the signature."""
    signature = _signature(author)
    return "\n".join(line.removeprefix(signature) for line in lines(note) if line.startswith(signature))


def signers(note: str | None) -> set[str]:
    """The names that may have signed a line: one or two words before a colon."""
    return set(re.findall(r"(?m)^(\S+(?: \S+)??): ", note or ""))


def lines(note: str | None) -> list[str]:
    text = (note or "").strip().replace("\r\n", "\n")
    return text.split("\n") if text else []


def _signature(author: str) -> str:
    return f"{' '.join(author.split())}: "


def merged(current: Sequence[str], seen: Sequence[str], written: Sequence[str]) -> list[str]:
    """``current``, less what the writer removed from ``seen``, and with what they added."""
    if list(current) == list(seen):
        return list(written)
    removed, added = Counter(seen) - Counter(written), Counter(written) - Counter(seen)
    return _less(current, removed) + _less(written, Counter(written) - added)


def _less(items: Sequence[str], unwanted: Counter[str]) -> list[str]:
    kept = []
    for item in items:
        unwanted[item] -= 1
        if unwanted[item] < 0:
            kept.append(item)
    return kept
