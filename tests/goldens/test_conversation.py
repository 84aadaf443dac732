"""Facts from earlier turns and tool results are given, and a check may read every reply."""

import pytest

from calibrate import Check, Tolerances
from calibrate.errors import InputError
from calibrate.evidence import annotate
from calibrate.fitting.panel import default_panel
from calibrate.goldens import Row
from calibrate.scorers import Metric

POLICY = "Bikes can be hired until 8."
SAID = "Your locker is 417 in Utrecht, and bikes can be hired until 8."
FACT = "The locker is 417 in Utrecht."


def turns(*pairs):
    return [{"role": role, "content": text} for role, text in pairs]


def call(result, **more):
    return [{"name": "locker", "arguments": {}, "result": result, **more}]


def row(**fields):
    return Row.from_dict({"input": "And the bikes?", "context": POLICY, "output": SAID} | fields)


def score(name, one, **settings):
    return Metric.build(name, settings).score([one])[0].value


GIVEN = {
    "the user": {"history": turns(("user", FACT), ("assistant", "Noted."))},
    "a reply": {"history": turns(("user", "Which locker?"), ("assistant", FACT))},
    "the system": {"history": turns(("system", FACT))},
    "a result": {"tool_calls": call(FACT)},
    "a result in JSON": {"tool_calls": call({"locker": 417, "town": "Utrecht", "error": None})},
    "a result and no context": {"context": None, "tool_calls": call(f"{FACT} {POLICY}")},
    "a result beside a reference": {"context": None, "reference": POLICY, "tool_calls": call(FACT)},
}
NOT_GIVEN = {
    "nobody": {},
    "arguments": {"tool_calls": [{"name": "locker", "arguments": {"text": FACT}, "result": "done"}]},
    "an error": {"tool_calls": call(f"Error: not so. {FACT}")},
    "an error in JSON": {"tool_calls": call({"error": FACT})},
    "a call marked as failed": {"tool_calls": call(FACT, is_error=True)},
    "a remark between calls": {"history": turns(("user", "Hi"), ("assistant", "Hi"), ("assistant", FACT))},
    "a remark before the first answer": {"history": turns(("assistant", FACT))},
    "a copy of the output": {"history": turns(("user", "Hi"), ("assistant", SAID))},
}


@pytest.mark.parametrize("source", [*GIVEN, *NOT_GIVEN])
def test_metrics_and_marks_agree_on_what_is_given(source):
    one, is_given = row(**(GIVEN | NOT_GIVEN)[source]), source in GIVEN
    assert (score("wrong_details", one) == 0) == is_given
    assert (score("names", one) == 1) == is_given
    assert (score("numbers", one, against="context") == 1) == is_given
    assert (score("unsupported", one) < score("unsupported", row())) == is_given
    if one.context:
        assert (not annotate(one).marks["context"]) == is_given


def test_a_mistaken_user_contradicts_nothing():
    history = turns(("user", "Bikes cannot be hired until 8."), ("assistant", "Let me see."))
    assert score("wrong_details", row(output=POLICY, history=history)) == 0


def test_earlier_turns_alone_make_no_context():
    assert score("wrong_details", row(context=None, history=turns(("system", FACT), ("user", FACT)))) is None


def test_a_wrong_figure_is_not_excused_by_an_earlier_reply_or_a_result():
    wrong = {"reference": "The pass costs $18.", "output": "The pass costs $15.", "context": None}
    history = turns(("user", "How much?"), ("assistant", "It costs $15."))
    assert score("wrong_number", row(**wrong, history=history, tool_calls=call("Child $15, adult $18"))) == 1


def test_the_output_need_not_repeat_what_is_given():
    one = row(output=POLICY, tool_calls=call(FACT))
    assert score("completeness", one) == score("numbers", one, mode="recall") == 1


def test_the_default_panel_reads_results_only_if_every_row_has_some():
    answered = row(context=None, tool_calls=call(FACT))
    assert "wrong_details" in default_panel([answered] * 4)
    assert "wrong_details" not in default_panel([answered] * 4 + [row(context=None)])


CHAT = turns(("user", "By Friday?"), ("assistant", "It is guaranteed. Write to kim@example.org."))


def test_every_reply_reads_the_earlier_ones():
    one = row(output="You are welcome.", history=CHAT)
    assert Check("banned", phrases=["guaranteed"]).findings([one])[0].passed
    check = Check("banned", phrases=["guaranteed"], every_reply=True)
    (found,) = Check.from_table(check.to_table()).findings([one])
    assert (found.passed, found.detail) == (False, 'in reply 1 of 2, must not say "guaranteed"')
    assert Check("banned", phrases=["Friday"], every_reply=True).findings([one])[0].passed


def test_a_leak_in_an_earlier_reply_fails_and_is_masked():
    tolerances = Tolerances([Check("emails", every_reply=True)])
    verdict = tolerances.check("You are welcome.", history=CHAT)
    assert verdict.failed == ("emails",)
    assert "kim@" not in verdict.explain() + str(verdict.masked_row)


def test_every_reply_is_refused_where_a_reference_is_needed():
    with pytest.raises(InputError, match="only the last reply"):
        Check("equals", every_reply=True)


def test_the_arguments_of_an_earlier_call_give_nothing():
    made_up = {"role": "assistant", "content": None, "tool_calls": [{"name": "open", "arguments": FACT}]}
    asked = turns(("user", "Where is my locker?"))
    alone, after_call = (score("wrong_details", row(history=each)) for each in (asked, [*asked, made_up]))
    assert after_call == alone > 0
