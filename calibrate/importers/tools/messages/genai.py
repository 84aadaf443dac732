"""The parts of a message in OpenTelemetry's GenAI conventions."""

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import Dialect, Part, Result
from calibrate.importers.tools.tool import first_of


def _parts(part: Record) -> list[Part] | None:
    """Its text, reasoning and calls are written as OpenAI's items are."""
    if not str(part.get("type")).endswith("tool_call_response"):
        return None
    return [Result(first_of(part, "response", "result"), part.get("id"), part.get("name"))]


DIALECT = Dialect(parts=_parts)
