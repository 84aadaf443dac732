"""What led up to an output: the earlier turns, the question, and the tools that were called."""

import re

from calibrate.goldens.conversation import Turn, earlier_turns
from calibrate.goldens.row import TOOL_CALLS, Row
from calibrate.text.formats import json_

_SPEAKER = re.compile(r"^(user|human|customer|assistant|agent|bot|ai|system|tool): ?", re.I | re.M)


def turns(row: Row) -> tuple[list[Turn], str]:
    """The earlier turns and the question. An input that is a transcript is taken apart."""
    earlier, question = earlier_turns(row), row.input or ""
    before, *parts = _SPEAKER.split(question)
    spoken = [Turn(role, text.strip()) for role, text in zip(parts[::2], parts[1::2], strict=True)]
    if before.strip() or not spoken:
        return earlier, question
    return earlier + spoken[:-1], spoken[-1].text


def tool_calls(row: Row) -> list[str]:
    calls = row.extra.get(TOOL_CALLS) or []
    return [json_.as_text(call) for call in (calls if isinstance(calls, list) else [calls])]
