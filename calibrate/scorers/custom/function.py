"""The user's own function of a row, as a scorer."""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any, Self

from calibrate import user_code
from calibrate.display import Progress, excerpt
from calibrate.errors import InputError
from calibrate.goldens.inherited import OldField, guarded
from calibrate.goldens.row import Row
from calibrate.models import cache
from calibrate.models.chat.outages import HEALTH, OUTAGES
from calibrate.scorers.base import YES, Score, Scorer
from calibrate.signals import Overdue, within
from calibrate.user_code.reads import keys_read

_LONGEST_WAIT = 3600


@dataclass(frozen=True, kw_only=True)
class Function(Scorer):
    """Your own function of a row, named as `module:function` or by an entry point.

    It returns a number or a truth value, alone or paired with a reason, and gets `options` as keywords.
    Results are kept only with `cache = true`. A fit sets `source`, a hash of the function's code.
    With `timeout`, a call has no score if it takes more seconds than that. As a second stage it has 60.
    """

    function: str
    options: dict[str, Any] | None = None
    cache: bool = False
    timeout: float | None = None
    source: str | None = None

    reads = "raw"
    direction = "either"
    default_bounds = YES
    costly = True
    neutral_settings = ("timeout",)

    def __post_init__(self) -> None:
        user_code.require(self.function)
        if self.timeout is not None and not 0 < self.timeout <= _LONGEST_WAIT:
            raise InputError(
                f'"timeout" must be above 0 and at most {_LONGEST_WAIT:,}, not {self.timeout:g}.'
            )

    @classmethod
    def file_format(cls, settings: Mapping[str, Any]) -> int:
        return 3 if "timeout" in settings else 1

    def needs(self) -> str:
        return "any field"

    def extra_keys(self) -> tuple[str, ...] | None:
        return keys_read(self.function)

    def pinned(self) -> Self:
        return replace(self, source=user_code.digest(self.function))

    def is_repeatable(self) -> bool:
        return user_code.is_repeatable(self.function)

    def score(self, rows: Sequence[Row]) -> list[Score]:
        if not rows:
            return []
        function = user_code.load(self.function)
        self._require_fitting_signature(function)
        keys = self._keys(rows)
        known = cache.get([key for key in keys if key])
        progress, scores = Progress(f"Running {self.function}", len(rows)), []
        for row, key in zip(rows, keys, strict=True):
            score = Score(*json.loads(known[key])) if key in known else self._run_in_time(function, row)
            if key and key not in known and score.value is not None:
                cache.put({key: json.dumps(score).encode()})
            scores.append(score)
            progress.advance()
        return scores

    def _keys(self, rows: Sequence[Row]) -> list[bytes]:
        if not (self.cache and self.is_repeatable()):
            return [b""] * len(rows)
        identity = [self.function, user_code.loaded_digest(self.function), repr(self.options)]
        return [cache.key(identity, repr(row.to_dict())) for row in rows]

    def _require_fitting_signature(self, function: Callable[..., Any]) -> None:
        try:
            shape = signature(function)
        except (ValueError, TypeError):  # some built-in callables have none
            return
        try:
            shape.bind(None, **self.options or {})
        except TypeError as error:
            raise InputError(
                f"{self.function} cannot be called with a row: {error}.\n"
                "It must take the row first, and each entry of `options` as a keyword."
            ) from None

    def _run_in_time(self, function: Callable[..., Any], row: Row) -> Score:
        if self.timeout is None:
            return self._run(function, row)
        health = HEALTH[self.function]
        if health.is_resting:
            return Score(None, f"not called, after {OUTAGES} calls in a row failed: {health.cause}")
        try:
            score = within(self.timeout, lambda: self._run(function, row))
        except Overdue:
            health.failed(f"the function gave no answer within {self.timeout:g} s", self.timeout)
            return Score(None, health.cause)
        health.answered()
        return score

    def _run(self, function: Callable[..., Any], row: Row) -> Score:
        try:
            result = user_code.call(function, guarded(row), **self.options or {})
        except OldField as error:
            return Score(None, str(error))
        except (Exception, SystemExit) as error:
            return Score(None, f"the function raised {type(error).__name__}: {excerpt(str(error), 200)}")
        value, reason = result if isinstance(result, tuple) and len(result) == 2 else (result, "")
        if value is None:
            return Score(None, str(reason or "the function returned None"))
        try:
            number = math.nan if isinstance(value, str | bytes) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            return Score(None, f"the function returned {excerpt(repr(value), 60)}, not a finite number")
        return Score(number, str(reason or ""))
