"""Whether a named value is a credential. Few names settle that alone: "token" may be a coin's."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any, Literal

from calibrate.text.invisible import HASHED_MASK
from calibrate.text.keys import is_filled_in, is_opaque, is_password, key_spans

Kind = Literal["sure", "password", "token", "key", "authorization", "cookie", "headers"]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Matched against the end of a name's words, joined by underscores: "X-Api-Key" is "x_api_key".
_KINDS: dict[Kind, str] = {
    "sure": r"""(api|secret|private|subscription|signing|encryption|ssh|openai|anthropic|azure|gemini|groq
            |mistral|cohere|aws|stripe|secret_access)_?keys?(_id)?
        | (api|access|auth|refresh|bearer|oauth|hf|github|slack)_?token
        | (client|api|app|webhook|signing|jwt)_secret | password | passwd | passphrase | connection_string
        | (db|database|smtp|mail|redis|mysql|pg|postgres|ftp|ssh|proxy|admin|root)_?(pass|pwd)
        | set_cookie | (proxy|headers?|http)_(authorization|cookie)""",
    "password": "pwd | ^pass | passwords | secrets? | credentials?",
    "token": r"""tokens? | (session|id)token | auth | bearer | jwt | dsn | ^sig | (^|amz_|goog_)signature
        | (access|account|master|licen[sc]e|auth|client|app|admin|service|session
            |functions|google)_?keys?(_id)?""",
    "key": "keys?",
    "authorization": "^(x_)?authori[sz]ation",
    "cookie": "cookies?",
    "headers": "headers",
}
_ENDINGS = {
    kind: re.compile(rf"(^|_)({words})(_(value|header|hash|used))?$", re.VERBOSE)
    for kind, words in _KINDS.items()
}
#: Before "token" or "key", these make it a piece of text, a measure or an index, as in "eos_token".
_OF_TEXT = frozenset(
    "first last next per max min top stop start end bos eos pad unk sep cls mask special new num n total "
    "input output prompt completion answer predicted target page continuation pagination cursor sync "
    "cache idempotency public partition primary foreign sort object row".split()
)
#: A name that opens so says something about a credential, and need not hold one.
_ABOUT = frozenset("expected has is needs requires require uses forgot".split())
_SCHEME = re.compile(r"(?:Bearer|Basic|Token) +([\w.~+/=-]{6,})", re.IGNORECASE)
_COOKIE = re.compile(r"[\w.-]+=[^\s;]{6,}")
_LONG_KEY = re.compile(r"(?![0-9a-f-]+\Z)[\w-]{20,}", re.ASCII)


def is_credential(name: Any, value: Any, *, by_value: bool = False) -> bool:
    """With ``by_value``, even a password's value must look like one."""
    kind = _kind_of(name) if isinstance(name, str) else None
    if not kind or value is None or isinstance(value, bool):
        return False
    if isinstance(value, str) and HASHED_MASK.fullmatch(value):
        return False
    if kind == "sure" and not by_value:
        return value not in ("", [], {})
    return _looks_secret(kind, value)


def _looks_secret(kind: Kind, value: Any) -> bool:
    if isinstance(value, str):
        return _is_secret_text(kind, value)
    if kind == "key":
        return False
    if isinstance(value, Mapping):
        prefix = "header_" if kind == "headers" else ""
        return any(is_credential(f"{prefix}{k}", v) or _looks_secret(kind, v) for k, v in value.items())
    return isinstance(value, list | tuple) and any(_looks_secret(kind, item) for item in value)


def _is_secret_text(kind: Kind, value: str) -> bool:
    if kind == "key":
        return bool(_LONG_KEY.fullmatch(value)) and is_opaque(value)
    if scheme := _SCHEME.fullmatch(value):
        return is_opaque(scheme[1]) or (kind in ("authorization", "sure") and is_filled_in(scheme[1]))
    if kind == "cookie" and _COOKIE.match(value):
        return True
    if kind in ("sure", "password") and is_password(value):
        return True
    return is_opaque(value) or (0, len(value)) in key_spans(value)


@lru_cache(maxsize=4096)
def _kind_of(name: str) -> Kind | None:
    words = [word.lower() for word in _WORD.findall(name[-200:])]
    joined = "_".join(words)
    kind = next((kind for kind, ending in _ENDINGS.items() if ending.search(joined)), None)
    if kind in ("token", "key") and not _OF_TEXT.isdisjoint(words[-2:-1]):
        return None
    return "key" if kind and words[0] in _ABOUT else kind
