"""Fitting the tolerances of tool calls, JSON, SQL and class names."""

import json
import tomllib

import numpy as np
import pytest

import calibrate
from calibrate import Check, Row
from calibrate.fitting.training.samples import sample_of
from calibrate.optimizer.fields.look_ups import is_named_as_look_up
from calibrate.scorers import Metric, score_metrics
from calibrate.tolerances.approved import ApprovedAnswers


def call(name, **arguments):
    return {"name": name, "arguments": arguments}


def booking(n, **changes):
    return call("book", **({"seat": n, "cabin": "business", "town": "Leeds", "key": f"r{n}"} | changes))


def agent(n, label=None, calls=None, output="Done.", reference=True, **fields):
    """A row that books seat ``n``. Its request key always differs from the reference's."""
    calls = [booking(n, key=f"q{n * 37 + 500}")] if calls is None else calls
    record = {"id": f"{n}-{label}", "input": f"Book seat {n}.", "output": output, "tool_calls": calls}
    return Row.from_dict(record | {"label": label, "reference": [booking(n)] if reference else None} | fields)


def goldens(**fields):
    """Some good rows look something up first. Each bad row has several faults, none just one."""
    good = [
        agent(n, "pass", [call("t9")] * (n % 3 == 0) + agent(n).extra["tool_calls"], **fields)
        for n in range(12)
    ]
    return good + [
        agent(n, "fail", [booking(n + 40, town="York"), call("mail")], **fields) for n in range(12)
    ]


def fit(rows, **options):
    return calibrate.fit(rows, probes=False, **options)


def table(rows):
    """What the metric learns from all the rows."""
    metric = Metric.build("fields").fixed_for(rows)
    learner, labels = metric.learner(rows, rows), np.array([row.label == "pass" for row in rows])
    return metric.scorer.frozen(
        learner, learner.fit(labels, np.arange(len(rows)), np.ones(len(rows), bool))
    ).allow


def passes(tolerances, *rows):
    return [verdict.passed for verdict in tolerances.check_many(rows)]


LOOKS_UP = agent(90, calls=[call("t9"), booking(90, key="x")])
WRONG_CABIN = agent(91, calls=[booking(91, cabin="economy")])


@pytest.fixture(scope="module")
def fitted():
    return fit(goldens())


def test_the_default_fit_excuses_what_good_rows_show_and_nothing_else(fitted):
    assert fitted.summary()["status"] == "usable"
    assert fitted.tolerances.thresholds["fields"].signature["allow"] == {
        "book.key": "any value",
        "t9": "extra",
    }
    assert passes(fitted.tolerances, LOOKS_UP, WRONG_CABIN) == [True, False]
    assert "book.cabin: economy, expected business" in fitted.tolerances.check_batch([WRONG_CABIN])[0].reason
    assert "book.key (any value), t9 (extra)" in str(fitted)
    assert "one newly wrong field or call is enough" in " ".join(str(fitted).split())


def test_the_table_may_be_edited_by_hand(fitted, tmp_path):
    path = tmp_path / "tolerances.toml"
    fitted.tolerances.save(path)
    text = path.read_text()
    assert tomllib.loads(text)["format"] == 3 and not calibrate.load_tolerances(path).edited

    path.write_text(text.replace('t9 = "extra"', 'book.cabin = "any value"'))
    edited = calibrate.load_tolerances(path)
    assert edited.edited and edited.fitted.held_out.balanced_accuracy is None
    assert passes(edited, LOOKS_UP, WRONG_CABIN) == [False, True]

    path.write_text(text.replace('t9 = "extra"', 't9 = "extar"'))
    with pytest.raises(
        calibrate.InputError, match=r'tolerances.toml.*"t9" has "extar".*Did you mean "extra"'
    ):
        passes(calibrate.load_tolerances(path), LOOKS_UP)


@pytest.mark.parametrize(
    ("expected", "variant", "learnt", "wrong"),
    [
        ("Leeds", "LEEDS", "any case", "York"),
        (12.5, 12.51, "within 0.02", 13.5),
        (400, 404, "within 2%", 440),
        (7, "7", "any type", 8),
        (2, 3, "within 1", 4),
        ("2024-03-05", "5 March 2024", "any format", "3 May 2024"),
        (1200, "$1,200.00", "any format", "$1,200.50"),
        ("John Smith", "J. Smith", "similar 0.45", "Jane Smith"),
        (["a", "b"], ["b", "a"], "any order", ["a"]),
        ("The lid arrived cracked", "Lid was cracked on arrival", "similar 0.45", "Wants a new password"),
    ],
)
def test_a_harmless_variant_gets_the_narrowest_tolerance(score, expected, variant, learnt, wrong):
    row = Row(json.dumps({"x": variant}), reference=json.dumps({"x": expected}), label="pass")
    allow = table([row])
    assert allow == {"x": learnt}
    assert score("fields", {"x": wrong}, {"x": expected}, allow=allow).value == 0


@pytest.mark.parametrize("other_faults", [{}, {"town": "York"}])
def test_one_mislabelled_row_opens_no_hole(other_faults):
    slip = agent(50, "pass", [booking(50, cabin=None)])
    contrary = agent(51, "fail", [booking(51, cabin=None, **other_faults)])
    assert "book.cabin" in table([*goldens(), slip])
    assert "book.cabin" not in table([*goldens(), slip, contrary])


def test_a_synonym_now_and_then_does_not_free_a_field():
    synonyms = [agent(n, "pass", [booking(n, cabin="club")]) for n in (50, 51, 52)]
    assert "book.cabin" not in table([*goldens(), *synonyms])
    assert table(synonyms[:1]) == {}
    assert table(synonyms) == {"book.cabin": "any value"}


def test_a_remark_in_a_new_field_does_not_excuse_a_made_up_value():
    def row(reference, **more):
        return Row(json.dumps(reference | more), reference=json.dumps(reference), label="pass")

    rows = [row({"n": 1}, note="x"), row({"n": 2}, confidence=1)]
    assert table(rows) == {"note": "extra", "confidence": "extra"}
    assert table([*rows, row({"note": "y", "confidence": 0})]) == {"*": "extra"}


def test_a_retry_or_a_failed_look_up_does_not_excuse_a_failed_action(score):
    def failed(made):
        return made | {"result": "Error: denied"}

    rows = [agent(n, "pass", [failed(call("t9")), failed(booking(n)), booking(n)]) for n in (50, 51)]
    allow = table([*goldens(), *rows])
    for calls, value in [
        ([failed(call("t8")), call("t8") | {"result": "Error: again"}, booking(1)], 0),
        ([failed(booking(1))], 0),
        ([failed(booking(1)), booking(1)], 1),
    ]:
        assert score("fields", "", booking(1), {"tool_calls": calls}, allow=allow).value == value
    assert table([agent(1, "pass", [failed(booking(1))])]) == {"book": "may fail"}


def test_an_agent_may_rightly_make_no_call():
    idle = [Row.from_dict(agent(n, "pass", []).to_dict() | {"reference": []}) for n in (50, 51)]
    busy = Row.from_dict(agent(52, "fail").to_dict() | {"reference": []})
    assert passes(fit([*goldens(), *idle, busy]).tolerances, *idle, busy) == [True, True, False]
    assert Row.from_dict({"output": "Prose.", "reference": []}).reference is None


def test_an_agent_is_probed_in_its_calls_and_advised_nothing_that_reads_them_as_prose():
    rows = goldens(output="Your seat 4 in Leeds is booked for 2 days. It is not refundable. Board early.")
    loose = {"fields": {"allow": {"book.key": "any value", "book.town": "any value", "t9": "extra"}}}
    probes = calibrate.fit(rows, config={"metrics": loose}).summary()["probes"]
    assert probes["part"]["passed"] == probes["repeat"]["passed"] == 0
    assert 0 < probes["value"]["passed"] < probes["value"]["tried"]
    assert probes.keys().isdisjoint(("number", "negation", "name"))
    advised = {probe["remedy"]["check"].split(",")[0] for probe in probes.values() if probe["remedy"]}
    assert advised and advised <= {"refusal", "cut_off", "words", "politeness"}


def test_a_row_that_fails_for_its_reply_does_not_undo_a_tolerance():
    assert table([*goldens(), agent(60, "fail", [call("t9"), booking(60)])])["t9"] == "extra"


def test_only_a_plain_look_up_is_excused_by_its_name():
    tools = ["search_flights", "getOrderStatus", "get_refund", "check_out", "find_and_replace", "list_item"]
    tools.append("search_replace")
    assert list(filter(is_named_as_look_up, tools)) == tools[:2]
    seen = agent(61, "fail", list(map(call, tools)))
    assert table([*goldens(), seen]).keys() & set(tools) == set(tools[:2])
    # Not where no good row has an extra call, nor where it is a failing row's only fault.
    assert "search_flights" not in table([agent(1, "pass"), seen])
    assert "search_flights" not in table([*goldens(), agent(62, "fail", [call(tools[0]), booking(62)])])


def test_a_step_that_good_rows_keep_stays_required_and_in_order(score):
    def row(n, *names):
        return agent(n, "pass", list(map(call, names)), reference=False)

    steps = ["get_user_details", "pay", "survey"]
    rows = [
        row(0, *steps[:2]),
        row(1, "t9", *steps),
        row(2, steps[0], *steps),
        row(3, steps[0], "survey", "pay"),
    ]
    rows += [row(n, *steps) for n in range(4, 8)]
    reference = json.dumps(list(map(call, steps)))
    allow = table([Row(each.output, reference=reference, label="pass", extra=each.extra) for each in rows])
    for names, value in [(steps[:2], 1), (steps[1:], 0), (["pay", steps[0]], 0)]:
        assert (
            score("fields", "", reference, {"tool_calls": list(map(call, names))}, allow=allow).value == value
        )


def test_the_table_holds_no_value_and_no_key_that_is_data():
    def row(n, label, extra):
        return Row(json.dumps({"n": n, **extra}), input=str(n), reference=json.dumps({"n": n}), label=label)

    assert table([row(0, "pass", {"Mara Quill": 3})]) == {}
    rows = [row(n, "pass", {"mara@example.test": 1} if n < 2 else {}) for n in range(12)] + [
        row(n, "fail", {"n": 9}) for n in range(6)
    ]
    result = fit(rows, metrics=["fields"], checks=[Check("emails", required=False)])
    assert "mara" not in repr(result.tolerances.thresholds["fields"].signature)


def test_the_held_out_estimate_relearns_in_every_fold():
    rows = [agent(n, "pass", [call(f"own_{chr(97 + n)}"), booking(n)]) for n in range(12)] + goldens()[12:]
    summary = fit(rows, metrics=["fields"]).summary()
    assert summary["rule"]["false_fail"] == 0 and summary["held_out"]["false_fail_rate"] == 1
    # The stored table knows more than any fold's, which only the good end of the interval allows for.
    low, high = summary["held_out"]["false_fail_interval"]
    assert low < 0.5 and high == 1 and summary["status"] == "unproven"


def test_a_good_reply_does_not_make_up_for_a_wrong_argument():
    kind, curt = (
        "Thank you so much! I am glad to say that your seat is booked. Have a wonderful trip!",
        "No. Awful.",
    )
    rows = goldens(output=kind) + [agent(n, "fail", output=curt) for n in range(20, 26)]
    tolerances = fit(rows, metrics=["fields", "sentiment", "words"]).tolerances
    wrong = agent(91, calls=[booking(91, cabin="economy")], output=f"{kind} Perfect!")
    assert passes(tolerances, agent(90, output=kind), agent(92, output=curt), wrong) == [True, False, False]


def test_each_criterion_gets_its_own_clause():
    rows = goldens(output="Your seat is booked, with pleasure.")
    rows = rows[:12] + [
        Row.from_dict(row.to_dict() | {"labels": {"calls": "fail", "short": "pass"}}) for row in rows[12:]
    ]
    rows += [
        agent(n, "fail", output="Booked. " * 40, labels={"calls": "pass", "short": "fail"})
        for n in range(20, 25)
    ]
    tolerances = fit(rows, metrics=["fields", "words"]).tolerances
    assert [[term.metric for term in clause.terms] for clause in tolerances.rule.clauses] == [
        ["fields_calls"],
        ["words"],
    ]
    assert "book.cabin" in tolerances.check_batch([WRONG_CABIN])[0].reason


@pytest.mark.parametrize("options", [{}, {"confidence": 0.8}])
def test_good_rows_alone_give_a_table(options):
    rows = [agent(n, "pass", [call("t9"), booking(n, key=f"q{n + 500}")]) for n in range(20)]
    tolerances = fit(rows, metrics=["fields"], max_false_fail=0.2, **options).tolerances
    assert passes(tolerances, LOOKS_UP, WRONG_CABIN) == [True, False]


def test_a_guarantee_learns_from_no_witness():
    own = [agent(n, "pass", [call(f"own_{chr(97 + n)}"), *agent(n).extra["tool_calls"]]) for n in range(3)]
    rows = own + [agent(n, "pass") for n in range(3, 40)] + goldens()[12:]
    result = fit(rows, metrics=["fields"], max_false_fail=0.3, confidence=0.8)
    allow = result.tolerances.thresholds["fields"].signature["allow"]
    unlearnt = 3 - sum(key.startswith("own") for key in allow)
    assert allow["book.key"] == "any value" and result.summary()["rule"]["false_fail"] == unlearnt > 0


def without_references(inputs):
    def rows(n):
        yield agent(n, "pass", reference=False, id=f"{n}a")
        yield agent(n, "pass", [call("t9"), booking(n)], reference=False, id=f"{n}b")
        yield agent(n, "fail", [booking(n, cabin="economy")], reference=False)

    return [row for n in range(inputs) for row in rows(n)]


def test_approved_calls_serve_as_the_reference(tmp_path):
    path = tmp_path / "agent.jsonl"
    path.write_text("".join(json.dumps(row.to_dict()) + "\n" for row in without_references(8)))
    fit(path, metrics=["fields"]).tolerances.save(tmp_path / "tolerances.toml")
    tolerances = calibrate.load_tolerances(tmp_path / "tolerances.toml")

    def run(**changes):
        return [agent(n, calls=[call("t9"), booking(n, **changes)], reference=False) for n in (1, 2, 70, 71)]

    assert passes(tolerances, run(key="new")[0], run(town="York")[0]) == [True, False]
    # Inputs 70 and 71 have only the baseline's calls to go by.
    worse = tolerances.compare(run(key="old"), [*run(key="new")[:3], run(town="York")[3]])
    assert worse.status != 0 and "book.town: York, expected Leeds" in str(worse)


def test_a_held_out_row_is_no_reference_for_the_learner():
    rows, metrics = without_references(2), [Metric.build("fields", {"form": "calls"})]
    approved = ApprovedAnswers(rows, of_calls=True)
    sample = sample_of(rows, metrics, score_metrics(metrics, approved.filled(rows)), approved=approved)
    training, _ = sample.split(np.array([row.id.endswith("b") for row in rows]))
    learnt = training.learners["fields"].fit(training.labels, training.groups, np.ones(4, bool))
    assert learnt.allowances == []


def test_sql_is_judged_by_its_clauses():
    def row(table, operator, label=None):
        reference = f"SELECT name FROM {table} WHERE size > 4"
        return Row(
            f"select t.name from {table} t where size {operator} 4;",
            input=table,
            reference=reference,
            label=label,
        )

    rows = [
        row(f"t{n}", operator, label) for n in range(8) for operator, label in ((">", "pass"), ("=", "fail"))
    ]
    no_filter = Row("SELECT name FROM vans", reference="SELECT name FROM vans WHERE size > 4")
    result = calibrate.fit(rows)
    assert passes(result.tolerances, row("vans", ">"), row("vans", "<"), no_filter) == [True, False, False]
    probes = result.summary()["probes"]
    assert [(probes[name]["tried"], probes[name]["passed"]) for name in ("comparison", "condition")] == [
        (8, 0)
    ] * 2


def test_class_names_get_exact_match_and_a_confusion_matrix(cli, tmp_path):
    names = ["billing", "shipping", "<login>"]
    rows = [(names[n % 3], names[n % 3].upper(), "pass") for n in range(12)]
    rows += [("billing", "shipping", "fail")] * 4 + [("<login>", "no idea", "fail")] * 2
    records = [
        {"input": f"Ticket {n}", "reference": a, "output": b, "label": c} for n, (a, b, c) in enumerate(rows)
    ]
    (tmp_path / "tickets.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))

    shown = cli("fit", "tickets.jsonl", "--out", "out").stdout
    assert ["billing", "4", "0", "4", "0"] in [line.split() for line in shown.splitlines()]
    assert "&lt;login&gt;</th>" in (tmp_path / "out" / "report.html").read_text().partition('id="classes"')[2]
    assert not calibrate.load_tolerances(tmp_path / "out" / "tolerances.toml").check(
        "billing_refund", reference="billing"
    )
    assert fit(records).summary()["confusion"] == {
        "classes": ["billing", "<login>", "shipping"],
        "counts": [[4, 0, 4, 0], [0, 4, 0, 2], [0, 0, 4, 0]],
    }


def test_an_extra_call_is_no_blind_spot():
    rows = [agent(n, "pass", [booking(n + 70), booking(n)]) for n in range(8)]
    rows += [agent(n, "fail", []) for n in range(8)]
    probes = calibrate.fit(rows, metrics=["fields"]).summary()["probes"]
    assert [(probes[name]["tried"], probes[name]["passed"]) for name in ("value", "part")] == [(8, 0)] * 2
