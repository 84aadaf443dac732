"""Credentials among a row's own fields, which must not reach a file that gets committed."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from calibrate.display import excerpt

if TYPE_CHECKING:
    from calibrate.goldens.row import Row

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
    "input output prompt completion answer predicted target page continuation".split()
)
_NAME_KEYS, _VALUE_KEY = ("name", "key"), "value"
_MASK = "[removed]"
_SCHEME = re.compile(r"\b(Bearer|Basic) +(?=[a-z]*+[^a-z\s])[\w.~+/=-]{8,}")
_URL = re.compile(r"[a-z][a-z0-9+]{1,20}://\S+")
_IN_URL = re.compile(
    r"(?<=://)[^/\s:@]*:(?P<password>[^/\s@]+)(?=@)|[?&](?P<name>[\w.-]+)=(?P<value>[^&#\s]+)"
)
_QUOTED_PAIR = re.compile(r"""(["'])(?P<name>[\w. -]{1,80})\1\s*:\s*(["'])(?P<value>(?:\\.|(?!\3).)*+)""")
_PAIR = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,80})\\?["']?\s*[:=]\s*\\?["']?(?=(?P<value>[^\s,;"'&]+))"""
)
_SHORTEST_SECRET = 6
# A long run of letters with digits or scattered capitals, a long number, or an e-mail address.
_LIKE_A_SECRET = re.compile(
    r"(?<![\w+/-])(?=[\w+/-]*?(?:[A-Za-z]\d|\d[A-Za-z]|(?:[a-z][A-Z][\w+/-]{0,3}){4}))[\w+/-]{16,}"
    r"|(?<![\d.])(?:\d[ -]?){12,}\d|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+",
    re.ASCII,
)


def without_credentials(fields: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """``fields`` less the credentials at any depth, and the dotted name of each that was dropped."""
    dropped: list[str] = []
    return _cleaned(fields, "", dropped), list(dict.fromkeys(dropped))


def row_without_credentials(row: "Row") -> tuple["Row", list[str]]:
    """The same for a row's own fields, and for an input that is an object. Other texts are under test."""
    extra, dropped = without_credentials(row.extra) if row.extra else ({}, [])
    asked = _cleaned(row.input, "input.", dropped) if row.input and row.input[0] == "{" else row.input
    if not dropped:
        return row, []
    return replace(row, id="" if row.has_derived_id else row.id, input=asked, extra=extra), dropped


def masked(text: str, known: Iterable[Mapping[str, Any]] = ()) -> str:
    """A text to show in a message, less what is named as a credential in it, or is one in ``known``."""
    secrets = {str(v) for fields in known for name, v in fields.items() if _is_credential(name, v)}
    text = _SCHEME.sub(rf"\1 {_MASK}", _QUOTED_PAIR.sub(_masked_pair, text))
    text = _URL.sub(lambda url: _IN_URL.sub(_masked_in_url, url[0]), text)
    secrets |= {pair["value"] for pair in _PAIR.finditer(text) if _is_credential(pair["name"], pair["value"])}
    for secret in sorted(secrets - {"Bearer"}, key=len, reverse=True):
        text = text.replace(secret, _MASK) if len(secret) >= _SHORTEST_SECRET else text
    return text


def safe_excerpt(text: str, limit: int) -> str:
    """The start of a record that could not be read, for its error. What may be a secret is left out."""
    return excerpt(_LIKE_A_SECRET.sub(_MASK, masked(text[: limit * 20])), limit)


def _cleaned(value: Any, path: str, dropped: list[str]) -> Any:
    if isinstance(value, str):
        return _cleaned_text(value, path, dropped)
    if isinstance(value, Mapping):
        kept = {}
        for key, item in value.items():
            if _is_credential(key, item) and not (key == "token" and "logprob" in value):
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


def _cleaned_text(text: str, path: str, dropped: list[str]) -> str:
    """A cell may hold an object, as JSON or as Python prints it, or a header's value, or a URL with a key."""
    clean = text
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            before = len(dropped)
            value = _cleaned(json.loads(text), path, dropped)
            return json.dumps(value, ensure_ascii=False) if len(dropped) > before else text
        clean = _QUOTED_PAIR.sub(_masked_pair, text)
    elif _SCHEME.fullmatch(text):
        clean = _MASK
    elif _URL.fullmatch(text):
        clean = _IN_URL.sub(_masked_in_url, text)
    if clean != text:
        dropped.append(path.removesuffix("."))
    return clean


def _masked_pair(pair: re.Match[str]) -> str:
    return _mask(pair, "value") if _is_credential(pair["name"], pair["value"]) else pair[0]


def _masked_in_url(part: re.Match[str]) -> str:
    if part["password"]:
        return _mask(part, "password")
    return _mask(part, "value") if part["name"].lower() in ("key", "sig", "signature") else _masked_pair(part)


def _mask(match: re.Match[str], group: str) -> str:
    """The match, whose last part is ``group``, with that part masked."""
    return match.string[match.start() : match.start(group)] + _MASK


def _named(item: Any) -> tuple[Any, Any]:
    """A list may hold names with their values, as HAR files and OTLP do."""
    if isinstance(item, Mapping) and _VALUE_KEY in item:
        return next((item[key] for key in _NAME_KEYS if key in item), None), item[_VALUE_KEY]
    return None, None


def _is_credential(name: Any, value: Any) -> bool:
    kind = _kind_of(name) if isinstance(name, str) else None
    if not kind or value is None or isinstance(value, bool):
        return False
    if isinstance(value, str | list | dict) and not value:
        return False
    return _are_headers(value) if kind == "headers" else kind == "secret" or isinstance(value, str)


def _are_headers(value: Any) -> bool:
    """A table's column names are called headers too."""
    return not isinstance(value, list) or not all(isinstance(item, str) and ":" not in item for item in value)


@lru_cache(maxsize=4096)
def _kind_of(name: str) -> Literal["secret", "headers", "token"] | None:
    """What a name suggests. Of headers and tokens, the value decides."""
    *before, last = [word.lower() for word in _WORD.findall(name[-200:])] or [""]
    if last == "token":
        return "token" if _OF_TEXT.isdisjoint(before[-1:]) else None
    if _CREDENTIAL.search("_".join([*before, last])):
        return "secret"
    return "headers" if last == "headers" else None
