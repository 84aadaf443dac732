"""The words that people use for pass and fail, and how votes become a label."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, Literal

from calibrate.errors import InputError
from calibrate.goldens.cuts import RatingCut, rating

Label = Literal["pass", "fail"]

#: The name under which a model labels or votes.
MODEL = "model"

# The last line of each is how spreadsheets in other languages spell their booleans, and yes and no.
_PASS = """pass passed passes p yes y good correct right true t 1 ok okay accept accepted acceptable approve
approved valid thumbs-up +1 ✓ ✔ ☑ ✅ 👍
wahr vrai verdadero vero verdadeiro waar ja oui sí si sim"""
_FAIL = """fail failed fails f no n bad poor wrong incorrect false 0 not-ok reject rejected unacceptable
not-acceptable invalid thumbs-down -1 ✗ ✘ ✕ ✖ ❌ 👎
falsch faux falso onwaar nein non não nee"""
_BLANK = frozenset(
    ("", "-", "–", "—", "?", "n/a", "#n/a", "na", "nan", "none", "null", "skip", "skipped", "todo", "tbd",
     "unlabelled", "unlabeled")
)  # fmt: skip
_USUAL: dict[str, Label] = {
    **dict.fromkeys(_PASS.split(), "pass"),
    **dict.fromkeys(_FAIL.split(), "fail"),
}
#: The words that answer a question, so that which of them is good depends on the question.
YES_OR_NO = frozenset(
    "yes y true t 1 wahr vrai verdadero vero verdadeiro waar ja oui sí si sim "
    "no n false f 0 falsch faux falso onwaar nein non não nee".split()
)
_INVISIBLE = dict.fromkeys([0xFE0E, 0xFE0F, 0x200B, 0xFEFF, *range(0x1F3FB, 0x1F400)])


def word(value: Any) -> str:
    """A label as it is compared: no case, width, spacing, emphasis, skin tone or trailing ``.0``."""
    text = "" if value is None else unicodedata.normalize("NFKC", str(value)).strip().strip("*").rstrip(".!")
    text = "-".join(text.translate(_INVISIBLE).casefold().replace("_", " ").split())
    whole, _, fraction = text.replace(",", ".").partition(".")
    return whole if whole.lstrip("+-").isdigit() and not fraction.strip("0") else text


def is_blank(value: Any) -> bool:
    """Whether it stands for no label, as "n/a" does."""
    return word(value) in _BLANK


class UnknownLabel(InputError):
    """A value in a label's place that means neither pass nor fail."""


class LabelWords:
    """What each value of a label column means: the usual words, overridden by those that the user names.

    A value may be a cut for ratings, as ``>=4``, and may be for one criterion, as ``labels.toxic=no``.
    """

    def __init__(self, pass_label: Sequence[str] = (), fail_label: Sequence[str] = ()) -> None:
        pass_label, own_pass = _by_criterion(pass_label)
        fail_label, own_fail = _by_criterion(fail_label)
        self.by_criterion: dict[str, LabelWords] = {
            name: LabelWords(own_pass.get(name, ()), own_fail.get(name, ())) for name in own_pass | own_fail
        }
        sides: dict[Label, Sequence[str]] = {"pass": pass_label, "fail": fail_label}
        self.cuts = [(cut, side) for side in sides for cut in map(RatingCut.parse, sides[side]) if cut]
        for (one, side), (other, other_side) in combinations(self.cuts, 2):
            if side != other_side and one.overlaps(other):
                raise InputError(f"a rating could meet both {one} and {other}. Keep one, or move a cut.")
        self.named: dict[str, Label] = {word(value): "pass" for value in pass_label}
        for value in fail_label:
            if self.named.setdefault(word(value), "fail") != "fail":
                raise InputError(f'"{value}" is given as both --pass-label and --fail-label. Keep one.')
        self.one_sided = len(set(self.named.values())) == 1 and not self.cuts
        # Once "no" is a pass, "Y" can no longer be taken for one.
        is_turned = any(name in YES_OR_NO and side != _USUAL[name] for name, side in self.named.items())
        usual = {name: side for name, side in _USUAL.items() if not (is_turned and name in YES_OR_NO)}
        if self.cuts:
            usual = {name: side for name, side in usual.items() if rating(name) is None}
        self._meanings = usual | self.named

    def of(self, criterion: str) -> "LabelWords":
        return self.by_criterion.get(criterion, self)

    def infer_other(self, values: Iterable[Any]) -> None:
        """With one side named and a single other value among ``values``, that value is the other side."""
        words = {word(value) for value in values}
        others = words - self.named.keys() - _BLANK
        if not self.one_sided or len(others) != 1:
            return
        (other,) = others
        side = next(iter(self.named.values()))
        is_reversed = any(_USUAL.get(name, side) != side for name in self.named)
        if is_reversed or (other != side and words & self.named.keys()):
            self._meanings[other] = "fail" if side == "pass" else "pass"

    def knows(self, value: Any) -> bool:
        return word(value) in self._meanings or word(value) in _BLANK or self._is_rating(value)

    def read(self, value: Any) -> Label | None:
        """The label that ``value`` stands for, or ``None`` for an empty cell."""
        if type(value) is str and value in self._meanings:
            return self._meanings[value]
        if not self.knows(value):
            from calibrate.goldens.credentials import safe_excerpt

            raise UnknownLabel(
                f'the label "{safe_excerpt(str(value), 40)}" is neither pass nor fail.\n'
                "Say what it means with --pass-label or --fail-label, or empty the cell."
            )
        if word(value) not in self._meanings and self._is_rating(value):
            return self._side_of(rating(value) or 0)
        return self._meanings.get(word(value))

    def _is_rating(self, value: Any) -> bool:
        return bool(self.cuts) and rating(value) is not None

    def _side_of(self, number: float) -> Label | None:
        """Between a cut for each side, a rating is no label."""
        for cut, side in self.cuts:
            if cut.is_met_by(number):
                return side
        sides = {side for _, side in self.cuts}
        return None if len(sides) > 1 else "fail" if "pass" in sides else "pass"


def _by_criterion(values: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The values that are for every label column, and those for one criterion."""
    shared: list[str] = []
    by_name: dict[str, list[str]] = {}
    for value in values:
        if match := re.fullmatch(r"labels\.([^=<>≤≥]+)(?:=|(?=[<>≤≥]))(.+)", value):
            by_name.setdefault(match[1].strip(), []).append(match[2])
        else:
            shared.append(value)
    return shared, by_name


USUAL_WORDS = LabelWords()


def counted_votes(votes: Mapping[str, Label]) -> Mapping[str, Label]:
    """The votes that decide a row. A model's counts only while no person has voted."""
    return {name: vote for name, vote in votes.items() if name != MODEL} or votes


def majority(votes: Mapping[str, Label]) -> Label | None:
    """The label with the most votes, or ``None`` for a tie."""
    lead = sum(1 if vote == "pass" else -1 for vote in counted_votes(votes).values())
    return None if lead == 0 else "pass" if lead > 0 else "fail"
