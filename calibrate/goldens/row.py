"""One example: an output, what it is compared with, and its label."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from calibrate.errors import InputError

Label = Literal["pass", "fail"]

FIELDS = (
    "id", "input", "output", "reference", "context", "label",
    "labelled_by", "note", "votes", "tags", "scores",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a golden set. Fields that calibrate does not know are kept in ``extra``."""

    output: str
    id: str = ""
    input: str | None = None
    reference: str | tuple[str, ...] | None = None
    context: str | tuple[str, ...] | None = None
    label: Label | None = None
    labelled_by: str | None = None
    note: str | None = None
    votes: Mapping[str, Label] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    scores: Mapping[str, float] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", self.content_key()[:12])

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Row":
        """Validate a dict with the golden set's field names."""
        if not isinstance(data.get("output"), str):
            raise InputError('the row has no "output" text.')
        known = {key: data[key] for key in FIELDS if data.get(key) is not None}
        known = {key: tuple(value) if isinstance(value, list) else value for key, value in known.items()}
        return cls(**known, extra={key: value for key, value in data.items() if key not in FIELDS})

    def to_dict(self) -> dict[str, Any]:
        """The row as one JSON Lines record, without its empty fields."""
        values = {key: getattr(self, key) for key in FIELDS}
        kept = {key: value for key, value in values.items() if value not in (None, (), {})}
        return {key: list(v) if isinstance(v, tuple) else v for key, v in kept.items()} | dict(self.extra)

    def texts(self, name: str) -> tuple[str, ...]:
        """The non-blank texts of ``reference``, ``context`` or ``input``."""
        value = getattr(self, name) or ()
        return tuple(text for text in ((value,) if isinstance(value, str) else value) if text.strip())

    def content_key(self) -> str:
        """A hash of the texts that a label is about."""
        texts = [self.texts("input"), self.output, self.texts("reference"), self.texts("context")]
        return hashlib.sha256(json.dumps(texts).encode()).hexdigest()

    @property
    def prioritised(self) -> bool:
        """Whether the row was picked for labelling by its scores, and so is no random sample."""
        return bool(self.extra.get("prioritised"))


def labels_digest(rows: Iterable[Row]) -> str:
    """A hash of what a fit sees: the labelled rows, in any order."""
    keys = sorted(
        json.dumps([row.content_key(), row.label, sorted(row.tags), sorted(row.scores.items())])
        for row in rows
        if row.label
    )
    return hashlib.sha256("\n".join(keys).encode()).hexdigest()[:16]
