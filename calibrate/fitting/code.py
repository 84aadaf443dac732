"""Noticing that a golden set's outputs are code, which no metric of text can judge."""

import re
from collections.abc import Iterable, Sequence

from calibrate.goldens import Row
from calibrate.scorers import registry
from calibrate.scorers.structure.outputs import form_of_reply
from calibrate.text.formats import markdown
from calibrate.text.formats.code import is_code
from calibrate.text.replies.answer import reply_of

CODE_CAUTION = (
    "The outputs are code, and text similarity cannot judge code: one wrong character breaks a program, and "
    "two right ones may share no line. Run its tests in a function of your own, and name that with "
    "--metric module:function. The guide to agents, JSON and SQL has an example."
)
_OWN = ("column", "function")
_ROWS_READ, _CHARACTERS_READ = 60, 10_000
_NOT_CODE = ("text", "txt", "markdown", "md", "json", "yaml", "yml", "toml", "xml", "csv", "sql")
#: What a program has, and a formula lacks: a call by name, a value that is returned, or an update in place.
_PROGRAM = re.compile(r"[a-zA-Z_]{3}\(|\breturn \w*+\s*+\S|\w [-+*]= ")


def is_blind_to_code(rows: Sequence[Row], scorers: Iterable[str]) -> bool:
    """Whether most outputs are code, and none of the fit's scorers, given by name, could have run it."""
    if any(name not in registry.BUILT_IN or name in _OWN for name in map(registry.spelled, scorers)):
        return False
    read = rows[:: len(rows) // _ROWS_READ + 1]
    return 2 * sum(is_program(reply_of(row.output)) for row in read) > len(read)


def is_program(reply: str) -> bool:
    """Whether most of a reply is code. JSON and SQL are compared part by part, and "x = 5" is an answer."""
    if form_of_reply(reply):
        return False
    reply = reply[:_CHARACTERS_READ]
    fenced = [block.body for block in markdown.blocks(reply) if block.language.casefold() not in _NOT_CODE]
    code = "".join(fenced or [line for line in reply.splitlines() if is_code(line.strip() or ".")])
    return 2 * len(code) > len(reply) and bool(fenced or _PROGRAM.search(code))
