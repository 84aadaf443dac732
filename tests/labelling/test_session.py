"""Order, votes, undo and edits, which the terminal and the page share."""

import pytest

from calibrate import Check, Tolerances
from calibrate.errors import InputError
from calibrate.goldens.store import GoldenFile
from calibrate.importers.merge import append_rows
from calibrate.importers.read import read_goldens
from calibrate.labelling.order import Order
from calibrate.labelling.session import Seen, Session


def sit(path, seed=0, scarce_first=False, **options):
    return Session(GoldenFile(path), Order(seed, scarce_first), **options)


def order(session):
    ids = []
    while row := session.next():
        ids.append(row.id)
        session.skip(Seen.of(row))
    return ids


def give(session, label):
    return session.label(Seen.of(session.next()), label)


def test_the_order_is_seeded_random_and_ignores_the_files(jsonl):
    rows = [{"id": f"r{n:02}", "output": str(n)} for n in range(20)]
    first = order(sit(jsonl(rows)))
    assert first != sorted(first) == [row["id"] for row in rows]
    assert first == order(sit(jsonl(rows[::-1]))) != order(sit(jsonl(rows), seed=1))


def test_the_majority_is_the_label_and_a_tie_comes_first_for_a_decision(jsonl):
    path = jsonl([{"id": "a", "output": "x"}])
    assert give(sit(path, voter="ana"), "pass").label == "pass"
    assert sit(path, voter="ana").next() is None
    assert give(sit(path, voter="ben"), "fail").label is None
    append_rows(path, [{"output": str(n)} for n in range(20)])
    assert sit(path).next().id == "a"
    third = sit(path, voter="cy")
    assert (give(third, "fail").label, read_goldens(path)[0].labelled_by) == ("fail", "ben, cy")
    third.undo()
    decided = give(sit(path), "pass")
    assert (decided.label, decided.undecided, decided.votes) == (
        "pass",
        False,
        {"ana": "pass", "ben": "fail"},
    )


def test_a_vote_does_not_erase_a_label_given_without_a_name(jsonl):
    row = give(sit(jsonl([{"output": "x", "label": "pass"}]), voter="ben"), "fail")
    assert (row.votes, row.undecided) == ({"unnamed": "pass", "ben": "fail"}, True)


def test_a_models_label_is_reviewed_unseen_and_gives_way(jsonl):
    path = jsonl([{"output": "x", "label": "pass", "labelled_by": "model", "note": "looks right"}])
    assert sit(path).next() is None
    session = sit(path, review=True)
    row = session.next()
    shown = session.view().row
    assert (shown.label, shown.labelled_by, shown.note) == (None, None, "")
    assert "looks right" not in repr(shown) and "pass" not in repr(shown)
    row = session.note(session.see(row), "wrong")
    session = sit(path, review=True)
    assert session.view().row.note == "wrong"
    session.note(session.see(row), "wrong day")
    row = give(session, "fail")
    assert (row.label, row.labelled_by, row.note) == ("fail", None, "looks right\nreviewer: wrong day")


def test_two_nameless_labellers_on_one_row_both_count(jsonl):
    path = jsonl([{"output": "x"}])
    one, other = sit(path), sit(path)
    seen = Seen.of(other.next())
    give(one, "pass")
    row = other.label(seen, "fail")
    assert (sorted(row.votes.values()), row.undecided) == (["fail", "pass"], True)


def test_undo_walks_back_to_the_very_same_bytes(goldens):
    before, session = goldens.read_bytes(), sit(goldens, voter="ana")
    row = session.note(Seen.of(give(session, "pass")), "hm")
    session.skip(Seen.of(session.next()))
    give(session, "fail")
    session.edit(Seen.of(row), {"output": "new", "tags": "t"})
    while session.undo():
        pass
    assert (goldens.read_bytes(), session.skipped, session.saved) == (before, set(), 0)


def test_undo_takes_back_only_ones_own_vote(jsonl):
    path = jsonl([{"output": "x"}])
    give(ana := sit(path, voter="ana"), "pass")
    give(sit(path, voter="ben"), "fail")
    row = ana.undo()
    assert (row.votes, row.label) == ({"ben": "fail"}, "fail")


def test_undo_leaves_a_label_that_someone_else_has_changed(jsonl):
    path = jsonl([{"output": "x"}])
    row = give(first := sit(path), "pass")
    sit(path).label(Seen.of(row), "fail")
    with pytest.raises(InputError, match="someone else"):
        first.undo()
    assert read_goldens(path)[0].label == "fail"


def test_a_label_never_lands_on_a_text_that_was_edited_meanwhile(goldens):
    session = sit(goldens)
    seen = Seen.of(give(session, "pass"))
    assert sit(goldens).edit(seen, {"tags": ["t"]}).label == "pass"
    assert sit(goldens).edit(seen, {"output": "other"}).label is None
    with pytest.raises(InputError, match="edited or removed"):
        session.label(seen, "fail")


def test_rows_with_one_id_or_one_text_are_labelled_apart(jsonl):
    session = sit(path := jsonl([{"id": 1, "output": "a"}, {"id": 1, "output": "b"}, *[{"output": "c"}] * 2]))
    for done in range(1, 5):
        give(session, "pass")
        assert sum(bool(row.label) for row in read_goldens(path)) == done


@pytest.mark.parametrize("reference", ["The shop opens at nine.", None])
def test_scarce_first_finds_the_rare_label_and_says_so_on_the_row(jsonl, reference):
    good = [{"output": f"The shop opens at nine, desk {n}.", "reference": reference} for n in range(40)]
    bad = [{"output": f"Sorry, I cannot help with {n}.", "reference": reference} for n in range(3)]
    labelled = [row | {"label": "pass"} for row in good[:6]]
    session = sit(jsonl([*labelled, *good[6:], *bad]), scarce_first=True)
    picks = [give(session, "fail") for _ in range(3)]
    assert all(row.output.startswith("Sorry") and row.prioritised for row in picks)
    assert not session.undo().prioritised
    assert not give(sit(jsonl([*good, *bad]), scarce_first=True), "pass").prioritised


def test_a_voter_edits_their_own_lines_before_and_after_voting(jsonl):
    ana = sit(jsonl([{"output": "x", "note": "from a log\n\nben: fine"}]), voter="ana")
    row = ana.note(ana.see(ana.next()), "from a log\n\ncurt")
    assert row.note == "from a log\n\nben: fine\nana: from a log\nana: curt"
    row = ana.label(ana.see(ana.note(ana.see(row), "curt")), "fail")
    assert ana.view(row.id).row.note == "from a log\n\nben: fine\nana: curt"
    row = ana.note(ana.see(row), f"{row.note} indeed\nand late")
    assert row.note == "from a log\n\nben: fine\nana: curt indeed\nana: and late"


def test_a_voter_may_delete_a_row_with_only_their_own_note(jsonl):
    ana = sit(path := jsonl([{"output": "x"}, {"output": "y", "note": "ben: keep"}]), voter="ana")
    own, shared = (ana.note(ana.see(row), "junk") for row in ana.file.rows())
    ana.delete(ana.see(own))
    with pytest.raises(InputError, match="not seen"):
        ana.delete(ana.see(shared))
    assert [row.output for row in read_goldens(path)] == ["y"]


@pytest.mark.parametrize("options", [{}, {"review": True}, {"voter": "ana"}], ids=str)
def test_a_models_criteria_stay_with_a_fail_and_go_with_a_pass(jsonl, options):
    path = jsonl([{"output": "x", "labelled_by": "model", "labels": {"grounded": "fail"}}])
    session = sit(path, **options)
    (row,) = session.file.rows()
    failed = session.reason(session.see(session.label(session.see(row), "fail")), "polite")
    assert failed.labels == {"grounded": "fail", "polite": "fail"}
    while session.undo():
        pass
    assert session.file.rows() == [row]
    assert session.label(session.see(row), "pass").labels == {}


def test_an_edited_output_inherits_no_score_and_loses_none(jsonl):
    own = {"scores": {"f1": 0.8}, "Grade": 0.9, "cost": "3", "plan": "pro"}
    path = jsonl([{"id": "a", "output": "Old.", **own}])
    before, session = read_goldens(path), sit(path)
    session.edit(Seen.of(before[0]), {"output": "New."})
    (row,) = read_goldens(path)
    scorers = ["column:f1", "column:grade", "column:cost", lambda row: row.extra.get("Grade", 1)]
    checks = Tolerances([Check(scorer, min=0) for scorer in scorers])
    (verdict,) = checks.check_many([row])
    assert set(verdict.scores.values()) == {None} and "before the row was edited" in verdict.reason
    assert row.extra["calibrate_old_scores"] == {"f1": [0.8], "Grade": [0.9], "cost": ["3"]}
    assert (row.extra["Grade"], row.extra["plan"]) == (0.9, "pro")
    (rescored,) = checks.check_many([row.to_dict() | {"Grade": 0.2, "scores": {"f1": 0.8, "cost": 3}}])
    assert list(rescored.scores.values()) == [0.8, 0.2, 3, 0.2]
    session.undo()
    assert read_goldens(path) == before
