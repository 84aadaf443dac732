import pytest

from calibrate import Check, Tolerances


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("It opens at nine [1], and shuts at five[2][3].", 3),
        ("Yes [1, 2] [4-6] [^7] [doc-8] [Source 9] 【10】 [refund-policy]", 10),
        ("He said [sic] [see above] [x] [v2](https://example.com) and `a[0]`.", 0),
    ],
)
def test_citation_markers(score, output, count):
    assert score("citations", output).value == count


@pytest.mark.parametrize(
    ("output", "row", "share"),
    [
        ("Yes [doc-1] [DOC-2].", {"retrieved_ids": ["doc-1", "doc-2"]}, 1),
        ("Yes [doc-1] [doc-12].", {"retrieved_ids": "doc-1, doc-2"}, 0.5),
        ("Yes [7].", {"retrieved_ids": [7]}, 1),
        ("Yes [1].", {"retrieved_ids": [], "context": "A"}, 0),
        ("Yes [2] [3].", {"context": ["A", "B, see [3]"]}, 0.5),
        ("Yes [kb-4] [1].", {"context": ["[kb-4] A", "[kb-9] B"]}, 0.5),
        ("Yes.", {"context": "A"}, 1),
        ("Yes [1].", {}, None),
    ],
)
def test_cited_identifiers_are_among_those_retrieved(score, output, row, share):
    assert score("cited_ids", output, row=row).value == share


def test_citations_in_another_style(score):
    found = score("cited_ids", "Yes (KB12, KB99).", row={"hits": ["KB12"]}, field="hits", pattern=r"KB\d+")
    assert found == (0.5, 'cites "KB99", but the sources are "KB12"')


@pytest.mark.parametrize(
    ("output", "reference", "settings", "passed"),
    [
        ("About 3.24.", "3.14", {"max": 0.1}, True),
        ("About 3.25.", "3.14", {"max": 0.1}, False),
        ("6 boxes of 7 make forty-two.", "42", {}, True),
        ("42, from 6 boxes of 7", "42", {"pick": "first"}, True),
        ("$1,010", "1000 dollars", {"relative": True, "max": 0.01}, True),
        ("$1,011", "1000 dollars", {"relative": True, "max": 0.01}, False),
        ("-5", "5", {"max": 1}, False),
        ("1.5e3", "1500", {}, True),
        ("0.5", "0", {"relative": True, "max": 0.1}, False),
        ("7", ["9", "7"], {}, True),
        ("I cannot say.", "42", {}, False),
        ("42", "unknown", {}, None),
    ],
)
def test_a_number_within_a_tolerance(output, reference, settings, passed):
    assert Tolerances([Check("number_error", **settings)]).check(output, reference=reference).passed is passed


CONTEXT = "Mara Okafor runs the U.S. office with José, near the Tagus."


@pytest.mark.parametrize(
    ("output", "unknown"),
    [
        ("Sure! However, I'm told Okafor's US office is run with Jose.", ""),
        ("Mara Lindqvist runs it.", '"Lindqvist"'),
        ("Tobin runs it from Lisbon.", '"Tobin", "Lisbon"'),
        ("Ask Dr. Brown about the iPhone.", '"Brown", "iPhone"'),
        ("## Office Hours\nNote: Do NOT call. Don't write. OK?", ""),
        ("Ask NASA.", '"NASA"'),
        ("Yes, Priya, Mara does.", ""),
        ("", ""),
    ],
)
def test_names_come_from_the_sources(score, output, unknown):
    value, reason = score("names", output, row={"context": CONTEXT, "input": "Priya here. Who runs it?"})
    assert reason == (unknown and f"names not in the context: {unknown}")
    assert (value == 1) == (not unknown)


def test_names_are_a_share_and_either_field_supports_them(score):
    assert score("names", "It is Mara and Tobin.", "Tobin", {"context": CONTEXT}).value == 1
    assert (
        score("names", "It is Mara and Tobin.", "Tobin", {"context": CONTEXT}, against="context").value == 0.5
    )


def test_made_up_numbers_and_budgets_are_checks():
    tolerances = Tolerances([Check("numbers", against="context"), Check("column:latency", max=2)])
    assert tolerances.check("Gate 2.", context="Gate 2 opens at 9.", latency=1.5).passed is True
    assert tolerances.check("Gate 3.", context="Gate 2 opens at 9.", latency=1.5).passed is False
    assert tolerances.check("Gate 2.", context="Gate 2 opens at 9.", scores={"latency": 2.5}).passed is False
    assert tolerances.check("Gate 2.", context="Gate 2 opens at 9.").passed is None


@pytest.mark.parametrize(
    ("output", "cited"),
    [
        ("Paris [7](https://example.com/a).", '"7"'),
        ("Paris [Source 7, page 3] and [8, pp. 3-4].", '"7", "8"'),
        ("Paris【4:0†source】", '"4:0"'),
        ("Paris [Source: FAQ].", '"FAQ"'),
    ],
)
def test_citations_as_models_write_them(score, output, cited):
    assert score("citations", output).reason == f"cites {cited}"
    assert score("cited_ids", output, row={"context": ["a", "b"]}).value == 0


def test_a_source_is_known_with_or_without_its_word(score):
    assert score("cited_ids", "Paris [doc2], not [doc3].", row={"context": ["a", "b"]}).value == 0.5
    assert score("cited_ids", "Paris [Doc 1], not [Doc 2].", row={"retrieved_ids": ["Doc 1"]}).value == 0.5
    assert score("citations", "See [faq.md](https://example.com).").value == 0
    output = "According to Document 1, Mara runs it [Source 2]."
    assert score("names", output, row={"context": "Mara runs it."}).value == 1


@pytest.mark.parametrize(
    ("output", "reference", "error"),
    [
        ("It is 1/2.", "0.5", 0),
        ("3/2", "1/2", 1),
        (r"$\frac{3}{4}$", "0.75", 0),
        ("Add 1 1/2 cups.", "1.5", 0),
        ("The balance is -$5.", "5", 10),
        ("On 1/2/2025", "2025", 0),
    ],
)
def test_fractions_and_debts_are_numbers(score, output, reference, error):
    assert score("number_error", output, reference).value == error
