"""What the function's answers may depend on, as far as this machine shows. Saved calls need it unchanged.

That is every file of the project, every environment variable, and whatever else the function is seen to
read. Only calibrate's own files are left out, and those that the function writes for itself, such as a log.
"""

import os
import re
import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from calibrate.files import shown
from calibrate.project import FILE, OUTPUT, Project
from calibrate.regression.history.log import anchor_file, history_file
from calibrate.runs.surroundings import MOST_FILES, VARIABLE, files_under, state_of, variables
from calibrate.tolerances.approved import review_file

#: By a file's path or a variable's name, its state. ``None`` is for a file that is free to change.
States = Mapping[str, str | None]

_watching: list["Dependencies"] = []


class Dependencies:
    """Make it before the function is imported, which may set variables. ``reports`` are the run's files."""

    def __init__(self, project: Project, reports: Collection[Path] = ()) -> None:
        self._root, self._ours = project.root.resolve(), _calibrates_own(project)
        self._variables, self._files = variables(), files_under(self._root, self._ours)
        self._modules = set(sys.modules)
        self._seen: dict[str, str | None] = dict.fromkeys(map(os.path.realpath, reports))
        self._seen |= dict.fromkeys(filter(_is_printed_to, self._files or ()))

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        _watching.append(self)
        try:
            yield
        finally:
            _watching.remove(self)

    def at_the_start(self) -> States:
        return self._variables | (self._files or {})

    def seen(self) -> States:
        """What the function has read and written so far."""
        for name in set(sys.modules) - self._modules:
            self._modules.add(name)
            if isinstance(file := getattr(sys.modules.get(name), "__dict__", {}).get("__file__"), str):
                self._reads(os.path.realpath(file))
        return self._seen.copy()

    def why_outdated(self, earlier: States) -> str | None:
        """What keeps the calls that were made in an earlier state from being used, as a clause."""
        if self._files is None:
            return f"the project has over {MOST_FILES:,} files, too many to check for changes"
        now = self.at_the_start()
        for name in {**earlier, **now}:
            before = earlier.get(name, "")
            if name.startswith(VARIABLE):
                if before != now.get(name, ""):
                    return f"{name} has changed"
            elif None not in (before, self._seen.get(name, "")) and before != (
                now.get(name) or state_of(name)
            ):
                return f"{shown(Path(name))} has changed"
        return None

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        path = os.path.realpath(os.fsdecode(arguments[0]))
        if event == "open":
            self._opens(path, flags=arguments[2])
        elif event == "sqlite3.connect":
            path = os.path.realpath(re.sub(r"^file:|\?.*", "", os.fsdecode(arguments[0])))
            self._reads(path)
            self._reads(f"{path}-wal")
        elif not Path(path).is_relative_to(self._root) and arguments[0] not in sys.path:
            self._reads(path)

    def _opens(self, path: str, flags: int) -> None:
        """A file is the function's own if it appends to it, or writes it afresh before it reads it."""
        if flags & os.O_APPEND:
            self._seen[path] = None
        elif flags & (os.O_TRUNC | os.O_EXCL):
            self._seen.setdefault(path, None)
        elif not Path(path).is_dir():
            self._reads(path)

    def _reads(self, path: str) -> None:
        if path not in self._seen and _is_the_users(path):
            self._seen[path] = ""  # Looking at a folder is itself heard of.
            self._seen[path] = (self._files or {}).get(path) or state_of(path)


def _calibrates_own(project: Project) -> list[Path]:
    """An edited input is called again by itself, and no key of a suite but its function changes a reply."""
    paths = [project.root / FILE, project.root / OUTPUT]
    for entry in project.suites.values():
        paths += [entry.goldens, entry.inputs or entry.goldens, entry.baseline]
        paths += [beside(entry.baseline) for beside in (review_file, history_file, anchor_file)]
        paths.append(entry.baseline.with_name(".gitattributes"))
    return paths


def _is_printed_to(path: str) -> bool:
    """As by ``calibrate run > result.txt``."""
    with suppress(OSError):
        status = Path(path).stat()
        return any(os.path.samestat(status, os.fstat(stream)) for stream in (1, 2))
    return False


@cache
def _listen() -> None:
    """Python cannot take an audit hook away again, so there is one, which is idle unless someone watches."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
            for dependencies in _watching:
                with suppress(OSError, TypeError, ValueError):
                    dependencies._hear(event, arguments)

    _installed()
    sys.addaudithook(hook)


@cache
def _installed() -> tuple[str, ...]:
    folders = (sysconfig.get_path("stdlib"), Path(__file__).parents[1], "/proc", "/sys", "/dev")
    return tuple(f"{os.path.realpath(folder)}{os.sep}" for folder in folders)


def _is_the_users(path: str) -> bool:
    is_installed = f"{path}{os.sep}".startswith(_installed())
    return not is_installed and not re.search(r"(?:site|dist)-packages|__pycache__", path)
