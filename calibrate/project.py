"""``calibrate.toml``: a project's suites, and where their files live."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from calibrate.display import shell_line
from calibrate.errors import InputError, nearest
from calibrate.files import shown
from calibrate.settings import checked
from calibrate.tolerances.gate_settings import GateSettings
from calibrate.tolerances.storage.evidence import READING
from calibrate.tolerances.storage.toml_ import place, read_toml

FILE = "calibrate.toml"
OUTPUT = "calibration"
MOST_JOBS = 256

# The keys that are keywords of `GateSettings`.
_GATE_KEYS = ("margin", "ignore", "min_pass_rate", "budgets")
#: The keys that a suite has besides those of a config file.
SUITE_KEYS = (
    "function",
    "inputs",
    "goldens",
    "baseline",
    "jobs",
    "samples",
    "timeout",
    *_GATE_KEYS,
    *READING,
)
_FOLDER_NAME = re.compile(r"\w[\w.-]{0,99}")


@dataclass(frozen=True)
class Entry:
    """One ``[suites.NAME]`` table."""

    name: str
    #: The project's folder, from which the user's functions are found.
    root: Path
    goldens: Path
    tolerances: Path
    baseline: Path
    #: The user's ``module:function``, which ``calibrate run`` and an exported test call.
    function: str | None
    #: What the function is called on. ``None`` means the golden set's inputs.
    inputs: Path | None
    #: Calls to make at once, outputs to get for each input, and seconds to wait for one. ``None`` is unset.
    jobs: int | None
    samples: int | None
    timeout: float | None
    #: The keywords of ``GateSettings``.
    gate: dict[str, Any]
    #: The keywords of ``read_goldens``.
    reading: dict[str, Any]
    #: The keys of a config file.
    config: dict[str, Any]

    @property
    def awaits_labels(self) -> bool:
        """Whether the suite began with a function and inputs, and has nothing to fit yet."""
        return bool(self.function and self.inputs) and not (self.goldens.exists() or self.tolerances.exists())

    def settings(self) -> GateSettings:
        """What the suite says of comparing two runs."""
        return GateSettings(**self.gate, goldens=self.goldens if self.goldens.exists() else None)


@dataclass(frozen=True)
class Project:
    root: Path
    suites: dict[str, Entry]

    @classmethod
    def find(cls, start: Path) -> "Project | None":
        """The nearest project in or above a folder. A ``calibrate.toml`` with no suites is only a config."""
        for root in (start.absolute(), *start.absolute().parents):
            if (root / FILE).is_file() and "suites" in (document := read_toml(root / FILE)):
                with place(root / FILE):
                    return cls(root, _entries(root, document))
        return None

    @classmethod
    def require(cls, start: Path, otherwise: str) -> "Project":
        if (project := cls.find(start)) is None:
            raise InputError(
                f"no file is named, and no {FILE} with [suites] is in or above this folder.\n"
                f"{otherwise}, or start a project with `calibrate init`."
            )
        return project

    def named(self, name: str) -> Entry:
        if name not in self.suites:
            raise InputError(
                f'there is no file or suite "{name}".{nearest(name, self.suites)} '
                f"The suites of {self.root / FILE} are: {', '.join(self.suites)}."
            )
        return self.suites[name]

    def owner_of(self, path: Path) -> Entry | None:
        """The one suite that has this golden set or tolerances file."""
        resolved = path.resolve()
        found = [e for e in self.suites.values() if resolved in (e.goldens.resolve(), e.tolerances.resolve())]
        return found[0] if len(found) == 1 else None


def suite_named(name: str | Path, start: Path) -> Entry | None:
    """The suite that a bare word stands for, in a project where no file has that name."""
    is_word = re.fullmatch(r"[\w.-]+", str(name)) and not (start / name).is_file()
    project = Project.find(start) if is_word else None
    if project is None or (
        (Path(name).suffix or (start / name).exists()) and str(name) not in project.suites
    ):
        return None
    return project.named(str(name))


def tolerances_path(name: str | Path, start: Path | None = None) -> Path:
    """The file of the suite with that name, or else the name as a path from ``start``."""
    entry = suite_named(name, start or Path.cwd())
    if entry and entry.awaits_labels:
        raise InputError(f"the suite {entry.name} has no fit yet.\n{how_to_label(entry)}")
    if entry and not entry.tolerances.is_file():
        raise InputError(f"the suite {entry.name} has no fit yet. Run `calibrate fit {entry.name}`.")
    return entry.tolerances if entry else Path(start or "", name)


def how_to_label(entry: Entry) -> str:
    """The commands that give a suite with a function and inputs its golden set."""
    goldens, inputs = shown(entry.goldens), shown(entry.inputs or entry.goldens)
    collect = ["calibrate", "collect", str(entry.function), inputs, "--out", goldens]
    return f"To get outputs and label them: {shell_line(collect)} && calibrate label {entry.name}"


def _entries(root: Path, document: Mapping[str, Any]) -> dict[str, Entry]:
    shared = {key: value for key, value in document.items() if key != "suites"}
    entries: dict[str, Entry] = {}
    for name, table in checked("suites", document["suites"], dict).items():
        with place(f"[suites.{name}]"):
            if not _FOLDER_NAME.fullmatch(name) or name.casefold() in map(str.casefold, entries):
                raise InputError("a suite names a folder. Give it its own name, of letters, digits and -.")
            table = shared | checked(name, table, dict) | _all_checks(shared, table)
            entries[name] = _entry(root, name, table)
    if not entries:
        raise InputError('[suites] is empty. Add one, such as [suites.support] with goldens = "FILE".')
    owners: dict[Path, str] = {}
    for name, entry in entries.items():
        if (owner := owners.setdefault(entry.baseline, name)) != name:
            raise InputError(f"the suites {owner} and {name} have one baseline. Give each a file of its own.")
    return entries


def _all_checks(shared: Mapping[str, Any], suite: Mapping[str, Any]) -> dict[str, Any]:
    """A suite's checks add to the project's, where any other key replaces the default."""
    if "checks" not in shared or "checks" not in suite:
        return {}
    first, second = (
        checked("checks", table["checks"], tuple[dict[str, Any], ...]) for table in (shared, suite)
    )
    return {"checks": [*first, *(check for check in second if check not in first)]}


def _entry(root: Path, name: str, table: dict[str, Any]) -> Entry:
    function = checked("function", table.pop("function", None), str | None)
    goldens, inputs, baseline = (_path(root, table, key) for key in ("goldens", "inputs", "baseline"))
    if not goldens and not (function and inputs):
        raise InputError(
            f'"goldens" is missing. Name the golden set, such as goldens = "goldens/{name}.jsonl", '
            'or give both "function" and "inputs".'
        )
    jobs, samples = _positive(table, "jobs", int, MOST_JOBS), _positive(table, "samples", int)
    timeout = _positive(table, "timeout", float)
    gate = {key: table.pop(key) for key in _GATE_KEYS if key in table}
    GateSettings(**gate)
    reading = {key: checked(key, table.pop(key), kind) for key, kind in READING.items() if key in table}
    return Entry(
        name=name,
        root=root,
        goldens=goldens or root / "goldens" / f"{name}.jsonl",
        tolerances=root / OUTPUT / name / "tolerances.toml",
        baseline=baseline or root / OUTPUT / name / "baseline.jsonl",
        function=function,
        inputs=inputs,
        jobs=jobs,
        samples=samples,
        timeout=timeout,
        gate=gate,
        reading=reading,
        config=table,
    )


def _path(root: Path, table: dict[str, Any], key: str) -> Path | None:
    """Take a key out of the table, as a path from the project's folder."""
    if key not in table:
        return None
    if "\0" in (text := checked(key, table.pop(key), str)) or not text.strip():
        raise InputError(f'"{key}" is not a path. Mend it.')
    return root / text


def _positive(table: dict[str, Any], key: str, kind: type, most: float = math.inf) -> Any:
    """Take a key out of the table, as a number above 0, or ``None``."""
    if key not in table:
        return None
    if not 0 < (value := checked(key, table.pop(key), kind)) <= most:
        limit = f", and at most {most}" if math.isfinite(most) else ""
        raise InputError(f'"{key}" is {value}. Give a number above 0{limit}.')
    return value
