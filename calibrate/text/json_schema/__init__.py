"""JSON Schema validation that fetches nothing and cannot hang on a pattern."""

import json
import math
import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.text import patterns
from calibrate.text.formats import json_
from calibrate.text.json_schema import shape

_SHOWN = 5
# The library knows more when more packages are installed, and a verdict must not depend on that.
_LIBRARY_FORMATS = (
    "date",
    "time",
    "date-time",
    "hostname",
    "ipv4",
    "ipv6",
    "uri",
    "uri-reference",
    "uuid",
    "regex",
)
# Its "email" asks only for an @, and its "duration" takes a large import.
_OWN_FORMATS = {
    "email": re.compile(r"[^@\s]+@[^@\s.]+(?:\.[^@\s.]+)*"),
    "duration": re.compile(
        r"-?P(?=.)(?:\d+Y)?(?:\d+M)?(?:\d+W)?(?:\d+D)?(?:T(?=.)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?"
    ),
}
_EXAMPLES = {
    "date": "2024-05-18",
    "time": "09:30:00Z",
    "date-time": "2024-05-18T09:30:00Z",
    "duration": "PT90M",
}


class Schema:
    """A checked schema, from a table or from JSON text. Only a tool with no arguments needs no rule."""

    def __init__(self, source: Mapping[str, Any] | str, needs_a_rule: bool = True) -> None:
        from jsonschema import Draft202012Validator, SchemaError
        from jsonschema.validators import validator_for
        from referencing import Registry

        self._given = source, needs_a_rule
        try:
            schema = json_.parse(source if isinstance(source, str) else json.dumps(source))
        except (json_.NotJson, TypeError) as error:
            raise InputError(
                f"the schema must be a table or JSON text, not a file's name ({error})."
            ) from None
        schema = shape.unwrapped(schema) if isinstance(schema, dict) else schema
        if not isinstance(schema, dict) or not isinstance(schema.get("$schema", ""), str):
            raise InputError('the schema must be an object, such as {"type": "object"}.')
        draft = validator_for(schema, default=Draft202012Validator)
        try:
            draft.check_schema(schema)
        except SchemaError as error:
            where = json_.show_path(list(error.absolute_path))
            raise InputError(f"the schema is wrong at {where}: {excerpt(error.message, 200)}.") from None
        _require_own_references(schema)
        shape.reject_slips(schema, _keywords())
        if needs_a_rule:
            shape.require_a_rule(schema, draft.VALIDATORS)
        # With `$schema` left in, a reference to the root would go back to the draft's untimed validator.
        schema.pop("$schema", None)
        self._validator = _extended(draft)(
            shape.with_implied_type(schema), registry=Registry(), format_checker=_formats()
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Schema, self._given

    def faults(self, value: Any) -> str | None:
        """What is wrong with a value, or ``None``."""
        from jsonschema.exceptions import best_match

        errors = [best_match([error]) for error in islice(self._validator.iter_errors(value), _SHOWN + 1)]
        notes = [f"at {json_.show_path(list(e.absolute_path))}, {_message(e)}" for e in errors[:_SHOWN]]
        return "; ".join(notes) + ("; and more" if len(errors) > _SHOWN else "") or None


def storable(value: Any) -> Any:
    """Schemas as TOML can hold them: as they are, or if they have a null, as JSON text."""
    text = json.dumps(value)
    return text if "null" in text and not isinstance(value, str) else value


def _message(error: Any) -> str:
    # The library's message opens with the whole value, which may be long.
    message = excerpt(error.message.replace(repr(error.instance), json_.show(error.instance), 1), 240)
    example = error.validator == "format" and _EXAMPLES.get(error.validator_value)
    return f"{message}, such as {example}" if example else message


@cache
def _keywords() -> frozenset[str]:
    """Those of any draft that hold a rule."""
    from jsonschema import Draft7Validator, Draft201909Validator, Draft202012Validator

    drafts = (Draft7Validator, Draft201909Validator, Draft202012Validator)
    return frozenset(keyword for draft in drafts for keyword in draft.VALIDATORS)


@cache
def _formats() -> Any:
    from jsonschema import Draft202012Validator, FormatChecker

    def matches(pattern: re.Pattern[str], value: object) -> bool:
        return not isinstance(value, str) or bool(pattern.fullmatch(value))

    checker = FormatChecker(())
    checker.checkers = {name: Draft202012Validator.FORMAT_CHECKER.checkers[name] for name in _LIBRARY_FORMATS}
    for name, pattern in _OWN_FORMATS.items():
        checker.checks(name)(partial(matches, pattern))
    return checker


@cache
def _extended(draft: Any) -> Any:
    """The draft with a time limit on patterns, decimal arithmetic, and OpenAPI's ``nullable``."""
    from jsonschema import ValidationError
    from jsonschema.validators import extend

    def pattern(validator: Any, source: str, value: Any, schema: Any) -> Iterator[Exception]:
        if isinstance(value, str) and not patterns.compiled(source).search(value, timeout=patterns.SECONDS):
            yield ValidationError(f"{value!r} does not match {source}")

    def multiple_of(validator: Any, step: float, value: Any, schema: Any) -> Iterator[Exception]:
        if validator.is_type(value, "number") and (
            value in (math.inf, -math.inf) or Fraction(str(value)) % Fraction(str(step))
        ):
            yield ValidationError(f"{value!r} is not a multiple of {step}")

    def unless_null(rule: Callable[..., Any], validator: Any, setting: Any, value: Any, schema: Any) -> Any:
        is_allowed = value is None and schema.get("nullable") is True
        return () if is_allowed else rule(validator, setting, value, schema)

    rules = {**draft.VALIDATORS, "pattern": pattern, "multipleOf": multiple_of}
    return extend(draft, {keyword: partial(unless_null, rule) for keyword, rule in rules.items()})


def _require_own_references(schema: dict[str, Any]) -> None:
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    root = Resource.from_contents(schema, default_specification=DRAFT202012)
    pending = [(root, Registry().resolver_with_root(root))]
    while pending:
        resource, resolver = pending.pop()
        for keyword in ("$ref", "$dynamicRef"):
            target = resource.contents.get(keyword) if isinstance(resource.contents, dict) else None
            try:
                if isinstance(target, str):
                    resolver.lookup(target)
            except Unresolvable:
                raise InputError(
                    f'the schema refers to "{excerpt(str(target))}", which is not part of it. '
                    "Nothing is fetched: copy that schema into $defs."
                ) from None
        pending += [(part, resolver.in_subresource(part)) for part in resource.subresources()]
