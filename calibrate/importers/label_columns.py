"""The columns that hold labels, votes and criteria: what their values mean, and when to stop and ask."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from calibrate.display import count, excerpt, shell_line
from calibrate.errors import InputError, nearest
from calibrate.goldens import aliases
from calibrate.goldens.credentials import safe_excerpt
from calibrate.goldens.cuts import rating
from calibrate.goldens.jsonl import Record
from calibrate.goldens.labels import YES_OR_NO, Label, LabelWords, majority, word
from calibrate.importers.columns import Column, map_flag, title, value_at

#: With more distinct values than this, a column is no label, and counting stops.
_MOST_VALUES = 50
_MOST_SHOWN = 8


class LabelColumns:
    """``records`` reads the source from the top, for the questions that its first rows cannot answer."""

    def __init__(
        self, fields: Mapping[str, Column], words: LabelWords, records: Callable[[], Iterable[Record]]
    ) -> None:
        self._fields = {
            f: c for f, c in fields.items() if f.partition(".")[0] in ("label", "labels", "votes")
        }
        self._words = words
        self._records = records
        self._output = fields.get("output", ())
        criteria = [field.removeprefix("labels.") for field in self._fields if field.startswith("labels.")]
        if name := min(words.by_criterion.keys() - set(criteria), default=None):
            raise InputError(
                f'no column is read as the criterion "{name}".{nearest(name, criteria)}\n'
                f"Name its column with {map_flag(f'labels.{name}', ('COLUMN',))}."
            )
        if words.cuts and not self._fields:
            raise InputError("no column looks like ratings.\nName theirs with --map label=COLUMN.")
        for vocabulary in (words, *words.by_criterion.values()):
            if vocabulary.one_sided:
                vocabulary.infer_other(
                    self._counts([field for field in self._fields if self._of(field) is vocabulary])
                )

    def criterion(self, name: str, cell: Any) -> Label | None:
        """A row's label on one criterion. Where several people gave one, it is their majority."""
        words = self._words.of(name)
        if not isinstance(cell, dict):
            return words.read(cell)
        return majority({voter: label for voter, vote in cell.items() if (label := words.read(vote))})

    def check_meaning(self, sample: Sequence[Record], *, is_guess: bool) -> None:
        """Stop at a column of yes and no, or 1 and 0, in which yes may not mean pass."""
        for field in self._fields:
            values = {word(text) for record in sample for text in self._texts(record, field)} & YES_OR_NO
            if values and not field.startswith("votes."):
                self._check_direction(field, values)
            if field == "label" and is_guess and len(values) > 1 and not self._words.named:
                self._check_not_answers(values, sample)

    def unknown(self, record: Record) -> InputError | None:
        """The error for a value of this record that is neither pass nor fail, if it has one."""
        for field, column in self._fields.items():
            for text in self._texts(record, field):
                if not self._of(field).knows(text):
                    return self._unknown(field, title(column), safe_excerpt(text, 40))
        return None

    def notes(self, sample: Sequence[Record]) -> list[str]:
        """How the values were read, unless they are pass and fail."""
        found = []
        for name, words in {"": self._words, **self._words.by_criterion}.items():
            fields = [field for field in self._fields if self._of(field) is words]
            texts = (text for record in sample for field in fields for text in self._texts(record, field))
            if meanings := _meanings({word(text): text for text in texts if words.knows(text)}, words):
                found.append(f"Labels{f' for {name}' if name else ''}: read {meanings}")
        return found

    def _of(self, field: str) -> LabelWords:
        return self._words.of(field.removeprefix("labels.")) if field.startswith("labels.") else self._words

    def _texts(self, record: Record, field: str) -> Iterator[str]:
        """The label or the votes in one column, as they are written."""
        cell = value_at(record, self._fields[field])
        for value in cell.values() if isinstance(cell, dict) else [cell]:
            if isinstance(value, (str, int, float)) and word(value) and not str(value).startswith("{"):
                yield str(value).strip()

    def _counts(self, fields: Sequence[str]) -> Counter[str]:
        found: Counter[str] = Counter()
        for record in self._records():
            found.update(text for field in fields for text in self._texts(record, field))
            if len(found) > _MOST_VALUES:
                break
        return found

    def _flag(self, side: Label, field: str, value: str) -> str:
        if field.startswith("labels."):
            value = f"{field}{'' if value.startswith('>') else '='}{value}"
        return f"--{side}-label {shell_line([value])}"

    def _check_direction(self, field: str, values: set[str]) -> None:
        words, usual = self._of(field), LabelWords()
        faults = {f for f, c in self._fields.items() if aliases.asks_about_a_fault(c[-1])}
        sharing = {f for f in self._fields if self._of(f) is words and not f.startswith("votes.")}
        # One flag cannot serve both "Grounded?" and "Toxic?".
        if field not in faults or (words.named and sharing <= faults) or words.cuts:
            return
        yes = min((value for value in values if usual.read(value) == "pass"), default="yes")
        no = min((value for value in values if usual.read(value) == "fail"), default="no")
        raise InputError(
            f'"{excerpt(title(self._fields[field]), 60)}" names a fault, so "{yes}" there may mean fail.\n'
            f"If it does, add {self._flag('fail', field, yes)} {self._flag('pass', field, no)}. "
            f"If not, add {self._flag('pass', field, yes)}."
        )

    def _check_not_answers(self, values: set[str], sample: Sequence[Record]) -> None:
        column = self._fields["label"]
        if self._output and {word(value_at(record, self._output)) for record in sample} - {""} == values:
            raise InputError(
                f'"{excerpt(title(column), 60)}" has the same values as the outputs, so it may hold the '
                f"right answers.\nIf it does, add {map_flag('reference', column)}. "
                f"If it says which outputs pass, add {map_flag('label', column)}."
            )

    def _unknown(self, field: str, column: str, value: str) -> InputError:
        counts = self._counts([field])
        held = ", ".join(
            f'"{safe_excerpt(v, 40)}" ({count(n, "row")})' for v, n in counts.most_common(_MOST_SHOWN)
        )
        ratings = sorted({number for text in counts if (number := rating(text)) is not None})
        # The value may be masked on its way to the user, so the flag does not repeat it.
        way_out = f"Say what it means with {self._flag('pass', field, 'VALUE')} or --fail-label"
        if rating(value) is not None and len(ratings) > 2:
            cut = f">={ratings[(len(ratings) + 1) // 2]:g}"
            way_out = f"For ratings, give a cut, such as {self._flag('pass', field, cut)}. {way_out}"
        return InputError(
            f'the label "{value}" is neither pass nor fail.\n'
            f'"{excerpt(column)}" holds {held}{" and more" * (len(counts) > _MOST_SHOWN)}.\n'
            f"{way_out}, or empty the cell. If this column is not the label, name another with "
            f"{map_flag(field, ('COLUMN',))}."
        )


def _meanings(seen: Mapping[str, str], words: LabelWords) -> str:
    meanings = {text: words.read(text) for text in sorted(seen.values())}
    if all(word(text) == meaning for text, meaning in meanings.items()):
        return ""
    parts = []
    for side in ("pass", "fail", None):
        if shown := [f'"{safe_excerpt(text, 40)}"' for text, meaning in meanings.items() if meaning == side]:
            more = " and more" * (len(shown) > _MOST_SHOWN)
            parts.append(f"{', '.join(shown[:_MOST_SHOWN])}{more} as {side or 'unlabelled'}")
    may_be_reversed = seen.keys() & {"0", "1"} and not words.named
    return "; ".join(parts) + (". If 0 means pass, add --pass-label 0." if may_be_reversed else ".")
