"""The reference of an input that has none.

Both runs are scored against the same one, and no output against itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from calibrate.goldens import Row
from calibrate.regression.guards.outputs import looks_broken
from calibrate.regression.rows import Basis, ComparedInput, RunRow
from calibrate.scorers.structure.outputs import as_references
from calibrate.tolerances import Tolerances
from calibrate.tolerances.approved import bare, lacks_reference
from calibrate.tolerances.fields import FieldReader, field_reader
from calibrate.tolerances.tolerances import lacking_a_reference, rule_metrics

LabelOf = Callable[[RunRow], str | None]


def must_borrow(tolerances: Tolerances, row: Row) -> bool:
    """Whether the rule cannot score the row without a reference, and has a golden set to look in."""
    if row.texts("reference"):
        return False
    if tolerances.needs_approved_answers:
        return True
    if (reader := field_reader(tolerances, deciding=True)) and reader.reads_all_of(row):
        return not reader.fields.targets(row)
    lacks = any(lacks_reference(metric, row) for metric in rule_metrics(tolerances))
    return lacks and tolerances.goldens is not None and tolerances.goldens.exists()


def with_golden_reference(tolerances: Tolerances, row: Row) -> Row:
    given = must_borrow(tolerances, row) and tolerances.approved.golden_reference(row)
    return replace(row, reference=given) if given else row


def borrow_references(
    tolerances: Tolerances,
    each: ComparedInput,
    rows: Sequence[Row],
    answers: Sequence[str],
    label_of: LabelOf,
) -> tuple[str, ...]:
    """The texts to score an input's outputs against. It fills in the ``basis`` of each.

    ``rows`` are its old rows and then its new ones, and ``answers`` their outputs less boilerplate.
    """
    if given := tolerances.approved.golden_reference(rows[-1]):
        return given
    scored = (*each.old, *each.new)
    reader = field_reader(tolerances, deciding=True)
    of_calls = _compares_calls(tolerances, reader, rows)
    passing = tolerances.approved.all_passing(rows[-1]) if of_calls == tolerances.approved.of_calls else ()
    # Fields are right or wrong, so an answer gains nothing from being its own reference.
    if reader and passing:
        _set_basis(scored, "approved")
        return passing
    approved = {bare(text): text for text in passing}
    if of_calls:
        answers = [as_references(row)[0] for row in rows]
    forms = [{bare(row.output), bare(answer)} for row, answer in zip(rows, answers, strict=True)]
    # An approved answer that one of the runs gave would favour that run, so the others come first.
    if others := tuple(text for key, text in approved.items() if not any(key in keys for keys in forms)):
        _set_basis(scored, "approved")
        return others
    failed = {
        sample.wording
        for sample, row in zip(scored, rows, strict=True)
        if label_of(sample) == "fail" or tolerances.approved.is_failed(row)
    }
    failed |= {sample.wording for sample, row in zip(each.old, rows, strict=False) if row.label == "fail"}
    usable = [
        n for n, sample in enumerate(scored) if sample.wording not in failed and not looks_broken(answers[n])
    ]
    passed = [n for n in usable if scored[n].label == "pass" or not forms[n].isdisjoint(approved)]
    # A review's passes do not enter the choice, so that the scores stay those which the review went by.
    chosen = next(iter(passed or [n for n in usable if n < len(each.old)]), None)
    if chosen is None:
        _set_basis(scored, "nothing")
        return ()
    copies = [row for row in scored if row.wording == scored[chosen].wording]
    is_approved = bool(passed) or any(label_of(row) == "pass" for row in copies)
    _set_basis(scored, "approved" if is_approved else "unapproved")
    _set_basis(copies, "label" if is_approved else "baseline")
    return as_references(rows[chosen]) if of_calls else (answers[chosen],)


def reading_the_reference(tolerances: Tolerances) -> frozenset[str]:
    """The names of the clauses and checks that compare an output with its reference, if it has one."""
    return lacking_a_reference(tolerances, Row(""))


def _compares_calls(tolerances: Tolerances, reader: FieldReader | None, rows: Sequence[Row]) -> bool:
    """Whether an input's answer is its calls. The rule says so if it reads a reference, and else a check."""
    lacking = [metric for metric in rule_metrics(tolerances) if lacks_reference(metric, rows[-1])]
    if lacking or reader is None:
        return any(metric.scorer.compares_calls() for metric in lacking)
    return any(map(reader.reads_calls, rows))


def _set_basis(rows: Sequence[RunRow], basis: Basis) -> None:
    for row in rows:
        row.basis = basis
