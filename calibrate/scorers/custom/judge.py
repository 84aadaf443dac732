"""A language model as a scorer, whose grade is calibrated like any other number."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from threading import Event
from typing import Self

from calibrate import user_code
from calibrate.display import Progress, count, excerpt
from calibrate.errors import InputError
from calibrate.goldens.row import HISTORY, TOOL_CALLS, Row
from calibrate.models import cache
from calibrate.models.chat import CLIENTS, Provider, usual_provider
from calibrate.models.chat.faults import NoAnswer
from calibrate.scorers.base import Score, Scorer
from calibrate.scorers.custom.judge_prompt import REPLY_SCHEMA, prompt, read_reply

MAX_CHARACTERS = 400_000
#: After this many calls in a row find the judge down, the rest are not made.
OUTAGES = 5

Prompt = tuple[str, str]
Ask = Callable[[str, str], str]

# The cache holds replies by prompt, so a new `version` of the scorer need not have them paid for again.
_CACHE_FORMAT = 2
_RANGES = {"timeout": (0.001, 3600), "retries": (0, 10), "concurrency": (1, 64), "max_tokens": (1, 10**6)}


@dataclass(frozen=True, kw_only=True)
class Judge(Scorer):
    """An LLM's grade from 0 to 1, by your `criteria` or against the reference.

    Name a `model` (or set `CALIBRATE_JUDGE_MODEL`), or a `function` from a prompt to a reply. The
    `provider` is "anthropic" for a model named `claude…`, else "openai", which covers compatible
    servers. The address and the key come from the environment.
    """

    model: str | None = None
    criteria: str | None = None
    provider: Provider | None = None
    function: str | None = None
    timeout: float = 60
    retries: int = 3
    concurrency: int = 4
    max_tokens: int = 2048
    source: str | None = None

    version = 3
    costly = True
    neutral_settings = tuple(_RANGES)
    reads = "raw"

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f'"{name}" must be from {low} to {high:,}, not {getattr(self, name)}.')
        if self.function is not None:
            if self.provider:
                raise InputError('"function" and "provider" are two ways to reach a judge. Give one of them.')
            user_code.require(self.function)

    def needs(self) -> str:
        return "input, reference and context, if present"

    def extra_keys(self) -> tuple[str, ...]:
        return (HISTORY, TOOL_CALLS)

    def bound_to(self, rows: Sequence[Row]) -> Self:
        if not any(map(self._has_standard, rows)):
            raise InputError(
                "the judge has nothing to grade by, since no row has an input, a reference or a context.\n"
                'Say what a good output is with "criteria".'
            )
        return self

    def pinned(self) -> Self:
        if self.function:
            return replace(self, source=user_code.digest(self.function))
        model = self.model or os.environ.get("CALIBRATE_JUDGE_MODEL")
        if not model:
            raise InputError(
                'the judge needs a model. Give it the setting "model", or set CALIBRATE_JUDGE_MODEL.'
            )
        return replace(self, model=model, provider=self.provider or usual_provider(model))

    def is_repeatable(self) -> bool:
        return self.function is None or user_code.is_repeatable(self.function)

    def score(self, rows: Sequence[Row]) -> list[Score]:
        judge = self if self.function else self.pinned()
        prompts = [prompt(row, self.criteria) for row in rows]
        unfit = [self._unfit(row, asked) for row, asked in zip(rows, prompts, strict=True)]
        grades = judge._grades([asked for asked, fault in zip(prompts, unfit, strict=True) if not fault])
        return [Score(None, fault) if fault else grades[p] for p, fault in zip(prompts, unfit, strict=True)]

    def _has_standard(self, row: Row) -> bool:
        fields = ("input", "reference", "context")
        return bool(self.criteria or row.extra.get(HISTORY) or any(map(row.texts, fields)))

    def _unfit(self, row: Row, asked: Prompt) -> str | None:
        if not self._has_standard(row):
            return 'the row has no input, reference or context, and the judge has no "criteria"'
        if len(asked[1]) > MAX_CHARACTERS:
            return f"the row has over {MAX_CHARACTERS:,} characters, too many to send to a judge"
        return None

    def _grades(self, prompts: Sequence[Prompt]) -> dict[Prompt, Score]:
        identity = self._identity()
        keys = {asked: cache.key(identity, asked) if identity else b"" for asked in prompts}
        replies = cache.get([key for key in keys.values() if key])
        grades = {asked: read_reply(replies[key].decode()) for asked, key in keys.items() if key in replies}
        grades = {asked: grade for asked, grade in grades.items() if grade.value is not None}
        if new := {asked: key for asked, key in keys.items() if asked not in grades}:
            with self._connected() as ask:
                known = f" ({len(grades):,} more are cached)" if grades else ""
                who = self.function or self.model
                logging.getLogger("calibrate").info("Judge: %s to %s%s.", count(len(new), "call"), who, known)
                grades |= _ask_all(ask, new, self.concurrency)
        return grades

    def _identity(self) -> list[object] | None:
        """What decides a reply besides the prompt, or ``None`` if that cannot be known."""
        if self.function is None:
            return ["judge", _CACHE_FORMAT, self.provider, self.model, CLIENTS[str(self.provider)].address()]
        if not user_code.is_repeatable(self.function):
            return None
        return ["judge", _CACHE_FORMAT, self.function, self.model, user_code.loaded_digest(self.function)]

    @contextmanager
    def _connected(self) -> Iterator[Ask]:
        if self.function:
            yield _through(user_code.load(self.function))
            return
        client = CLIENTS[str(self.provider)](
            str(self.model),
            REPLY_SCHEMA,
            timeout=self.timeout,
            retries=self.retries,
            max_tokens=self.max_tokens,
        )
        with closing(client):
            yield client.ask


def _through(function: Callable[[str], object]) -> Ask:
    def ask(instructions: str, material: str) -> str:
        try:
            reply = user_code.call(function, f"{instructions}\n\n{material}")
        except (Exception, SystemExit) as error:
            raise NoAnswer(f"the judge raised {type(error).__name__}: {excerpt(str(error), 200)}") from None
        if not isinstance(reply, str):
            raise NoAnswer(f"the judge returned a {type(reply).__name__}, not the reply's text")
        return reply

    return ask


def _ask_all(ask: Ask, keys: Mapping[Prompt, bytes], concurrency: int) -> dict[Prompt, Score]:
    """Each sound reply is stored as it comes, so that an interrupted run pays for none twice."""
    progress, stopped, outages = Progress("Asking the judge", len(keys)), Event(), []

    def grade(asked: Prompt) -> Score:
        if stopped.is_set():
            return Score(None, f"not asked, after {OUTAGES} calls in a row failed")
        try:
            reply = ask(*asked)
        except NoAnswer as error:
            if error.outage:
                outages.append(error)
            if len(outages) >= OUTAGES:
                stopped.set()
            return Score(None, str(error))
        except BaseException:
            stopped.set()
            raise
        outages.clear()
        score = read_reply(reply)
        if keys[asked] and score.value is not None:
            cache.put({keys[asked]: reply.encode(errors="replace")})
        progress.advance()
        return score

    with ThreadPoolExecutor(concurrency) as pool:
        try:
            return dict(zip(keys, pool.map(grade, keys), strict=True))
        finally:
            stopped.set()
