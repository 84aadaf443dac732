"""A golden set as test cases."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from calibrate.goldens import Row
from calibrate.goldens.bookkeeping import BOOKKEEPING, OLD_FIELDS
from calibrate.goldens.ids import with_unique_ids
from calibrate.goldens.inherited import new_row
from calibrate.goldens.row import HISTORY, TOOL_CALLS
from calibrate.importers.read import open_reader
from calibrate.scorers import Metric
from calibrate.scorers.custom.column import Column
from calibrate.scorers.grounding.citations import CitedIds
from calibrate.stamps import checksum
from calibrate.tolerances import Tolerances
from calibrate.tolerances.check import has_tag
from calibrate.tolerances.tolerances import golden_rows, rule_metrics

_ASKED = ("input", "reference", "context", "tags")
_OF_THE_OUTPUT = (TOOL_CALLS, "original_label", "original_votes")


@dataclass(frozen=True)
class Case:
    """A golden row, split into what was asked and what the model gave back."""

    row: Row
    #: What the golden output is judged with: input, reference, context, tags and own fields that are read.
    fields: dict[str, Any]
    #: The numbers that ``column:`` metrics read. They belong to the golden output alone.
    scores: dict[str, float]
    #: Changes when anything that a scorer reads does, and not with the row's id or label.
    key: str
    #: What a new output is judged with: `fields`, less those that may describe only the golden output.
    asked: dict[str, Any] = field(default_factory=dict)


def golden_cases(tolerances: Tolerances, path: str | Path | None = None) -> list[Case]:
    """The rows of the set that the tolerances were fitted on, or of ``path``, within the fit's tags."""
    columns, read = list(column_names(tolerances).values()), fields_read(tolerances)
    of_the_input, cases = _of_the_input(tolerances), []
    for row in golden_rows(tolerances, path):
        if has_tag(row, tolerances.fitted.tags):
            kept = without_unread(row, read)
            fields, scores = _fields(kept, columns), _scores(row, columns)
            asked = new_row(_for_a_new_output(kept, columns, of_the_input), {})
            cases.append(Case(row, fields, scores, _key(row, columns), asked))
    return cases


def input_cases(tolerances: Tolerances, path: str | Path | None = None) -> list[dict[str, Any]]:
    """The id and fields of each distinct input, from the fit's golden set or from ``path``.

    That file needs no outputs or labels. Where rows share an input, a passing one gives the fields. A case
    has all of the row's own fields, since the model may take any; ``new_row`` keeps those that it did.
    """
    columns, tags = list(column_names(tolerances).values()), tolerances.fitted.tags
    chosen: dict[object, Row] = {}
    for row in input_rows(tolerances, path):
        asked = (row.input_key(), row.texts("context"))
        if not row.input_key() or (tags and (row.tags or path is None) and not has_tag(row, tags)):
            continue
        if asked not in chosen or (row.label == "pass" and chosen[asked].label != "pass"):
            chosen[asked] = row
    of_the_input = _of_the_input(tolerances)
    return [{"id": row.id, **_for_a_new_output(row, columns, of_the_input)} for row in chosen.values()]


def input_rows(tolerances: Tolerances, path: str | Path | None) -> list[Row]:
    if path is None or Path(path).resolve() == tolerances.goldens:
        return golden_rows(tolerances)
    if Path(path).suffix.lower() == ".txt":
        from calibrate.importers.inputs import read_inputs

        return read_inputs(Path(path), {}, None)[0]
    return with_unique_ids(list(open_reader(path, need_output=False)))


def column_names(tolerances: Tolerances) -> dict[str, str]:
    """The column behind each metric or check that reads its number from the row."""
    return {m.name: m.scorer.column for m in _metrics(tolerances) if isinstance(m.scorer, Column)}


def fields_read(tolerances: Tolerances) -> frozenset[str] | None:
    """The keys of ``Row.extra``, case-folded, that a verdict or the pairing of inputs depends on.

    ``None`` stands for all of them: a user's scorer is there whose source does not show what it reads.
    """
    names = {HISTORY}
    for metric in _metrics(tolerances):
        if (keys := metric.scorer.extra_keys()) is None:
            return None
        names.update(keys)
    return frozenset(map(str.casefold, names))


def without_unread(row: Row, read: frozenset[str] | None) -> Row:
    """The row with only those own fields that ``fields_read`` gave, and calibrate's bookkeeping."""
    if read is None:
        return row
    return replace(
        row, extra={k: v for k, v in row.extra.items() if k.casefold() in read or k in BOOKKEEPING}
    )


def _metrics(tolerances: Tolerances) -> list[Metric]:
    return rule_metrics(tolerances) + [check.metric for check in tolerances.checks]


def _of_the_input(tolerances: Tolerances) -> set[str]:
    """The own fields that are known to belong with the input and its context."""
    cited = (m.scorer.field for m in _metrics(tolerances) if isinstance(m.scorer, CitedIds))
    return {HISTORY, "critical", "Critical", *cited}


def _for_a_new_output(row: Row, columns: list[str], of_the_input: set[str]) -> dict[str, Any]:
    fields = {name: value for name, value in _fields(row, columns).items() if name not in _OF_THE_OUTPUT}
    old = [name for name in fields if name in row.extra and name not in of_the_input]
    return fields | ({OLD_FIELDS: old} if old and (row.output or row.label) else {})


def _fields(row: Row, columns: list[str]) -> dict[str, Any]:
    left_out = {*BOOKKEEPING, *map(str.casefold, columns)}
    extra = {name: value for name, value in row.extra.items() if name.casefold() not in left_out}
    return {name: value for name, value in replace(row, extra={}).to_dict().items() if name in _ASKED} | extra


def _scores(row: Row, columns: list[str]) -> dict[str, float]:
    read = {name: Column(column=name).score_row(row).value for name in columns}
    return {name: value for name, value in read.items() if value is not None}


def _key(row: Row, columns: list[str]) -> str:
    """Exported files hold these keys, which count every own field and the row's criteria."""
    fields = _fields(row, columns) | ({"labels": dict(row.labels)} if row.labels else {})
    return checksum(json.dumps([row.output, fields, _scores(row, columns)], sort_keys=True, default=str))
