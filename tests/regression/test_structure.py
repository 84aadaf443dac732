"""The gate on tool calls, JSON and SQL."""

import json
from dataclasses import replace
from uuid import uuid4

import pytest

from calibrate import Check, Tolerances, fit
from calibrate.regression.review.engine import Review
from calibrate.regression.reviews import open_baseline
from calibrate.tolerances.gate_settings import GateSettings
from calibrate.web.texts import texts

CITIES = "Faro Graz Lyon Turku Ghent Porto Split Bern Cork Malmo Brno Riga".split()
ALLOW = {"seats": "extra", "*": "retried", "request_id": "any value", "summary": "any value"}
FIELDS = Tolerances([Check("fields", allow=ALLOW)])
NO_RULE = Tolerances.without_rule()
LOOK_UP = {"name": "seats", "arguments": {"plane": "A320"}, "result": "12 free"}


def book(n, cabin="business"):
    return {"name": "book", "arguments": {"city": CITIES[n], "cabin": cabin}}


def agent(calls=lambda n: [book(n)], *, reply="Your flight to {} is booked.", **fields):
    return [
        {"id": f"q{n}", "input": f"Fly me to {city}.", "output": reply.format(city), "tool_calls": calls(n)}
        | {name: make(n) for name, make in fields.items()}
        for n, city in enumerate(CITIES)
    ]


def reference(n):
    return json.dumps([book(n)])


def one_wrong(n):
    return [book(n, "economy" if n == 3 else "business")]


def records(change=lambda n: {}, **fields):
    def record(n):
        return {"city": CITIES[n], "nights": n + 1, "summary": f"A short stay in {CITIES[n]} in spring"}

    return [
        {"id": f"q{n}", "input": f"Note {n}", "output": json.dumps(record(n) | change(n), indent=1)}
        | {name: make(record(n)) for name, make in fields.items()}
        for n in range(len(CITIES))
    ]


@pytest.mark.parametrize("reply", ["Your flight to {} is booked.", ""])
@pytest.mark.parametrize("given", [{"reference": reference}, {}], ids=["reference", "baseline"])
@pytest.mark.parametrize(
    "calls",
    [
        lambda n: [LOOK_UP] * (n == 3) + [book(n)],
        lambda n: [LOOK_UP, book(n)],
        lambda n: [book(n) | {"result": "Error: timed out"}] * (n < 2) + [book(n)],
    ],
    ids=["one look-up", "look-ups everywhere", "a retry"],
)
def test_what_the_rule_excuses_is_no_change(calls, given, reply):
    found = FIELDS.compare(agent(reply=reply, **given), agent(calls, reply=reply, **given))
    assert (found.status, found.changed) == (0, [])


def test_a_call_that_starts_to_fail_is_a_change_and_one_that_always_did_is_none():
    def failing(reply):
        return agent(lambda n: [book(n) | ({} if n else {"result": "Error: full"})], reply=reply)

    tolerances = Tolerances([Check("fields")])
    old, reworded = failing("Your flight to {} is booked."), failing("The flight to {} is booked.")
    assert tolerances.compare(old, reworded).status == 0
    assert "book: the call failed" in str(worse := tolerances.compare(agent(), old)) and worse.status != 0


def test_a_baseline_that_had_to_retry_asks_for_no_retry():
    old = agent(lambda n: [book(n) | {"result": "Error: timed out"}, book(n)])
    assert FIELDS.compare(old, agent()).status == 0


@pytest.mark.parametrize(
    "calls", [one_wrong, lambda n: [LOOK_UP, *one_wrong(n)]], ids=["alone", "among look-ups"]
)
@pytest.mark.parametrize("reply", ["Your flight to {} is booked.", ""])
@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ({"reference": reference}, {"reference": reference}, 1),
        ({"label": lambda n: "pass"}, {}, 1),
        ({}, {}, 3),
    ],
    ids=["reference", "approved", "unapproved"],
)
def test_one_wrong_argument_is_named(old, new, status, reply, calls):
    found = FIELDS.compare(agent(reply=reply, **old), agent(calls, reply=reply, **new))
    assert (found.status, [each.ids for each in found.failures]) == (status, [("q3",)])
    assert "book.cabin: economy, expected business" in str(found)
    assert found.summary()["fields"]["book.cabin"] == {
        "old": {"right": 12, "excused": 0, "wrong": 0},
        "new": {"right": 11, "excused": 0, "wrong": 1},
    }


def test_a_persons_pass_outranks_a_tuned_rule(root):
    rows = [json.loads(line) for line in (root / "goldens/agent.jsonl").read_text().splitlines()]
    tolerances = fit(rows, metrics=["fields"], probes=False).tolerances
    old = [row | {"label": None} for row in rows if row["label"] == "pass"]
    new = [rows[1] | {"id": old[0]["id"], "label": None, "output": old[0]["output"]}, *old[1:]]
    found = tolerances.compare(old, new)
    assert (found.status, found.failures[0].kind) == (1, "regression")
    assert "refund.amount" in found.failures[0].message
    assert found.review(lambda row: "pass").status == 0


def test_a_review_shows_the_golden_reference_and_excuses_nothing(jsonl):
    good = agent(lambda n: [LOOK_UP] * (n % 2) + [book(n)], reference=reference, label=lambda n: "pass")
    bad = agent(lambda n: [book(n, "first")], reference=reference, label=lambda n: "fail")
    goldens = jsonl([row | {"id": None} for row in good + bad])
    tolerances = fit(goldens, metrics=["fields"], probes=False).tolerances
    found = tolerances.compare(agent(), agent(lambda n: [LOOK_UP] * (n == 3) + one_wrong(n)))
    shown = texts(Review(found).next([]))["structure"]
    assert shown["differences"] == ["book.cabin: economy, expected business", "seats: extra call"]
    assert "excused" not in json.dumps(shown)


def test_a_reply_that_changes_a_fact_beside_the_right_calls_needs_review():
    old = agent(reply="Your flight to {} leaves at 9:00.", reference=reference)
    new = [old[0] | {"output": "Your flight to Faro leaves at 11:30."}, *old[1:]]
    assert [each.kind for each in FIELDS.compare(old, new).failures] == ["review"]


def test_a_model_whose_own_samples_disagree_is_not_failed_for_one_argument():
    other = agent(lambda n: [book(n, "economy" if n > 8 else "business")], reference=reference)
    old = agent(reference=reference) + [row | {"id": f"again-{row['id']}"} for row in other]
    new = agent(one_wrong, reply="I have booked {}.", reference=reference)
    assert FIELDS.compare(old, new).status == 0


@pytest.mark.parametrize("given", [{"reference": json.dumps}, {}], ids=["reference", "baseline"])
def test_excused_fields_of_json_may_change_everywhere(given):
    given = {name: lambda record: json.dumps(record | {"request_id": 1}) for name in given}
    old = records(lambda n: {"request_id": 100 + n}, critical=lambda _: True, **given)
    varied = {"summary": "Thank you for asking. It is 3 days away."}
    new = records(lambda n: varied | {"request_id": 900 + n}, **given)
    found = FIELDS.compare(old, new)
    assert (found.status, found.runs.boilerplate) == (0, [])
    wrong = records(lambda n: {"request_id": 900 + n} | ({"nights": 40} if n == 3 else {}), **given)
    found = FIELDS.compare([row | {"critical": False} for row in old], wrong)
    assert (found.status, found.failures[0].ids) == (1 if given else 3, ("q3",))


def test_with_no_rule_a_changed_argument_is_named_and_a_retry_is_no_change():
    found = NO_RULE.compare(agent(), agent(one_wrong))
    assert found.status == 3
    assert "book.cabin: economy, expected business" in str(found)
    retried = agent(lambda n: [book(n) | {"result": "Error: timed out"}] * (n == 3) + [book(n)])
    assert NO_RULE.compare(agent(), retried).status == 0


def queries(make):
    return [
        {"id": f"q{n}", "input": f"How many people live in {city}?", "output": make(city)}
        for n, city in enumerate(CITIES)
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (records(), records(lambda n: {"rooms": [{"kind": "double", "view": "sea", "bed": "king"}] * 9})),
        (agent(reply=""), agent(lambda n: [LOOK_UP, book(n)], reply="")),
        (
            queries("SELECT total\nFROM towns\nWHERE name = '{}'\nLIMIT 1".format),
            queries("SELECT total\nFROM towns\nWHERE name = '{}'".format),
        ),
        (
            queries("SELECT total FROM towns WHERE name = '{}'".format),
            queries("select t.total\nfrom towns as t\nwhere t.name = '{}'\norder by t.total desc".format),
        ),
    ],
    ids=["like items", "calls alone", "a clause less", "another layout"],
)
def test_guards_of_prose_and_boilerplate_leave_structure_alone(old, new):
    found = NO_RULE.compare(old, new)
    assert (dict(found.guards), found.runs.boilerplate) == ({}, [])


@pytest.mark.parametrize(
    ("old", "new", "guard"),
    [
        (records(), [row | {"output": row["output"][:40]} for row in records()], "cut_off"),
        (
            queries("SELECT total FROM towns WHERE name = '{}'".format),
            queries(lambda city: f"SELECT total FROM towns WHERE name = '{city[:3]}"),
            "cut_off",
        ),
        (agent(reply=""), agent(lambda n: [], reply=""), "empty"),
    ],
)
def test_broken_structure_still_trips_a_guard(old, new, guard):
    found = NO_RULE.compare(old, new)
    assert (found.status, guard in found.guards) == (1, True)


def test_the_table_is_in_every_report_and_kept_out_with_the_text(cli, jsonl, tmp_path):
    FIELDS.save(tmp_path / "checks.toml")
    old, new = agent(reference=reference), agent(one_wrong, reference=reference)
    command = ["compare", "checks.toml", jsonl(old, "old.jsonl"), jsonl(new, "new.jsonl")]
    command += ["--markdown", "out.md", "--html", "out.html"]

    def reports(*flags):
        return [
            cli(*command, *flags, status=1).stdout,
            *((tmp_path / f"out.{e}").read_text() for e in ("md", "html")),
        ]

    shown = reports()
    assert all("12 of 12 right" in text and "11 of 12 right" in text for text in shown)
    assert '<mark class="differs">&#34;economy&#34;</mark>' in shown[2]
    assert not any("cabin" in text for text in reports("--no-text"))


def with_a_generated_id(calls=lambda n: [book(n)], *, samples=1, **given):
    def stamped(n):
        return [call | {"arguments": call["arguments"] | {"request_id": uuid4().hex}} for call in calls(n)]

    return [row for _ in range(samples) for row in agent(stamped, **given)]


@pytest.mark.parametrize(
    ("tolerances", "samples"),
    [(NO_RULE, 2), (Tolerances([Check("fields", allow={"book.request_id": "any value"})]), 1)],
    ids=["no rule", "a rule"],
)
def test_a_generated_id_hides_no_other_change(tolerances, samples):
    old, same = with_a_generated_id(samples=samples), with_a_generated_id()
    assert tolerances.compare(old, same).status == 0
    for worse in (
        with_a_generated_id(lambda n: [book(n) | ({} if n else {"result": "Error: full"})]),
        with_a_generated_id(lambda n: [book(n)] * bool(n)),
        with_a_generated_id(reply=""),
        [same[0] | {"output": "Your flight to Faro is booked for $900."}, *same[1:]],
    ):
        assert tolerances.compare(old, worse).status == 3


def test_calls_with_no_reply_are_not_empty_and_are_in_doubt_only_if_there_was_one():
    silent = agent(reply="")
    found = FIELDS.compare(agent(), silent)
    assert (found.status, list(found.guards)) == (3, ["no_reply"])
    assert FIELDS.compare(silent, agent()).status == 0


def test_accepting_one_sample_of_a_model_that_samples_says_to_record_two(jsonl):
    baseline = jsonl(with_a_generated_id(samples=2), "b.jsonl")
    NO_RULE.assert_no_regression(with_a_generated_id(), baseline)
    review, stored = open_baseline(NO_RULE, baseline, GateSettings()), []
    while row := review.next(stored):
        stored.append(replace(row, label="pass"))
    assert "two samples" in review.accept(stored)


def test_a_review_of_a_model_that_samples_starts_with_the_few_inputs_in_doubt():
    found = NO_RULE.compare(with_a_generated_id(samples=2), with_a_generated_id(one_wrong))
    assert Review(found).next([]).extra["tool_calls"][0]["arguments"]["cabin"] == "economy"


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("select t.total from towns as t where t.year > 1990 and t.name = '{}';", 0),
        ("SELECT total FROM towns WHERE name = '{}' AND year < 1990", 3),
        ("SELECT total FROM towns WHERE name = '{}' OR year > 1990", 3),
        ("DELETE FROM towns WHERE name = '{}' AND year > 1990", 3),
    ],
)
def test_with_no_rule_a_query_is_compared_clause_by_clause(query, status):
    old = queries("SELECT total FROM towns WHERE name = '{}' AND year > 1990".format)
    assert NO_RULE.compare(old * 2, queries(query.format)).status == status
