"""A fit to do: its golden set, options and file to write, from a file or from the project."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from calibrate.display import shell_line
from calibrate.errors import CalibrateError, InputError
from calibrate.files import shown
from calibrate.fitting.kept import Options, kept_options
from calibrate.fitting.refit import is_fit_file, is_fit_of, out_of_date
from calibrate.fitting.suite import Suite, as_check, load_suite
from calibrate.goldens import Row
from calibrate.importers.read import GoldenSet, read_goldens
from calibrate.project import FILE, OUTPUT, SUITE_KEYS, Entry, Project, suite_named
from calibrate.tolerances import Tolerances
from calibrate.tolerances.loading import read_tolerances

_NO_OPTIONS = Options()


class _Unkept(InputError):
    def __init__(self, error: CalibrateError) -> None:
        super().__init__(
            f"{error}\nSo the last fit's options cannot be kept. To fit without them, give --fresh."
        )


@dataclass(frozen=True)
class Job:
    goldens: Path
    suite: Suite
    reading: dict[str, Any]
    tolerances: Path
    #: What it keeps of the last fit's options, as flags.
    kept: str = ""
    #: Why the last fit's options cannot be kept. It stops this fit, but not a look at the other suites.
    obstacle: InputError | None = None
    #: The baseline whose answers may serve as references.
    baseline: Path | None = None

    @classmethod
    def of_entry(
        cls, entry: Entry, given: Options = _NO_OPTIONS, *, out: Path | None = None, fresh: bool = False
    ) -> "Job":
        config = load_suite(entry.config, f"{FILE}, [suites.{entry.name}]", also=SUITE_KEYS).with_origin(
            None, entry.reading
        )
        path = (
            out / entry.tolerances.name
            if out
            else Path(shown(entry.tolerances.parent), entry.tolerances.name)
        )
        goldens = Path(shown(entry.goldens))
        try:
            suite, reading, kept = resumed(None if fresh else last_fit(path, entry.goldens), config, given)
        except _Unkept as error:
            return cls(goldens, *given.over(config, entry.reading), path, obstacle=error)
        return cls(goldens, suite, reading, path, kept, baseline=entry.baseline)

    @classmethod
    def named(
        cls,
        target: Path,
        config: Path | None = None,
        given: Options = _NO_OPTIONS,
        *,
        out: Path | None = None,
        fresh: bool = False,
    ) -> "Job":
        """A suite's name, a fit to repeat, or a golden set. A suite's own set is fitted as that suite."""
        is_fit, tags = target.suffix.lower() == ".toml", given.keys.get("tags") or []
        entry = suite_named(target, Path.cwd())
        if (entry or is_fit) and config:
            raise InputError(f"{target} has its own options, so it takes no --config. Name its golden set.")
        if not entry and not tags and not (is_fit and out) and (config is None or config.name == FILE):
            project = Project.find(config.parent if config else Path.cwd())
            entry = project.owner_of(target) if project else None
        if entry:
            return cls.of_entry(entry, given, out=out, fresh=fresh)
        old: Tolerances | None
        if is_fit:
            old = read_tolerances(target)
            if old.goldens is None:
                raise InputError(f"{target} names no golden set. Give fit one, and this file as --config.")
            goldens, path = Path(shown(old.goldens)), out / "tolerances.toml" if out else target
        else:
            goldens, path = target, (out or _folder(target, tags)) / "tolerances.toml"
            old = None if fresh else last_fit(path, goldens)
        suite, reading, kept = resumed(None if fresh else old, load_suite(config), given)
        return cls(goldens, suite, reading, path, kept, baseline=old.baseline if old else None)

    def read(self) -> GoldenSet:
        """The rows to fit."""
        if self.obstacle:
            raise self.obstacle
        return read_goldens(self.goldens, **self.reading)

    def out_of_date(self) -> list[str]:
        return out_of_date(self.tolerances, self.goldens, self.suite, self.reading)


def last_fit(path: Path, goldens: Path | None, rows: Sequence[Row] = ()) -> Tolerances | None:
    """The fit at ``path``, if it is of this golden set, or of one that is gone and so may have been moved."""
    if not is_fit_file(path):
        return None
    try:
        old = read_tolerances(path)
    except CalibrateError as error:
        raise _Unkept(error) from None
    was_moved = goldens and old.goldens and not old.goldens.exists()
    return old if was_moved or is_fit_of(old, goldens, rows) else None


def resumed(old: Tolerances | None, config: Suite, given: Options) -> tuple[Suite, dict[str, Any], str]:
    """The config, under what ``old`` was told, under the given options; and what was kept, as flags."""
    kept, words = _NO_OPTIONS, []
    if old and not config.origin and config == Suite() and old.config and old.config.is_file():
        config = load_suite(shown(old.config))
        words.append(shell_line(["--config", shown(old.config)]))
    checked = replace(given, checks=[as_check(check) for check in given.checks])
    try:
        kept = kept_options(old, config, checked) if old else kept
        suite, reading = kept.over(config, config.origin.reading if config.origin else {})
    except CalibrateError as error:
        raise _Unkept(error) from None
    return *checked.over(suite, reading), " ".join([*words, str(kept)]).strip()


def file_name(name: str) -> str:
    return "".join(character if character.isalnum() else "-" for character in name)


def _folder(goldens: Path, tags: list[str]) -> Path:
    """Named after the set, and after the folders that it is in while another set's fit has that name."""
    words, parents = [goldens.stem, *map(file_name, tags)], list(goldens.resolve().parent.parts[1:])
    while _is_anothers(folder := Path(OUTPUT, "-".join(words)), goldens) and parents:
        words.insert(0, file_name(parents.pop()))
    return folder


def _is_anothers(folder: Path, goldens: Path) -> bool:
    try:
        theirs = read_tolerances(folder).goldens
    except CalibrateError:
        return False
    return theirs is not None and theirs.exists() and theirs != goldens.resolve()
