"""Taking credentials out of rows, so that they reach no file that gets committed, and out of messages."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from calibrate.display import excerpt
from calibrate.goldens.credential_names import is_credential
from calibrate.stamps import checksum
from calibrate.text.invisible import HASHED_MASK, MASK, Span, hidden
from calibrate.text.keys import is_opaque, is_password, key_end, key_spans

if TYPE_CHECKING:
    from calibrate.goldens.row import Row

_CALLS = ("tool_calls", "function_call", "arguments")
_NAME_KEYS, _VALUE_KEY = ("name", "key"), "value"
_TEXT_FIELDS = ("output", "input", "reference", "context", "extra")
_BEARER = re.compile(r"\b(?:Bearer|Basic) +([\w.~+/=-]{8,})")
_QUOTED_PAIR = re.compile(r"""(["'])(?P<name>[\w. -]{1,80})\1\s*:\s*(["'])(?P<value>(?:\\.|(?!\3).)*+)""")
_PAIR = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]{1,80}+)\\?["']?\s*[:=]\s*\\?["']?(?=(?P<value>[^\s,;"'&#\\]{1,120}))"""
)
_SHORTEST_SECRET = 6
#: From this length on, no list of guesses holds a secret.
_UNGUESSABLE = 24
# A long run of letters with digits or scattered capitals, a long number, or an e-mail address.
_LIKE_A_SECRET = re.compile(
    r"(?<![\w+/-])(?=[\w+/-]*?(?:[A-Za-z]\d|\d[A-Za-z]|(?:[a-z][A-Z][\w+/-]{0,3}){4}))[\w+/-]{16,}"
    r"|(?<![\d.])(?:\d[ -]?){12,}\d|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]+",
    re.ASCII,
)


def without_credentials(
    fields: Mapping[str, Any], keep: Collection[str] = ()
) -> tuple[dict[str, Any], list[str]]:
    """``fields`` less the credentials at any depth, and the dotted name of each. Those in ``keep`` stay."""
    cleaner = _Cleaner(keep)
    return cleaner.cleaned(fields), list(dict.fromkeys(cleaner.names))


def row_without_credentials(row: "Row", keep: Collection[str] = ()) -> tuple["Row", list[str]]:
    """The same for a row's own fields, and for an input that is an object. Other texts are under test."""
    cleaner = _Cleaner(keep, expected=row.texts("reference"))
    extra = cleaner.cleaned(row.extra)
    asked = cleaner.cleaned(row.input, "input") if row.input and row.input[0] == "{" else row.input
    if not cleaner.names:
        return row, []
    clean = replace(row, id="" if row.has_derived_id else row.id, input=asked, extra=extra)
    return clean, list(dict.fromkeys(cleaner.names))


def with_credentials_masked(row: "Row") -> "Row":
    """The row with each credential of its own fields masked, there and wherever else the row has it.

    What was equal stays equal, so a call still matches its reference, and another key is still a change.
    """
    cleaner = _Cleaner(drops=False)
    extra = cleaner.cleaned(row.extra)
    if not cleaner.names:
        return row
    secrets = [text for text in cleaner.secrets if is_password(text) or is_opaque(text)]
    swaps = {form: _hashed_mask(text) for text in secrets for form in (text, json.dumps(text)[1:-1])}
    return _row_swapped(replace(row, extra=extra), swaps)


def with_credentials_of(others: Iterable["Row"], row: "Row") -> "Row":
    """The row with its hashed masks turned back, as far as ``others`` hold the same credentials."""
    if not (fields := [other.extra for other in others if other.extra]):
        return row
    secrets = credentials_in(fields)
    plain = (text for text in secrets if json.dumps(text)[1:-1] == text)
    return _row_swapped(row, {_hashed_mask(text): text for text in plain})


def credentials_in(value: Any, *, in_call: bool = False) -> set[str]:
    """What would be masked in some fields, or in the arguments of tool calls, if they were stored."""
    cleaner = _Cleaner(drops=False)
    cleaner.cleaned(value, in_call=in_call)
    return cleaner.secrets


def safe_message(text: str, known: Iterable[Mapping[str, Any]] = ()) -> str:
    """A text to show, less what looks like a credential, is named as one in it, or is one in ``known``."""
    secrets = {str(v) for fields in known for name, v in fields.items() if is_credential(name, v)}
    spans = list(_secret_spans(text, by_value=False))
    secrets |= {text[start:end] for start, end in spans}
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            spans += [match.span() for match in re.finditer(re.escape(secret), text)]
    return hidden(text, spans)


def safe_excerpt(text: str, limit: int) -> str:
    """The start of a record that could not be read, for its error. What may be a secret is left out."""
    return excerpt(_LIKE_A_SECRET.sub(MASK, safe_message(text[: limit * 20])), limit)


@dataclass
class _Cleaner:
    """A field that is a credential is dropped. One inside a text or a tool call leaves a hashed mask."""

    keep: Collection[str] = ()
    #: The references. They stay as they are, so a call's argument that one of them holds must stay too.
    expected: Collection[str] = ()
    drops: bool = True
    names: list[str] = field(default_factory=list)
    secrets: set[str] = field(default_factory=set)

    def cleaned(self, value: Any, path: str = "", in_call: bool = False) -> Any:
        if path in self.keep:
            return value
        if isinstance(value, str):
            return self._text(value, path, in_call)
        if isinstance(value, Mapping):
            return dict(self._fields(value, path, in_call))
        if isinstance(value, list | tuple):
            items = self._items(value, path, in_call)
            return tuple(items) if isinstance(value, tuple) else list(items)
        return self.cleaned(value.model_dump(), path, in_call) if hasattr(value, "model_dump") else value

    def _fields(self, fields: Mapping[Any, Any], path: str, in_call: bool) -> Iterator[tuple[Any, Any]]:
        for key, item in fields.items():
            place = _dotted(path, key)
            is_text = key == "token" and "logprob" in fields
            if is_text or place in self.keep or not is_credential(key, item, by_value=in_call):
                yield key, self.cleaned(item, place, in_call or key in _CALLS)
            elif self.drops and not in_call:
                self.names.append(place)
            else:
                yield key, self._replaced(item, place, in_call)

    def _items(self, items: Iterable[Any], path: str, in_call: bool) -> Iterator[Any]:
        """A value may follow its name, as in a header's pair or a command's arguments."""
        before = None
        for item in items:
            name, held = _named(item)
            if isinstance(item, str) and _is_name(before) and is_credential(before, item, by_value=True):
                yield self._replaced(item, _dotted(path, before), in_call)
            elif _dotted(path, name) in self.keep or not is_credential(name, held, by_value=in_call):
                yield self.cleaned(item, path, in_call)
            elif self.drops and not in_call:
                self.names.append(_dotted(path, name))
            else:
                yield {**item, _VALUE_KEY: self._replaced(held, _dotted(path, name), in_call)}
            before = item

    def _replaced(self, value: Any, path: str, in_call: bool) -> Any:
        """Of a credential that has parts, such as headers, only the secret ones."""
        if isinstance(value, Mapping):
            return {key: self._part(key, item, path, in_call) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._part(None, item, path, in_call) for item in value]
        text = str(value)
        if path in self.keep or (in_call and any(text in reference for reference in self.expected)):
            return value
        self.names.append(path)
        self.secrets.add(text)
        return _hashed_mask(text)

    def _part(self, key: Any, value: Any, path: str, in_call: bool) -> Any:
        as_parts = (f"header_{key}", "secret")
        is_secret = any(is_credential(name, value, by_value=in_call) for name in as_parts)
        return (self._replaced if is_secret else self.cleaned)(value, path, in_call)

    def _text(self, text: str, path: str, in_call: bool) -> str:
        """A cell may hold an object as JSON, or a command, a header or a URL with a key in it."""
        if len(text) < _SHORTEST_SECRET:
            return text
        if text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                before = len(self.names)
                value = self.cleaned(json.loads(text), path, in_call)
                return json.dumps(value, ensure_ascii=False) if len(self.names) > before else text
        spans = _secret_spans(text, by_value=in_call or not text.startswith(("{", "[")))
        return hidden(text, spans, lambda secret: self._replaced(secret, path, in_call))


def _secret_spans(text: str, *, by_value: bool) -> Iterator[Span]:
    yield from key_spans(text)
    if "Bearer " in text or "Basic " in text:
        yield from (match.span(1) for match in _BEARER.finditer(text) if is_opaque(match[1]))
    for pattern in (_QUOTED_PAIR, _PAIR) if ":" in text or "=" in text else ():
        end = 0
        while pair := pattern.search(text, end):
            end = pair.end()
            is_in_url = pair["name"] == "key" and text.endswith(("?", "&"), 0, pair.start())
            is_secret = is_credential(
                "token" if is_in_url else pair["name"], pair["value"], by_value=by_value
            )
            if is_secret and not HASHED_MASK.match(text, pair.start("value")):
                end = key_end(text, pair.end("value"))
                yield pair.start("value"), end


def _hashed_mask(secret: str) -> str:
    """Twelve bits tell two passwords apart, and are far too few to give one back."""
    return f"[masked {checksum(secret)[: 8 if len(secret) >= _UNGUESSABLE else 3]}]"


def _row_swapped(row: "Row", swaps: Mapping[str, str]) -> "Row":
    if not swaps:
        return row
    pattern = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))))

    def swapped(value: Any) -> Any:
        if isinstance(value, str):
            return pattern.sub(lambda match: swaps[match[0]], value)
        if isinstance(value, Mapping):
            return {key: swapped(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            items = map(swapped, value)
            return tuple(items) if isinstance(value, tuple) else list(items)
        return value

    return replace(row, **{name: swapped(getattr(row, name)) for name in _TEXT_FIELDS})


def _dotted(path: str, name: Any) -> str:
    return f"{path}.{name}" if path else str(name)


def _is_name(item: Any) -> bool:
    return isinstance(item, str) and len(item.split()) == 1 and "=" not in item


def _named(item: Any) -> tuple[Any, Any]:
    """A list may hold names with their values, as HAR files and OTLP do."""
    if isinstance(item, Mapping) and _VALUE_KEY in item:
        return next((item[key] for key in _NAME_KEYS if key in item), None), item[_VALUE_KEY]
    return None, None
