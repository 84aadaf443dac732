"""Reading Markdown: its code fences, and its text without the markup."""

import html
import re
from itertools import groupby
from typing import Literal, NamedTuple

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)
_INLINE_CODE = re.compile(r"`[^`\n]+`")
# What CommonMark would take for markup, and a model does not mean as such.
_NOT_MARKUP = re.compile(
    r"[^\x01-\x7f]|<"  # so that bytes count as characters do, and no tag hides the Markdown after it
    r"|\\(?![*_#`.>|~+-])|_(?:(?<=[{}]_)|(?=\{))"  # LaTeX
    r"|\*(?<=[a-zA-Z\d)]\*)(?:(?=[a-zA-Z\d(])|\*(?=[\d(]))"  # 2*3*4 and x**2
    r"|_(?<!\w_)_[a-z]+__\b"  # __init__
    r"|>(?= ?[$€£=]?\d)"  # > 5
    r"|\[(?:(?=\d{1,3}\]\()|(?<=\(\[)(?=[\w.-]{1,80}\.\w{2,10}\]\())|:(?<=\]:)"  # citations
)
_ITEM_NUMBER = re.compile(r"\s*(\d+[.)]\s?)")

FENCED = "it is inside a Markdown code fence; give the content alone"


class Block(NamedTuple):
    language: str
    body: str
    start: int
    end: int


class Stretch(NamedTuple):
    kind: Literal["prose", "code", "quote"]
    text: str


def pieces(text: str) -> list[Stretch]:
    """The text as it reads once rendered, with its line breaks and the numbers of its lists."""
    import pyromark

    text = text.strip()
    if text.startswith("**") and text.endswith("**") and _is_all_bold(text[2:-2]):
        text = text[2:-2].strip()
    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_TASKLISTS
    masked = _NOT_MARKUP.sub(lambda match: "x" * len(match[0]), text)
    found: list[Stretch] = []
    done = quotes = 0
    fenced = False
    for event, place in pyromark.events_with_range(masked, options=options):
        start, end = place["start"], place["end"]
        written = text[start:end] if "Text" in event or "Code" in event else ""
        kind: Literal["prose", "code", "quote"] = "quote" if quotes else "prose"
        match event:
            case {"Text": _} if fenced:
                kind = "code"
            case {"Text": _} if written.startswith("&") and written.endswith(";"):
                written = html.unescape(written)
            case {"Code": _}:
                kind, written = "code", written.strip("`")
            case {"Start": "Item"} if number := _ITEM_NUMBER.match(text, start):
                written, end = number[1], number.end()
            case {"Start": {"CodeBlock": {"Fenced": _}}} | {"End": "CodeBlock"}:
                fenced = "Start" in event
            case {"Start": {"BlockQuote": _}} | {"End": {"BlockQuote": _}}:
                quotes += 1 if "Start" in event else -1
        if written:
            found += [Stretch("prose", _separator(text[done:start]) if done else ""), Stretch(kind, written)]
            done = end
    runs = groupby((piece for piece in found if piece.text), key=lambda piece: piece.kind)
    return [Stretch(kind, "".join(piece.text for piece in run)) for kind, run in runs]


def blocks(text: str) -> list[Block]:
    """The fenced blocks. One that is never closed runs to the end."""
    found, opening = [], None
    for line in _FENCE.finditer(text):
        if opening is None:
            opening = line
        elif line[1].startswith(opening[1]) and not line[2].strip():
            found.append(_block(text, opening, line.start(), line.end()))
            opening = None
    return found + ([_block(text, opening, len(text), len(text))] if opening else [])


def bodies(text: str, *languages: str) -> list[str]:
    """What the fences of these languages hold; failing those, the fences that name none."""
    found = blocks(text)
    named = [block.body for block in found if block.language in languages]
    return named or [block.body for block in found if not block.language]


def prose(text: str) -> str:
    """The text outside the fences."""
    edges = [0, *(edge for block in blocks(text) for edge in (block.start, block.end)), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def outside_code(text: str) -> str:
    """The text outside the fences and the inline code, with its other markup."""
    return _INLINE_CODE.sub(" ", prose(text))


def _is_all_bold(inside: str) -> bool:
    """Whether the marks around a text are a pair, unlike those of ``**one** or **two**``."""
    before, mark, after = inside.partition("**")
    return not mark or (not before[-1:].strip() and bool(after[:1].strip()))


def _separator(markup: str) -> str:
    """What stands for the markup between two pieces of text."""
    if breaks := markup.count("\n"):
        return "\n" * min(breaks, 2)
    return " | " if "|" in markup else ""


def _block(text: str, opening: re.Match[str], stop: int, end: int) -> Block:
    language = (opening[2].split() or [""])[0].lower()
    return Block(language, text[opening.end() + 1 : stop], opening.start(), end)
