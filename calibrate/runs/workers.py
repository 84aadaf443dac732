"""Batches of rows sent through one function: here, on several cores, or on a Dask cluster.

Results come back in order, and only a few batches are in memory at once.
"""

import logging
import signal
from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from itertools import chain, islice
from typing import Any, TypeVar

from calibrate.display import excerpt
from calibrate.errors import CalibrateError, InputError, ScorerError
from calibrate.goldens.row import Row

T = TypeVar("T")
Batch = list[Row]

BATCH_ROWS = 256
_BATCH_CHARACTERS = 2_000_000
_BATCHES_PER_WORKER = 8
_CONNECT_SECONDS = 10


def map_batches(
    work: Callable[[Batch], T], rows: Iterable[Row], *, jobs: int = 1, dask: str | None = None
) -> Iterator[T]:
    """``work`` of each batch of ``rows``. ``jobs`` counts processes, and -1 means one for each core."""
    if jobs == 0 or jobs < -1:
        raise InputError(f"--jobs is {jobs}. Give a number of processes, or -1 for one on each core.")
    if dask is not None and jobs != 1:
        raise InputError("--jobs and --dask are two ways to share the work. Give one of them.")
    if dask is not None:
        return _on_cluster(work, batched(rows), dask)
    return map(work, batched(rows)) if jobs == 1 else _on_cores(work, batched(rows), jobs)


def batched(rows: Iterable[Row]) -> Iterator[Batch]:
    """Consecutive rows, fewer at a time when their texts are long."""
    batch: Batch = []
    characters = 0
    for row in rows:
        batch.append(row)
        texts = (row.output, *row.texts("input"), *row.texts("reference"), *row.texts("context"))
        characters += sum(map(len, texts))
        if len(batch) == BATCH_ROWS or characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _on_cores(work: Callable[[Batch], T], batches: Iterator[Batch], jobs: int) -> Iterator[T]:
    from concurrent.futures import BrokenExecutor

    from joblib import cpu_count

    first = list(islice(batches, cpu_count() if jobs == -1 else jobs))
    # Ctrl-C is left to this process, so that the workers print no tracebacks.
    quiet = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    try:
        yield from _shared(work, chain(first, batches), max(len(first), 1), **quiet)
    except BrokenExecutor as error:
        raise ScorerError(
            "A worker process died, most likely for lack of memory. Run again with fewer --jobs."
        ) from error


def _on_cluster(work: Callable[[Batch], T], batches: Iterator[Batch], address: str) -> Iterator[T]:
    from joblib import parallel_config

    with _connect(address) as client:
        if not client.nthreads():
            logging.getLogger("calibrate").info("The cluster has no worker yet. Waiting for one.")
            client.wait_for_workers(1)
        try:
            threads = max(sum(client.nthreads().values()), 2)
            with parallel_config("dask", client=client):
                yield from _shared(work, batches, threads)
        except CalibrateError:
            raise
        except Exception as error:
            raise ScorerError(
                f"The cluster at {address} could not score a batch ({type(error).__name__}).\n"
                "Check that it is running, and that its workers have this version of calibrate."
            ) from error


def _shared(work: Callable[[Batch], T], batches: Iterator[Batch], workers: int, **how: Any) -> Iterator[T]:
    from joblib import Parallel, delayed

    pool = Parallel(workers, batch_size=1, **how)
    # joblib reads ahead however slowly its results are taken, so it gets a few batches at a time.
    # They are read first: a bad line's error inside joblib would abort it, at times with a traceback.
    while window := list(islice(batches, workers * _BATCHES_PER_WORKER)):
        yield from pool(map(delayed(work), window))


def _connect(address: str) -> Any:
    if find_spec("distributed") is None:
        raise InputError(
            '--dask needs the dask extra. Install it from calibrate\'s folder with: pip install ".[dask]"'
        )
    from distributed import Client
    from distributed.comm import resolve_address

    try:
        resolve_address(address)  # a client with a malformed address hangs as it closes
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f'No Dask scheduler answered at "{address}" ({excerpt(str(error), 160)}).\n'
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
