"""The names of a fit's figure files, and the mark that tells them from the user's."""

import re
from collections.abc import Iterable

#: In every figure's metadata, so that a refit can tell its own files from the user's.
MARK = "Drawn by calibrate fit"


def is_our_figure(content: bytes) -> bool:
    return MARK.encode() in content


def file_stems(names: Iterable[str]) -> list[str]:
    """Names that any file system takes, and that differ even where letter case does not count."""
    stems: dict[str, str] = {}
    for name in names:
        stem = base = re.sub(r"[^\w-]+", "_", name)[:50].strip("_") or "metric"
        suffix = 1
        while stem.casefold() in stems:
            suffix += 1
            stem = f"{base}_{suffix}"
        stems[stem.casefold()] = stem
    return list(stems.values())
