"""Markdown as a tree."""

from hypothesis import given
from hypothesis import strategies as st

from calibrate.web.markdown import tree

PIECES = [
    "é",
    "😀",
    "7",
    "ab",
    " ",
    "\n",
    "\n\n",
    "**",
    "`",
    "```",
    "- ",
    "> ",
    "[",
    "](",
    ")",
    "|",
    "\\",
    "<b>",
    "]: ",
]


def leaves(nodes):
    return [leaf for node in nodes for leaf in (leaves(node["children"]) if "tag" in node else [node])]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_markdown_hides_no_letter_and_keeps_each_in_its_place(source):
    shown = [(leaf["at"] + at, one) for leaf in leaves(tree(source)) for at, one in enumerate(leaf["text"])]
    letters = [one for _, one in shown if one.isalpha()]
    assert letters == [one for one in source if one.isalpha()]
    assert "`" in source or all(source[at] == one for at, one in shown if one.isalpha())


def test_deep_nesting_is_flattened():
    assert [leaf["text"] for leaf in leaves(tree(">" * 5000 + " deep"))] == ["deep"]
