"""Labelling through a real pseudo-terminal."""

import signal

import pytest

from calibrate.importers.read import read_goldens
from tests.support.hostile import ONE_LINE


def labels(path):
    return {row.id: row.label for row in read_goldens(path) if row.label}


def test_pass_fail_note_skip_and_undo(terminal, goldens):
    term = terminal(goldens)
    first = term.wait(r"5 to go · (r\d)")[1]
    assert "When do you open?" in term.text and "We open at 9 on Monday." in term.text
    underlined = [
        cell.data for line in term.screen.buffer.values() for cell in line.values() if cell.underscore
    ]
    assert sorted(underlined) == [first[1], "9"]
    second = term.press("p", r"4 to go · (r\d)")[1]
    assert labels(goldens) == {first: "pass"} and "pass 1" in term.text
    term.press("nwrong hourx\x7f é\r", r"Note\s+wrong hour é")
    term.press("F", f"Saved {second} as fail")
    term.press("s", "2 to go")
    term.press("uu", f"4 to go · {second}")
    assert labels(goldens) == {first: "pass"}
    term.press("ffpp", "No rows are left")
    term.press("q", "Saved 5 labels")
    assert term.process.wait() == 0
    assert {row.id: row.note for row in read_goldens(goldens) if row.note} == {second: "wrong hour é"}
    assert b"0.7391" not in term.raw


def test_a_fail_takes_an_optional_reason(terminal, goldens):
    term = terminal(goldens)
    first = term.wait(r"5 to go · (r\d)")[1]
    term.press("frwrong hour\r", f"Saved {first} as fail: wrong hour")
    second = term.press("f", r"Saved (r\d) as fail\.")[1]
    assert " 1  wrong hour" in term.text
    term.press("1", f"Saved {second} as fail: wrong hour")
    term.press("fp1", "1 to go")
    term.press("nhalf a note\x1b", "not saved yet")
    term.press("n\r", r"Note\s+half a note")
    term.press("u", "Undone: the note on")
    reasons = {row.id: row.labels for row in read_goldens(goldens) if row.labels}
    assert reasons == {first: {"wrong hour": "fail"}, second: {"wrong hour": "fail"}}


def test_other_keys_and_pasted_text_label_nothing(terminal, goldens):
    term = terminal(goldens)
    term.press("\x1b[F\x1bOP\x1b[1;5F\x1b[200~pfpf\x1b[201~x\r u", "Nothing to undo")
    term.press("n\x1b[200~pasted\x1b[201~\x1b[1;9F", r"> pasted\s")
    term.press("!\x1bp", r"> pasted!\s")
    assert labels(goldens) == {}


def test_the_ctrl_c_key_ends_the_session(terminal, goldens):
    term = terminal(goldens)
    term.press("p\x03", "Saved 1 label")
    assert term.process.wait() == 0 and b"\x1b[?2004l" in term.raw


def test_hostile_text_stays_text(terminal, jsonl):
    path = jsonl(
        [
            {
                "id": "[/x]\x1b[2J",
                "input": ONE_LINE,
                "output": ONE_LINE,
                "reference": [ONE_LINE, "b"],
                "note": ONE_LINE,
            }
        ]
    )
    term = terminal(path)
    assert term.text.count("[/bold]") == 4 and term.text.count(r"\x1b]0;x\x07") == 4
    assert term.screen.title == "" and "\u202e".encode() not in term.raw
    term.press("p", "No rows are left")
    assert read_goldens(path)[0].output == ONE_LINE


def test_long_texts_are_cut_to_the_screen_until_asked_for(terminal, jsonl):
    term = terminal(
        jsonl([{"input": "short", "context": "source " * 900, "output": "line\n" * 90 + "the end"}])
    )
    assert "1 to go" in term.text and "Output (cut short" in term.text and "the end" not in term.text
    term.press("m", "the end")


def test_a_tie_is_shown_for_a_decision_but_not_to_a_voter(terminal, jsonl):
    path = jsonl([{"id": "a", "output": "x", "votes": {"ana": "pass", "ben": "fail"}}])
    assert "ana" not in terminal(path, "--as", "cy").text
    term = terminal(path)
    assert "ana: pass, ben: fail" in term.text
    term.press("f", "Saved a as fail")
    assert labels(path) == {"a": "fail"}


def test_an_interrupt_keeps_the_labels_and_restores_the_terminal(terminal, goldens):
    import termios

    term = terminal(goldens)
    term.press("p", "4 to go")
    assert not termios.tcgetattr(term.slave)[3] & termios.ECHO
    term.process.send_signal(signal.SIGINT)
    term.wait("Saved 1 label")
    assert term.process.wait() == 0 and termios.tcgetattr(term.slave)[3] & termios.ECHO
    assert len(labels(goldens)) == 1


def test_a_label_that_cannot_be_saved_is_not_acknowledged(terminal, goldens):
    term = terminal(goldens)
    (blocker := goldens.parent / ".calibrate" / f"{goldens.name}.lock").mkdir(parents=True)
    term.press("p", "Not saved")
    assert "5 to go" in term.text
    blocker.rmdir()
    term.press("p", "4 to go")


def test_without_a_terminal_it_names_the_other_ways(cli, goldens):
    assert "--web" in cli("label", goldens, input="ppp", status=2).stderr
    assert "does not exist" in cli("label", "absent.jsonl", "--web", status=2).stderr
    assert labels(goldens) == {}


@pytest.mark.parametrize("key", "psq")
def test_a_note_that_was_left_unsaved_is_saved_with_its_row(terminal, jsonl, key):
    term = terminal(path := jsonl([{"output": "x", "note": "earlier"}]))
    term.press("n\x15half a note\x1b", "not saved yet")
    term.press(key + "q", "unlabelled")
    assert read_goldens(path)[0].note == "earlier\nhalf a note"


def test_an_interrupt_keeps_the_note_being_typed(terminal, jsonl):
    term = terminal(path := jsonl([{"output": "x"}]))
    term.press("nhalf a note", "> half a note")
    term.process.send_signal(signal.SIGINT)
    term.wait("unlabelled")
    assert read_goldens(path)[0].note == "half a note"


def test_a_resumed_note_keeps_a_line_that_came_meanwhile(terminal, jsonl):
    term = terminal(path := jsonl([{"id": "a", "output": "x"}]))
    term.press("nmine\x1b", "not saved yet")
    jsonl([{"id": "a", "output": "x", "note": "theirs"}])
    term.press("u", r"Note\s+theirs")
    term.press("n\r", r"Note\s+.*\s+mine|Note\s+mine")
    assert read_goldens(path)[0].note == "theirs\nmine"


def test_a_note_on_a_tie_starts_below_the_voters_lines(terminal, jsonl):
    tie = {"output": "x", "votes": {"ana": "pass", "ben": "fail"}, "note": "ana: fine\nben: curt"}
    term = terminal(path := jsonl([tie]))
    term.press("nagreed\rq", "unlabelled")
    assert read_goldens(path)[0].note == "ana: fine\nben: curt\nagreed"


def test_a_review_keeps_the_models_criteria(terminal, jsonl):
    path = jsonl([{"output": "x", "labelled_by": "model", "labels": {"grounded": "fail", "brief": "fail"}}])
    terminal(path, "--review").press("f1q", "unlabelled")
    (row,) = read_goldens(path)
    assert (row.labelled_by, row.labels) == (None, {"grounded": "fail", "brief": "fail"})
