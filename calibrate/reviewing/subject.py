"""Which runs a command line asks to review, and by which rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibrate.errors import InputError
from calibrate.files import shown
from calibrate.project import Entry, Project, suite_named, tolerances_path
from calibrate.settings import checked
from calibrate.suites.preparing import tolerances_of
from calibrate.tolerances import Tolerances, load_tolerances
from calibrate.tolerances.gate_settings import GateSettings

_FORMS = "Name a suite, or give TOLERANCES BASELINE, or TOLERANCES OLD NEW"


@dataclass(frozen=True)
class Subject:
    tolerances: Path
    #: A baseline alone, or the old run's file and the new one's.
    runs: tuple[Path, ...]
    #: The folder to work in. A suite's functions are found from its project's.
    folder: Path
    #: Set when a suite's own baseline is reviewed.
    suite: Entry | None = None

    @classmethod
    def named(cls, arguments: Sequence[Path], start: Path) -> "Subject":
        if len(arguments) > 3:
            raise InputError(f"a review is of two runs, and {len(arguments) - 1} are named.\n{_FORMS}.")
        if len(arguments) > 1:
            return cls(tolerances_path(arguments[0]), tuple(arguments[1:]), start)
        entry = suite_named(arguments[0], start) if arguments else _only_suite(start)
        if entry is None:
            raise InputError(f"{arguments[0]} is not the name of a suite.\n{_FORMS}.")
        if not entry.baseline.exists():
            raise InputError(
                f"the suite {entry.name} has no baseline at {shown(entry.baseline)}, so there is nothing "
                f"to review.\nRecord one with `calibrate run {entry.name}`, or name the files: "
                "calibrate review TOLERANCES OLD NEW"
            )
        return cls(entry.tolerances, (entry.baseline,), entry.root, entry)

    @property
    def has_baseline(self) -> bool:
        return len(self.runs) == 1

    @property
    def metrics(self) -> dict[str, Any]:
        """The ``metrics`` tables of the suite that these tolerances belong to, if any."""
        project = None if self.suite else Project.find(self.folder)
        entry = project.owner_of(self.tolerances) if project else self.suite
        tables = checked("metrics", entry.config.get("metrics", {}), dict) if entry else {}
        return {name: checked(name, table, dict) for name, table in tables.items()}

    def load_tolerances(self) -> Tolerances:
        tolerances = tolerances_of(self.suite) if self.suite else load_tolerances(self.tolerances)
        tolerances.require_fresh()
        return tolerances

    def settings(self, **flags: Any) -> GateSettings:
        """The suite's, under the flags that were given."""
        given = {name: value for name, value in flags.items() if value is not None}
        if self.suite:
            # A suite that has no golden set yet gets its first rows from the review.
            given = self.suite.settings().keywords() | {"goldens": self.suite.goldens} | given
        return GateSettings(**given)


def _only_suite(start: Path) -> Entry:
    suites = Project.require(start, _FORMS).suites
    if len(suites) > 1:
        raise InputError(f"the project has several suites. Name the one to review: {', '.join(suites)}.")
    return next(iter(suites.values()))
