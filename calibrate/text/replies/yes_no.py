"""Reading a yes or a no: at the start of an answer, as its conclusion, or as the value of a field."""

import re

_WORDS = {
    **dict.fromkeys(("yes", "yeah", "yep", "true", "correct"), True),
    **dict.fromkeys(("no", "nope", "false", "incorrect"), False),
}
_QUESTION_READ = 300
_PLAIN = "yes|no|true|false"
_ENDS = r"""["'”*]*(?:[,;:!—–]|\.(?! ?\d)| [-–—]| *\n| *$)"""
_OPENING = re.compile(
    r"\W*(?:(?:the |my |short |final )*answer(?: is|:)+\W*|(?:well|actually|unfortunately|sadly|sorry),? "
    r"|(?:that|this|it|the (?:statement|claim))(?: is|['’]s) (?=(?:not )?(?:true|false|correct|incorrect)))?"
    rf"(?:(?P<denied>not )?(?P<word>{'|'.join(_WORDS)})"
    rf"(?:{_ENDS}|(?= (?:it|you|they|we|i|there|the|he|she|this|that is|because|since)\b))"
    rf"|(?:absolutely|definitely|certainly|of course) not{_ENDS})",
    re.IGNORECASE,
)
#: These may say yes, or only lead into a reply. "Sure" and "certainly" lead into a no too often to count.
_ASSENT = re.compile(r"\W*(?:absolutely|definitely|of course)(?:[,.!—–]| [-–—]|$)", re.IGNORECASE)
_FIRST_WORD = re.compile(
    rf"\W*(?P<denied>not )?(?P<word>{_PLAIN})\b"
    r"(?! (?:one|doubt|idea|way to|information|answer|problem|worries)\b|-\w)",
    re.IGNORECASE,
)
_ALONE = re.compile(rf"\b(?P<denied>not )?(?P<word>{_PLAIN})(?=[\"'”]?(?:[.,;:!]|$))", re.I | re.MULTILINE)
_BOTH = re.compile(rf"\b({_PLAIN}),?(?:/| (?:or|and|(?:or |but )?maybe) )({_PLAIN})\b", re.IGNORECASE)
#: What a feature is said to be, if it is there.
PRESENT = "available|included|allowed|permitted|supported|offered|provided"
_VALUE = re.compile(
    rf"(?:(?P<yes>yes|true|{PRESENT}|[✓✔✅☑])|no|false|none|(?:not |un)(?:{PRESENT})|[✗✘✕✖❌])"
    r"\ufe0f?(?: (?:yes|no))?(?: \([^()]*\))?[.?]?",
    re.IGNORECASE,
)
#: These ask for more than a yes or a no: "Can you tell me the fee?", "Is it open, and when?"
_OPEN_QUESTION = re.compile(
    r"\byou (?:please )?(?:tell|explain|give|list|show|describe|summari[sz]e|know)\b"
    r"(?! (?:me |us )?(?:if|whether)\b)"
    r"|(?:^|[.?!,] |\b(?:and|so) )(?:what|how|why|where|who|which)\b|\?.*\?",
    re.IGNORECASE,
)
_CLOSED_QUESTION = re.compile(
    r"[?？]|\b(?:whether|true or false|yes or no|(?:me|us|know|wonder\w*|ask|check) if)\b"
    r"|(?:^|[.!,:] )(?:am|is|are|was|were|do|does|did|can|could|may|must|will|would|should|has|have)\b",
    re.IGNORECASE,
)


def split_verdict(text: str, *, assent: bool = False) -> tuple[bool | None, str]:
    """The yes or no that a text opens with, if any, and the rest. With ``assent``, "Of course!" is a yes."""
    if match := _OPENING.match(text):
        return _said(match), text[match.end() :]
    if assent and (match := _ASSENT.match(text)):
        verdict, rest = split_verdict(text[match.end() :])
        return verdict is not False, rest
    return None, text


def verdicts_in(answer: str) -> list[bool]:
    """What a text that should be a yes or a no commits to: one of them, both if it wavers, or neither."""
    both = _BOTH.search(answer)
    if both and both[1].lower() != both[2].lower():
        return [True, False]
    if match := _FIRST_WORD.match(answer) or next(reversed(list(_ALONE.finditer(answer))), None):
        return [_said(match)]
    verdict, _ = split_verdict(answer, assent=True)
    return [] if verdict is None else [verdict]


def flag_of(value: str) -> bool | None:
    """The yes or no that is all of a cell or a field, as a word or a tick. ``None`` for any other value."""
    match = _VALUE.fullmatch(value.strip(" *"))
    return bool(match["yes"]) if match else None


def is_yes_no_question(question: str) -> bool:
    """Whether an opening yes or no can be the whole answer to it."""
    last = question.strip().rpartition("\n")[2][-_QUESTION_READ:]
    return bool(_CLOSED_QUESTION.search(question[-_QUESTION_READ:])) and not _OPEN_QUESTION.search(last)


def _said(match: re.Match[str]) -> bool:
    return bool(match["word"]) and _WORDS.get(match["word"].lower(), False) != bool(match["denied"])
