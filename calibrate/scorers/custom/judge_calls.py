"""Asking a judge about many rows: the cache, several calls at once, and stopping when it is down."""

import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from time import monotonic
from typing import NamedTuple

from calibrate.display import Progress
from calibrate.models import cache
from calibrate.models.chat.attempts import with_retries
from calibrate.models.chat.faults import NoAnswer
from calibrate.models.chat.outages import OUTAGES, Health
from calibrate.scorers.base import Score

#: The instructions and the material.
Prompt = tuple[str, str]

_DETAILS = b"+"


class Answer(NamedTuple):
    """A judge's reply, as the cache keeps it."""

    text: str
    #: The tokens of the prompt and of the reply; 0 where the server does not say.
    tokens_read: int = 0
    tokens_written: int = 0
    #: The probability of a pass, if that was asked for.
    probability: float | None = None


def cached_answers(keys: Mapping[Prompt, bytes]) -> dict[Prompt, Answer]:
    """A reply's text has an entry of its own, which earlier releases wrote too."""
    found = cache.get([key + part for key in keys.values() if key for part in (b"", _DETAILS)])
    return {
        asked: Answer(found[key].decode(), *json.loads(found.get(key + _DETAILS, b"[]")))
        for asked, key in keys.items()
        if key in found
    }


class Batch:
    """The calls for one batch of rows. ``ask`` makes one attempt, and ``read`` gives its score."""

    def __init__(
        self,
        ask: Callable[[Prompt], Answer],
        read: Callable[[Prompt, Answer], Score],
        health: Health,
        retries: int,
    ) -> None:
        self._ask, self._read, self._health, self._retries = ask, read, health, retries
        self._stopped = Event()
        #: The replies that came.
        self.answers: dict[Prompt, Answer] = {}

    def scores(self, keys: Mapping[Prompt, bytes], concurrency: int) -> dict[Prompt, Score]:
        """``keys`` are the cache's. A judge that was down before gets one attempt to show that it is back."""
        progress, prompts, scores = Progress("Asking the judge", len(keys)), list(keys), []

        def score(asked: Prompt, retries: int = self._retries) -> Score:
            found = self._score(asked, keys[asked], retries)
            progress.advance()
            return found

        if self._health.is_resting:
            self._stopped.set()
        elif self._health.is_down:
            scores.append(score(prompts[0], retries=0))
        with ThreadPoolExecutor(concurrency) as pool:
            try:
                return dict(zip(prompts, [*scores, *pool.map(score, prompts[len(scores) :])], strict=True))
            finally:
                self._stopped.set()

    def _score(self, asked: Prompt, key: bytes, retries: int) -> Score:
        """Each sound reply is cached as it comes, so that an interrupted run pays for none twice."""
        if self._stopped.is_set():
            return Score(None, f"not asked, after {OUTAGES} calls in a row failed: {self._health.cause}")
        started = monotonic()
        try:
            answer = with_retries(lambda: self._ask(asked), retries, self._stopped)
        except NoAnswer as error:
            if error.outage:
                self._health.failed(error.summary, monotonic() - started)
            if error.outage and self._health.is_down:
                self._stopped.set()
            return Score(None, str(error))
        except BaseException:
            self._stopped.set()
            raise
        self._health.answered()
        self.answers[asked], score = answer, self._read(asked, answer)
        if key and score.value is not None:
            details = json.dumps(answer[1:]).encode()
            cache.put({key: answer.text.encode(errors="replace"), key + _DETAILS: details})
        return score
