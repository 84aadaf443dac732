"""The result of comparing two structures, and its words."""

from dataclasses import dataclass
from os.path import commonprefix
from typing import Any, Literal

from calibrate.display import excerpt, some
from calibrate.text.formats import json_
from calibrate.text.formats.json_ import Steps

Kind = Literal[
    "missing call", "extra call", "failed call", "call order",
    "missing value", "extra value", "wrong value", "list order"
]  # fmt: skip

#: Why an extra call or list item may be harmless. A call that was "retried" has also failed.
Circumstance = Literal["repeated", "failed", "retried"]

#: The place and the field of an output that is one value, or one list.
WHOLE = "output"

_SHOWN, _READ = 5, 100
_WIDTH, _LEAD_IN = 60, 15


@dataclass(frozen=True)
class Difference:
    """One way in which an output departs from its reference."""

    kind: Kind
    #: Where it is, such as ``book_flight.cabin`` or ``items[2].qty``. For a whole call, the tool's name.
    place: str
    #: The place without its list positions, such as ``items[].qty``. Tables and tolerances go by it.
    field: str
    #: The values, or a call's arguments; ``None`` on the side that has none.
    #: Of a call out of order, ``expected`` has the names of the tools that should have come before it.
    got: Any = None
    expected: Any = None
    #: The steps to it in the output and in the reference. Among calls, the first is the call's position.
    got_path: Steps | None = None
    expected_path: Steps | None = None
    circumstance: Circumstance | None = None
    #: Whether a tolerance lets it pass.
    excused: bool = False


@dataclass(frozen=True)
class Diff:
    """All that one comparison found."""

    differences: tuple[Difference, ...] = ()
    #: The field of each value that was equal, and the tool of each call that was made, with repeats.
    right: tuple[str, ...] = ()
    #: Why the output could not be read, in the parser's words. Nothing was compared then.
    error: str = ""

    @property
    def faults(self) -> tuple[Difference, ...]:
        """The differences that are not excused."""
        return tuple(each for each in self.differences if not each.excused)

    @property
    def passed(self) -> bool:
        return not self.error and not self.faults


def describe(difference: Difference) -> str:
    """The difference in a few words, such as ``book_flight.cabin: economy, expected business``."""
    got, expected = difference.got, difference.expected
    match difference.kind:
        case "missing call":
            words = "not called"
        case "extra call":
            words = f"{difference.circumstance or 'extra'} call"
        case "failed call":
            words = "the call failed, and no later one worked"
        case "call order":
            words = f"called before {some(expected, 3)}, expected after"
        case "list order":
            words = "in another order"
        case "missing value":
            words = f"missing, expected {_shown(expected)}"
        case "extra value":
            words = f"{_shown(got)}, {difference.circumstance or 'not expected'}"
        case "wrong value":
            words = f"{_shown(got, expected)}, expected {_shown(expected, got)}"
    return f"{excerpt(difference.place)}: {words}"


def summary(diff: Diff) -> str:
    """Why the output is unreadable, or else its first few faults. It is empty for an output that passes."""
    faults = list(dict.fromkeys(map(describe, diff.faults[:_READ])))
    more = len(faults[_SHOWN:]) + len(diff.faults[_READ:])
    return diff.error or "; ".join(faults[:_SHOWN]) + (f"; and {more:,} more" if more else "")


def _shown(value: Any, other: Any = "") -> str:
    """Text is bare, unless only quotation marks would show how it differs from the other value."""
    if not (isinstance(value, str) and isinstance(other, str) and value and value == " ".join(value.split())):
        return json_.show(value)
    # Two long texts are shown from just before they part.
    shared = len(commonprefix([value, other]))  # noqa: RUF071 - characters, not paths
    start = value.rfind(" ", 0, shared - _LEAD_IN) + 1 if shared > _WIDTH - _LEAD_IN else 0
    return "…" * bool(start) + excerpt(value[start:], _WIDTH)
