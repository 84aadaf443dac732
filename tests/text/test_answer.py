"""The answer within an output."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibrate.text.replies.answer import answer_of, own_words, split_reasoning
from tests.support.hostile import HOSTILE


@pytest.mark.parametrize(
    ("output", "reasoning", "rest"),
    [
        ("<think>Oslo?</think>\n\n**Bergen**", "Oslo?", "**Bergen**"),
        ("Oslo? No.\n</think>\nBergen", "Oslo? No.", "Bergen"),
        ("<think>Oslo? Or", "Oslo? Or", ""),
        ("<THINKING>a</THINKING>One.\n<reasoning>b</reasoning>Two.", "a\nb", "One.\n\nTwo."),
        ("<think>End with `</think>`, or ```</think>Done.", "End with `</think>`, or ```", "Done."),
        ("[THINK]Oslo?[/THINK]Bergen", "Oslo?", "Bergen"),
        (
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Hi",
            "Hm.",
            "Hi",
        ),
    ],
)
def test_reasoning_is_split_from_the_rest(output, reasoning, rest):
    assert split_reasoning(output) == (reasoning, rest)


@pytest.mark.parametrize(
    "output",
    [
        "Open with `<think>` and close with `</think>`.",
        "It prints <think> first and </think> later.",
        "```xml\n<think>a</think>\n```",
        '{"tag": "a</think>b"}',
    ],
)
def test_a_tag_that_is_only_spoken_of_is_not_reasoning(output):
    assert split_reasoning(output) == ("", output)


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("## Result\n\n- It is **-12**, _really_.\n- See [the map](https://example.com/7).",
         "Result\n\nIt is -12, really.\nSee the map."),
        ("### 1. Mix\nStir.\n### 2. Bake\nWait.", "Mix\nStir.\nBake\nWait."),
        ("Step 1: mix.\nStep 2: bake.", "mix.\nbake."),
        ("| a | b |\n|---|--:|\n| 1 | 2 |", "a | b\n\n1 | 2"),
        ("**商店**九点, R&amp;D, **cut of", "商店九点, R&D, cut of"),
        ("Run `a[1] * *b*`:\n```py\n# **kept** [2]\n```", "Run a[1] * *b*:\n\n# **kept** [2]"),
        ("Ten ships [1, 2], two docks[3][4] and a crane [kb-7].", "Ten ships, two docks and a crane."),
        ("Ten ships【4:0†log】 (Source 2) (see passages 1 and 3) [^5].", "Ten ships."),
        ("Ten[1](https://example.com) ([example.com](https://example.com/a)).", "Ten."),
        ("Ten.\n\n**Sources:**\n- [1] Port log, 2019\n- [2] Map", "Ten."),
        (r"So $x = \boxed{-1{,}250}$.", "So x = -1,250."),
        (r"\[ 3\frac{1}{2} \times 10^{-3}\,\text{m} \]", "3 1/2 × 10^-3 m"),
        (r"\(\dfrac{a+b}{2}\) is 20\% of \$9\,000 at $30^\circ$", "(a+b)/2 is 20% of $9000 at 30°"),
        ("<answer>\n**B**\n</answer>", "B"),
    ],
)  # fmt: skip
def test_markup_is_not_content(output, answer):
    assert answer_of(output) == answer


@pytest.mark.parametrize(
    "output",
    [
        "1963.", "12. There are three rows.", "> 5", "-12", "-", "[42]", "2*3*4, x**2 + y**2 and __init__",
        "$5 and $6, or $5-$10", "$30-$22=$8", "The roots are [3, 8] and [1, 2].", "a[0] and a[1]",
        "Hello [PERSON1], in [2024].", r"C:\new\table", "List<String>", '{"a": "**b** [1]"}', " padded \n",
    ],
)  # fmt: skip
def test_what_only_looks_like_markup_stays(output):
    assert answer_of(output) == output


def test_own_words_leave_out_code_and_quotations():
    reply = "She said \"maybe\" and 'I can't go'. Type `perhaps`.\n\n> probably\n\nThat's Ann's view."
    assert own_words(reply).split() == 'She said "" and "". Type . That\'s Ann\'s view.'.split()
    assert own_words('"Maybe not."') == '"Maybe not."'


MARKS = [
    "*",
    "**",
    "_",
    "`",
    "```",
    "$",
    "\\frac{",
    "{",
    "}",
    "[1]",
    "[",
    "](",
    "\n",
    "- ",
    "> ",
    "1. ",
    "é ",
    "a",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*MARKS, *HOSTILE]), max_size=12).map("".join))
def test_any_text_has_an_answer_that_invents_no_digit(text):
    assert set(filter(str.isdigit, answer_of(text))) <= set(text)
