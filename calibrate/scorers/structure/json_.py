"""Outputs that must be JSON, of a given shape or content."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from calibrate.goldens.row import Row
from calibrate.scorers.base import Score, YesNo
from calibrate.scorers.pairs import PairScorer
from calibrate.scorers.structure.reading import json_references
from calibrate.settings import require_items
from calibrate.text.formats import json_
from calibrate.text.formats.json_ import NotJson
from calibrate.text.json_schema import Schema, storable
from calibrate.text.phrases import plain, quoted
from calibrate.text.structure import Diff, Difference, compare, summary
from calibrate.text.structure.traits import have_other_figures


@dataclass(frozen=True, kw_only=True)
class Json(YesNo):
    """The output is valid JSON.

    With `extract = true`, the JSON may stand in a code fence or in prose.
    """

    extract: bool = False

    version = 3
    reads = "raw"

    def fault(self, row: Row) -> str | None:
        try:
            return self.fault_in(json_.parse(row.output, self.extract))
        except NotJson as error:
            return str(error)

    def fault_in(self, value: Any) -> str | None:
        return None


@dataclass(frozen=True, kw_only=True)
class JsonKeys(Json):
    """The output is JSON that has all of the `keys`.

    A key may be a path, such as `customer.id` or `items[*].price`.
    """

    keys: tuple[str, ...]

    def __post_init__(self) -> None:
        require_items("keys", self.keys)
        for key in self.keys:
            json_.parse_path(key)

    def fault_in(self, value: Any) -> str | None:
        missing = [key for key in self.keys if not _has(value, key)]
        return f"the JSON lacks {quoted(missing, 20)}" if missing else None


@dataclass(frozen=True, kw_only=True)
class JsonSchema(Json):
    """The output is JSON that meets the JSON Schema `schema`.

    Give the schema as a table or as JSON text. It may be wrapped as a response format or a tool's
    definition is, and may refer only to its own parts.
    """

    schema: dict[str, Any] | str

    version = 3

    def __post_init__(self) -> None:
        self._schema  # noqa: B018 - a bad schema is refused before any row is read

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self.schema)

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"schema": storable(self.schema)}

    def fault_in(self, value: Any) -> str | None:
        return self._schema.faults(value)


@dataclass(frozen=True, kw_only=True)
class JsonSimilarity(PairScorer):
    """Agreement of the output's JSON with the reference's, field by field.

    The mean over every value that either has; a null or an empty list that both have earns nothing. Strings
    earn their edit similarity, unless their figures differ or `exact = true`. Other values must be equal.
    The items of a list are paired by content, and another order costs one value, unless `ordered = false`.
    """

    exact: bool = False
    extract: bool = False
    ordered: bool | None = None

    version = 4
    reads = "raw"
    usual_fields = ("reference",)

    def targets(self, row: Row) -> tuple[str, ...]:
        return json_references(row, super().targets(row))

    def compare(self, output: str, target: str) -> Score:
        try:
            wanted = json_.parse(target, extract=True)
        except NotJson as error:
            return Score(None, f"in the {self.needs()}, {error}")
        try:
            diff = compare(json_.parse(output, self.extract), wanted)
        except NotJson as error:
            return Score(0, str(error))
        faults = [each for each in diff.differences if self.ordered is not False or each.kind != "list order"]
        if diff.error or not faults:
            return Score(float(not diff.error), diff.error)
        earned = len(diff.right) + sum(map(self._credit, faults))
        worst_first = tuple(sorted((each for each in faults if self._credit(each) < 1), key=self._credit))
        return Score(earned / (len(diff.right) + sum(map(_size, faults))), summary(Diff(worst_first)))

    def _credit(self, fault: Difference) -> float:
        if self.exact or not (isinstance(fault.got, str) and isinstance(fault.expected, str)):
            return 0.0
        from rapidfuzz.distance import Levenshtein

        got, wanted = plain(fault.got), plain(fault.expected)
        return 0.0 if have_other_figures(got, wanted) else Levenshtein.normalized_similarity(got, wanted)


def _size(fault: Difference) -> int:
    """How many values a difference concerns."""
    return 1 if fault.kind == "list order" else max(_count(fault.got), _count(fault.expected), 1)


def _count(value: Any) -> int:
    if isinstance(value, dict | list):
        return sum(map(_count, value.values() if isinstance(value, dict) else value))
    return int(value is not None)


def _has(value: Any, key: str) -> bool:
    try:
        json_.select(value, json_.parse_path(key))
    except LookupError:
        return isinstance(value, dict) and key in value
    return True
