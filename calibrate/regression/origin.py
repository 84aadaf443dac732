"""Where two runs came from, which says where their labels go and how to review them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from calibrate.display import shell_line
from calibrate.files import shown
from calibrate.tolerances import Tolerances
from calibrate.tolerances.approved import review_file
from calibrate.tolerances.gate_settings import GateSettings

_IN_PYTHON = "comparison.review(ask)"


class Origin(NamedTuple):
    #: The files of the runs that have one, the old run's first.
    files: tuple[Path, ...] = ()
    #: The old run's file, if the new run may be recorded in its place.
    baseline: Path | None = None
    how_to_review: str = _IN_PYTHON

    @property
    def labels(self) -> Path | None:
        return review_file(self.files[-1]) if self.files else None

    @classmethod
    def of_files(
        cls,
        tolerances: Tolerances,
        settings: GateSettings,
        old: Path,
        new: Path,
        reading: Mapping[str, Any] | None = None,
    ) -> "Origin":
        """``reading`` has the keywords that the files were read with."""
        flags = [part for flag in _flags(settings, reading or {}) for part in flag]
        return cls((old, new), None, _command(tolerances, shown(old), shown(new), *flags))

    @classmethod
    def of_baseline(cls, tolerances: Tolerances, path: Path, how_to_review: str | None = None) -> "Origin":
        return cls((path,), path, how_to_review or _command(tolerances, shown(path)))


def _flags(settings: GateSettings, reading: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    given = settings.keywords()
    yield from ((f"--{name}", str(given[name])) for name in ("alpha", "margin") if name in given)
    # An ignored text may be part of the rows.
    yield from (("--ignore", text if settings.text else "TEXT") for text in settings.ignore)
    yield from (("--map", f"{field}={column}") for field, column in reading.get("map", {}).items())
    for label in ("pass", "fail"):
        yield from ((f"--{label}-label", value) for value in reading.get(f"{label}_label", ()))
    if reading.get("encoding"):
        yield "--encoding", reading["encoding"]


def _command(tolerances: Tolerances, *arguments: str) -> str:
    file = shown(tolerances.path) if tolerances.path else "TOLERANCES"
    command = shell_line(["calibrate", "review", file, *arguments])
    return command if tolerances.path else f"{command} (with a file from tolerances.save)"
