"""One example: an output, what it is compared with, and its label."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import fields
from calibrate.goldens.bookkeeping import (
    DISPUTED,
    LABEL_FIELDS,
    NO_OUTPUT,
    NO_TEXT,
    PRIORITISED,
    RESULTS,
    SENT_LABEL,
    SENT_VIEW,
)
from calibrate.goldens.jsonl import as_json
from calibrate.goldens.labels import MODEL, USUAL_WORDS, Label, LabelWords, majority
from calibrate.goldens.limits import check_value

FIELDS = (
    "id", "input", "output", "reference", "context", "label",
    "labelled_by", "note", "votes", "tags", "scores",
)  # fmt: skip
LABELS = "labels"
#: Keys of ``extra``: a conversation's earlier turns, each a role and a content, and all its tool calls.
HISTORY, TOOL_CALLS = "history", "tool_calls"
#: Keys of ``extra`` under which other tools keep the right calls, beside a reference in prose.
EXPECTED_CALLS = ("expected_tools", "expected_tool_calls", "reference_tool_calls")
_KNOWN = frozenset(FIELDS)
_ID_LENGTH = 12
_NOT_COLUMNS = (SENT_LABEL, SENT_VIEW, NO_TEXT, *LABEL_FIELDS)
# json.dumps would build one for every row.
_ENCODER = json.JSONEncoder(sort_keys=True)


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
    #: A label for each criterion. A ``labels`` field of any other shape is the user's own, in ``extra``.
    labels: Mapping[str, Label] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.id:
            object.__setattr__(self, "id", stored_hash(self)[:_ID_LENGTH])

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], words: LabelWords = USUAL_WORDS) -> "Row":
        """Validate a dict with the golden set's field names."""
        get = data.get
        if fields.is_missing(get("output")):
            raise InputError(
                'the row has no "output".\nGive it the text under test; an empty text ("") is allowed.'
            )
        extra = {key: value for key, value in data.items() if key not in _KNOWN}
        for key, value in extra.items():
            check_value(key, value)
        if labels := fields.criteria(extra[LABELS]) if LABELS in extra else {}:
            del extra[LABELS]
        check_value("label", get("label"))
        label = words.read(data["label"]) if "label" in data else None
        labelled_by = fields.optional_text("labelled_by", get("labelled_by"))
        if labelled_by and labelled_by.strip().casefold() == MODEL:
            labelled_by = MODEL
        votes = fields.votes(get("votes"), words)
        if votes and not label:
            label = majority(votes)
            labelled_by = MODEL if set(votes) == {MODEL} else labelled_by
        elif labels and not label:
            label = "fail" if "fail" in labels.values() else "pass"
        elif not label and LABELS in extra and "fail" in fields.split_criteria(extra[LABELS])[0].values():
            label = "fail"  # whatever the criterion that could not be read was meant to say
        return cls(
            fields.text("output", data["output"]),
            fields.optional_text("id", get("id")) or "",
            fields.optional_text("input", get("input")),
            _reference(data),
            fields.passages(get("context")),
            label,
            labelled_by,
            fields.optional_text("note", get("note")),
            votes,
            fields.tags(get("tags")),
            fields.scores(get("scores")),
            extra,
            labels,
        )

    def to_dict(self) -> dict[str, Any]:
        """The row as one JSON Lines record, without its empty fields. An empty retrieval is kept."""
        values = {key: getattr(self, key) for key in (*FIELDS, LABELS)}
        kept = {
            key: value
            for key, value in values.items()
            if value not in (None, (), {}) or (key == "context" and value == ())
        }
        return {key: list(v) if isinstance(v, tuple) else v for key, v in kept.items()} | dict(self.extra)

    def texts(self, name: str) -> tuple[str, ...]:
        """The non-blank texts of ``reference``, ``context`` or ``input``."""
        value = getattr(self, name) or ()
        if isinstance(value, str):
            return () if value.isspace() else (value,)
        return tuple(filter(str.strip, value))

    def label_for(self, criterion: str) -> Label | None:
        """The row's label on one criterion. A row that passes, and names no criterion, passes them all."""
        if not self.label:
            return None
        return "pass" if self.label == "pass" and not self.labels else self.labels.get(criterion)

    def content_key(self) -> str:
        """What makes two rows the same example: a hash of what a label is about, line endings aside."""
        asked, reference, context = (_unix(self.texts(name)) for name in ("input", "reference", "context"))
        content: list[Any] = [asked, *_unix([self.output]), reference, context]
        if trace := self.trace:
            content.append(as_json(trace))
        if not any(content):
            # Rows of numbers alone have only their numbers to go by.
            columns = {k: v for k, v in self.extra.items() if k not in _NOT_COLUMNS}
            content += [as_json(columns), dict(self.scores)]
        return _hash(content)

    def input_key(self) -> tuple[str, ...]:
        """What outputs for one input share: the input (else the context) and the turns before it, if any."""
        asked = _unix(self.texts("input") or self.texts("context"))
        history = self.extra.get(HISTORY)
        return (*asked, _hash([as_json({HISTORY: history})])) if asked and history else asked

    @property
    def trace(self) -> dict[str, Any]:
        """The earlier turns and the tool calls, of those that the row has."""
        return {name: self.extra[name] for name in (HISTORY, TOOL_CALLS) if self.extra.get(name)}

    @property
    def retrieved_nothing(self) -> bool:
        """Whether the context is a list with no passage, as opposed to not being given."""
        return isinstance(self.context, tuple | list) and not self.texts("context")

    @property
    def has_derived_id(self) -> bool:
        """Whether the id came from the texts, and so changes with the output."""
        return len(self.id) >= _ID_LENGTH and stored_hash(self).startswith(self.id)

    @property
    def no_output(self) -> str | None:
        """Why there is nothing to judge, if the call failed or gave no reply. An empty reply is an output."""
        return None if self.output else self.extra.get(NO_OUTPUT)

    @property
    def prioritised(self) -> bool:
        """Whether the row was picked for labelling by its scores, and so is no random sample."""
        return bool(self.extra.get(PRIORITISED))

    @property
    def undecided(self) -> bool:
        """Whether labellers disagree on the row, and nobody has settled it."""
        return bool(self.votes and not self.label) or bool(self.extra.get(DISPUTED))


def without_results(row: Row) -> Row:
    """The row less the results that a baseline keeps on it."""
    if RESULTS not in row.extra:
        return row
    return replace(row, extra={name: value for name, value in row.extra.items() if name != RESULTS})


def _reference(data: Mapping[str, Any]) -> str | tuple[str, ...] | None:
    """Beside calls or a list, an empty list says that none is right. Elsewhere it is no reference."""
    given = data.get("reference")
    is_listed = TOOL_CALLS in data or isinstance(data["output"], list)
    return "[]" if is_listed and isinstance(given, list) and not given else fields.texts("reference", given)


def _unix(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(text.replace("\r\n", "\n") for text in texts)


def _hash(content: list[Any]) -> str:
    return hashlib.sha256(_ENCODER.encode(content).encode()).hexdigest()


def stored_hash(row: Row) -> str:
    """The source of ids and of a fit's digest. Users' files hold both, so its value must never change.

    To tell whether two rows are the same, compare their ``content_key``.
    """
    return _hash([row.texts("input"), row.output, row.texts("reference"), row.texts("context")])


def opinions_key(row: Row) -> str:
    """Changes whenever anyone labels the row, even back to what it was."""
    record = row.to_dict()
    return _hash([as_json({key: record.get(key) for key in LABEL_FIELDS}), dict(row.labels)])[:12]


def criteria_of(rows: Iterable[Row]) -> list[str]:
    """The criteria that any row is labelled on, in the order that they first appear."""
    return list(dict.fromkeys(name for row in rows for name in row.labels))


def labels_digest(rows: Iterable[Row]) -> str:
    """A hash of what a fit sees: the labelled rows, in any order."""
    keys = sorted(
        json.dumps(
            [
                stored_hash(row),
                row.label,
                sorted(row.tags),
                sorted((k, float(v)) for k, v in row.scores.items()),
                *sorted(row.labels.items()),
            ]
        )
        for row in rows
        if row.label
    )
    return hashlib.sha256("\n".join(keys).encode()).hexdigest()[:16]
