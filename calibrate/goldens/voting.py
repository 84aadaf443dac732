"""Reading and writing the opinions on a row. ``precedence`` chooses which write an opinion gets.

Each write gives the fields to set; ``None`` removes one.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import count
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens import fields
from calibrate.goldens.bookkeeping import CRITERIA_VOTES, DECIDED_BY, DISPUTED
from calibrate.goldens.labels import MODEL, Label, counted_votes, majority
from calibrate.goldens.row import LABELS, Row

#: The voter's name for a label that was given without one.
UNNAMED = "unnamed"
#: In place of a criterion: the row as a whole.
OVERALL = ""

Criteria = Mapping[str, Label]
#: Every opinion on a row, by voter and criterion.
Ballots = dict[tuple[str, str], Label]
Changes = dict[str, Any]


def ballots(row: Row) -> Ballots:
    """The votes, counting as one a label that was given outright."""
    found: Ballots = {(name, OVERALL): label for name, label in row.votes.items()}
    stored = row.extra.get(CRITERIA_VOTES)
    for name, given in stored.items() if isinstance(stored, Mapping) else ():
        found |= _named(name, fields.criteria(given))
    name = decider(row)
    if row.label and name and row.votes.get(name) != row.label:
        found |= _named(name, {OVERALL: row.label, **row.labels})
    elif not stored:
        found |= _named(UNNAMED, row.labels)
    return found


def decider(row: Row) -> str | None:
    """Who gave the row's label, if it was given outright and is no count of the votes."""
    if not row.label or (row.votes and row.extra.get(DISPUTED)):
        return None
    if isinstance(name := row.extra.get(DECIDED_BY), str):
        return name
    is_over_a_model = is_persons(row) and set(row.votes) == {MODEL}
    if row.votes and majority(row.votes) == row.label and not is_over_a_model:
        return None
    return MODEL if row.labelled_by == MODEL else _free_name(row.votes, row.labelled_by or UNNAMED, row.label)


def criteria_by(row: Row, name: str) -> dict[str, Label]:
    return {about: label for (voter, about), label in ballots(row).items() if voter == name and about}


def votes_on(row: Row, criterion: str) -> dict[str, Label]:
    """Each voter's label on one criterion. A plain vote for pass is a pass on every one."""
    found = {}
    for name, label in row.votes.items():
        given = criteria_by(row, name) or ({criterion: label} if label == "pass" else {})
        if criterion in given:
            found[name] = given[criterion]
    return found


def is_persons(row: Row) -> bool:
    """Whether the row has a label that did not come from a model."""
    return row.label is not None and row.labelled_by != MODEL


def people(row: Row) -> set[str]:
    """Everyone but a model who has an opinion on the row."""
    return {name for name, _ in ballots(row)} - {MODEL}


def new_name(row: Row) -> str:
    """A name for a nameless labeller, after those of all who came before."""
    numbers = [int(name.removeprefix(UNNAMED) or 1) for name in people(row) if _is_unnamed(name)]
    return f"{UNNAMED} {max(numbers) + 1}" if numbers else UNNAMED


def decision(label: Label | None, by: str | None = None) -> Changes:
    """The label, whatever the votes say. They stay, as a record of who thought what."""
    return {"label": label, "labelled_by": by, DISPUTED: None, DECIDED_BY: None}


def decide(row: Row, name: str, label: Label, criteria: Criteria | None = None) -> Changes:
    """The label of a nameless labeller who saw every person's opinion. A named one stays as a vote."""
    confirms = is_persons(row) and row.label == label
    changes = decision(label, row.labelled_by if confirms else None)
    if people(row) - {name} or row.extra.get(DECIDED_BY):
        changes[DECIDED_BY] = name
    earlier = decider(row)
    if earlier and earlier != MODEL and not _is_unnamed(earlier):
        changes |= _as_votes(ballots(row))
    if criteria is None:
        criteria = row.labels if confirms else _criteria(ballots(row), label)
    return changes | with_criteria(row, criteria)


def vote(row: Row, name: str, label: Label, criteria: Criteria | None = None, *, saw: bool = True) -> Changes:
    """``name`` votes, and the majority becomes the label. A tie leaves none until someone decides.

    Unless they ``saw`` their earlier vote, as a file that is imported did not, theirs cannot replace it.
    """
    cast = ballots(row)
    earlier, earlier_criteria = cast.get((name, OVERALL)), criteria_by(row, name)
    if not saw and name != MODEL and earlier not in (None, label):
        return dispute(row, name, label, criteria)
    kept = earlier_criteria if earlier == label else {}
    if criteria is None or not saw:
        criteria = {**(criteria or {}), **kept}
    if row.votes.get(name) == label and criteria == earlier_criteria:
        return {}
    cast = _without(cast, name) if earlier else cast
    cast |= _named(name, {OVERALL: label, **criteria})
    # A model neither overturns what people decided nor settles what they dispute; nor does a mere reason.
    is_aside = (name == MODEL and is_persons(row)) or row.votes.get(name) == label
    return amended(row, cast) if is_aside else _labelled(row, cast, majority(_overall(cast)))


def dispute(row: Row, name: str, label: Label, criteria: Criteria | None = None) -> Changes:
    """A label from ``name`` that contradicts the row's. The row keeps its own, and asks for a decision."""
    cast = ballots(row)
    voter = _free_name(_overall(cast), name, label)
    if voter in row.votes:
        return {}
    cast |= _named(voter, {OVERALL: label, **(criteria or {})})
    return _as_votes(cast) | {DISPUTED: True, DECIDED_BY: None}


def join(row: Row, name: str, label: Label, criteria: Criteria | None = None) -> Changes:
    """A label that contradicts no person's decision, and stands as a vote beside the others."""
    return amended(row, ballots(row) | _named(name, {OVERALL: label, **(criteria or {})}))


def withdrawn(row: Row, before: Row, after: Row) -> Changes | None:
    """Take back the step from ``before`` to ``after``, and no other. ``None`` if it has been overruled."""
    old, new, cast = ballots(before), ballots(after), ballots(row)
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    if any(cast.get(key) != new.get(key) for key in changed):
        return None
    kept = {key: label for key, label in cast.items() if key not in changed}
    return amended(row, kept | {key: old[key] for key in changed if key in old})


def amended(row: Row, cast: Ballots) -> Changes:
    """The row with these opinions. A decision stands, and a dispute stays open, while their votes do."""
    votes, name = _overall(cast), decider(row)
    if name and name != MODEL and votes.get(name) == row.label:
        changes = _labelled(row, cast, row.label) | {DECIDED_BY: name}
        return changes if row.labelled_by else changes | {"labelled_by": None}
    if row.extra.get(DISPUTED) and len(set(counted_votes(votes).values())) > 1:
        return _labelled(row, cast, row.label) | {DISPUTED: True}
    return _labelled(row, cast, majority(votes))


def with_criteria(row: Row, criteria: Criteria) -> Changes:
    if criteria and not takes_criteria(row):
        raise InputError(
            f'row "{row.id}" has a "labels" field of your own, which a criterion would replace.\n'
            "Rename that field, or give the reason in a note."
        )
    return {} if criteria == row.labels else {LABELS: dict(criteria) or None}


def takes_criteria(row: Row) -> bool:
    labels = row.extra.get(LABELS)
    return labels is None or (
        isinstance(labels, Mapping) and all(value in (None, "") for value in labels.values())
    )


def _labelled(row: Row, cast: Ballots, label: Label | None) -> Changes:
    agreed = [name for name, given in counted_votes(_overall(cast)).items() if given == label]
    named = ", ".join(name for name in agreed if not _is_unnamed(name))
    return decision(label, named or None) | _as_votes(cast) | with_criteria(row, _criteria(cast, label))


def _criteria(cast: Ballots, label: Label | None) -> dict[str, Label]:
    """The majority on each criterion, among the voters who gave the row this label.

    A model that failed the row too supplies the criteria that none of them named.
    """
    votes = _overall(cast)
    by_criterion: defaultdict[str, dict[str, Label]] = defaultdict(dict)
    for (name, about), given in cast.items():
        if name in votes:
            counts = counted_votes(votes).get(name) == label
        else:
            # These came with the votes, from nobody in particular.
            counts = label != "pass" or "fail" not in (v for (n, _), v in cast.items() if n == name)
        if about and counts:
            by_criterion[about][name] = given
    if votes.get(MODEL) == label == "fail":
        for (name, about), given in cast.items():
            if name == MODEL and about:
                by_criterion.setdefault(about, {MODEL: given})
    return {about: winner for about, given in by_criterion.items() if (winner := majority(given))}


def _as_votes(cast: Ballots) -> Changes:
    by_voter: defaultdict[str, dict[str, Label]] = defaultdict(dict)
    for (name, about), label in cast.items():
        if about:
            by_voter[name][about] = label
    return {"votes": _overall(cast) or None, CRITERIA_VOTES: dict(by_voter) or None}


def _named(name: str, labels: Criteria) -> Ballots:
    return {(name, about): label for about, label in labels.items()}


def _without(cast: Ballots, name: str) -> Ballots:
    return {key: label for key, label in cast.items() if key[0] != name}


def _overall(cast: Ballots) -> dict[str, Label]:
    return {name: label for (name, about), label in cast.items() if about == OVERALL}


def _is_unnamed(name: str) -> bool:
    stem, _, number = name.partition(" ")
    return stem == UNNAMED and (not number or number.isdecimal())


def _free_name(votes: Mapping[str, Label], name: str, label: Label) -> str:
    """``name``, with a number if a vote for the other label already stands under it."""
    names = (name if times == 1 else f"{name} {times}" for times in count(1))
    return next(voter for voter in names if votes.get(voter, label) == label)
