"""Fixed checks: bounds that the user sets, and no fit moves."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from calibrate.errors import InputError
from calibrate.goldens.conversation import earlier_replies
from calibrate.goldens.row import Row
from calibrate.scorers import Metric, Score
from calibrate.scorers.base import Absent
from calibrate.settings import checked
from calibrate.stats.bounds import Bounds
from calibrate.text.formats import json_
from calibrate.text.invisible import visible
from calibrate.tolerances.masking import masked_reasons
from calibrate.tolerances.verdict import Finding


def parse_bounds(low: Any, high: Any) -> Bounds:
    """Bounds from a user's ``min`` and ``max``."""
    bounds = Bounds(checked("min", low, float | None), checked("max", high, float | None))
    if bounds.min is not None and bounds.max is not None and bounds.min > bounds.max:
        raise InputError(f"min ({low}) is above max ({high}), so nothing could pass. Swap them.")
    return bounds


def has_tag(row: Row, tags: Sequence[str]) -> bool:
    """Whether the row has one of the tags, in any letter case. With no tags, every row counts."""
    return not tags or not {tag.casefold() for tag in tags}.isdisjoint(map(str.casefold, row.tags))


@dataclass(frozen=True, slots=True)
class _Unmet(Finding):
    """A check on a part that the output lacks. That is the output's failure, not the scorer's."""

    @property
    def passed(self) -> bool:
        return False

    def comparison(self) -> str:
        return f"{self.name} found nothing to check"


class Check:
    """A scorer with fixed bounds, such as ``Check("words", max=300)``. Other keywords are its settings.

    The scorer is a name from ``calibrate metrics``, or a function of a row. An advisory check
    (``required=False``) is reported and never fails an output. With ``tags``, the check applies only to
    rows that have one of them. What a leak check catches is masked, and no pass rate forgives it unless
    the check has ``forgivable=True``. With ``every_reply=True``, earlier replies must pass too.
    """

    def __init__(
        self,
        /,
        scorer: str | Callable[..., Any],
        *,
        min: float | None = None,
        max: float | None = None,
        required: bool = True,
        tags: Sequence[str] = (),
        name: str | None = None,
        forgivable: bool | None = None,
        every_reply: bool = False,
        **settings: Any,
    ) -> None:
        name = checked("name", name, str | None)
        own_keys = ("min", "max", "required", "tags", "name", "forgivable", "every_reply")
        self.metric = Metric.build(name or scorer, {"scorer": scorer, **settings}, also=own_keys)
        self.required: bool = checked("required", required, bool)
        self.tags: tuple[str, ...] = checked("tags", tags, tuple[str, ...])
        self.every_reply: bool = checked("every_reply", every_reply, bool)
        if every_reply and self.metric.scorer.needs() == "reference":
            raise InputError(
                f'"{self.name}" compares with the reference, which only the last reply has. '
                'Remove "every_reply" from it.'
            )
        given = parse_bounds(min, max)
        bounds = given if given.to_table() else self.metric.scorer.default_bounds
        if bounds is None:
            raise InputError(f'the check "{self.name}" needs a bound. Give it min, max or both.')
        self.bounds: Bounds = bounds
        #: Whether it forbids something that must not be shown. `emails` with only a min does not.
        self.is_leak: bool = self.metric.scorer.finds_leaks() and self._has_limit()
        #: Whether a pass rate may forgive a failure of it.
        self.forgivable: bool = checked("forgivable", forgivable, bool | None) or not self.is_leak
        if forgivable is False and not self.is_leak:
            raise InputError(
                f'"forgivable" is a setting of leak checks, and "{self.name}" is not one. '
                "To let no pass rate forgive any check, use --strict-checks or strict_checks=True."
            )
        signature = self.metric.signature()
        named = {} if self.name == self.metric.scorer_name else {"name": self.name}
        plain = {key: signature[key] for key in settings if key in signature}
        self._table = {"scorer": self.metric.scorer_name, **named, **plain, **given.to_table()}

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "Check":
        """A check from one ``[[checks]]`` table."""
        if not isinstance(table.get("scorer"), str):
            raise InputError('a check needs a scorer, such as scorer = "words".')
        return cls(**table)

    @property
    def name(self) -> str:
        return self.metric.name

    def to_table(self) -> dict[str, Any]:
        """The check as its author wrote it."""
        scope: dict[str, Any] = {"tags": list(self.tags)} if self.tags else {}
        forgiven = {"forgivable": True} if self.is_leak and self.forgivable else {}
        scope |= {"every_reply": True} if self.every_reply else {}
        return self._table | ({} if self.required else {"required": False}) | forgiven | scope

    def applies_to(self, row: Row) -> bool:
        return has_tag(row, self.tags)

    def findings(self, rows: Sequence[Row]) -> list[Finding | None]:
        """One finding for each row, or ``None`` where the check does not apply."""
        scores = iter(self.metric.score([row for row in rows if self.applies_to(row)]))
        found = [self._finding(next(scores), row) if self.applies_to(row) else None for row in rows]
        if not self.every_reply:
            return found
        return [last and self._worst_reply(row, last) for row, last in zip(rows, found, strict=True)]

    def caught(self, row: Row) -> tuple[str, ...]:
        """The distinct strings that a leak check finds in what the model wrote, less invisible characters."""
        if not self.is_leak or not self.applies_to(row):
            return ()
        found = []
        for reply in (row, *(earlier_replies(row) if self.every_reply else ())):
            text = self.metric.scorer.viewed(Row(self._checked_part(reply), row.id)).output
            found += [text[start:end] for start, end in self.metric.scorer.leak_spans(text)]
        found += self.metric.scorer.leaks_in_calls(row)
        return tuple(dict.fromkeys(visible(each) or each for each in found))

    def renamed(self, name: str) -> "Check":
        twin = object.__new__(Check)
        vars(twin).update(vars(self), metric=replace(self.metric, name=name))
        return twin

    def _worst_reply(self, row: Row, last: Finding) -> Finding:
        """The last reply's failure, else an earlier one's, else the first reply that has no score."""
        if last.passed is False:
            return last
        replies, findings = earlier_replies(row), [last]
        for at, (reply, score) in enumerate(zip(replies, self.metric.score(replies), strict=True), 1):
            found, place = self._finding(score, reply), f"in reply {at:,} of {len(replies) + 1:,}"
            findings.append(replace(found, detail=", ".join(filter(None, [place, found.detail]))))
        return min(findings, key=lambda each: (False, None, True).index(each.passed))

    def _checked_part(self, row: Row) -> str:
        if self.metric.path is not None:
            with suppress(json_.NotJson):
                return json_.text_at(row.output, self.metric.path)
        return row.output

    def _unread_language(self, row: Row) -> str | None:
        """The output's language, if the check decides the verdict and cannot read that language."""
        if not (self.required and self.metric.scorer.english_only):
            return None
        from calibrate.text.language import foreign_language

        return foreign_language(self._checked_part(row))

    def _has_limit(self) -> bool:
        return (self.bounds.max if self.metric.scorer.direction == "lower" else self.bounds.min) is not None

    def _finding(self, score: Score, row: Row) -> Finding:
        if score.value is not None and (language := self._unread_language(row)):
            way_out = "Limit the check with tags, or set required = false"
            score = Score(None, f"the output is in {language}, and this check reads only English. {way_out}")
        kind = _Unmet if isinstance(score, Absent) else Finding
        (detail,) = masked_reasons([score.reason], row, [self])
        leak = self.required and not self.forgivable
        found = (self.name, score.value, self.bounds, detail, self.required)
        return kind(*found, fixed=True, leak=leak, sentence=score.sentence)

    def __repr__(self) -> str:
        return f"Check({', '.join(f'{key}={value!r}' for key, value in self.to_table().items())})"


def leak_checks(metrics: Sequence[Metric], configured: Sequence[Check]) -> list[Check]:
    """What to mask by: the configured leak checks, and each metric that looks for leaks."""
    signatures = [metric.signature() for metric in metrics if metric.scorer.finds_leaks()]
    stored = [Check.from_table({k: v for k, v in each.items() if k != "version"}) for each in signatures]
    return [check for check in (*configured, *stored) if check.is_leak]


def named_apart(checks: Iterable[Check], taken: Iterable[str]) -> tuple[Check, ...]:
    """Number the checks that share a name, so that each keeps its own entry in a verdict's scores."""
    names, result = set(taken), []
    for check in checks:
        name, suffix = check.name, 1
        while name in names:
            suffix += 1
            name = f"{check.name}_{suffix}"
        names.add(name)
        result.append(check if name == check.name else check.renamed(name))
    return tuple(result)
