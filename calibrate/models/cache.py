"""Slow results kept on disk, in SQLite, which parallel processes can share.

The cache only ever saves time: when it is corrupt, locked or read-only, scoring goes on without it.
"""

import hashlib
import json
import logging
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from calibrate.display import Progress
from calibrate.errors import InputError

T = TypeVar("T")

DEFAULT_LIMIT_MB = 500
_KEYS_PER_QUERY = 500
_DAY = 86_400
_SET_UP = """PRAGMA auto_vacuum = FULL; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB, crc INT, day INT)"""


def location() -> Path:
    if folder := os.environ.get("CALIBRATE_CACHE_DIR"):
        return Path(folder) / "scores.sqlite"
    from platformdirs import user_cache_path

    return user_cache_path("calibrate") / "scores.sqlite"


def limit_bytes() -> int:
    value = os.environ.get("CALIBRATE_CACHE_MB") or DEFAULT_LIMIT_MB
    try:
        return int(float(value) * 1e6)
    except (ValueError, OverflowError):
        raise InputError(f'CALIBRATE_CACHE_MB is "{value}". Set it to a number of megabytes.') from None


def size_bytes() -> int:
    return sum(path.stat().st_size for path in _files() if path.exists())


def clear() -> None:
    for path in _files():
        path.unlink(missing_ok=True)


def key(*parts: Any) -> bytes:
    """The key of a result: pass everything that decides it, as JSON values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).digest()[:20]


def through(
    namespace: Any,
    items: Sequence[T],
    compute: Callable[[list[T]], Sequence[bytes]],
    *,
    step: int = 2048,
    progress: Progress | None = None,
) -> list[bytes]:
    """``compute(items)``, for the items not seen before. Results are stored every ``step`` items."""
    keys = [key(namespace, item) for item in items]
    known = get(keys)
    missing = list({k: item for k, item in zip(keys, items, strict=True) if k not in known}.items())
    if progress:
        progress.total = len(missing)
    for start in range(0, len(missing), step):
        batch = dict(missing[start : start + step])
        computed = dict(zip(batch, compute(list(batch.values())), strict=True))
        put(computed)
        known |= computed
    return [known[k] for k in keys]


def get(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    """The stored values of those keys that have one."""
    found: dict[bytes, bytes] = {}
    if not keys or limit_bytes() <= 0 or not os.path.isfile(location()):  # noqa: PTH113 - never raises
        return found
    with _failure_ignored(), closing(_connect()) as db, db:
        db.executescript(_SET_UP)
        today, aged = int(time.time() // _DAY), []
        for start in range(0, len(keys), _KEYS_PER_QUERY):
            batch = keys[start : start + _KEYS_PER_QUERY]
            query = f"SELECT key, value, crc, day FROM entries WHERE key IN ({','.join('?' * len(batch))})"
            for k, value, crc, day in db.execute(query, batch):
                if isinstance(value, bytes) and zlib.crc32(value) == crc:
                    found[k] = value
                    aged += [(today, k)] if day != today else []
        if aged:
            db.executemany("UPDATE entries SET day = ? WHERE key = ?", aged)
    return found


def put(values: Mapping[bytes, bytes]) -> None:
    """Store values, and drop the least recently used ones when the cache is over its limit."""
    if not values or (limit := limit_bytes()) <= 0:
        return
    with _failure_ignored(), closing(_connect()) as db, db:
        db.executescript(_SET_UP)
        today = int(time.time() // _DAY)
        rows = [(k, value, zlib.crc32(value), today) for k, value in values.items()]
        db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
        _trim(db, limit)


def _trim(db: sqlite3.Connection, limit: int) -> None:
    pages, page_size = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    if pages * page_size > limit:
        entries = db.execute("SELECT count(*) FROM entries").fetchone()[0]
        surplus = entries - int(entries * 0.8 * limit / (pages * page_size))
        oldest = "SELECT rowid FROM entries ORDER BY day, rowid LIMIT ?"
        db.execute(f"DELETE FROM entries WHERE rowid IN ({oldest})", [surplus])


def _files() -> list[Path]:
    return [location(), location().with_name(location().name + "-journal")]


def _connect() -> sqlite3.Connection:
    """The file is its owner's alone, as SQLite's journal then is: a judge's reasons quote the rows."""
    path = location()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    if path.stat().st_mode & 0o077:
        path.chmod(0o600)
    return sqlite3.connect(path, timeout=10)


@contextmanager
def _failure_ignored() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        logging.getLogger("calibrate").debug("The cache was skipped: %s", error)
        if type(error) is sqlite3.DatabaseError:  # corrupt, as opposed to busy or read-only
            with suppress(OSError):
                clear()
