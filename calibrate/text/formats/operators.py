"""The operators of code and formulas, which tell `a < b` from `a > b` where words alone do not."""

import re
from functools import lru_cache

from calibrate.text.formats.code import is_code

# Most texts and lines have none of these, and are not searched.
_SIGNS = (*"<>=+*^≤≥≠×÷", " - ", " / ", " % ", " & ", "&&", "--", "||", ");", "return ")
_OPERATOR = re.compile(
    r"</?[a-zA-Z][\w-]*(?: [\w-]+=[^<>\n]*)?/?>|<<[^<>\n]*=[^<>\n]*>>"  # a tag, a calculator's note
    r"|<[=><]?|>[=>]?|=>|==?=?|!=?=?|&&?|\|\|?|\+[+=]?|-[-=>]?|\*[*=]?|/=?|%|\^|≤|≥|≠|×|÷"
)
_ANYWHERE = frozenset("< > <= >= == === != !== <> << >> && || += -= *= /= ** + * ^ ≤ ≥ ≠ × ÷".split())
#: In prose, these are dashes, slashes and the like.
_ONLY_IN_CODE = frozenset("- / % & | ! ++ --".split())
_OPERAND_BEFORE = re.compile(r"""(?<=[\w)\]'"%])|(?<=[\w)\]'"%] )""")
_OPERAND_AFTER = re.compile(r""" ?[-+!$€£]?[\w(\['"]""")
_CONDITION = re.compile(r"\b(?:where|having|join)\b", re.IGNORECASE)
_SAME = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "×": "*", "÷": "/", "**": "^"}


@lru_cache(maxsize=1024)  # the scorers of a rule read the same rows in turn
def split_at_operators(text: str) -> tuple[str, ...]:
    """The text in pieces, of which every second is an operator, in one spelling."""
    if not (signs := [sign for sign in _SIGNS if sign in text]):
        return (text,)
    pieces, start, offset = [], 0, 0
    for line in text.splitlines(keepends=True):
        for match in _operators(line) if any(sign in line for sign in signs) else ():
            pieces += [text[start : offset + match.start()], _SAME.get(match[0], match[0])]
            start = offset + match.end()
        offset += len(line)
    return (*pieces, text[start:])


def _operators(line: str) -> list[re.Match[str]]:
    wanted = _ANYWHERE
    if is_code(line):
        # Outside a query, "x = 5" says no more than "x is 5".
        wanted = wanted | _ONLY_IN_CODE | ({"="} if _CONDITION.search(line) else set())
    return [match for match in _OPERATOR.finditer(line) if match[0] in wanted and _has_operands(match)]


def _has_operands(operator: re.Match[str]) -> bool:
    """Most stand between two, with a space on both sides or on neither."""
    line, (start, end) = operator.string, operator.span()
    before, after = line[start - 1 : start], line[end : end + 1]
    if operator[0] in ("!", "++", "--"):
        return before.isalnum() != after.isalnum() and (operator[0] == "!") == after.isalnum()
    is_between = _OPERAND_BEFORE.match(line, start) and _OPERAND_AFTER.match(line, end)
    return bool(is_between) and (before == " ") == (after == " ")
