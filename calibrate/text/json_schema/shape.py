"""Finding the JSON Schema in what an API takes, and refusing one that would check less than it seems to.

JSON Schema ignores every key that it does not know, so a wrapper or a slip passes any output.
"""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

from calibrate.display import excerpt
from calibrate.errors import InputError

# Where OpenAI, Anthropic, Gemini, Bedrock and MCP put a schema, or the next wrapper.
_HOLDERS = (
    "response_format", "format", "json_schema", "schema", "response_schema", "responseSchema",
    "function", "toolSpec", "parameters", "input_schema", "inputSchema", "json",
)  # fmt: skip
_BESIDE_A_HOLDER = ("outputSchema", "output_schema")
_TYPES = ("object", "array", "string", "number", "integer", "boolean", "null")
#: Keywords that the validators do not list, since they hold no rule or only qualify another.
_OTHER_KEYWORDS = frozenset(
    "$schema $id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment $defs definitions title "
    "description default deprecated readOnly writeOnly examples then else minContains maxContains "
    "contentEncoding contentMediaType contentSchema "
    "example nullable discriminator id name".split()  # OpenAPI's, the oldest drafts' and a tool's
)
#: Rules as they are abbreviated or as other validators name them, and the keywords to use.
_OTHER_NAMES = {
    r"min.*|gte?|ge|exclusivemin": '"minimum", "exclusiveMinimum", "minLength" or "minItems"',
    r"max.*|lte?|le|exclusivemax": '"maximum", "exclusiveMaximum", "maxLength" or "maxItems"',
    r"range|between": '"minimum" and "maximum"',
    r"len|length|size|(non|not)empty": '"minLength" and "maxLength", or "minItems" and "maxItems"',
    r"regexp?|match(es)?": '"pattern"',
    r"choices|options|values|(allowed|valid|enum)values|allowed": '"enum"',
    r"unique|distinct": '"uniqueItems"',
    r"mandatory|isrequired|required(fields|keys|properties)": '"required"',
    r"props|fields": '"properties"',
    r"step|divisibleby": '"multipleOf"',
}
_OF_AN_OBJECT = frozenset(("properties", "required", "additionalProperties"))
_SAYS_THE_TYPE = frozenset(("type", "enum", "const", "items", "$ref", "allOf", "anyOf", "oneOf"))


def unwrapped(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema within a response format or a tool's definition; any other as it is."""
    holder = next((key for key in _HOLDERS if isinstance(schema.get(key), dict)), None)
    others = [value for key, value in schema.items() if key not in (holder, *_BESIDE_A_HOLDER)]
    if holder is None or _is_schema(schema) or any(map(_is_schema, others)):
        return schema
    return unwrapped(schema[holder])


def with_implied_type(schema: dict[str, Any]) -> dict[str, Any]:
    """By the standard, ``required`` and ``properties`` alone pass a list or a number."""
    is_implied = _OF_AN_OBJECT & schema.keys() and not _SAYS_THE_TYPE & schema.keys()
    return {**schema, "type": "object"} if is_implied else schema


def require_a_rule(schema: dict[str, Any], keywords: Collection[str]) -> None:
    if not any(key in keywords and value != {} and value != [] for key, value in schema.items()):
        raise InputError(
            'the schema has no rule, so any JSON would pass. Give it "type", "properties" or "required", '
            'or use the check "json".'
        )


def reject_slips(schema: dict[str, Any], keywords: Collection[str]) -> None:
    """Refuse a field that stands outside ``properties``, and a misspelt keyword."""
    for part in _parts(schema):
        for key, value in part.items():
            if key in keywords or key in _OTHER_KEYWORDS or key.startswith("x-"):
                continue
            if _is_schema(value) or value in _TYPES:
                raise InputError(
                    f'the schema has the field "{excerpt(key)}" outside "properties", where it is no rule. '
                    'Write {"type": "object", "properties": {…}, "required": […]}.'
                )
            if meant := _meant(key, keywords):
                raise InputError(
                    f'the schema has "{excerpt(key)}", which is no rule. Did you mean {meant}? '
                    'Start a key of your own with "x-".'
                )


def _meant(key: str, keywords: Collection[str]) -> str | None:
    by_spelling = {keyword.lower(): keyword for keyword in keywords}
    name = re.sub("[-_ ]", "", key.lower())
    if close := get_close_matches(name, by_spelling, n=1, cutoff=0.85):
        return f'"{by_spelling[close[0]]}"'
    if swapped := [keyword for spelling, keyword in by_spelling.items() if sorted(spelling) == sorted(name)]:
        return f'"{swapped[0]}"'
    return next((meant for names, meant in _OTHER_NAMES.items() if re.fullmatch(names, name)), None)


def _is_schema(value: Any) -> bool:
    return isinstance(value, dict) and (value.get("type") in _TYPES or "properties" in value)


def _parts(schema: dict[str, Any]) -> Iterator[dict[str, Any]]:
    from referencing import Resource
    from referencing.jsonschema import DRAFT202012

    pending = [Resource.from_contents(schema, default_specification=DRAFT202012)]
    while pending:
        resource = pending.pop()
        if isinstance(resource.contents, dict):
            yield resource.contents
            pending += resource.subresources()
