"""Where two runs came from, which says where their labels go and how to review them."""

import shlex
from pathlib import Path
from typing import NamedTuple

from calibrate.files import shown
from calibrate.regression.labels import review_file
from calibrate.tolerances import Tolerances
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
    def of_files(cls, tolerances: Tolerances, settings: GateSettings, old: Path, new: Path) -> "Origin":
        given = settings.keywords()
        flags = [part for name in ("alpha", "margin") if name in given for part in (f"--{name}", given[name])]
        # An ignored text may be part of the rows.
        flags += [
            part for text in settings.ignore for part in ("--ignore", text if settings.text else "TEXT")
        ]
        return cls((old, new), None, _command(tolerances, shown(old), shown(new), *map(str, flags)))

    @classmethod
    def of_baseline(cls, tolerances: Tolerances, path: Path, how_to_review: str | None = None) -> "Origin":
        return cls((path,), path, how_to_review or _command(tolerances, shown(path)))


def _command(tolerances: Tolerances, *arguments: str) -> str:
    file = shown(tolerances.path) if tolerances.path else "TOLERANCES"
    command = shlex.join(["calibrate", "review", file, *arguments])
    return command if tolerances.path else f"{command} (with a file from tolerances.save)"
