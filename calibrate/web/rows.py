"""The calls that show and change a golden set. No reply holds a row's scores."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from typing import cast

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.labels import Label
from calibrate.goldens.overview import GOAL
from calibrate.goldens.row import Row
from calibrate.labelling.conversation import turns
from calibrate.labelling.editing import TEXT_FIELDS
from calibrate.labelling.labeller import Labeller
from calibrate.labelling.seen import Seen
from calibrate.labelling.session import Session
from calibrate.labelling.view import RowView
from calibrate.web.calls import Call, Json, taken
from calibrate.web.texts import texts

PAGE_ROWS = 100
_EDITABLE = (*TEXT_FIELDS, "tags")
_CALLS = ("show", "rows", "label", "reason", "note", "skip", "undo", "save", "delete")


def row_calls(session: Session) -> dict[str, Call]:
    """Each open page has a sitting of its own, so that its undo takes back only what was done there."""

    @cache
    def sitting(page: str) -> RowCalls:
        return RowCalls(session.another())

    def call(name: str, body: Json) -> Json:
        return cast(Json, getattr(sitting(taken(body, "page", str)), name)(body))

    return {name: partial(call, name) for name in _CALLS}


class RowCalls:
    def __init__(self, session: Session) -> None:
        self._session = session

    def show(self, body: Json) -> Json:
        """The row with this id, or else the next to label; ``again`` brings back those that were skipped."""
        if body.get("again"):
            self._session.skipped.clear()
        return self._state(taken(body, "id", str, ""))

    def label(self, body: Json) -> Json:
        row = self._session.label(seen_of(body), label_of(body))
        return self._state() | {"tie": row.undecided, "labelled": _opinions(self._session.row_view(row))}

    def reason(self, body: Json) -> Json:
        """Give or take back a reason, and go on showing the row ``id``."""
        row = self._session.reason(
            seen_of(body), taken(body, "reason", str), taken(body, "fails", bool, True)
        )
        return self._state(taken(body, "id", str, "")) | {"labelled": _opinions(self._session.row_view(row))}

    def note(self, body: Json) -> Json:
        return self._state(self._session.note(seen_of(body), taken(body, "note", str)).id)

    def skip(self, body: Json) -> Json:
        self._session.skip(seen_of(body))
        return self._state()

    def undo(self, _: Json) -> Json:
        undone = self._session.last_step
        row = self._session.undo()
        return self._state(row.id if row else "") | {"undone": undone}

    def save(self, body: Json) -> Json:
        """Change the row that the request has seen, or else add one."""
        values = {name: value for name, value in taken(body, "values", dict).items() if name in _EDITABLE}
        row = self._session.edit(seen_of(body), values) if "seen" in body else self._session.add(values)
        return self._state(row.id)

    def delete(self, body: Json) -> Json:
        self._session.delete(seen_of(body))
        return self._state()

    def rows(self, body: Json) -> Json:
        labeller = self._session.labeller
        filters: dict[str, Callable[[Row], bool]] = {
            "all": lambda _: True,
            "pass": lambda row: row.label == "pass" and labeller.shows_opinions(row),
            "fail": lambda row: row.label == "fail" and labeller.shows_opinions(row),
            "todo": labeller.is_pending,
            "ties": labeller.sees_tie,
        }
        rows = self._session.file.rows()
        if query := taken(body, "query", str, "").strip().casefold():
            rows = [row for row in rows if query in _searched(row, labeller)]
        found = {name: [row for row in rows if keep(row)] for name, keep in filters.items()}
        chosen = found.get(taken(body, "filter", str, "all"), rows)
        start = min(max(taken(body, "start", int, 0), 0), max(len(chosen) - 1, 0) // PAGE_ROWS * PAGE_ROWS)
        return {
            "counts": {name: len(kept) for name, kept in found.items()},
            "start": start,
            "page": PAGE_ROWS,
            "rows": [_line(self._session.row_view(row)) for row in chosen[start : start + PAGE_ROWS]],
        }

    def _state(self, id: str = "") -> Json:
        view = self._session.view(id)
        counts = {"rows": view.rows, "waiting": view.waiting, "skipped": view.skipped, "ties": view.ties}
        return {
            "file": view.file,
            "voter": view.voter,
            "counts": view.tally.to_dict() | counts,
            "goal": GOAL,
            "advice": view.tally.advice(),
            "can_fit": view.tally.can_fit,
            "can_undo": bool(view.last_step),
            "last_step": view.last_step,
            "reasons": view.reasons,
            "row": _whole(view.row) if view.row else None,
        }


def _searched(row: Row, labeller: Labeller) -> str:
    texts = [text for name in ("input", "reference", "context") for text in row.texts(name)]
    criteria = row.labels if labeller.shows_opinions(row) else {}
    failed = [name for name, label in criteria.items() if label == "fail"]
    return "\n".join([row.id, row.output, *texts, *row.tags, *failed, labeller.visible_note(row)]).casefold()


def _opinions(row: RowView) -> Json:
    return {
        "id": row.id,
        # The page only hands this back. A hidden label or note is not in it.
        "seen": asdict(row.seen),
        "label": row.label,
        "labelled_by": row.labelled_by,
        "votes": dict(row.votes),
        "vote_reasons": list(row.vote_reasons.items()),
        "failed": row.failed,
        "own_reasons": row.own_reasons,
        "tie": row.is_tie,
        "note": row.note,
    }


def _line(row: RowView) -> Json:
    question = turns(row.texts)[1]
    return _opinions(row) | {"input": excerpt(question, 160), "output": excerpt(row.texts.output, 240)}


def _whole(row: RowView) -> Json:
    about = {"has_label": row.has_label, "hides_votes": row.hides_votes, "shares_note": row.shares_note}
    return _opinions(row) | about | {"tags": row.texts.tags} | texts(row.texts)


def label_of(body: Json) -> Label:
    if body.get("label") not in ("pass", "fail"):
        raise InputError('the label must be "pass" or "fail".')
    return cast(Label, body["label"])


def seen_of(body: Json) -> Seen:
    seen = taken(body, "seen", dict)
    return Seen(
        taken(seen, "id", str),
        taken(seen, "key", str),
        taken(seen, "opinions", str),
        taken(seen, "note", str),
        tuple(map(str, taken(seen, "tags", list))),
    )
