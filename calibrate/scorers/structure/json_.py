"""Outputs that must be JSON, of a given shape or content."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from calibrate.goldens.row import Row
from calibrate.scorers.base import PairScorer, Score, YesNo
from calibrate.settings import require_items
from calibrate.text import json_
from calibrate.text.json_ import NotJson, Steps
from calibrate.text.json_schema import Schema, storable
from calibrate.text.phrases import plain, quoted


@dataclass(frozen=True, kw_only=True)
class Json(YesNo):
    """The output is valid JSON.

    With `extract = true`, the JSON may stand in a code fence or in prose.
    """

    extract: bool = False

    version = 2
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

    The mean over every field that either has. Strings earn their edit similarity, or with `exact = true`
    must be equal, like all other values. The order of keys does not count; that of a list does.
    """

    exact: bool = False
    extract: bool = False

    version = 3
    reads = "raw"
    usual_fields = ("reference",)

    def compare(self, output: str, target: str) -> Score:
        try:
            wanted = dict(leaves(json_.parse(target, extract=True)))
        except NotJson as error:
            return Score(None, f"in the {self.needs()}, {error}")
        try:
            got = dict(leaves(json_.parse(output, self.extract)))
        except NotJson as error:
            return Score(0, str(error))
        credit = {p: self._credit(got[p], wanted[p]) if p in got and p in wanted else 0 for p in wanted | got}
        wrong = sorted((path for path in credit if credit[path] < 1), key=credit.__getitem__)
        notes = [difference(path, got, wanted) for path in wrong[:5]]
        more = f" and {len(wrong) - 5:,} more" if len(wrong) > 5 else ""
        return Score(sum(credit.values()) / len(credit), ", ".join(notes) + more)

    def _credit(self, got: Any, wanted: Any) -> float:
        if self.exact or not (isinstance(got, str) and isinstance(wanted, str)):
            return same(got, wanted)
        from rapidfuzz.distance import Levenshtein

        return Levenshtein.normalized_similarity(plain(got), plain(wanted))


def leaves(value: Any, path: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    """Every scalar and empty container, with its path."""
    if value and isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, step))
    else:
        yield path, value


def same(got: Any, wanted: Any) -> bool:
    """Whether two leaves are equal as JSON has it: 1 is 1.0, and is not true."""
    return got == wanted and isinstance(got, bool) == isinstance(wanted, bool)


def difference(path: Steps, got: dict[Steps, Any], wanted: dict[Steps, Any]) -> str:
    where = json_.show_path(path)
    if path not in got or path not in wanted:
        return f"{where} is {'missing' if path in wanted else 'not expected'}"
    return f"{where} is {json_.show(got[path])} instead of {json_.show(wanted[path])}"


def _has(value: Any, key: str) -> bool:
    try:
        json_.select(value, json_.parse_path(key))
    except LookupError:
        return isinstance(value, dict) and key in value
    return True
