"""Which outputs serve as a row's reference."""

import calibrate
from calibrate.goldens import Row
from calibrate.tolerances.approved import ApprovedAnswers


def labelled(label, *outputs, **fields):
    return [Row(output, input="q", label=label, **fields) for output in outputs]


def test_no_output_is_given_itself_or_a_copy_with_other_white_space():
    approved = ApprovedAnswers(labelled("pass", "one\ntwo", "one  two ", "three", " "))
    assert approved.passing(Row("one\r\ntwo\r\n", input="q")) == ("three",)
    assert approved.passing(Row("four", input="q")) == ("one\ntwo", "three")
    assert approved.passing(Row("four", input="another")) == ()


def test_an_output_that_any_row_labels_fail_is_no_reference():
    approved = ApprovedAnswers(labelled("pass", "one", "two") + labelled("fail", "two\n", "three"))
    assert approved.passing(Row("four", input="q")) == ("one",)


def test_one_prompt_with_many_documents_has_answers_for_each_document():
    rows = [row for n in range(5) for row in labelled("pass", f"summary {n}", context=f"document {n}")]
    assert ApprovedAnswers(rows).passing(Row("new", input="q", context="document 3")) == ("summary 3",)
    assert ApprovedAnswers(rows).passing(Row("new", input="q", context="document 9")) == ()
    assert ApprovedAnswers(rows[:1]).passing(Row("new", input="q", context="other passages")) == (
        "summary 0",
    )


def test_a_rule_with_no_golden_set_has_no_approved_answers():
    tolerances = calibrate.Tolerances([calibrate.Check("words", max=9)])
    assert not tolerances.needs_approved_answers
    assert tolerances.approved_answers(Row("one", input="q")) == ()
