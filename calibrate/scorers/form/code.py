"""Outputs that are source code. The code is read, and never run."""

import ast
import re
import textwrap
import warnings
from dataclasses import dataclass
from typing import Literal

from calibrate.display import count, excerpt
from calibrate.goldens.row import Row
from calibrate.scorers.base import RowScorer, Score, YesNo
from calibrate.text.formats import markdown
from calibrate.text.replies.reasoning import reply_of

_PYTHON = ("python", "python3", "py")
_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_LONG_STRING = r'"""(?s:.*?)(?:"""|\Z)' + r"|'''(?s:.*?)(?:'''|\Z)"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
# Strings are matched too, so that a comment's mark inside one is passed over.
_SYNTAX = {
    "#": re.compile(rf"(?P<comment>#.*)|{_LONG_STRING}|{_STRING}"),
    "//": re.compile(rf"(?P<comment>//.*|{_BLOCK})|`[^`]*+`?|{_STRING}"),
    "--": re.compile(rf"(?P<comment>--.*|{_BLOCK})|{_STRING}"),
}
_NOT_SPACE = re.compile(r"\S")


@dataclass(frozen=True, kw_only=True)
class Python(YesNo):
    """The output is valid Python, which is parsed and never run.

    With `extract = true`, each Python code fence is parsed instead, if there is one.
    """

    extract: bool = False

    version = 3
    reads = "raw"

    def fault(self, row: Row) -> str | None:
        text = reply_of(row.output) if self.extract else row.output
        fault = _syntax_fault(text)
        fenced = markdown.bodies(text, *_PYTHON) if fault else []
        if not fenced:
            return fault
        if not self.extract:
            return f"not valid Python: {markdown.FENCED}"
        return next(filter(None, (_syntax_fault(textwrap.dedent(body)) for body in fenced)), None)


@dataclass(frozen=True, kw_only=True)
class CommentShare(RowScorer):
    """Share of the code's non-blank lines that hold only a comment.

    `marker` starts a comment in the language; with "//" and "--", `/* */` does too. If the output has
    code fences, only they are read. A docstring is not a comment.
    """

    marker: Literal["#", "//", "--"] = "#"

    version = 3
    reads = "reply"
    direction = "band"

    def score_row(self, row: Row) -> Score:
        code = "\n".join(block.body for block in markdown.blocks(row.output)) or row.output
        bare = _SYNTAX[self.marker].sub(lambda m: _NOT_SPACE.sub("", m[0]) if m["comment"] else m[0], code)
        lines, left = (sum(bool(line.strip()) for line in text.split("\n")) for text in (code, bare))
        return Score(
            (lines - left) / max(lines, 1), f"comments are {lines - left:,} of {count(lines, 'line')}"
        )


def _syntax_fault(code: str) -> str | None:
    if not code.strip():
        return "there is no code"
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code)
    except SyntaxError as error:
        place = f' on line {error.lineno}, "{excerpt(error.text or "", 60)}"' if error.lineno else ""
        return f"not valid Python: {excerpt(error.msg, 120)}{place}"
    except (RecursionError, MemoryError):
        return "not valid Python: it is nested too deeply to parse"
    except ValueError as error:
        return f"not valid Python: {excerpt(str(error), 120)}"
    return None
