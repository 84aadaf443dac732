"""What the function's answers depend on, as far as this machine shows. Saved calls need it unchanged."""

import os
import re
import sys
import sysconfig
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from calibrate.files import checksum, shown
from calibrate.goldens.credential_names import is_credential

_VARIABLE = "$"
_NAME_IN_CODE = re.compile(r"""["'](\w+)["']""")
#: Variables that a library may read for the function, so that the user's code never names them.
_STEERS_A_MODEL = re.compile("MODEL|PROMPT_|SYSTEM_PROMPT|TEMPERATURE|BASE_URL|API_BASE|ENDPOINT|DEPLOYMENT")
_OF_THE_SHELL = ("_", "PWD", "OLDPWD", "SHLVL", "PROMPT_COMMAND", "COLUMNS", "LINES")
_NOT_THE_PROJECTS = ("__pycache__", "node_modules")
_MOST_FILES = 20_000

_watching: list["Dependencies"] = []


class Dependencies:
    """The user's modules and files that are read while watching, and the variables that they name."""

    def __init__(self) -> None:
        # Importing the function may set variables, as from a .env file.
        self._environment = {k: v for k, v in os.environ.items() if k not in _OF_THE_SHELL}
        self._modules = set(sys.modules)
        self._read: dict[str, str] = {}
        self._written: set[str] = set()
        self._variables = set(filter(_STEERS_A_MODEL.search, self._environment))

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        _watching.append(self)
        try:
            yield
        finally:
            _watching.remove(self)

    def snapshot(self) -> dict[str, str]:
        """The state of each file, by its path, and of each variable. The function's own logs are left out."""
        for name in set(sys.modules) - self._modules:
            self._modules.add(name)
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if isinstance(file, str) and _is_the_users(file):
                self._read.setdefault(file, _file_state(file))
                with suppress(OSError):
                    self._variables.update(_NAME_IN_CODE.findall(Path(file).read_text("utf-8", "replace")))
        files = {path: state for path, state in self._read.copy().items() if path not in self._written}
        names = (name for name in self._variables if name.isupper() or name in self._environment)
        return files | {f"{_VARIABLE}{name}": self._variable_state(name) for name in names}

    def first_change(self, snapshot: Mapping[str, str]) -> str | None:
        """The name of a file or a variable that is no longer as an earlier snapshot has it."""
        for name in filter(_STEERS_A_MODEL.search, self._environment):
            if f"{_VARIABLE}{name}" not in snapshot:
                return f"{_VARIABLE}{name}"
        for name, state in snapshot.items():
            if name.startswith(_VARIABLE):
                if state != self._variable_state(name.removeprefix(_VARIABLE)):
                    return name
            elif state != _file_state(name):
                return shown(Path(name))
        return None

    def project_state(self, root: Path, but: Collection[Path]) -> str | None:
        """A hash of every variable, and of every file of the project. ``None`` if there are too many."""
        states = [(name, self._variable_state(name)) for name in self._environment]
        for folder, folders, files in os.walk(root):
            inside = [Path(folder, name) for name in folders if not name.startswith(".")]
            is_wanted = (path for path in inside if path not in but and path.name not in _NOT_THE_PROJECTS)
            folders[:] = [path.name for path in is_wanted if not (path / "pyvenv.cfg").exists()]
            paths = (Path(folder, name) for name in files)
            states += [(str(path), _file_state(str(path))) for path in paths if path not in but]
            if len(states) > _MOST_FILES:
                return None
        return checksum(repr(sorted(states)))

    def _variable_state(self, name: str) -> str:
        """Another key gives the same answers, and not even its hash is stored."""
        value = self._environment.get(name)
        return "" if value is None or is_credential(name, value) else checksum(value)

    def _opened(self, file: object, flags: int) -> None:
        if isinstance(file, str | os.PathLike) and _is_the_users(path := os.path.abspath(file)):  # noqa: PTH100
            if flags & (os.O_WRONLY | os.O_RDWR):
                self._written.add(path)
            elif path not in self._read and not os.path.isdir(path):  # noqa: PTH112
                self._read[path] = _file_state(path)


@cache
def _listen() -> None:
    """Python cannot take an audit hook away again, so there is one, which is idle unless someone watches."""

    def hook(event: str, arguments: tuple[object, ...]) -> None:
        if event == "open":
            for dependencies in _watching:
                with suppress(OSError, TypeError, ValueError):
                    dependencies._opened(arguments[0], arguments[2])  # type: ignore[arg-type]

    _installed()
    sys.addaudithook(hook)


@cache
def _installed() -> tuple[str, ...]:
    folders = (sysconfig.get_path("stdlib"), str(Path(__file__).parents[1]), "/proc", "/sys", "/dev")
    return tuple(f"{folder}{os.sep}" for folder in folders)


def _is_the_users(path: str) -> bool:
    return not path.startswith(_installed()) and not re.search(r"(?:site|dist)-packages|__pycache__", path)


def _file_state(path: str) -> str:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}"
