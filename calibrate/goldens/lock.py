"""One writer at a time. The system frees the lock when its holder dies, so a kill never blocks the next."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

WAIT_SECONDS = 60

if sys.platform == "win32":

    @contextmanager
    def held(path: Path) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(path, timeout=WAIT_SECONDS):
            yield

else:
    import fcntl

    @contextmanager
    def held(path: Path) -> Iterator[None]:
        """Unlike filelock's, this lock's file is removed afterwards: it would be litter in a git checkout."""
        deadline = time.monotonic() + WAIT_SECONDS
        while (descriptor := _try(path)) is None:
            if time.monotonic() > deadline:
                raise TimeoutError
            time.sleep(0.005)
        try:
            yield
        finally:
            with suppress(OSError):
                path.unlink()
            os.close(descriptor)

    def _try(path: Path) -> int | None:
        try:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        except PermissionError:
            if not os.access(path.parent, os.W_OK):
                raise
            try:  # It is another user's.
                descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW)
            except FileNotFoundError:
                return None
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed this file since we opened it; locking it then excludes nobody.
            if os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
        except (BlockingIOError, FileNotFoundError):
            pass
        except OSError:
            os.close(descriptor)
            raise
        os.close(descriptor)
        return None
