"""Credentials among a row's own fields, which must not reach a file that gets committed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Matched against a name's words, joined by underscores: "X-Api-Key" is "x_api_key".
_CREDENTIAL = re.compile(
    r"""(^|_)(
        (api|access|secret|private|subscription|account|master|signing|encryption|licen[sc]e|auth|client|app
            |admin|service|session|functions|ssh|openai|anthropic|azure|gemini|google|aws|stripe)_?keys?(_id)?
        | (api|access|auth|refresh|bearer|session|oauth|id)_?tokens?
        | secrets? | passwords? | passwd | pwd | passphrase | credentials? | cookies?
        | authorization | authorisation | auth | bearer | jwt | dsn | connection_string
        | (request|response|http|extra|default|custom|additional|raw|req|res)_headers
    )(_(value|header|hash))?$""",
    re.VERBOSE,
)
#: Before "token", these make it a piece of text or a measure, as in "eos_token" and "time_to_first_token".
_OF_TEXT = frozenset(
    "first last next per max min top stop start end bos eos pad unk sep cls mask special new num n total "
    "input output prompt completion answer predicted target".split()
)
_NAME_KEYS, _VALUE_KEY = ("name", "key"), "value"


def without_credentials(fields: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """``fields`` less the credentials at any depth, and the dotted name of each that was dropped."""
    dropped: list[str] = []
    return _cleaned(fields, "", dropped), list(dict.fromkeys(dropped))


def _cleaned(value: Any, path: str, dropped: list[str]) -> Any:
    if isinstance(value, Mapping):
        kept = {}
        for key, item in value.items():
            if _is_credential(key, item):
                dropped.append(f"{path}{key}")
            else:
                kept[key] = _cleaned(item, f"{path}{key}.", dropped)
        return kept
    if isinstance(value, list | tuple):
        items = []
        for item in value:
            name, held = _named(item)
            if _is_credential(name, held):
                dropped.append(f"{path}{name}")
            else:
                items.append(_cleaned(item, path, dropped))
        return tuple(items) if isinstance(value, tuple) else items
    return value


def _named(item: Any) -> tuple[Any, Any]:
    """A list may hold names with their values, as HAR files and OTLP do."""
    if isinstance(item, Mapping) and _VALUE_KEY in item:
        return next((item[key] for key in _NAME_KEYS if key in item), None), item[_VALUE_KEY]
    return None, None


def _is_credential(name: Any, value: Any) -> bool:
    if not isinstance(name, str) or value is None or isinstance(value, bool) or value in ("", [], {}):
        return False
    words = _words(name)
    if words[-1:] == ("headers",) and _are_headers(value):
        return True
    if words[-1:] == ("token",):
        return isinstance(value, str) and _OF_TEXT.isdisjoint(words[-2:-1])
    return bool(_CREDENTIAL.search("_".join(words)))


def _are_headers(value: Any) -> bool:
    """A table's column names are called headers too."""
    return not isinstance(value, list) or not all(isinstance(item, str) and ":" not in item for item in value)


@lru_cache(maxsize=4096)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name[-200:]))
