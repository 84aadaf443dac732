"""Outputs that must be one given text."""

import re
from dataclasses import dataclass
from os.path import commonprefix

from calibrate.display import excerpt
from calibrate.goldens.row import Row
from calibrate.scorers.base import YES, Score, View, YesNo
from calibrate.scorers.pairs import FallbackScorer
from calibrate.settings import require_items
from calibrate.text.formats.code import differ_only_in_spacing
from calibrate.text.phrases import choice, plain
from calibrate.text.replies.answer import answer_of

_AROUND = " .,;:!?。！？\"'`*"
_CHOICE = re.compile(r"\(?(\w)\)")


def bare(value: str) -> str:
    """An answer without the quotes and full stop around it. ``.5`` keeps its point, and ``(c)`` is ``c``."""
    folded = plain(value)
    inner = folded.rstrip(_AROUND).lstrip(" \"'`*¿¡") or folded
    return letter[1] if (letter := _CHOICE.fullmatch(inner)) else inner


def _is_same(output: str, wanted: str) -> bool:
    """The wanted text may have markup of its own, which the output has lost."""
    if bare(output) in (bare(wanted), bare(answer_of(wanted))):
        return True
    return differ_only_in_spacing(plain(output).rstrip(" .;"), plain(answer_of(wanted)).rstrip(" .;"))


@dataclass(frozen=True, kw_only=True)
class Equals(FallbackScorer):
    """The output is the reference, or the given `text`.

    Case, spacing, markup, the shape of quotes and punctuation at the ends count only if `exact` is true.
    So do the spaces around the operators and brackets of code, and the vowel marks of Arabic and Hebrew.
    """

    text: str | None = None
    exact: bool = False

    version = 4
    default_bounds = YES
    own_setting = "text"

    def view(self) -> View:
        return "raw" if self.exact and self.raw is None else super().view()

    def score_own(self, output: str) -> Score:
        return self.compare(output, self.text or "")

    def compare(self, output: str, target: str) -> Score:
        if (output == target) if self.exact else _is_same(output, target):
            return Score(1)
        if not self.exact:
            return Score(0, f'expected "{excerpt(target)}", not "{excerpt(output)}"')
        at = len(commonprefix([output, target]))  # noqa: RUF071 - characters, not paths
        wanted, got = target[at : at + 40], output[at : at + 40]
        return Score(0, f"from character {at + 1:,}, expected {wanted!r}, not {got!r}")


@dataclass(frozen=True, kw_only=True)
class OneOf(YesNo):
    """The whole output is one of the `labels`.

    It is compared as by `equals`.
    """

    labels: tuple[str, ...]
    exact: bool = False

    version = 4

    def __post_init__(self) -> None:
        require_items("labels", self.labels)

    def view(self) -> View:
        return "raw" if self.exact and self.raw is None else super().view()

    def fault(self, row: Row) -> str | None:
        is_near = not self.exact and any(_is_same(row.output, label) for label in self.labels)
        if is_near or row.output in self.labels:
            return None
        return f'must be {choice(self.labels)} and nothing else, not "{excerpt(row.output, 40)}"'
