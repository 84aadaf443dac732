"""Whose label wins, whether it comes from a key press, a sheet or another file.

A writer replaces only what they saw, and a person outranks a model. Anything else stays, beside theirs.
"""

from dataclasses import dataclass

from calibrate.goldens import voting
from calibrate.goldens.labels import MODEL, Label
from calibrate.goldens.row import Row
from calibrate.goldens.voting import Changes, Criteria


@dataclass(frozen=True)
class Opinion:
    """One more label on a row."""

    label: Label
    #: The name that it is kept under, beside other opinions.
    name: str
    #: ``None`` leaves the criteria that go with this label as they are.
    criteria: Criteria | None = None
    #: A vote is counted with the others. Any other opinion means to be the row's label.
    is_vote: bool = False
    #: Whether its giver saw what it would replace: their own vote, or else every opinion on the row.
    saw: bool = False
    #: What ``labelled_by`` says if this is the row's first label.
    labelled_by: str | None = None
    #: A file may only repeat what the row holds already, so its agreement is no further vote.
    is_imported: bool = False


def give(row: Row, opinion: Opinion) -> Changes:
    """The fields that an opinion sets on a row. The first case that fits decides."""
    name, label, criteria = opinion.name, opinion.label, opinion.criteria
    if opinion.is_vote:
        return voting.vote(row, name, label, criteria, saw=opinion.saw)
    if is_open(row) and opinion.is_imported:
        return voting.decision(label, opinion.labelled_by) | voting.with_criteria(row, criteria or {})
    if opinion.labelled_by == MODEL:
        return {}
    if opinion.saw or is_open(row):
        return _correction(row, opinion) if opinion.is_imported else voting.decide(row, name, label, criteria)
    if label != row.label and (voting.is_persons(row) or opinion.is_imported):
        return voting.dispute(row, name, label, criteria)
    if opinion.is_imported and (changes := _repeat(row, criteria or {})) is not None:
        return changes
    return voting.join(row, name, label, criteria)


def labellers_opinion(
    row: Row, label: Label, criteria: Criteria | None, *, voter: str | None, earlier: str | None, saw: bool
) -> Opinion:
    """The opinion of someone who is labelling, as ``voter`` or with no name.

    ``earlier`` is the name under which the row holds their label from this sitting, if it does.
    ``saw`` says that nobody has labelled the row since it was shown to them.
    """
    if voter:
        return Opinion(label, voter, criteria, is_vote=True, saw=saw or earlier is not None)
    if earlier and earlier in row.votes and (criteria is not None or not saw):
        return Opinion(label, earlier, criteria, is_vote=True, saw=True)
    if earlier and earlier == voting.decider(row):
        return Opinion(label, earlier, criteria, saw=True)
    return Opinion(label, voting.new_name(row), criteria, saw=saw)


def is_open(row: Row) -> bool:
    """Whether no person has had a say on the row."""
    return not voting.is_persons(row) and not row.undecided


def agree(one: Criteria, other: Criteria) -> bool:
    """Whether no criterion is labelled both ways."""
    return all(other.get(name, label) == label for name, label in one.items())


def _correction(row: Row, opinion: Opinion) -> Changes:
    """A sheet changed the very labels that it went out with. The earlier one stays on record as a vote."""
    if opinion.label == row.label:
        return voting.with_criteria(row, opinion.criteria or {})
    kept = {} if row.votes else {"votes": {row.labelled_by or voting.UNNAMED: row.label}}
    return kept | voting.decide(row, voting.new_name(row), opinion.label, opinion.criteria)


def _repeat(row: Row, criteria: Criteria) -> Changes | None:
    """What a file that agrees on the label adds. ``None`` if its criteria have to stand as a vote."""
    if criteria.items() <= row.labels.items():
        return {}
    if not row.votes and agree(row.labels, criteria):
        return voting.with_criteria(row, {**row.labels, **criteria})
    return None
