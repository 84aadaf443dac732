"""The calls that show and change a golden set. No reply holds a row's scores."""

from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from typing import cast

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens import voting
from calibrate.goldens.labels import Label
from calibrate.goldens.overview import GOAL, Tally
from calibrate.goldens.row import Row
from calibrate.labelling.conversation import turns
from calibrate.labelling.seen import Seen
from calibrate.labelling.session import TEXT_FIELDS, Session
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
        if body.get("label") not in ("pass", "fail"):
            raise InputError('the label must be "pass" or "fail".')
        row = self._session.label(_seen(body), cast(Label, body["label"]))
        return self._state() | {"tie": row.undecided, "labelled": self._opinions(row)}

    def reason(self, body: Json) -> Json:
        """Give or take back a reason, and go on showing the row ``id``."""
        row = self._session.reason(_seen(body), taken(body, "reason", str), taken(body, "fails", bool, True))
        return self._state(taken(body, "id", str, "")) | {"labelled": self._opinions(row)}

    def note(self, body: Json) -> Json:
        return self._state(self._session.note(_seen(body), taken(body, "note", str)).id)

    def skip(self, body: Json) -> Json:
        self._session.skip(_seen(body))
        return self._state()

    def undo(self, _: Json) -> Json:
        undone = self._session.last_step
        row = self._session.undo()
        return self._state(row.id if row else "") | {"undone": undone}

    def save(self, body: Json) -> Json:
        """Change the row that the request has seen, or else add one."""
        values = {name: value for name, value in taken(body, "values", dict).items() if name in _EDITABLE}
        row = self._session.edit(_seen(body), values) if "seen" in body else self._session.add(values)
        return self._state(row.id)

    def delete(self, body: Json) -> Json:
        self._session.delete(_seen(body))
        return self._state()

    def rows(self, body: Json) -> Json:
        filters: dict[str, Callable[[Row], bool]] = {
            "all": lambda _: True,
            "pass": lambda row: self._label(row) == "pass",
            "fail": lambda row: self._label(row) == "fail",
            "todo": self._session.is_pending,
            "ties": self._is_tie,
        }
        rows = self._session.file.rows()
        if query := taken(body, "query", str, "").strip().casefold():
            rows = [row for row in rows if query in self._searched(row)]
        found = {name: [row for row in rows if keep(row)] for name, keep in filters.items()}
        chosen = found.get(taken(body, "filter", str, "all"), rows)
        start = min(max(taken(body, "start", int, 0), 0), max(len(chosen) - 1, 0) // PAGE_ROWS * PAGE_ROWS)
        return {
            "counts": {name: len(kept) for name, kept in found.items()},
            "start": start,
            "page": PAGE_ROWS,
            "rows": [
                self._opinions(row)
                | {"input": excerpt(turns(row)[1], 160), "output": excerpt(row.output, 240)}
                for row in chosen[start : start + PAGE_ROWS]
            ],
        }

    def _searched(self, row: Row) -> str:
        own = [text for name in ("input", "reference", "context") for text in row.texts(name)]
        notes = [*row.tags, *self._failed(row), self._session.visible_note(row)]
        return "\n".join([row.id, row.output, *own, *notes]).casefold()

    def _state(self, id: str = "") -> Json:
        session = self._session
        rows = session.file.rows()
        row = next((row for row in rows if row.id == id), None) if id else None
        row = row or session.next(rows)
        tally = Tally.of(rows)
        counts = {
            "rows": len(rows),
            "waiting": len(session.waiting(rows)),
            "skipped": len(session.skipped),
            "ties": sum(map(self._is_tie, rows)),
        }
        return {
            "file": session.file.path.name,
            "voter": session.voter,
            "counts": tally.to_dict() | counts,
            "goal": GOAL,
            "advice": tally.advice(),
            "can_fit": tally.can_fit,
            "can_undo": bool(session.last_step),
            "last_step": session.last_step,
            "reasons": session.reasons(rows),
            "row": self._whole(row) if row else None,
        }

    def _label(self, row: Row) -> Label | None:
        return row.label if self._session.shows_opinions(row) else None

    def _is_tie(self, row: Row) -> bool:
        return row.undecided and self._session.shows_opinions(row)

    def _failed(self, row: Row) -> list[str]:
        return _failing(row.labels) if self._session.shows_opinions(row) else []

    def _opinions(self, row: Row) -> Json:
        session = self._session
        shown = session.shows_opinions(row)
        votes = dict(row.votes) if shown else {}
        return {
            "id": row.id,
            # The page only hands this back. A hidden label or note is not in it.
            "seen": asdict(session.see(row)),
            "label": self._label(row),
            "labelled_by": row.labelled_by if shown else None,
            "votes": votes,
            "vote_reasons": [[name, _failing(voting.criteria_by(row, name))] for name in votes],
            "failed": self._failed(row),
            "own_reasons": _failing(session.own_criteria(row)) if voting.takes_criteria(row) else None,
            "tie": self._is_tie(row),
            "note": session.visible_note(row),
        }

    def _whole(self, row: Row) -> Json:
        about = {"has_label": bool(row.label or row.votes), "hides_votes": self._session.hides_people(row)}
        about["shares_note"] = self._session.shares_note(row)
        return self._opinions(row) | about | {"tags": row.tags} | texts(row)


def _failing(criteria: voting.Criteria) -> list[str]:
    return [name for name, label in criteria.items() if label == "fail"]


def _seen(body: Json) -> Seen:
    seen = taken(body, "seen", dict)
    return Seen(
        taken(seen, "id", str),
        taken(seen, "key", str),
        taken(seen, "opinions", str),
        taken(seen, "note", str),
        tuple(map(str, taken(seen, "tags", list))),
    )
