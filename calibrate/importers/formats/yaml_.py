"""YAML through PyYAML's safe loader, with `no`, `0042` and `1.50` left as typed, and a bound on aliases."""

import json
import re
from dataclasses import replace
from typing import Any, ClassVar

import yaml

from calibrate.errors import InputError
from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.goldens.limits import MAX_DEPTH, TOO_DEEP, check_document
from calibrate.importers.formats.document import from_document
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.formats.text import TextFile
from calibrate.slips import slip_in

_TAG = "tag:yaml.org,2002:"
_BARE = _TAG + "bare"
_JSON_SCALAR = re.compile(r"(true|false|True|False|-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][+-]?[0-9]{1,2})?)$")
# What a value costs in memory besides its text, in bytes.
_OVERHEAD = 50
_SafeLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class _Bare(str):
    """A scalar without quotes that JSON would read as a number or a truth value."""


def read_yaml(file: TextFile) -> RecordSource:
    check_document(file.name, file.path.stat().st_size)
    try:
        source = from_document(file.name, _load(file), file.notes)
        records = [(place, _typed_row(record)) for place, record in source.records()]
    except InputError as error:
        raise (slip.at(file.name) if (slip := slip_in(file.read(), "YAML")) else error) from None
    return replace(source, records=lambda: iter(records), untyped=True)


def _typed_row(record: Record) -> Record:
    return {str(key): _typed(value, is_data=_is_list_output(key, value)) for key, value in record.items()}


def _is_list_output(key: str, value: Any) -> bool:
    return isinstance(value, list) and aliases.field_of(key) == "output"


def _typed(value: Any, *, is_data: bool) -> Any:
    """A row's own values stay as typed. Inside an object, `2` and `true` are what they are in JSON."""
    if isinstance(value, dict):
        return {str(key): _typed(item, is_data=not _is_text(key, item)) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item, is_data=is_data) for item in value]
    if isinstance(value, _Bare):
        return json.loads(value.lower()) if is_data else str(value)
    return value


def _is_text(key: str, value: Any) -> bool:
    """Such as `expected: 1.50` among a case's variables, which as a number would lose its zero."""
    is_changed = isinstance(value, _Bare) and json.dumps(json.loads(value.lower())) != value
    return is_changed and aliases.field_of(key) in ("input", "output", "reference", "context")


def _load(file: TextFile) -> Any:
    """The file's one document, or a list of its several."""
    try:
        documents = [document for document in yaml.load_all(file.read(), _Loader) if document is not None]
    except InputError as error:
        raise error.at(file.name) from None
    except yaml.YAMLError as error:
        raise _error(
            getattr(error, "problem_mark", None),
            f"this is not valid YAML ({getattr(error, 'problem', None) or error}).\n"
            "Check the indentation, and put quotes around a text that holds a colon or starts with a sign.",
        ).at(file.name) from None
    if len(documents) == 1:
        return documents[0]
    return [row for document in documents for row in (document if isinstance(document, list) else [document])]


class _Bounded(yaml.composer.Composer):
    """Builds nodes in Python, since libyaml's composer has no limit on depth, and crashes."""

    def __init__(self) -> None:
        self.anchors = {}
        self._sizes: dict[str, int] = {}
        self._depth = 0
        #: The size so far with every alias written out, which is what later steps will walk.
        self._size = 0

    def compose_node(self: Any, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._sizes:
                raise _error(event.start_mark, "the text after * names no earlier value.\nPut it in quotes.")
            self._size += self._sizes[event.anchor]
            check_document("the file, with its aliases written out,", self._size)
            return super().compose_node(parent, index)
        if self._depth > MAX_DEPTH + 2:
            raise _error(event.start_mark, TOO_DEEP)
        # YAML lets a name be given again, and PyYAML does not.
        self.anchors.pop(event.anchor, None)
        self._sizes.pop(event.anchor, None)
        before = self._size
        self._size += _OVERHEAD + len(getattr(event, "value", ""))
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._sizes[event.anchor] = self._size - before
        if isinstance(node, yaml.MappingNode):
            _check_keys(node)
        return node


class _Loader(_Bounded, _SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}
    yaml_constructors: ClassVar[dict[Any, Any]] = {
        **{_TAG + tag: _SafeLoader.yaml_constructors[_TAG + tag] for tag in ("null", "seq", "map")},
        **{_TAG + tag: _SafeLoader.construct_scalar for tag in ("str", "int", "float", "bool", "merge")},
        _BARE: lambda _, node: _Bare(node.value),
        None: lambda _, node: _refuse_tag(node),
    }

    def __init__(self, text: str) -> None:
        _SafeLoader.__init__(self, text)
        _Bounded.__init__(self)


_Loader.add_implicit_resolver(_TAG + "null", re.compile("(~|null|Null|NULL|)$"), ["~", "n", "N", ""])
_Loader.add_implicit_resolver(_BARE, _JSON_SCALAR, list("tfTF-0123456789"))
_Loader.add_implicit_resolver(_TAG + "merge", re.compile("<<$"), ["<"])


def _check_keys(mapping: yaml.MappingNode) -> None:
    """PyYAML lets a repeated key overwrite the first, which would lose a row whose dash was forgotten."""
    seen = set()
    for key, _ in mapping.value:
        if not isinstance(key, yaml.ScalarNode) or key.tag == _TAG + "null":
            raise _error(key.start_mark, "a key is not plain text.\nPut quotes around a text with {{ or [.")
        if key.value in seen and key.value != "<<":
            raise _error(key.start_mark, f'"{key.value}" is given twice in one row.\nStart each with "- ".')
        seen.add(key.value)


def _refuse_tag(node: yaml.Node) -> None:
    raise _error(node.start_mark, f"the YAML tag {node.tag} is not read.\nRemove it, or quote the text.")


def _error(mark: Any, cause: str) -> InputError:
    return InputError(cause, place=mark and f"line {mark.line + 1}")
