"""Label Studio's exports. Each annotation is a vote; predictions and cancelled annotations are not."""

from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.goldens.labels import USUAL_WORDS
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import DECIDER, Records, RecordSource
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.labelling.annotations import Annotation, columns_of, is_free_text, settle
from calibrate.importers.tools.tool import Tool, each, table, tables, without

_ABOUT_AN_ANNOTATION = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and ("annotations" in record or "predictions" in record)


def from_task(task: Record) -> Example:
    """The task's data, with people's answers. An annotation marked as ground truth decides."""
    if "data" not in task:
        raise InputError('the task has no "data", as the other tasks do.\nExport the project again as JSON.')
    answers, decider = [], None
    notes: list[str] = []
    for annotation in tables(task.get("annotations")):
        if annotation.get("was_cancelled"):
            continue
        who = annotation.get("completed_by")
        voter = str(table(who).get("email") or _voter(table(who).get("id", who)))
        decider = voter if annotation.get("ground_truth") else decider
        for result in tables(annotation.get("result")):
            value = table(result.get("value"))
            if (answer := _answer(value)) is not None:
                answers.append(Annotation(str(result.get("from_name", "choice")), voter, answer))
            elif result.get("type") == "textarea" and isinstance(value.get("text"), list):
                notes += map(str, value["text"])
    data = {"id": task.get("id")} | table(task.get("data"))
    return Example(columns=data | columns_of(answers, notes) | {DECIDER: decider})


def _voter(who: Any) -> str:
    return str(who) if "@" in str(who) else f"user {who}"


def _answer(value: Record) -> Any:
    if isinstance(choices := value.get("choices"), list) and choices:
        return ", ".join(map(str, choices))
    number = value.get("rating", value.get("number"))
    return number if isinstance(number, (int, float)) else None


def is_flat(record: Record) -> bool:
    return {"id", "annotator", "annotation_id"} <= set(map(aliases.plain, record))


def _tasks(source: RecordSource) -> Records:
    """JSON-MIN and CSV have a record for each annotation, with nothing to tell answers from data."""
    groups: dict[str, list[tuple[int | str, Record]]] = {}
    for place, cells in source.records():
        record = {_usual(key): value for key, value in cells.items()}
        texts = [value for key, value in record.items() if aliases.field_of(key) in ("input", "output")]
        groups.setdefault(repr([record.get("id"), texts]), []).append((place, record))
    tasks = [[record for _, record in group] for group in groups.values()]
    keys = dict.fromkeys(key for task in tasks for record in task for key in without(record, "id"))
    asked = [key for key in keys if key not in _ABOUT_AN_ANNOTATION and _is_question(key, tasks)]
    free = [key for key in asked if is_free_text(key, [r.get(key) for task in tasks for r in task])]
    for group, task in zip(groups.values(), tasks, strict=True):
        annotations = [
            {
                "completed_by": record.get("annotator"),
                "result": [_result(key, record.get(key), is_text=key in free) for key in asked],
            }
            for record in task
        ]
        data = without(task[0], *asked, *_ABOUT_AN_ANNOTATION)
        yield group[0][0], {"data": data, "annotations": annotations}


def _usual(key: str) -> str:
    """A spreadsheet's user may have retyped the names of Label Studio's own columns."""
    return name if (name := aliases.plain(key)) in ("id", *_ABOUT_AN_ANNOTATION) else key


def _is_question(key: str, tasks: list[list[Record]]) -> bool:
    if any(record.get(key) != task[0].get(key) for task in tasks for record in task):
        return True
    values = [task[0][key] for task in tasks if task[0].get(key) not in (None, "")]
    if not values or aliases.is_machine_verdict(key):
        return False
    if any("rating" in item for item in tables(structured(values[0]))):
        return True
    if suggestion := aliases.suggests(key):
        return suggestion[0] == "label"
    return all(str(value).isalpha() and USUAL_WORDS.knows(value) for value in values)


def _result(key: str, cell: Any, *, is_text: bool) -> Record:
    """The result that the full export would have."""
    value = structured(cell)
    if cell in (None, ""):
        return {}
    if is_text:
        return {"type": "textarea", "value": {"text": _texts(cell)}}
    if isinstance(value, (int, float)):
        value = {"rating": value}
    return {"from_name": key, "value": table(value) or next(iter(tables(value)), {"choices": [cell]})}


def _texts(cell: Any) -> list[Any]:
    """A text area that was filled several times holds a list."""
    value = structured(cell)
    texts = table(value).get("text", value)
    return texts if isinstance(texts, list) else [cell]


def _settle_flat(source: RecordSource) -> RecordSource:
    """Where no column was taken for a question, the label is guessed as in any table."""
    settled = settle(source)
    return settled if settled.fixed["votes"] or settled.ratings else source


_WHAT = "a Label Studio export. Annotations are votes; predictions are left out"
TASKS = Tool(_WHAT, is_task, each(from_task), settle=settle, is_log=False)
FLAT = Tool(_WHAT, is_flat, each(from_task, _tasks), settle=_settle_flat, is_log=False)
