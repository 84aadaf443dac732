"""Splitting English text into clauses."""

import re
from collections.abc import Iterator

_VERB = r"(?:is|are|was|were|do|does|did|can|cannot|ca|will|wo|may|must|should|has|have)(?:n['’]t)?\b"
_SUBJECT = r"(?:i|it|they|he|she|we|you|there|this)\b"
#: Words that only join clauses.
CONJUNCTIONS = "but however although though while whereas because unless if when which instead".split()
_JOINT = re.compile(
    # A colon before a word or two gives a value, as in "Refundable: no".
    r"[;()—\n]|[.!?](?=\s)|:(?=(?:\s++\S++){3})"
    rf"|\b(?:{'|'.join(CONJUNCTIONS)})\b(?! of\b)|\b(?<!not )(?:so|yet)(?= {_SUBJECT}| the\b| that\b| as\b)"
    rf"|,(?: (?:so|yet)\b|(?: and)?(?= {_SUBJECT}| the\b| {_VERB}))"
    r"|(?P<weak>,(?!\d)(?: and\b)?|\band\b)|(?P<that>\bthat(?= (?:we|you|your|the|our)\b))",
    re.IGNORECASE,
)
_NEW_CLAUSE = re.compile(rf" (?:(?:[\w'’-]+ ){{1,3}}{_VERB}|not )", re.IGNORECASE)
_HAS_VERB = re.compile(rf"\b{_VERB}", re.IGNORECASE)


def clauses(text: str, *, phrases: bool = False) -> list[str]:
    """The clauses in order, without what joins them. There is always one, and some may be blank.

    A comma or "and" parts clauses only between two verbs: "cats and dogs are allowed" is one.
    With ``phrases``, each of them parts the text, and so does "that" before a subject.
    """
    return [text[start:end] for start, end in clause_spans(text, phrases=phrases)]


def clause_spans(text: str, *, phrases: bool = False) -> Iterator[tuple[int, int]]:
    """Where each of ``clauses`` starts and ends."""
    start = searched = 0
    for joint in _JOINT.finditer(text):
        if joint.lastgroup and not phrases:
            if joint["that"] or not _NEW_CLAUSE.match(text, joint.end()):
                continue
            has_verb, searched = _HAS_VERB.search(text, max(start, searched), joint.start()), joint.start()
            if not has_verb:
                continue
        yield start, joint.start()
        start = joint.end()
    yield start, len(text)
