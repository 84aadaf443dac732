"""The rows of two runs, paired by input."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from rapidfuzz import fuzz

from calibrate.errors import InputError
from calibrate.goldens import Row
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun
from calibrate.tolerances.approved import INSTRUCTION_CONTEXTS

#: Out of 100, how alike the inputs of two rows with one id must be, for one to be the other reworded.
_REWORDED = 60

Key = Callable[[StoredRun, RunRow], Hashable]


class UnpairedError(InputError):
    """Two runs cannot be compared, since their rows do not pair."""


def paired(old: StoredRun, new: StoredRun) -> list[ComparedInput]:
    """Each input, in the new run's order. One that only one run has has no rows of the other."""
    by_input = _grouped(old, new, ComparedInput(old.rows, new.rows), _input_key)
    inputs = [part for each in by_input for part in _cases(old, new, each)]
    return _with_reworded_paired(old, new, inputs)


def require_pairs(old: StoredRun, new: StoredRun, inputs: Sequence[ComparedInput]) -> None:
    for each in inputs:
        if not each.old and each.new[0].asked is None and _name(new.masked(each.new[0])) is None:
            raise UnpairedError(
                f"row {each.new[0].position + 1:,} of the new run has nothing to be paired by.\n"
                "Give the rows of both runs an input, a context or an id."
            )
    if not any(each.old and each.new for each in inputs):
        raise UnpairedError(
            f"the runs share no input. Their rows number {len(old.rows):,} and {len(new.rows):,}.\n"
            "Rows pair by input, else by context, else by id. Run both on the same inputs."
        )


def _grouped(old: StoredRun, new: StoredRun, rows: ComparedInput, key: Key) -> list[ComparedInput]:
    groups: dict[Hashable, ComparedInput] = defaultdict(lambda: ComparedInput([], []))
    for row in rows.new:
        groups[key(new, row)].new.append(row)
    for row in rows.old:
        groups[key(old, row)].old.append(row)
    return list(groups.values())


def _input_key(run: StoredRun, row: RunRow) -> Hashable:
    if row.asked is not None:
        return row.asked
    return _name(run.masked(row)) or ("output", row.content)


def _name(row: Row) -> Hashable:
    """What tells a row with no input from the others."""
    if not row.has_derived_id:
        return "id", row.id
    return ("reference", hash(row.texts("reference"))) if row.texts("reference") else None


def _cases(old: StoredRun, new: StoredRun, rows: ComparedInput) -> list[ComparedInput]:
    """One prompt may serve many test cases. Samples of a question whose passages vary stay together."""
    if len(rows.old) < 2:
        return [rows]
    before, after = {row.context for row in rows.old}, {row.context for row in rows.new}
    if len(before) >= INSTRUCTION_CONTEXTS:
        has_documents = len(before & after) >= min(INSTRUCTION_CONTEXTS, len(after) / 2)
    else:
        has_documents = len(before) == len(rows.old) and after <= before
    if has_documents:
        return _grouped(old, new, rows, lambda _, row: row.context)
    by_content = {row.content: _reference(old, row) for row in rows.old}
    references = {_reference(old, row) for row in rows.old}
    if len(references) == 1:
        return [rows]

    def case(run: StoredRun, row: RunRow) -> Hashable:
        """An unchanged output stays with its case, though its reference was edited."""
        reference = _reference(run, row)
        return reference if reference in references else by_content.get(row.content, reference)

    return _grouped(old, new, rows, case)


def _reference(run: StoredRun, row: RunRow) -> Hashable:
    return hash(run.masked(row).texts("reference"))


def _with_reworded_paired(
    old: StoredRun, new: StoredRun, inputs: Sequence[ComparedInput]
) -> list[ComparedInput]:
    """An input that was reworded, or whose document was, is found again by its id."""
    gone = [each for each in inputs if not each.new]
    uses = Counter(each.id for each in gone)
    by_id = {each.id: each for each in gone if uses[each.id] == 1}
    for each in [each for each in inputs if not each.old]:
        earlier = by_id.get(each.id)
        if earlier and earlier.old and _is_reworded(old.masked(earlier.old[0]), new.masked(each.new[0])):
            each.old, earlier.old = earlier.old, []
    return [each for each in inputs if each.old or each.new]


def _is_reworded(old: Row, new: Row) -> bool:
    """Ids may be mere row numbers, so something else must agree too."""
    if old.texts("reference") and old.texts("reference") == new.texts("reference"):
        return True
    return fuzz.token_set_ratio(old.input or "", new.input or "") >= _REWORDED or not (old.input or new.input)
