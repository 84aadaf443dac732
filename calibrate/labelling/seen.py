"""What a labeller had in front of them. Every write carries it, and replaces nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrate.goldens.row import Row, opinions_key


@dataclass(frozen=True)
class Seen:
    id: str
    #: The row's ``content_key``. A label applies only while the texts are these.
    key: str
    #: Changes with any label or vote, shown or hidden.
    opinions: str
    note: str
    tags: tuple[str, ...]

    @classmethod
    def of(cls, row: Row) -> "Seen":
        return cls(row.id, row.content_key(), opinions_key(row), row.note or "", row.tags)

    def has_opinions_of(self, row: Row) -> bool:
        """Whether nobody has labelled the row since."""
        return self.opinions == opinions_key(row)


def find(rows: Sequence[Row], id: str, key: str) -> int | None:
    """By id; or by the texts alone if the id is gone, as it is when a repeat of it has been added."""
    index = next((at for at, row in enumerate(rows) if row.id == id), None)
    if index is not None:
        return index if rows[index].content_key() == key else None
    return next((at for at, row in enumerate(rows) if row.content_key() == key), None)
