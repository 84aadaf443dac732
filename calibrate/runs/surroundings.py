"""The files of a project and the environment variables, each with a state that changes when it does."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from calibrate.goldens.credential_names import is_credential
from calibrate.models import cache
from calibrate.stamps import checksum

#: What a variable's name starts with, among the paths of files.
VARIABLE = "$"
MOST_FILES = 50_000

#: Variables that differ from one terminal or launch to the next, and that choose no answer.
_OF_THE_SESSION = re.compile(
    r"_.*|(OLD)?PWD|SHLVL|PS\d|PROMPT_COMMAND|COLUMNS|LINES|DISPLAY|WINDOW(ID)?|STY|GPG_TTY|INIT_CWD"
    r"|(NO|FORCE)_COLOR|COLORTERM|SECURITYSESSIONID|CALIBRATE_UPDATE|TERM|TERM_(SESSION_ID|PROGRAM.*)|TMUX"
    r"|(SSH|TMUX|XDG|DBUS|GNOME|KONSOLE|ITERM|KITTY|WEZTERM|ALACRITTY|WT|VSCODE|STARSHIP|ATUIN|npm)_.*"
    r"|(VITEST|PYTEST_XDIST)_.*|TRANSFORMERS_VERBOSITY|HF_HUB_DISABLE_TELEMETRY"
)
#: Folders and files that tools write as they run. A folder with one of the markers is one too.
_OF_TOOLS = re.compile(
    r"__pycache__|node_modules|htmlcov|\.(git|hg|svn|jj|calibrate|idea|vscode|tox|nox|hypothesis|DS_Store)"
    r"|\.coverage.*|(coverage|.*junit.*)\.xml|nohup\.out|.*(\.log|\.sw[op]|-shm|~)"
)
_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


def variables() -> dict[str, str]:
    """A hash of each. Another key gives the same answers, so not even a credential's hash is taken."""
    states = {}
    for name, value in os.environ.items():
        if name == "PYTEST_CURRENT_TEST":  # A test's fixtures may change the function. Its phase does not.
            value = value.rpartition(" ")[0]
        if not _OF_THE_SESSION.fullmatch(name) and not is_credential(name, value):
            states[f"{VARIABLE}{name}"] = checksum(value)
    return states


def files_under(root: Path, but: Collection[Path] = ()) -> dict[str, str] | None:
    """By its real path, the state of each file that no tool wrote. ``None`` if there are too many."""
    left_out = {os.path.realpath(path) for path in (*but, cache.location())}
    states: dict[str, str] = {}
    for folder, folders, files in os.walk(root.resolve()):
        paths = {name: f"{folder}{os.sep}{name}" for name in (*folders, *files)}
        wanted = {name for name in paths if paths[name] not in left_out and not _OF_TOOLS.fullmatch(name)}
        folders[:] = [name for name in folders if name in wanted and not _is_marked(paths[name])]
        states |= {
            paths[name]: state for name in files if name in wanted and (state := state_of(paths[name]))
        }
        if len(states) > MOST_FILES:
            return None
    return states


def state_of(path: str) -> str:
    """A file's size and time, or a hash of a folder's names. It is empty if nothing is there."""
    with suppress(OSError):
        if (file := Path(path)).is_dir():
            names = sorted(each.name for each in file.iterdir() if not _OF_TOOLS.fullmatch(each.name))
            return checksum(repr(names))
        status = file.stat()
        # SQLite makes an empty write-ahead log for a reader.
        return (
            "" if path.endswith("-wal") and not status.st_size else f"{status.st_size} {status.st_mtime_ns}"
        )
    return ""


def _is_marked(folder: str) -> bool:
    return any(os.path.lexists(f"{folder}{os.sep}{name}") for name in _MARKERS)
