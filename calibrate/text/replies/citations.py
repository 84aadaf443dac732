"""The marks by which a text points to its sources."""

import re
from collections.abc import Iterator

from calibrate.text.formats.code import is_code

_SOURCE = r"(?:sources?|doc(?:ument)?s?|passages?|ref(?:erence)?s?|cite|citation|context|chunk|excerpt)"
# A link is a citation only if its text is a number.
MARKER = re.compile(
    r"(?:\[(?=\d{1,3}\]\()|[\[【](?![^\[\]\n]{1,200}+\]\()\^?)([^\[\]【】\n]{1,200}?)\^?[\]】]"
)
_IDENTIFIER = re.compile(
    rf"(?:{_SOURCE}(?:(?P<colon>:) ?| #?))?(?P<id>(?(colon)|(?=\S*(?:\d|\w[-_.:/#]\w)))[\w.:/#–-]+)",
    re.IGNORECASE,
)
_PLACE = re.compile(r"[,;] ?(?:pp?\.|pages? |section |§) ?[\d.–-]+|†.*", re.IGNORECASE)
_RANGE = re.compile(r"(\d{1,3})[-–](\d{1,3})")
_LONGEST_RANGE = 20

# Code indexes from 0 or by a name. What is indexed so anywhere in a text is a variable throughout.
_VARIABLE = re.compile(r"\b(\w++)\[(?:0|-\d+|[a-z]|\d*:\d*)\]")
_INDEXED = re.compile(r"(?<!\w)\w{1,40}$")
_CODE_NAME = re.compile(r"[a-z]|\w+_\w+|[a-z]+[A-Z]\w*|arr|arg[sv]|buf|lst|nums")
_CODE_GOES_ON = re.compile(r"(?:\[\w{1,20}\]){0,5}(?:\.[a-z_]| ?[-+*]?=)")

# A number, S1, doc-7 or a file's name. Not a year, nor a slot such as PERSON1.
_SOURCE_ID = re.compile(r"[1-9]\d{0,2}|[a-zA-Z]{1,3}\d+|(?=.*\d)(?=.*[a-zA-Z]).+[-_:#].+|.+\.[a-z]{2,4}")
# After these words, numbers in brackets are the thing that is said, as in "the roots are [3, 8]".
_VALUE_FOLLOWS = re.compile(r"(?:\b(?:is|are|be|equals|returns|gives|becomes|prints)|[=:∈→]) ?$")
_LIST_FOLLOWS = re.compile(r"\b(?:list|array|vector|interval|range|sequence|set|shape|get|of|on) $")
_JOINED = re.compile(r"(?<=\])(?:,|,? and|,? or) ")
_LOOK_BACK, _LINE_READ = 40, 200
_LINK_TARGET = re.compile(r"\([^()\s]{1,500}\)")
_OTHER_STYLES = re.compile(
    rf"\((?:see |from |per )?{_SOURCE}"
    rf"(?: #?\d{{1,3}}(?:(?:,? and|,| &|[-–]) ?(?:{_SOURCE} )?\d{{1,3}}){{0,20}}(?:, pp?\. ?[\d–-]+)?)\)"
    r"|[(\[]sources?: [^()\[\]\n]{1,200}[)\]]"
    r"|\([^\W\d]{2,30} et al\.,? \d{4}[a-z]?\)"
    r"|\(\[[\w.-]{1,80}\.\w{2,10}\]\([^()\s]{1,500}\)\)"
    # A raised number is a power after a short figure or a unit, and a citation after a word or a year.
    r"|<sup>(?:\[[\d, ]{1,20}\]|(?:(?<=[a-z]{3}<sup>)|(?<=\d{4}<sup>)|(?<=[.,;%]<sup>))[\d, –-]{1,20})</sup>"
    r"|\ue200cite[^\ue200\ue201]{0,200}\ue201",
    re.IGNORECASE,
)
_SOURCES_HEADING = re.compile(r"\n(?:sources?|references?|citations?)(?::[ \t]*|[ \t]*\n)", re.IGNORECASE)
_ENTRY = re.compile(r"\[\^?\w{1,20}\]|https?://|\w\.[a-z]{2,4}\b")


def markers(text: str, shape: re.Pattern[str] = MARKER) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each citation in brackets, such as ``[1]``, ``[2, 3]`` or ``[doc-7]``, with what it cites."""
    variables = set(_VARIABLE.findall(text))
    code_end = -1
    for match in shape.finditer(text):
        name = _INDEXED.search(text, max(match.start() - _LOOK_BACK, 0), match.start())
        is_variable = name and (name[0] in variables or _CODE_NAME.fullmatch(name[0]))
        is_index = is_variable or (name and _CODE_GOES_ON.match(text, match.end()))
        if is_index or match.start() == code_end or _is_in_code(text, match):
            code_end = match.end()
            continue
        if cited := _identifiers(match[1]):
            yield match, cited


def _is_in_code(text: str, match: re.Match[str]) -> bool:
    """Whether the brackets stand in a line of code. After a space they may still cite a formula's source."""
    before = text[max(match.start() - _LINE_READ, 0) : match.start()].rpartition("\n")[2]
    after = text[match.end() : match.end() + _LINE_READ].partition("\n")[0]
    is_apart = (
        before.endswith(" ") and not after.strip() and not before.lstrip().startswith(("return", "yield"))
    )
    follows_number = re.search(r"\b\d+$", before[-_LOOK_BACK:])
    return match[0][0] == "[" and not (is_apart or follows_number) and is_code(before + match[0] + after)


def short_name(identifier: str) -> str:
    """``Doc 1`` is cited as ``1``."""
    return match["id"] if (match := _IDENTIFIER.fullmatch(identifier)) else identifier


def without_citations(text: str) -> str:
    """The text less its citations, and less a closing list of sources."""
    text = _without_source_list(text)
    if any(mark in text for mark in "([<\ue200"):
        text = _cut(text, [match.span() for match in _OTHER_STYLES.finditer(text)])
    return _cut(text, _bracketed(text)) if "[" in text or "【" in text else text


def _without_source_list(text: str) -> str:
    headings = list(_SOURCES_HEADING.finditer(text))
    if not headings:
        return text
    entries = text[headings[-1].end() :].strip().splitlines()
    is_list = bool(entries) and all(_ENTRY.search(entry) for entry in entries if entry.strip())
    return text[: headings[-1].start()] if is_list else text


def _bracketed(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    last_value = 0
    for match, cited in markers(text):
        start, end = match.span()
        before = text[max(start - _LOOK_BACK, 0) : start]
        if match[0][0] == "[" and match[0][1].isdigit() and not _LINK_TARGET.match(text, end):
            is_value = _VALUE_FOLLOWS.search(before) or (cited[1:] and _LIST_FOLLOWS.search(before))
            if is_value or _JOINED.fullmatch(text, last_value, start):
                last_value = end
                continue
        if "†" in match[0] or all(_SOURCE_ID.fullmatch(name) for name in cited):
            target = _LINK_TARGET.match(text, end)
            spans.append((start, target.end() if target else end))
    return spans


def _cut(text: str, spans: list[tuple[int, int]]) -> str:
    """The text less the spans, the space before each, and the commas between neighbours."""
    kept, at = [], 0
    for start, end in spans:
        between = text[at:start].rstrip(" ")
        kept.append("" if at and between == "," else between)
        kept.append(" " if text[end : end + 1].isalnum() else "")
        at = end
    return "".join(kept) + text[at:]


def _identifiers(inside: str) -> list[str]:
    """What one pair of brackets cites. Nothing, if it holds prose, as ``[sic]`` does."""
    names: list[str] = []
    for part in re.split("[,;，]", _PLACE.sub("", inside)):
        if not (match := _IDENTIFIER.fullmatch(part.strip())):
            return []
        span = _RANGE.fullmatch(match["id"])
        numbers = range(int(span[1]), int(span[2]) + 1) if span else range(0)
        names += [str(number) for number in numbers] if 0 < len(numbers) <= _LONGEST_RANGE else [match["id"]]
    return names
