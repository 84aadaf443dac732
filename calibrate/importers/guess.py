"""Which column holds which field, where the user has not said: by its name first, then by its values."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from calibrate.goldens import aliases
from calibrate.goldens.labels import LabelWords, word
from calibrate.goldens.row import FIELDS, LABELS, TOOL_CALLS
from calibrate.importers.columns import ENTRIES, Column, ambiguous, title

TEXTS = ("output", "input", "reference", "context")


class _Rank(NamedTuple):
    """Why a column gives way to another for the same field, weightiest reason first. The lowest wins."""

    is_empty: bool
    is_weak: bool
    depth: int
    sureness: int
    is_respelled: bool


class Guess:
    """``fields`` has a column for each field that has one. In a ``native`` golden set, less is guessed."""

    def __init__(
        self,
        columns: Mapping[Column, list[Any]],
        given: Mapping[str, Column | None],
        words: LabelWords,
        *,
        native: bool,
        need_output: bool,
        is_log: bool,
    ) -> None:
        self._columns = columns
        self._given = given
        self._words = words
        self._native = native
        self._is_log = is_log
        self._need_output = need_output
        self.fields = {field: column for field, column in given.items() if column}
        self._free = [c for c in columns if not any(c[: len(used)] == used for used in self.fields.values())]
        self._candidates = self._rank_by_name()
        for field in ("output", *FIELDS):
            if self._is_open(field) and field in self._candidates:
                self._choose(field)
        self._take_a_beside_q()
        self._take_answer_as_reference()
        self._find_label_by_its_values()
        self._take_calls()
        self._take_entries()

    def _is_open(self, field: str) -> bool:
        return field not in self._given and not self.fields.keys() & {field, f"{field}.1"}

    def _unused(self) -> list[Column]:
        return [column for column in self._free if column not in self.fields.values()]

    def _rank_by_name(self) -> dict[str, dict[Column, _Rank]]:
        candidates: dict[str, dict[Column, _Rank]] = {}
        for column in self._free:
            if suggestion := self._suggestion(column):
                field, sureness = suggestion
                is_waiting = field in ("label", "output") and sureness == aliases.EXACT
                candidates.setdefault(field, {})[column] = _Rank(
                    is_empty=not self._columns[column] and not is_waiting,
                    is_weak=sureness == aliases.WEAK,
                    depth=len(column),
                    sureness=sureness,
                    is_respelled=column[-1].split(" (")[0] != field,
                )
        return candidates

    def _choose(self, field: str) -> None:
        """The best column. Of equals, numbered ones are one list, and others are for the user to decide."""
        ranks = self._candidates[field]
        best = min(ranks.values())
        tied = [column for column, rank in ranks.items() if rank == best]
        if field == "output":
            tied = self._possible_outputs(tied)
        is_needed = field in (*TEXTS, "label") and (self._need_output or field != "output")
        if len(tied) == 1:
            self.fields[field] = tied[0]
        elif field in ("reference", "context") and _are_numbered(tied):
            self.fields |= {f"{field}.{number}": column for number, column in enumerate(tied, 1)}
        elif is_needed and not best.is_empty:
            raise ambiguous(field, tied)

    def _possible_outputs(self, tied: list[Column]) -> list[Column]:
        """A column called "answer" may be the model's, or the right one."""
        others = [column for column in tied if aliases.plain(column[-1]) != "answer"]
        has_reference = "reference" in self._candidates or "reference" in self._given
        could_be_either = any(aliases.plain(column[-1]) in ("response", "reply") for column in others)
        if others and not has_reference and not could_be_either:
            # Only a model's text is called "prediction".
            return others
        if [aliases.plain(title(column)) for column in tied] == ["answer"]:
            filled = (column for column in self._candidates["output"] if self._columns[column])
            return tied + [column for column in filled if aliases.is_by_a_model(title(column))]
        return tied

    def _take_a_beside_q(self) -> None:
        names = {aliases.plain(title(column)): column for column in self._free}
        if self._is_open("output") and {"q", "a"} <= names.keys() and "b" not in names:
            self.fields["output"] = names["a"]

    def _take_answer_as_reference(self) -> None:
        answers = [c for c in self._free if aliases.plain(title(c)) == "answer" and self._columns[c]]
        if not answers or not self._is_open("reference"):
            return
        if answers[0] != self.fields.get("output") or not self._need_output:
            self.fields["reference"] = answers[0]

    def _take_calls(self) -> None:
        """DeepEval's name for the tool calls. In a golden set, such a field is the user's own."""
        if self._native or not self._is_open(TOOL_CALLS) or (TOOL_CALLS,) in self._columns:
            return
        for column in self._unused():
            if aliases.plain(title(column)) == "tools_called" and self._columns[column]:
                self.fields[TOOL_CALLS] = column

    def _find_label_by_its_values(self) -> None:
        """The one column that holds a value named by ``--pass-label`` or ``--fail-label``."""
        if not self._words.named or not self._is_open("label") or "votes" in self.fields:
            return
        if any(field.lower().startswith("labels.") for field in (*self.fields, *map(title, self._free))):
            return
        holders = [c for c in self._unused() if any(word(v) in self._words.named for v in self._columns[c])]
        if len(holders) == 1 and not aliases.is_machine_verdict(title(holders[0])):
            self.fields["label"] = holders[0]

    def _take_entries(self) -> None:
        """Columns such as "scores.cost" and "rater 2". In a golden set, they are the user's own."""
        for column in self._unused():
            name, values = column[0], self._columns[column]
            if len(column) > 1 or self._native:
                continue
            if name.lower().startswith(ENTRIES):
                name = name if name.startswith(ENTRIES) else name.lower()
                if not name.startswith("labels.") or self._are_criteria(name, values):
                    self.fields[name] = column
            elif aliases.is_voter(name) and values and all(map(self._words.knows, values)):
                self.fields[f"votes.{name}"] = column

    def _are_criteria(self, name: str, values: Sequence[Any]) -> bool:
        """Of "labels.toxic", only pass and fail, or the user, can say which side is good."""
        words = self._words.of(name.removeprefix("labels."))
        is_said = (word(v) in ("pass", "fail") or (words.named and words.knows(v)) for v in values)
        return not values or any(is_said)

    def _suggestion(self, column: Column) -> tuple[str, int] | None:
        """The field that a column's name suggests and its values allow, and how surely."""
        name = column[-1]
        if column == (LABELS,) and not self._holds_one_label(column):
            return None
        if self._native:
            field = aliases.stands_in_for(name) if len(column) == 1 else None
            sureness = aliases.EXACT if aliases.plain(name) == field else aliases.USUAL
            if field == "label" and sureness != aliases.EXACT and self._holds_no_label(column):
                return None
            return (field, sureness) if field else None
        is_in_table = len(column) > 1 and aliases.plain(column[0]) in ("scores", "votes", LABELS)
        if is_in_table or name.lower().startswith(ENTRIES):
            return None
        suggestion = aliases.suggests(name)
        return suggestion if suggestion and self._could_hold(column, *suggestion) else None

    def _holds_no_label(self, column: Column) -> bool:
        values = self._columns[column]
        return bool(values) and not self._words.named and not any(map(self._words.knows, values))

    def _holds_one_label(self, column: Column) -> bool:
        values = self._columns[column]
        if any(isinstance(value, (dict, list)) or str(value).startswith(("{", "[")) for value in values):
            return False
        return not self._native or any(self._words.knows(value) for value in values)

    def _could_hold(self, column: Column, field: str, sureness: int) -> bool:
        values = self._columns[column]
        if len(column) > 1 and (field not in (*TEXTS, "label") or sureness > aliases.USUAL):
            return False
        if field == "output" and len(column) > 1 and aliases.field_of(column[0]) == "reference":
            return False
        if field not in ("scores", "votes") and any(isinstance(value, dict) for value in values):
            # An object is the field itself only if nothing inside it is.
            inside = (aliases.suggests(c[-1]) for c in self._columns if c[:-1] == column)
            if field not in TEXTS or any(found and found[0] == field for found in inside):
                return False
        if field == "label":
            return self._could_be_label(column, sureness)
        if field == "context" and values and all(map(is_list_of_ids, values)):
            return False  # Ollama's "context" is the conversation's tokens.
        is_numeric = bool(values) and all(map(_is_flag_or_number, values))
        return not (field in TEXTS and sureness > aliases.USUAL and is_numeric)

    def _could_be_label(self, column: Column, sureness: int) -> bool:
        if aliases.is_machine_verdict(title(column)):
            return False
        if sureness < aliases.WEAK:
            return True
        # In a log, these say that the call went through.
        if self._is_log and aliases.plain(column[-1]) in ("ok", "result", "outcome"):
            return False
        # Beside a score, a bare "passed" is what some program made of that score.
        has_score = any(aliases.plain(c[0]) in ("score", "scores", "threshold") for c in self._columns)
        if has_score and aliases.plain(column[-1]) in ("pass", "passed", "result"):
            return False
        return _mostly_labels(self._columns[column], self._words)


def _mostly_labels(values: Sequence[Any], words: LabelWords) -> bool:
    unknown = [value for value in values if not words.knows(value)]
    if any(_is_flag_or_number(value) for value in unknown) and not words.named:
        return False
    return len(unknown) * 2 < len(values) or (bool(words.named) and len(unknown) < len(values))


def is_list_of_ids(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, int) for item in value)


def _is_flag_or_number(value: Any) -> bool:
    return isinstance(value, (int, float)) or (
        isinstance(value, str) and value.replace(".", "", 1).replace(",", "", 1).lstrip("-").isdigit()
    )


def _are_numbered(tied: Sequence[Column]) -> bool:
    """Such as "Reference 1" and "Reference 2", which are one list."""
    keys = [aliases.plain(title(column)) for column in tied]
    return len(set(keys)) == len(keys) and len({key.rstrip("0123456789_") for key in keys}) == 1
