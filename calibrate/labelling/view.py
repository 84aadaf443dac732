"""What a labeller is shown. The terminal and the page draw this, and read nothing from the file."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from calibrate.goldens import voting
from calibrate.goldens.bookkeeping import LABEL_FIELDS
from calibrate.goldens.labels import Label
from calibrate.goldens.overview import Tally
from calibrate.goldens.row import Row
from calibrate.labelling.labeller import Labeller
from calibrate.labelling.seen import Seen


@dataclass(frozen=True)
class RowView:
    """A row, less the opinions that its labeller may not see yet."""

    id: str
    #: The row with no label, note or scores.
    texts: Row
    #: To hand back with a label, a note or an edit.
    seen: Seen
    label: Label | None
    labelled_by: str | None
    votes: Mapping[str, Label]
    #: The criteria that each voter failed, and those that the row fails.
    vote_reasons: Mapping[str, list[str]]
    failed: list[str]
    #: The reasons that this labeller gave or saw; ``None`` if the row can take none.
    own_reasons: list[str] | None
    is_tie: bool
    note: str
    shares_note: bool
    #: Whether an edit would cost a label, shown or not; and whether that is a person's hidden one.
    has_label: bool
    hides_votes: bool

    @classmethod
    def of(cls, row: Row, labeller: Labeller, own_criteria: voting.Criteria, seen: Seen) -> "RowView":
        extra = {name: value for name, value in row.extra.items() if name not in LABEL_FIELDS}
        texts = replace(
            row, label=None, labelled_by=None, note=None, votes={}, labels={}, scores={}, extra=extra
        )
        shown = row if labeller.shows_opinions(row) else texts
        return cls(
            id=row.id,
            texts=texts,
            seen=seen,
            label=shown.label,
            labelled_by=shown.labelled_by,
            votes=shown.votes,
            vote_reasons={name: _failing(voting.criteria_by(shown, name)) for name in shown.votes},
            failed=_failing(shown.labels),
            own_reasons=_failing(own_criteria) if voting.takes_criteria(row) else None,
            is_tie=shown.undecided,
            note=labeller.visible_note(row),
            shares_note=labeller.shares_note(row),
            has_label=bool(row.label or row.votes),
            hides_votes=labeller.hides_people(row),
        )


@dataclass(frozen=True)
class View:
    file: str
    voter: str | None
    #: ``None`` when nothing is left to ask.
    row: RowView | None
    tally: Tally
    rows: int
    waiting: int
    skipped: int
    ties: int
    #: The criteria to offer as reasons, in the order of their keys.
    reasons: list[str]
    #: What undo would take back, such as "the note on r3".
    last_step: str | None


def _failing(criteria: voting.Criteria) -> list[str]:
    return [name for name, label in criteria.items() if label == "fail"]
