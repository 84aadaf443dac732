"""Source code and formulas that stand in a text with no fence: telling them from prose, and their parts."""

import re

_STRING = r""""(?:[^"\\\n]|\\.)*+"|(?<![\w&<])'(?:[^'\\\n]|\\.)*+'|`[^`]*+`"""
_COMMENT = r"(?<!\S)(?:#|//|--) .*|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_OR_COMMENT = re.compile(rf'"""(?s:.*?)"""|{_STRING}|(?P<comment>{_COMMENT})')
_STATEMENT = re.compile(
    r"(?:return|yield|echo|print|puts|import|def|fn|func|function|class|let|const|var|val|local|del|assert"
    r"|raise|throw|await|export|package|sudo|#include)\b(?![,'’])|from \S+ import\b"
    r"|(?:if|elif|while|for|with)\b.*(?::|\bthen|\bdo)$"
    r"|(?:SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|WITH|FROM|WHERE|JOIN|(?:GROUP|ORDER) BY)\b(?![:!])"
    r"|select .+ from |insert into |delete from |update \w+ set |create table "
)
_COMMAND = re.compile(
    r"(?:\$ )?(?:[a-z./][\w./-]*(?= ).*? (?:--?[a-zA-Z]|[~.]{0,2}/[\w*.]|\| [a-z]|&& )"
    r"|(?:cd|ls|cp|mv|rm|mkdir|chmod|git|npm|pip3?|cargo|docker|kubectl) \S)"
)
_SYNTAX = re.compile(
    r"^(?:[a-z]+ ){0,2}[a-z_$@][\w.$]*+(?:\[[^\]]*\])*+(?:: ?\w+)? ?(?:[-+*/:|]?=|<-)"
    r"|[a-zA-Z_]\((?!e?s\))|[{}]$|[)\]];$|\$[{(a-z_]|[=!]=|&&|\|\||=>|::|\w\.[a-z_]+\["
    r"|^[a-z][^\[]{0,30}[a-z]\[|= ?[A-Za-z_]\w*\[|^=[A-Z]|^\w+(?:\+\+|--);?$"
    r"|^[a-z_]\w*(?:\[[^\]]*\])++;?$|\] ?[-+*/%<>] ?\w"
    r"|^[a-z_]\w*(?: (?:[-+*/%<>]|[<>]=) [\w.]+)+$",
    re.ASCII,
)
_PROSE = re.compile(r"\b(?:the|an|your|our|was|are)(?: [a-zA-Z]|$)|[\w\])]\.(?:\[\d+\])*$|[。？！]")
_RUN_OF_WORDS = re.compile(r"(?:(?<!\S)[^\W\d_]++,? ){4}")
#: Only so much of a line is read.
_LONGEST_LINE = 400

_TOKEN = re.compile(rf"{_STRING}|\d+\.\d+|\w+|[<>=!:+*/%&|^-]=+|\+\+|--|&&|\|\||<<|>>|[-=]>|<>|\*\*|\S")
_HAS_SYNTAX = re.compile(r"[(){}\[\]=<>+*;|]|[a-z]:")
_OPEN_STRING = re.compile(r"""(?:"|(?<=[\s=(,\[])')[^"'\n]*$""")
_NEEDS_MORE = re.compile(
    r"(?:[,=(\[{\\:&|]|(?<!\+)\+|\s[-/%<>]|[-=]>|[\w)\]]\.|[\w)]\s\*(?<!import \*)"
    r"|\s(?i:select|from|where|and|or|not|in|by|join|on|set|into|values|having|limit|like|between|as|when"
    r"|then|if|else|import|new|def|const|let|var)|\s--)$"
)


def is_code(line: str) -> bool:
    """Whether one line is a statement, a query, a shell command or a formula, and no sentence."""
    if " the " in line[:_LONGEST_LINE] and line[0].isupper() and line[1].islower():
        return False
    bare = _without_strings(line[:_LONGEST_LINE]).strip()
    if _PROSE.search(bare):
        return False
    if _STATEMENT.match(bare) or _COMMAND.match(bare):
        return True
    return bool(_SYNTAX.search(bare)) and not _RUN_OF_WORDS.search(bare)


def closing_code(text: str) -> str:
    """The code with which a text ends, or nothing if it ends in prose."""
    lines = _without_strings(text).splitlines()
    start = len(lines)
    for index in reversed(range(len(lines))):
        if is_code(lines[index]):
            start = index
        elif _is_prose(lines[index]):
            break
    return "\n".join(lines[start:]).rstrip()


def _is_prose(line: str) -> bool:
    """Whether a line that is no statement is no part of one either, as a clause of SQL or a bracket is."""
    if not line[:1].strip():
        return line.lstrip().startswith(("- ", "* "))
    if _PROSE.search(line) or line.startswith(("- ", "* ", "|")):
        return True
    first = line.split()[0]
    return not first.isupper() and (first[0].isupper() or bool(_RUN_OF_WORDS.search(line)))


def is_unfinished(code: str) -> bool:
    """Whether ``closing_code`` leaves a bracket or a string open, or stops at an operator or a keyword."""
    if sum(map(code.count, "([{")) > sum(map(code.count, ")]}")):
        return True
    last = code.rpartition("\n")[2][-_LONGEST_LINE:].replace('""', "s")
    if _COMMAND.match(last) and "(" not in last and not _STATEMENT.match(last):
        return bool(_OPEN_STRING.search(last)) or last.endswith(("\\", "|", "&&", " >", " --", "="))
    return bool(_OPEN_STRING.search(last) or _NEEDS_MORE.search(f" {last}"))


def differ_only_in_spacing(first: str, second: str) -> bool:
    """Whether two pieces of code have the same tokens. Spaces count inside strings and in shell commands."""
    if first.replace(" ", "") != second.replace(" ", ""):
        return False
    if not (_HAS_SYNTAX.search(first) or is_code(first) or is_code(second)):
        return False
    if any(
        _COMMAND.match(text) and not _STATEMENT.match(text) and "(" not in text for text in (first, second)
    ):
        return re.sub(r" ?([|;<>]) ?", r"\1", first) == re.sub(r" ?([|;<>]) ?", r"\1", second)
    return _TOKEN.findall(first) == _TOKEN.findall(second)


def _without_strings(text: str) -> str:
    """With no comments, and an empty string for each string."""
    return _STRING_OR_COMMENT.sub(lambda match: "" if match["comment"] else '""', text)
