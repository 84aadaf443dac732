"""How English says no: a negating word, or an affix."""

import re
from collections.abc import Iterable

NEGATION = re.compile(
    r"\b(?:not(?! only\b)|no(?! (?:problem|worries)\b|\. ?\d)|never|none|nothing|nobody|nowhere|neither|nor"
    r"|cannot|unable|nope|without|non(?=-)|fail(?:s|ed)? to"
    r"|(?:do|does|did|is|are|was|were|ca|could|would|should|has|have)nt)\b|n ?' ?t\b|(?<=[a-z])-free\b"
)
#: Every negation has one of these, and looking for them is far quicker.
NEGATION_HINT = re.compile(r"no|n ?'|nt\b|never|neither|unable|without|fail|-free")
# "In" also opens "income" and "inform", so it negates only what ends as an adjective does.
_PREFIXED = re.compile(
    r"(?:non|un)(?P<any>[a-z]{4,})"
    r"|(?:in|im(?=[mpb])|il(?=l)|ir(?=r))"
    r"(?!valuable|flammable|different|formed|stalled|creased)"
    r"(?P<adjective>[a-z]{2,}(?:ble|ate|ent|ant|al|ive|ect|id|ete|ite|ure|ar|ous|ant|act|ne)(?:ly)?)"
    r"|(?P<lacking>harm|use|pain|help|care|power|meaning|hope)less"
    r"|dis(?P<verb>(?:agree|allow|approv|connect|continu|honest|like|obey|prov|qualif|satisf|trust)[a-z]*)"
)


def may_negate(folded: str) -> bool:
    """False for most short texts, which then need no closer reading."""
    return bool(NEGATION_HINT.search(folded) or _PREFIXED.search(folded))


def negated_words(words: Iterable[str]) -> dict[str, str]:
    """Those with a negating prefix or ending, and what each negates: ``{"unsafe": "safe"}``."""
    return {word: root for word in filter(_PREFIXED.fullmatch, words) if (root := negated_word(word))}


def negated_word(word: str) -> str | None:
    """``safe`` for ``unsafe``, and ``None`` for a word with no negating prefix or ending."""
    match = _PREFIXED.fullmatch(word)
    if not match or not match.lastgroup:
        return None
    return match[match.lastgroup] + ("ful" if match["lacking"] else "")
