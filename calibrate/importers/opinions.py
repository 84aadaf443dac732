"""What an imported row's label, criteria and votes do to the set's row.

As everywhere, a writer replaces only what they saw. A file saw nothing, and a sheet what it went out with.
"""

from dataclasses import replace

from calibrate.goldens import voting
from calibrate.goldens.bookkeeping import CRITERIA_VOTES, SENT_LABEL, SENT_VIEW
from calibrate.goldens.labels import MODEL, Label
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
    """The first case that fits decides."""
    new = _as_edited(new)
    if _is_untouched(new):
        return {}
    if criteria_only and _is_anonymous(new) and (changes := _further_criteria(old, new, voter)) is not None:
        return changes
    if voter and new.label and _is_anonymous(new):
        return voting.vote(old, voter, new.label, new.labels or None, saw=False)
    takes_votes_whole = not old.votes and (_is_open(old) or old.label == new.label)
    if new.votes.items() - old.votes.items() and not takes_votes_whole:
        return _joined_votes(old, new)
    votes = _votes_of(new) if new.votes and takes_votes_whole else {}
    if not new.label:
        return votes
    if _is_open(old):
        return votes | _first_label(old, new)
    if new.labelled_by == MODEL:
        return votes
    if _saw(old, new) and not new.labelled_by:
        return _correction(old, new.label, new.labels)
    if new.label == old.label:
        return votes | _reasons(old, new, new.label, origin)
    return {} if new.votes else voting.dispute(old, new.labelled_by or origin, new.label, new.labels)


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


def _is_open(row: Row) -> bool:
    """Whether no person has had a say on the row."""
    return not voting.is_persons(row) and not row.undecided


def _votes_of(row: Row) -> Changes:
    return {"votes": dict(row.votes), CRITERIA_VOTES: row.extra.get(CRITERIA_VOTES)}


def _agree(one: Criteria, other: Criteria) -> bool:
    return all(other.get(name, label) == label for name, label in one.items())


def _first_label(old: Row, new: Row) -> Changes:
    # A model's label that comes back with no name on it may be our own export, not a person's agreement.
    is_echo = (old.label, old.labels) == (new.label, new.labels) and not new.labelled_by
    if is_echo and SENT_LABEL not in new.extra:
        return {}
    # Agreeing with a model's label, and giving no reasons, leaves the model's. A sheet shows them, to edit.
    agrees = old.label == new.label and not new.labels and not _sent_criteria(new)
    criteria = old.labels if agrees else new.labels
    return voting.decision(new.label, new.labelled_by) | voting.with_criteria(old, criteria)


def _correction(old: Row, label: Label, criteria: Criteria) -> Changes:
    """They changed these very labels. The earlier one stays on record as a vote."""
    if label == old.label:
        return voting.with_criteria(old, criteria)
    kept = {} if old.votes else {"votes": {old.labelled_by or voting.UNNAMED: old.label}}
    return kept | voting.decide(old, voting.new_name(old), label, criteria)


def _further_criteria(old: Row, new: Row, voter: str | None) -> Changes | None:
    """Labels on other criteria add to the earlier ones, and contradict nothing. ``None`` if they do."""
    label = voting.ballots(old).get((voter, voting.OVERALL)) if voter else old.label
    earlier = voting.criteria_by(old, voter) if voter else old.labels
    passed_on_all = label == "pass" and not earlier
    if not label or not new.labels or passed_on_all or not _agree(earlier, new.labels):
        return None
    if not voter and (old.votes or _is_open(old)):
        return None
    criteria = {**earlier, **new.labels}
    label = "fail" if "fail" in criteria.values() else label
    if voter:
        return voting.vote(old, voter, label, criteria)
    return {"label": label} | voting.with_criteria(old, criteria) if criteria != earlier else {}


def _reasons(old: Row, new: Row, label: Label, origin: str) -> Changes:
    """The criteria of a source that agrees on the label. Where they differ, both sides become votes."""
    if new.labels.items() <= old.labels.items() or (new.votes and old.votes):
        return {}
    if not old.votes and _agree(old.labels, new.labels):
        return voting.with_criteria(old, {**old.labels, **new.labels})
    return voting.join(old, new.labelled_by or origin, label, new.labels)


def _joined_votes(old: Row, new: Row) -> Changes:
    """When one person has voted both ways, nothing says which vote came later, so both are kept."""
    changes: Changes = {}
    for name, vote in new.votes.items():
        row = Row.from_dict({k: v for k, v in (old.to_dict() | changes).items() if v is not None})
        changes |= voting.vote(row, name, vote, voting.criteria_by(new, name) or None, saw=False)
    return changes
