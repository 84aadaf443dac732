"""Reading and changing a golden set's file: under a lock, and whole or not at all."""

import codecs
import logging
import os
import shutil
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from calibrate.display import shell_line
from calibrate.errors import InputError
from calibrate.files import missing, more_private, write_atomic
from calibrate.goldens.aliases import named_keys, stand_ins
from calibrate.goldens.draft import Draft
from calibrate.goldens.jsonl import parse_line
from calibrate.goldens.labels import UnknownLabel
from calibrate.goldens.limits import MAX_LINE_CHARACTERS, TOO_LONG, check_lines
from calibrate.goldens.row import Row
from calibrate.stamps import checksum

_OTHER_FORMATS = (".csv", ".tsv", ".xlsx", ".xls", ".json", ".yaml", ".yml", ".eval", ".toml")
WAIT_SECONDS = 60
_POLL_SECONDS = 0.005
# A lock's file outlives the lock, and must be where every writer of the set looks: another user's or a
# container's cache is not. So it goes beside the set, in a folder that tells git to ignore it.
_FOLDER = ".calibrate"


class GoldenFile:
    """A golden set on disk. Others may write to it at any time, and every call sees what they did."""

    def __init__(self, path: str | Path, *, create: bool = False, like: Sequence[Path] = ()) -> None:
        """The rows come from the files in ``like``. A new set is as private; an old one keeps its mode."""
        self.path = Path(path)
        self._create = create
        self._like = like
        self._warned = False
        self._parsed: dict[bytes, Row | None] = {}
        self._data = b""
        self._draft: Draft | None = None
        self._keys: set[str] = set()
        self._threads = threading.RLock()
        if self.path.suffix.lower() in _OTHER_FORMATS:
            if self.path.exists() and not create:
                raise self._needs_import("is not JSON Lines")
            name = self.path.with_suffix(".jsonl")
            raise InputError(f"{self.path} cannot hold a golden set, which is JSON Lines.\nName it {name}.")
        if self.path.exists() and not self.path.is_file():
            raise InputError(f"{self.path} is not a regular file.\nGive the path of a .jsonl file.")
        if not create and not self.path.exists():
            raise missing(self.path)

    def rows(self) -> list[Row]:
        """The rows as they are now, each with an id of its own."""
        with self._threads:
            return self._load().rows

    def local_file(self, suffix: str) -> Path:
        """A path beside the set's lock, for what git need not keep. Its folder is there after an edit."""
        target = self.path.resolve()
        return target.parent / _FOLDER / f"{target.name}.{suffix}"

    @contextmanager
    def edit(self) -> Iterator[Draft]:
        """The file's present content, to change. It is on disk when the block ends without an error."""
        with self._threads, _locked(self.path):
            draft = self._load()
            yield draft
            if draft.changed:
                if self.path.exists() and not os.access(self.path, os.W_OK):
                    raise InputError(
                        f"{self.path} is read-only. Nothing was changed.\nCopy it, or allow writing."
                    )
                self._write(draft)

    def _write(self, draft: Draft) -> None:
        is_new = not self.path.exists()
        write_atomic(self.path, draft.content(), like=self._like if is_new else ())
        if not self._warned and (private := more_private(self._like, than=self.path)):
            self._warned = True
            logging.getLogger("calibrate").warning(
                "%s keeps its permissions, so more people can read these rows there than in %s.\n"
                "If they are private, run: chmod go= %s",
                self.path,
                ", ".join(map(str, private)),
                shell_line([str(self.path)]),
            )

    @contextmanager
    def turn(self, task: str, on_wait: Callable[[], None]) -> Iterator[None]:
        """Wait until nobody else does ``task`` on this set. Other edits go on meanwhile."""
        from filelock import FileLock

        with ExitStack() as stack:
            with _explained(self.path):
                target = self.path.resolve()
                file = ignored_folder(target.parent) / f"{target.name}.{checksum(task)}.lock"
                like = self._like[0] if self._like and not target.exists() else target
                lock = FileLock(file, mode=_lock_mode(like))
                try:
                    stack.enter_context(lock.acquire(blocking=False))
                except TimeoutError:
                    on_wait()
                    stack.enter_context(lock.acquire())
            yield

    def _load(self) -> Draft:
        try:
            check_lines(self.path)
            data = self.path.read_bytes()
        except FileNotFoundError:
            if not self._create:
                raise missing(self.path) from None
            data = b""
        except OSError as error:
            raise InputError(
                f"{self.path} could not be read: {error.strerror}.\nCheck its permissions."
            ) from None
        if data != self._data or not self._draft:
            self._draft, self._data = self._read(data), data
        return self._draft.copy()

    def _read(self, data: bytes) -> Draft:
        """Only the lines that are new since the last read are parsed."""
        mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
        lines = data[len(mark) :].split(b"\n")
        known = self._parsed
        parsed = [known[line] if line in known else self._parse(line, at) for at, line in enumerate(lines)]
        self._parsed = dict(zip(lines, parsed, strict=True))
        if guessed := stand_ins(self._keys):
            raise self._needs_import(f'has "{guessed[0][0]}" where a golden set has "{guessed[0][1]}"')
        return Draft(mark, lines, parsed)

    def _parse(self, line: bytes, at: int) -> Row | None:
        try:
            text = line.decode()
        except UnicodeDecodeError:
            raise self._needs_import("is not UTF-8") from None
        try:
            if len(text) > MAX_LINE_CHARACTERS:
                raise InputError(TOO_LONG)
            record = parse_line(text)
            if record is None:
                return None
            self._keys.update(named_keys(record))
            return Row.from_dict(record)
        except InputError as error:
            is_foreign = "output" not in self._keys or isinstance(error, UnknownLabel)
            way_out = f"\nOr make a golden set from the file:\n  {self._import_line()}" if is_foreign else ""
            raise InputError(error.cause + way_out, file=self.path, place=f"line {at + 1}") from None

    def _import_line(self) -> str:
        target = self.path.with_suffix(".jsonl")
        if target == self.path:
            target = target.with_stem(f"{target.stem}-goldens")
        return shell_line(["calibrate", "import", str(self.path), "--out", str(target)])

    def _needs_import(self, cause: str) -> InputError:
        return InputError(
            f"{self.path} {cause}, so it cannot be written to. Make a golden set from it first:\n"
            f"  {self._import_line()}"
        )


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    from filelock import FileLock

    with ExitStack() as stack:
        with _explained(path):
            target = path.resolve()
            file = ignored_folder(target.parent) / f"{target.name}.lock"
            stack.enter_context(FileLock(file, mode=_lock_mode(target)).acquire(WAIT_SECONDS, _POLL_SECONDS))
        yield
        # The write may have made the set.
        with suppress(OSError):
            file.chmod(_lock_mode(target))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise InputError(
            f"another program has been writing {path} for {WAIT_SECONDS} seconds.\n"
            "Nothing was changed. Let it finish, or stop it, and try again."
        ) from None
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror or error}. Nothing was changed.\n"
            "Check the path, its permissions and the free space."
        ) from None


def _lock_mode(target: Path) -> int:
    """Only those who can read the set may hold its lock."""
    mode = target.stat().st_mode if target.exists() else stat.S_IROTH
    return 0o666 if mode & stat.S_IROTH else 0o660 if mode & stat.S_IRGRP else 0o600


def ignored_folder(parent: Path) -> Path:
    """A folder for working files, which tells git to ignore it."""
    folder = parent / _FOLDER
    if not (folder / ".gitignore").exists():
        folder.mkdir(parents=True, exist_ok=True)
        # Whoever may write the set may take its lock.
        shutil.copymode(parent, folder)
        (folder / ".gitignore").write_text("*\n")
    return folder
