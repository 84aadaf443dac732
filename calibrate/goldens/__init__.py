"""Golden sets: rows, readers and storage."""

from calibrate.goldens.labels import Label
from calibrate.goldens.read import GoldenSet, as_rows, iter_rows, read_goldens
from calibrate.goldens.row import Row, labels_digest

__all__ = ["GoldenSet", "Label", "Row", "as_rows", "iter_rows", "labels_digest", "read_goldens"]
