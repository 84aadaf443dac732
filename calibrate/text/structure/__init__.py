"""How a structured output differs from its reference, part by part: JSON, tool calls, or SQL."""

from calibrate.text.formats.json_ import Unreadable
from calibrate.text.structure.calls import compare
from calibrate.text.structure.differences import Diff, Difference, Kind, describe, summary

__all__ = ["Diff", "Difference", "Kind", "Unreadable", "compare", "describe", "summary"]
