"""How one source's records become rows, worked out from the first of them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from calibrate.display import excerpt, some
from calibrate.errors import InputError
from calibrate.goldens import aliases
from calibrate.goldens.bookkeeping import CRITERIA_VOTES, DISPUTED, NO_OUTPUT, PRIORITISED
from calibrate.goldens.fields import criteria, is_empty
from calibrate.goldens.jsonl import Record
from calibrate.goldens.labels import LabelWords
from calibrate.goldens.row import FIELDS, HISTORY, LABELS, TOOL_CALLS, Row
from calibrate.importers import cells, numbers, shapes
from calibrate.importers.columns import (
    MAPPED,
    Column,
    ambiguous,
    criterion_name,
    listing,
    map_flag,
    mapped,
    sample_columns,
    title,
    value_at,
)
from calibrate.importers.formats.source import DECIDER, RecordSource
from calibrate.importers.guess import TEXTS, Guess, is_list_of_ids
from calibrate.importers.label_columns import LabelColumns
from calibrate.importers.tools.example import DOUBT, UNREAD

#: The columns of a table that are no field, and yet no text either.
_TYPED: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys((DISPUTED, PRIORITISED), cells.flag),
    **dict.fromkeys((LABELS, CRITERIA_VOTES, HISTORY, TOOL_CALLS), cells.structured),
}
_LONGEST_CATEGORY = 30


class Layout:
    """The column of each field, and the decimal mark of each numeric column."""

    def __init__(
        self,
        source: RecordSource,
        sample: Sequence[Record],
        mapping: Mapping[str, str],
        words: LabelWords,
        records: Callable[[], Iterable[Record]],
        *,
        need_output: bool = True,
    ) -> None:
        self._words = words
        self._cells = source.cells
        self._is_a_tools = source.raw is not None
        self._need_output = need_output
        columns = sample_columns(sample)
        given = mapped(mapping, columns)
        if need_output and source.no_outputs and "output" not in given:
            raise InputError(source.no_outputs)
        if source.no_labels and "votes" not in given:
            raise InputError(source.no_labels)
        self._doubts_output = need_output and "output" not in given and not source.is_ours
        given |= _settled_by(source, given, words)
        native = source.may_be_golden and ("output",) in columns
        guess = Guess(columns, given, words, native=native, need_output=need_output, is_log=source.is_log)
        self.fields = guess.fields
        if self._doubts_output and not source.fixed.get("output"):
            shapes.require_understood(sample, self.fields)
        self.unmapped = {field for field, column in given.items() if column is None}
        used = set(self.fields.values())
        self._rest = {c[0]: values for c, values in columns.items() if len(c) == 1 and c not in used}
        scored = {c[0]: columns[c] for f, c in self.fields.items() if f.startswith("scores.") and len(c) == 1}
        self._marks, unclear = numbers.decimal_marks(self._rest | scored, semicolons=source.semicolons)
        self._check_output(columns)
        self.labels = LabelColumns(self.fields, words, records)
        self.labels.check_meaning(sample, is_guess=not native and "label" not in given)
        label = self.fields.get("label", ("label",))
        #: Whether the labels come from a column that neither its name nor the user says is theirs.
        self.guessed_label = "label" not in given and label[-1].casefold() != "label"
        if not (source.cells or source.untyped):
            # Where numbers have a type, "1.10" in quotes is text on purpose, and float() reads it as it is.
            self._marks = {name: mark for name, mark in self._marks.items() if mark == "," or name in scored}
        self._taken = {column[0] for column in used if len(column) == 1}
        self._criteria = {
            f.removeprefix("labels."): c for f, c in self.fields.items() if f.startswith("labels.")
        }
        # Most columns hold a field just as it is, and a large file is read faster for knowing which.
        self._copied = {
            f: c[0]
            for f, c in self.fields.items()
            if len(c) == 1 and f in FIELDS and not (self._cells and f in cells.PARSED)
        }
        self._converted = {
            f: c for f, c in self.fields.items() if f not in self._copied and not f.startswith("labels.")
        }
        self._nested = [column for column in used if len(column) > 1 and column[0] not in FIELDS]
        #: Whether the records already are rows of a golden set.
        self.is_golden = native and not self.unmapped and all(c == (f,) for f, c in self.fields.items())
        self.notes = [] if self.is_golden else self._describe(columns, unclear)

    def value(self, record: Record, field: str) -> Any:
        if field in self._copied:
            return record.get(self._copied[field])
        if field in self.unmapped:
            return None
        column = self.fields.get(field, (field,))
        # Where most outputs are objects with the text inside, some may be the text itself.
        is_bare = column[0] == field and isinstance(record.get(field), str)
        return record[field] if is_bare else value_at(record, column)

    def row(self, record: Record) -> Row:
        if self._doubts_output:
            shapes.require_an_output(record, self.value(record, "output"), self.fields.get("output"))
        if self.is_golden:
            return Row.from_dict(record, self._words)
        data = self._own_columns(record)
        for column in self._nested:
            _remove(data, column)
        if self._criteria:
            self._put_criteria(data, record)
        for field, key in self._copied.items():
            value = record.get(key)
            data[field] = str(value) if type(value) is numbers.Shown else value
        for field, column in self._converted.items():
            value = record.get(column[0]) if len(column) == 1 else self.value(record, field)
            if "." in field:
                self._add_to_group(data, field, value)
            elif field in (HISTORY, TOOL_CALLS):
                data |= {field: cells.structured(value)} if value not in (None, "") else {}
            elif self._cells and isinstance(value, str):
                data[field] = cells.from_cell(field, str(value))
            else:
                data[field] = value
        if decider := data.pop(DECIDER, None):
            data |= _decided_by(decider, data.get("votes"))
        if data.get("output") is None:
            self._check_complete(record)
            data["output"] = ""
        return Row.from_dict(data, self._words)

    def _own_columns(self, record: Record) -> Record:
        """The user's columns, which no field took. One with a field's name is renamed."""
        data = {}
        for key, value in record.items():
            if (
                key in self._taken
                or key in (NO_OUTPUT, DOUBT, UNREAD)
                or value is None
                or (value == "" and self._cells)
            ):
                continue
            if self._cells and key in _TYPED:
                data[key] = _TYPED[key](value)
            elif key in self._marks:
                if not is_empty(value):
                    data[key] = numbers.parse(value, self._marks[key])
            elif isinstance(value, str) and self.fields.get(key, ("",))[0] == key:
                continue
            elif key in self.fields or key in self.unmapped or (key == "context" and is_list_of_ids(value)):
                data[f"original_{key}"] = value
            else:
                data[key] = str(value) if isinstance(value, str) else value
        return data

    def _put_criteria(self, data: Record, record: Record) -> None:
        known = criteria(data.get(LABELS))
        if data.get(LABELS) and not known:
            data[f"original_{LABELS}"] = data[LABELS]
        read = {name: self.labels.criterion(name, value_at(record, c)) for name, c in self._criteria.items()}
        data[LABELS] = known | {name: label for name, label in read.items() if label}
        if not data[LABELS]:
            del data[LABELS]

    def _add_to_group(self, data: Record, field: str, value: Any) -> None:
        """``reference.2`` is an item of a list, and ``scores.cost`` or ``votes.ana`` an entry of a table."""
        group, _, name = field.partition(".")
        if group in TEXTS:
            data[group] = [*(data.get(group) or ()), value or None]
            return
        if group == "scores":
            mark = self._marks.get(self.fields[field][0], ".")
            value = None if is_empty(value) else numbers.parse(value, mark)
        others = data.get(group)
        data[group] = {**(others if isinstance(others, dict) else {}), name: value}

    def _check_complete(self, record: Record) -> None:
        column = self.fields.get("output")
        if self._need_output and column and column[0] not in record:
            raise InputError(
                f'the row has no "{title(column)}", which the other rows have as their output.\n'
                "Complete the row, or remove it."
            )

    def _check_output(self, columns: Mapping[Column, list[Any]]) -> None:
        if not self._need_output or "output" in self.fields or (NO_OUTPUT,) in columns:
            return
        is_table_of_numbers = (
            (self._marks or "scores" in self.fields)
            and not self.fields.keys() & {"input", "reference", "context"}
            and not any(len(str(v)) > _LONGEST_CATEGORY for values in self._rest.values() for v in values)
        )
        if not is_table_of_numbers and "output" not in self.unmapped:
            raise InputError(
                f'no column looks like the "output", the text under test. '
                f"The columns are: {listing(columns)}.\n"
                "Name it with --map output=COLUMN. If there are only inputs so far, `calibrate collect` "
                "runs your model on them."
            )

    def _describe(self, columns: Mapping[Column, list[Any]], unclear: Mapping[str, str]) -> list[str]:
        filled = {field: column for field, column in self.fields.items() if columns.get(column)}
        order = sorted(filled, key=lambda field: (*MAPPED, LABELS).index(field.partition(".")[0]))
        renamed = [
            f'{field} from "{excerpt(title(filled[field]), 40)}"'
            for field in order
            if title(filled[field]) != field and not field.startswith("votes.")
        ]
        voters = [title(c) for field, c in filled.items() if field.startswith("votes.")]
        renamed += [f"votes from {some(voters)}"] if voters else []
        notes = [f"Columns: {', '.join(renamed)}."] if renamed else []
        if "output" not in self.fields and self._need_output and (NO_OUTPUT,) not in columns:
            notes.append(
                "No column holds an output, so the outputs are empty. Numeric columns, for column:NAME, are: "
                f"{some(list(self._marks), 12) or 'those under scores'}."
            )
        if commas := [name for name, mark in self._marks.items() if mark == ","]:
            notes.append(f"Read with decimal commas, and points for thousands: {some(commas)}.")
        notes += [
            f'"{excerpt(name)}" stays text, since the comma in "{cell}" could mark decimals or thousands. '
            "To score it, write its numbers without commas."
            for name, cell in unclear.items()
        ]
        if "label" not in filled and "label" not in self.unmapped and not self._criteria:
            return notes + list(self._possible_labels())
        notes += [
            f'"{excerpt(name)}" holds neither pass nor fail. '
            f"To read it as a criterion, add {map_flag(name, (name,))}"
            for name in self._rest
            if name.startswith("labels.")
        ]
        return notes

    def _possible_labels(self) -> Iterator[str]:
        for name, values in self._rest.items():
            # A tool's own flags and counters, such as "flaky", are nobody's labels.
            is_own = (
                self._is_a_tools and not aliases.suggests(name) and not isinstance(next(iter(values), 0), str)
            )
            if name in _TYPED or is_own or aliases.plain(name).endswith("_id"):
                continue
            if all(map(self._words.knows, values)) and any(map(self._words.read, values)):
                why = (
                    "may be a machine's verdict" if aliases.is_machine_verdict(name) else "looks like labels"
                )
                as_criterion = map_flag(f"labels.{criterion_name((name,))}", (name,))
                yield (
                    f'"{excerpt(name)}" {why}, and was not read as the label. If a person gave it, '
                    f"add {map_flag('label', (name,))} or, for a criterion, {as_criterion}"
                )


def _settled_by(
    source: RecordSource, given: Mapping[str, Column | None], words: LabelWords
) -> dict[str, Column | None]:
    """The columns that the format settles, of those that the user has not mapped."""
    fixed = source.fixed | ({"votes": source.ratings} if words.cuts and source.ratings else {})
    has_labels = any(
        column for field, column in given.items() if field.partition(".")[0] in ("label", LABELS, "votes")
    )
    found = {}
    for field, choices in fixed.items():
        free = [column for column in choices if column not in given.values()]
        if field == "votes" and has_labels:
            free = []
        if field not in given:
            if len(free) > 1:
                raise ambiguous(field, free)
            found[field] = free[0] if free else None
    return found


def _decided_by(name: str, votes: Any) -> Record:
    vote = votes.get(name) if isinstance(votes, dict) else None
    return {} if vote is None else {"label": vote, "labelled_by": name}


def _remove(data: dict[str, Any], column: Column) -> None:
    """Take a nested value, which has become a field, out of a copy of its object."""
    key, rest = column[0], column[1:]
    if rest and isinstance(data.get(key), dict):
        data[key] = dict(data[key])
        _remove(data[key], rest)
    if not rest or data.get(key) == {}:
        data.pop(key, None)
