"""Parquet files, streamed through PyArrow."""

from pathlib import Path

from calibrate.errors import InputError
from calibrate.importers.formats.document import plain_value
from calibrate.importers.formats.source import Records, RecordSource

_BATCH_ROWS = 1000


def read_parquet(path: Path, name: str) -> RecordSource:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        raise InputError(
            f"{name} is a Parquet file, which needs PyArrow.\n"
            'Install it from calibrate\'s folder with: pip install ".[parquet]"'
        ) from None

    def records() -> Records:
        try:
            with parquet.ParquetFile(path) as file:
                batches = file.iter_batches(_BATCH_ROWS)
                rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="strict"))
                for number, row in enumerate(rows, 1):
                    row.pop("__index_level_0__", None)
                    yield number, plain_value(row)
        except (ArrowException, OSError, ValueError, KeyError) as error:
            raise InputError(f"{name} is a damaged Parquet file ({error}).\nSave or copy it again.") from None

    return RecordSource(name, records)
