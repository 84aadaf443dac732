"""Writing files whole or not at all, and naming their paths."""

import os
import re
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from calibrate.errors import InputError, nearest

_DRAFT = re.compile(r"\.(?P<target>.+)\.[0-9a-f]{8}\.tmp")

#: A file too large for memory comes as chunks.
Content = str | bytes | Iterable[bytes]


def write_atomic(path: Path, content: Content, *, like: Iterable[Path | None] = ()) -> None:
    """Replace ``path`` so that a crash or a full disk leaves either the old file or the new."""
    write_together({path: content}, like=like)


def write_if_changed(path: Path, content: str | bytes, *, like: Iterable[Path | None] = ()) -> None:
    """``write_atomic``, unless the file holds just that. Its date then stays, for tools that watch it."""
    write_together({path: content}, like=like, skip_unchanged=True)


def write_together(
    files: Mapping[Path, Content],
    *,
    like: Iterable[Path | None] = (),
    remove: Iterable[Path] = (),
    skip_unchanged: bool = False,
) -> None:
    """Write ``files`` and delete ``remove``, or change nothing. A read-only file is refused.

    ``like`` names the files that these were made from: whoever cannot read one of them cannot read these.
    Every file is drafted in full before the first is renamed into place, in the order given. An error or
    Ctrl-C among the renames undoes them; only a kill in that instant can leave some old and some new.
    """
    sources = [source.stat() for source in like if source and os.path.isfile(source)]  # noqa: PTH113
    targets = {path: Path(os.path.realpath(path)) for path in files}
    if len(set(targets.values())) < len(targets):
        raise InputError(f"{', '.join(map(str, files))} are not all different files. Give each its own path.")
    remove = list(remove)
    stale = [path for path in remove if path.is_file() and path.resolve() not in targets.values()]
    with ExitStack() as cleanup:
        folders = _prepare_folders([*targets.values(), *(p for p in remove if p.parent.is_dir())], cleanup)
        drafts: dict[Path, Path | None] = {}
        for path in stale:
            _require_writable(path)
            drafts[path] = None
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            with _explained(path):
                if not (skip_unchanged and _is_current(targets[path], data, sources)):
                    _require_writable(path)
                    drafts[targets[path]] = draft = _draft_path(targets[path], cleanup)
                    _write_draft(draft, data, targets[path], sources)
        _commit(drafts, cleanup)
        for folder in folders:
            with suppress(OSError):  # makes the renames survive a power cut, where the file system can
                os.fsync(folder)


def draft_targets(folder: Path) -> list[Path]:
    """The files of a folder that have a draft. Removing or writing one sweeps a draft that a kill left."""
    matches = (_DRAFT.fullmatch(path.name) for path in folder.glob(".*.tmp"))
    return [folder / match["target"] for match in matches if match]


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror or error}. Nothing was changed.\n"
            "Check the path, its permissions and the free space."
        ) from error


def _require_writable(path: Path) -> None:
    if not path.exists():
        return
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Give the path of a file to write.")
    if not path.stat().st_mode & 0o222:
        raise InputError(f"{path} is read-only. Nothing was changed.\nGive another path, or allow writing.")


def _is_current(target: Path, data: Content, sources: Sequence[os.stat_result]) -> bool:
    if not target.is_file() or target.read_bytes() != data:
        return False
    status = target.stat()
    return not status.st_mode & _forbidden_bits(sources, status.st_gid)


def _forbidden_bits(sources: Sequence[os.stat_result], group: int | None = None) -> int:
    """The permissions that a file of ``group`` must lack, to be no more readable than ``sources``."""
    bits = 0
    for source in sources:
        is_public = source.st_mode & stat.S_IROTH
        if not is_public:
            bits |= stat.S_IRWXO
        if not source.st_mode & stat.S_IRGRP or not (is_public or group in (None, source.st_gid)):
            bits |= stat.S_IRWXG
    return bits


def more_private(sources: Iterable[Path], than: Path) -> list[Path]:
    """The files among ``sources`` that someone who can read ``than`` may not read."""
    status = than.stat()
    readers = status.st_mode & (stat.S_IRGRP | stat.S_IROTH)
    files = filter(Path.is_file, sources)
    return [file for file in files if readers & _forbidden_bits([file.stat()], status.st_gid)]


def _draft_path(target: Path, cleanup: ExitStack) -> Path:
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    cleanup.callback(_discard, draft)
    return draft


def _discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _write_draft(
    draft: Path, data: bytes | Iterable[bytes], target: Path, sources: Sequence[os.stat_result]
) -> None:
    old_mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    first_mode = (old_mode or 0o666) & ~_forbidden_bits(sources)
    with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, first_mode)) as file:
        status = draft.stat()
        mode = (old_mode or stat.S_IMODE(status.st_mode)) & ~_forbidden_bits(sources, status.st_gid)
        if mode != stat.S_IMODE(status.st_mode):
            draft.chmod(mode)
        file.writelines([data] if isinstance(data, bytes) else data)
        file.flush()
        os.fsync(file.fileno())


def _commit(drafts: Mapping[Path, Path | None], cleanup: ExitStack) -> None:
    """Rename each draft onto its target, and delete the targets that have none. A failure undoes it all."""
    backups = {}
    for target in drafts:
        with _explained(target):
            if len(drafts) > 1 and target.exists():
                backups[target] = backup = _draft_path(target, cleanup)
                try:
                    backup.hardlink_to(target)
                except OSError:  # FAT and some network drives have no hard links
                    import shutil

                    backup.touch(0o600)
                    shutil.copy2(target, backup)
    with ExitStack() as undo:
        for target, draft in drafts.items():
            if len(drafts) > 1:
                undo.callback(_restore, target, backups.get(target))
            with _explained(target):
                if draft:
                    draft.replace(target)
                else:
                    target.unlink()
        undo.pop_all()


def _restore(target: Path, backup: Path | None) -> None:
    with suppress(OSError):
        if backup:
            backup.replace(target)
        else:
            target.unlink()


def _prepare_folders(targets: Sequence[Path], cleanup: ExitStack) -> list[int]:
    """Make the targets' folders and sweep them. Returns their descriptors; Windows cannot open a folder."""
    descriptors = []
    for folder, target in {target.parent: target for target in targets}.items():
        with _explained(target):
            for parent in reversed([folder, *folder.parents]):
                if not parent.exists():
                    parent.mkdir(exist_ok=True)
                    cleanup.callback(_discard_if_empty, parent)
        with suppress(OSError):
            descriptors.append(descriptor := os.open(folder, os.O_RDONLY | getattr(os, "O_DIRECTORY", 0)))
            cleanup.callback(os.close, descriptor)
            _sweep_and_lock(folder, descriptor, {each.name for each in targets if each.parent == folder})
    return descriptors


def _discard_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _sweep_and_lock(folder: Path, descriptor: int, names: set[str]) -> None:
    """Delete the drafts that killed writes of ``names`` left, and keep other writers from deleting ours.

    Every writer holds a shared lock on the folder. Whoever gets it exclusively knows that no draft is in use.
    """
    if sys.platform == "win32":
        return
    import fcntl

    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for name in os.listdir(descriptor):
            if (match := _DRAFT.fullmatch(name)) and match["target"] in names:
                _discard(folder / name)
    # A sweep is over in a moment. A lock that lasts is another program's, such as `flock . make`.
    for _ in range(200):
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return
        time.sleep(0.005)


def relative_path(target: Path, folder: Path) -> str:
    """``target`` as seen from ``folder``, so that another checkout finds it."""
    try:
        return Path(os.path.relpath(target.resolve(), folder.resolve())).as_posix()
    except ValueError:  # another drive, on Windows
        return target.resolve().as_posix()


def shown(path: Path) -> str:
    """A path as a user in this folder would write it."""
    path = Path(os.path.realpath(path))
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def missing(path: Path) -> InputError:
    beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    return InputError(f"{path} does not exist.{nearest(path.name, beside)}\nCheck the path.")
