"""An imported row's label, criteria and votes, read as opinions for ``precedence`` to weigh.

A file saw nothing, and a sheet what it went out with.
"""

from dataclasses import replace

from calibrate.goldens import voting
from calibrate.goldens.bookkeeping import CRITERIA_VOTES, SENT_LABEL, SENT_VIEW
from calibrate.goldens.precedence import Opinion, agree, give, is_open
from calibrate.goldens.row import Row, opinions_key
from calibrate.goldens.voting import Changes, Criteria


def as_new(row: Row, voter: str | None) -> Row:
    """The row as a set that lacks it stores it."""
    row = _as_edited(row)
    is_theirs = _is_anonymous(row) and not _is_untouched(row)
    row = replace(row, extra={k: v for k, v in row.extra.items() if k not in (SENT_LABEL, SENT_VIEW)})
    if not (voter and row.label and is_theirs):
        return row
    reasons = {CRITERIA_VOTES: {voter: dict(row.labels)}} if row.labels else {}
    return replace(row, labelled_by=voter, votes={voter: row.label}, extra={**row.extra, **reasons})


def label_changes(old: Row, new: Row, origin: str, voter: str | None, criteria_only: bool) -> Changes:
    """The fields of ``old`` that the opinions on ``new``, from the file ``origin``, change."""
    new = _as_edited(new)
    if _is_untouched(new):
        return {}
    if criteria_only and _is_anonymous(new) and (changes := _further_criteria(old, new, voter)) is not None:
        return changes
    if voter and new.label and _is_anonymous(new):
        return give(old, Opinion(new.label, voter, new.labels or None, is_vote=True))
    takes_votes_whole = not old.votes and (is_open(old) or old.label == new.label)
    if new.votes.items() - old.votes.items() and not takes_votes_whole:
        return _joined_votes(old, new)
    votes = _votes_of(new) if new.votes and takes_votes_whole else {}
    opinion = _opinion(old, new, origin)
    return votes | give(old, opinion) if opinion else votes


def _opinion(old: Row, new: Row, origin: str) -> Opinion | None:
    """The label of ``new``, unless it only repeats what came from the set."""
    if not new.label:
        return None
    saw = _saw(old, new) and not new.labelled_by
    criteria = new.labels
    if is_open(old):
        # A model's label that comes back with no name on it may be our own export, not a person's agreement.
        is_echo = (old.label, old.labels) == (new.label, new.labels) and not new.labelled_by
        if is_echo and SENT_LABEL not in new.extra:
            return None
        # Agreeing with a model, and giving no reasons, leaves the model's. A sheet shows them, to edit.
        if old.label == new.label and not new.labels and not _sent_criteria(new):
            criteria = old.labels
    elif new.votes and old.votes and not saw:
        # Its label is only the count of votes that the set has too.
        return None
    name = new.labelled_by or origin
    return Opinion(new.label, name, criteria, saw=saw, labelled_by=new.labelled_by, is_imported=True)


def _sent_criteria(row: Row) -> Criteria:
    return dict(row.extra.get(SENT_VIEW, {}).get("criteria", {}))


def _as_edited(row: Row) -> Row:
    """In a sheet, a cell that was changed overrules one that was left as it went out."""
    sent, criteria = row.extra.get(SENT_LABEL), _sent_criteria(row)
    if not sent:
        return row
    if row.label == sent and row.labels != criteria:
        return replace(row, label="fail" if "fail" in row.labels.values() else row.label, labelled_by=None)
    if row.label == "pass" != sent:
        return replace(
            row, labels={n: v for n, v in row.labels.items() if not v == criteria.get(n) == "fail"}
        )
    return row


def _is_untouched(row: Row) -> bool:
    """Whether a sheet's labels are those that it went out with: no opinion, and perhaps out of date."""
    return bool(row.label) and row.label == row.extra.get(SENT_LABEL) and row.labels == _sent_criteria(row)


def _saw(old: Row, new: Row) -> bool:
    """Whether nobody has labelled the row since the sheet went out."""
    opinions = new.extra.get(SENT_VIEW, {}).get("opinions")
    is_shown = SENT_LABEL in new.extra and new.extra[SENT_LABEL] == old.label
    return is_shown and opinions in (None, opinions_key(old))


def _is_anonymous(row: Row) -> bool:
    return not row.labelled_by and not row.votes


def _votes_of(row: Row) -> Changes:
    return {"votes": dict(row.votes), CRITERIA_VOTES: row.extra.get(CRITERIA_VOTES)}


def _further_criteria(old: Row, new: Row, voter: str | None) -> Changes | None:
    """Labels on other criteria add to the earlier ones, and contradict nothing. ``None`` if they do."""
    label = voting.ballots(old).get((voter, voting.OVERALL)) if voter else old.label
    earlier = voting.criteria_by(old, voter) if voter else old.labels
    passed_on_all = label == "pass" and not earlier
    if not label or not new.labels or passed_on_all or not agree(earlier, new.labels):
        return None
    if not voter and (old.votes or is_open(old)):
        return None
    criteria = {**earlier, **new.labels}
    label = "fail" if "fail" in criteria.values() else label
    if voter:
        return give(old, Opinion(label, voter, criteria, is_vote=True, saw=True))
    return {"label": label} | voting.with_criteria(old, criteria) if criteria != earlier else {}


def _joined_votes(old: Row, new: Row) -> Changes:
    """When one person has voted both ways, nothing says which vote came later, so both are kept."""
    changes: Changes = {}
    for name, vote in new.votes.items():
        row = Row.from_dict({k: v for k, v in (old.to_dict() | changes).items() if v is not None})
        changes |= give(row, Opinion(vote, name, voting.criteria_by(new, name) or None, is_vote=True))
    return changes
