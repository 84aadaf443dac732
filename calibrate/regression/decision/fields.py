"""The part of the decision that is about fields: one wrong argument is enough, if nothing else moved."""

from collections.abc import Iterator, Sequence

from calibrate.display import some
from calibrate.regression.answers.fairness import is_unapproved
from calibrate.regression.answers.fields import has_wrong_fields, moved
from calibrate.regression.decision.failures import Failure, failure_on
from calibrate.regression.measurements import SHARE_OF_CHANGED, Measurements
from calibrate.regression.rows import ComparedInput, RunRow
from calibrate.tolerances.fields import field_reader


def wrong_fields(found: Measurements, earlier: Sequence[Failure]) -> Iterator[Failure]:
    """``earlier`` are the failures so far. Inputs that already fail the run are not named twice."""
    if found.runs.fields is None or not field_reader(found.tolerances, deciding=True):
        return
    fell, mended = moved(found.inputs)
    if not fell or not _is_steady(found, len(fell), len(mended)):
        return
    named = {name for each in earlier if each.kind != "review" for name in each.ids}
    fell = [each for each in fell if each.id not in named]
    sure = [each for each in fell if not is_unapproved(each)] if len(fell) > len(mended) else []
    if sure:
        yield failure_on("regression", f"{_what(found, sure)} newly wrong for", [each.id for each in sure])
    elif fell:
        opening = f"{_what(found, fell)} not as before for"
        yield failure_on("review", opening, [each.id for each in fell])


def _is_steady(found: Measurements, fell: int, mended: int) -> bool:
    """Whether the model keeps to its fields, even if its words and its excused differences vary."""
    if any(len({has_wrong_fields(row) for row in each.old}) > 1 for each in found.inputs):
        return False
    if found.runs.steady:
        return True
    moving = sum(_wrong(each.old) != _wrong(each.new) for each in found.inputs)
    return not mended and moving == fell <= max(SHARE_OF_CHANGED * len(found.inputs), 1)


def _wrong(rows: Sequence[RunRow]) -> set[str]:
    return {name for row in rows for name in row.wrong_fields or ()}


def _what(found: Measurements, inputs: Sequence[ComparedInput]) -> str:
    names = sorted({name for each in inputs for name in _wrong(each.new)})
    return f"A field or a call ({some(names, 3)}) is" if found.settings.text else "A field or a call is"
