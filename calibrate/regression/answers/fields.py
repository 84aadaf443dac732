"""Where the tolerances compare structure: each output's wrong fields, and a table for each run."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.tolerances.fields import FieldReader, FieldTable, States


class FieldTables(NamedTuple):
    old: FieldTable
    new: FieldTable

    @property
    def columns(self) -> dict[str, FieldTable]:
        return {"Old": self.old, "New": self.new}

    def to_dict(self) -> dict[str, object]:
        names = sorted({*self.old.fields, *self.new.fields})
        return {name: {"old": self.old.counts(name), "new": self.new.counts(name)} for name in names}


class FieldCounter:
    """Fills in the ``wrong_fields`` of the rows, and counts those of inputs that both runs have."""

    def __init__(self, reader: FieldReader, old: StoredRun, new: StoredRun) -> None:
        self._reader, self._old, self._new = reader, old, new
        self.tables = FieldTables(FieldTable(), FieldTable())

    def add(self, each: ComparedInput, borrowed: tuple[str, ...]) -> None:
        """Both runs are held to the new run's reference, or else to the ``borrowed`` one."""
        references = borrowed or self._new.given(each.new[0]).reference
        known: dict[int, States | None] = {}
        for run, rows, table in zip((self._old, self._new), (each.old, each.new), self.tables, strict=True):
            for row in rows:
                if row.content not in known:
                    diff = self._reader.diff(replace(run.given(row), reference=references))
                    known[row.content] = self._reader.states(diff) if diff else None
                if (states := known[row.content]) is not None:
                    row.wrong_fields = tuple(name for name, state in states.items() if state == "wrong")
                    table.add(states if each.old else {})


def has_wrong_fields(row: RunRow) -> bool:
    """Whether the rule fails it, and it differs from its reference in a way that is not excused."""
    return bool(row.wrong_fields) and row.passed is False


def moved(inputs: Sequence[ComparedInput]) -> tuple[list[ComparedInput], list[ComparedInput]]:
    """The inputs that were right in every old sample, and are wrong in most new ones; and the reverse."""

    def went_wrong(before: Sequence[RunRow], after: Sequence[RunRow]) -> bool:
        return not any(map(has_wrong_fields, before)) and 2 * sum(map(has_wrong_fields, after)) > len(after)

    changed = [each for each in inputs if each.changed]
    return [e for e in changed if went_wrong(e.old, e.new)], [e for e in changed if went_wrong(e.new, e.old)]
