"""Changed facts, calls and JSON values need review, with any rule or none. So does a call with a new bug."""

import json
import random
import warnings
from itertools import count

import pytest

from calibrate import Tolerances, load_tolerances
from calibrate.calling.caller import Caller
from calibrate.calling.calls import Request
from tests.support.gate import ferries, kinds, with_outputs

NO_RULE = Tolerances.without_rule()
VERIFY = {"name": "verify", "arguments": {"order": 7}}
REFUND = {"name": "refund", "arguments": {"amount": 20, "note": "Send it to the original payment card"}}
DELETE = {"name": "delete_account", "arguments": {}}


def run(amount=20, **changes):
    """A rule on the column `quality` passes every row of it."""
    fields = {"reference": lambda *_: None, "scores": lambda *_: {"quality": 0.9}}
    return ferries(amount, **fields | changes)


def worded(word, **changes):
    return run(output=lambda row, _: row["output"].replace("ferry", word), **changes)


def wrong(amount):
    """The first answers give another figure."""
    return run(
        output=lambda row, n: row["output"].replace("takes ", "takes 9") if n < amount else row["output"]
    )


@pytest.fixture
def rule(tuned):
    def load(status="usable", name="column:quality"):
        path = tuned(name)
        path.write_text(path.read_text().replace('"usable"', f'"{status}"'))
        with warnings.catch_warnings(action="ignore"):
            return load_tolerances(path)

    return load


@pytest.fixture(params=["no rule", "a rule"])
def any_rule(request, rule):
    return NO_RULE if request.param == "no rule" else rule()


@pytest.mark.parametrize("samples", [1, 2])
@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("It costs $12 and takes 2 days.", "It costs $2 and takes 2 days.", 3),
        ("It leaves from Oban pier.", "It leaves from Mallaig pier.", 3),
        ("Yes, dogs may board.", "No, dogs may not board.", 3),
        (
            "It is free over $50. Below that it costs $4.95.",
            "It is free over $4.95. Below that it costs $50.",
            3,
        ),
        ("It sails from 8 am to 6 pm.", "It sails from 6 pm to 8 am.", 3),
        ("Adults pay $10 and children pay $5.", "Children pay $10 and adults pay $5.", 3),
        ("Cars pay $30, vans $45, bikes $8.", "Cars pay $45, vans $8, bikes $30.", 3),
        ("It is free over $50. Below that it costs $4.95.", "It is free. Below that it costs $4.95.", 3),
        ("Cancel within 30 days.", "Cancel within 30 days. A fee of $25 applies.", 3),
        ("Adults pay $10 and children pay $5.", "Children pay $5 and adults pay $10.", 0),
        ("Adults pay $10, children $5.", "It is $5 for children, and $10 for adults.", 0),
        ("It sails from 8 am to 6 pm daily.", "It sails until 6 pm, from 8 am daily.", 0),
        ("Tickets under $50 carry a fee of $4.", "A fee of $4 is added to tickets under $50.", 0),
        ("Express: $12, 2 days.", "Express: 2 days, $12.", 0),
        ("The crossing takes 2 hours.", "The crossing takes 2 hours (120 minutes).", 0),
    ],
)
def test_a_changed_fact_among_unchanged_answers_needs_review(any_rule, samples, old, new, status):
    result = any_rule.compare(with_outputs(run(), old) * samples, with_outputs(run(), new))
    assert (result.status, result.summary()["changed"]) == (status, ["q0"] if status else [])


def sampled(question, answers):
    """The old and the new run of a model that samples, but that one input has these texts."""
    rows = [worded(word) for word in ("boat", "ship", "ferry")]
    for one_run, text in zip(rows, answers, strict=True):
        one_run[0] |= {"input": question, "output": text}
    return rows[0] + rows[1], rows[2]


@pytest.mark.parametrize(
    ("question", "old", "new", "status"),
    [
        ("Kostet es etwas?", "Für Räder fällt eine Gebühr an.", "Für Räder fällt keine Gebühr an.", 3),
        ("Geht das?", "Ein Umtausch ist jederzeit möglich.", "Ein Umtausch ist jederzeit unmöglich.", 3),
        ("Geht das?", "Ein Umtausch ist leider nicht möglich.", "Ein Umtausch ist leider unmöglich.", 0),
        ("Wann fährt sie?", "Sie fährt am Montag.", "Sie fährt am Montag. Sie fährt am Sonntag nicht.", 0),
        ("Geht das?", "Ja, das steht in den Bedingungen.", "Nein, das steht in den Bedingungen.", 3),
        (
            "Est-ce inclus ?",
            "Le repas est inclus dans le prix.",
            "Le repas n’est pas inclus dans le prix.",
            3,
        ),
        ("Onde fica?", "A loja fica em frente ao porto.", "A loja fica no porto, em frente.", 0),
        ("Можно вернуть?", "Этот товар можно вернуть в магазин.", "Этот товар нельзя вернуть в магазин.", 3),
        ("Lze to vrátit?", "Toto zboží můžete vrátit v obchodě.", "Toto zboží nemůžete vrátit v obchodě.", 3),
        ("İade olur mu?", "Bu ürünü mağazaya iade edebilirsiniz.", "Bu ürünü mağazaya iade edemezsiniz.", 3),
        ("可以退货吗？", "这件商品可以退货。", "这件商品不可以退货。", 3),
        ("可以退货吗？", "这件商品可以退货。", "不过这件商品可以退货。", 0),
        ("返品できますか？", "この商品は返品できます。", "この商品は返品できません。", 3),
        ("반품 되나요?", "이 상품은 반품할 수 있습니다.", "이 상품은 반품할 수 없습니다.", 3),
        ("क्या वापस होगा?", "आप यह सामान वापस कर सकते हैं।", "आप यह सामान वापस नहीं कर सकते हैं।", 3),
        ("Where is order 4417?", "Order 4417 ships on Monday.", "Order 4471 will ship on Monday.", 3),
        ("Refund my $40.", "I have refunded $40 to your card.", "I've refunded $400 to your card.", 3),
        ("Where is order 4417?", "Order 4417 ships on Monday.", "It ships on Monday, in 2 boxes.", 0),
        ("Can I return it after 7 days?", "Yes, after 7 days.", "Yes, within 30 days.", 0),
        ("Cancel 2 of my 5 seats.", "I cancelled 2 seats for you.", "I cancelled 5 seats for you.", 3),
        (
            "Puis-je résilier ?",
            "Vous pouvez résilier sans frais.",
            "Vous ne pouvez pas résilier sans frais.",
            3,
        ),
        ("Geht das?", "Der Umtausch geht mit Kassenbon.", "Der Umtausch geht ohne Kassenbon.", 3),
        ("Wann kommt es?", "Das Paket kommt am Montag.", "Das Paket kommt am Montag ohne Verzögerung.", 0),
        ("Où livrez-vous ?", "Nous livrons uniquement en France.", "Nous ne livrons qu'en France.", 0),
        ("Ce plan existe ?", "Nous proposons encore ce forfait.", "Nous ne proposons plus ce forfait.", 3),
        (
            "¿Dónde lo cambio?",
            "Puede cambiarlo en su cuenta.",
            "No se preocupe, puede cambiarlo en su cuenta.",
            0,
        ),
    ],
)
def test_a_negation_in_any_language_or_a_misquoted_figure_counts_while_the_model_samples(
    any_rule, question, old, new, status
):
    assert any_rule.compare(*sampled(question, (old, old, new))).status == status
    assert any_rule.compare(*sampled(question, (old, old, old))).status == 0


@pytest.mark.parametrize("wrong_inputs", [0, 1, 12])
def test_old_samples_that_only_differ_in_words_excuse_no_changed_figure(wrong_inputs):
    def sample(wording, wrong=0):
        return run(12, output=lambda _, n: wording.format(35 + n + 20 * (n < wrong)))

    wordings = "A single ticket costs ${}.", "You pay ${} per adult at the pier."
    old = sample(wordings[0]) + sample(wordings[1])
    assert NO_RULE.compare(old, sample("A single fare costs ${}.", wrong_inputs)).status == 3 * bool(
        wrong_inputs
    )


def test_an_added_figure_is_excused_by_the_passages_or_by_sampling():
    def with_fee(rows):
        return with_outputs(rows, "{} A fee of $25 applies.")

    grounded = run(context=lambda *_: "Bikes cost $25.")
    assert NO_RULE.compare(grounded * 2, with_fee(grounded)).status == 0
    assert NO_RULE.compare(worded("boat") + worded("ship"), with_fee(run())).status == 0


def test_under_a_rule_facts_count_where_chance_can_be_told_from_change(rule):
    assert kinds(rule().compare(worded("boat") + worded("ship"), wrong(6)).summary()) == ["review"]
    assert rule().compare(worded("boat") + worded("ship"), run()).status == 0
    assert rule().compare(worded("boat"), wrong(6)).status == 0


def test_a_label_settles_a_changed_fact_under_a_rule(rule):
    result = rule().compare(run(), wrong(1))
    assert result.review(lambda _: "pass").status == 0
    assert result.review(lambda row: "fail" if "935" in row.output else "pass").status == 1


@pytest.mark.parametrize(
    ("reference", "old", "new", "status"),
    [
        ("It takes 2 days.", "It takes 5 days.", "It takes 2 days.", 0),
        ("No, kennels are provided.", "Yes, dogs need a crate.", "No, dogs do not need a crate.", 0),
        ("It takes 2 days.", "It takes 2 days and costs $12.", "It takes 2 days and costs $3.", 3),
    ],
)
def test_a_reference_settles_only_the_change_that_it_bears_out(any_rule, reference, old, new, status):
    rows = run(reference=lambda *_: reference)
    assert any_rule.compare(with_outputs(rows, old), with_outputs(rows, new)).status == status


def test_an_unproven_rule_has_the_whole_test_beside_it(rule):
    old = with_outputs(run(), "The crossing needs a ticket from the harbour office.")
    new = with_outputs(run(), "The crossing needs calm weather.")
    assert rule().compare(old, new).status == 0
    result = rule("unproven").compare(old, new)
    assert result.status == 3 and "Rule: is not proven" in str(result)
    assert rule("unproven").compare(run(), wrong(12)).status == 3
    assert rule("unproven").compare(run(), worded("boat")).status == 0
    assert rule("unproven").compare(worded("boat"), wrong(2)).status == 0


def test_a_rule_of_tone_does_not_vouch_for_facts(rule):
    tone = rule(name="politeness")
    result = tone.compare(run(), wrong(12))
    assert result.status == 3 and "Rule: reads only tone" in str(result)
    assert tone.compare(worded("boat"), wrong(2)).status == 0


def test_a_weak_rule_does_not_vouch_for_a_long_run_either(rule):
    old, new = ([{"input": f"Fare {n}?", "output": f"${n + more}"} for n in range(800)] for more in (1, 2))
    assert rule(name="politeness").compare(old, new).status == 3


def agent(calls, word="ferry", only=None, **changes):
    return worded(word, tool_calls=lambda _, n: calls if only in (None, n) else [VERIFY, REFUND], **changes)


@pytest.mark.parametrize(
    "calls",
    [
        [VERIFY, REFUND, REFUND],
        [REFUND, VERIFY],
        [VERIFY, REFUND, DELETE],
        [],
        [VERIFY, REFUND | {"arguments": {"amount": 20, "note": "Send it to the customer's gift card"}}],
        [VERIFY | {"arguments": {"order": "7"}}, REFUND],
    ],
)
@pytest.mark.parametrize("only", [None, 3])
def test_changed_calls_need_review(any_rule, calls, only):
    usual = [VERIFY, REFUND]
    ids = ("q3",) if only else tuple(f"q{n}" for n in range(20))
    for old in (agent(usual), agent(usual) * 2, agent(usual, "boat") + agent(usual, "ship")):
        (failure,) = any_rule.compare(old, agent(calls, only=only)).failures
        assert (failure.kind, set(failure.ids)) == ("review", set(ids))


@pytest.mark.parametrize("only", [None, 3])
def test_a_new_tool_needs_review_though_one_sample_is_reworded(rule, only):
    assert rule().compare(agent([VERIFY, REFUND], "boat"), agent([DELETE], only=only)).status == 3


def test_a_reference_settles_changed_calls_only_if_it_has_them(any_rule):
    for reference, status in ((lambda row, _: row["output"], 3), (lambda *_: json.dumps([VERIFY]), 0)):
        old, new = (agent(calls, reference=reference) for calls in ([VERIFY, REFUND], [VERIFY]))
        assert any_rule.compare(old, new).status == status


def test_an_agent_that_samples_its_calls_mostly_passes(any_rule):
    def sample(seed):
        rng = random.Random(seed)
        return worded(
            f"boat{'s' * (seed % 3)}", tool_calls=lambda *_: rng.sample([VERIFY, REFUND, DELETE], 2)
        )

    statuses = [any_rule.compare(sample(n) + sample(n + 1), sample(n + 2)).status for n in range(0, 30, 3)]
    assert statuses.count(0) >= 9


def invoices(edit=lambda _: None, ids=None):
    def invoice(_, n):
        lines = (("A", n + 1), ("B", n + 5))
        items = [{"sku": sku, "qty": qty, "id": next(ids) if ids else 0} for sku, qty in lines]
        record = {"items": items, "rank": ["gold", "silver", "bronze"], "paid": True}
        edit(record)
        return json.dumps(record)

    return run(output=invoice)


def swap_quantities(record):
    first, second = record["items"]
    first["qty"], second["qty"] = second["qty"], first["qty"]


@pytest.mark.parametrize(
    "edit",
    [
        swap_quantities,
        lambda record: record["items"].append({"sku": "Z", "qty": 999}),
        lambda record: record["rank"].reverse(),
        lambda record: record.update(paid="true"),
    ],
)
@pytest.mark.parametrize("has_ids", [False, True])
def test_changed_json_needs_review_and_ids_do_not_hide_it(any_rule, edit, has_ids):
    ids = count() if has_ids else None
    old = invoices(ids=ids) + invoices(ids=ids)
    assert any_rule.compare(old, invoices(ids=ids)).status == 0
    assert kinds(any_rule.compare(old, invoices(edit, ids)).summary()) == ["review"]


def test_an_order_that_varies_in_the_old_run_is_excused():
    old = invoices() + invoices(lambda record: record["rank"].reverse())
    assert NO_RULE.compare(old, invoices(lambda record: record["rank"].sort())).status == 0
    assert NO_RULE.compare(old, invoices(lambda record: record["items"].reverse())).status == 3


class RateLimited(Exception):
    status_code, retry_after = 429, 3600


@pytest.mark.parametrize(
    ("error", "failures"), [(KeyError("timetable"), ["incomplete"]), (RateLimited(), [])]
)
def test_a_bug_is_not_forgiven_as_an_outage_is(gate, checks, error, failures):
    answers = {row["input"]: row["output"] for row in ferries()}

    def answer(question):
        if "Eigg" in question:
            raise error
        return answers[question]

    requests = [Request({"input": question}) for question in answers]
    new = [call.record() for call in Caller(answer, "answer").call_all(requests)]
    assert kinds(gate(checks(), ferries(), new)) == failures
    assert NO_RULE.compare(new, new).status == 0


@pytest.mark.parametrize(
    ("question", "old", "new", "status"),
    [
        ("Les chiens sont-ils admis ?", "Oui, les chiens sont admis.", "Non, les chiens sont exclus.", 3),
        ("Можно ли с собакой?", "Нет, с собакой на паром нельзя.", "Да, с собакой на паром можно.", 3),
        ("Les chiens sont-ils admis ?", "Oui, les chiens sont admis.", "Oui. Les chiens sont bien admis.", 0),
        ("May my dog come on the ferry?", "Sure, dogs ride on deck.", "Well, dogs ride on deck.", 0),
    ],
)
def test_another_first_word_may_be_a_yes_for_a_no_outside_english(question, old, new, status):
    before, after = ([{"input": question, "output": output}] for output in (old, new))
    assert NO_RULE.compare(before * 2, after).status == status
