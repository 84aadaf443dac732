"""A language model as a scorer, whose grade is calibrated like any other number."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from calibrate import user_code
from calibrate.display import count, excerpt
from calibrate.errors import InputError
from calibrate.goldens.row import HISTORY, TOOL_CALLS, Row
from calibrate.models import cache
from calibrate.models.chat import CLIENTS, Provider, usual_provider
from calibrate.models.chat.attempts import within
from calibrate.models.chat.faults import NoAnswer
from calibrate.models.chat.outages import HEALTH
from calibrate.scorers.base import Learning, Score, Scorer
from calibrate.scorers.custom.judge_calls import Answer, Batch, Prompt, cached_answers
from calibrate.scorers.custom.judge_cost import CallCost, mean_cost, note_tokens
from calibrate.scorers.custom.judge_examples import Candidates, examples_for
from calibrate.scorers.custom.judge_prompt import GRADE_SCHEMA, VERDICT_SCHEMA, prompt
from calibrate.scorers.custom.judge_reply import probability_of_pass, read_grade, read_verdict

MAX_CHARACTERS = 400_000

# The cache holds replies by prompt, so a new `version` of the scorer need not have them paid for again.
_CACHE_FORMAT = 2
_LIMITS = {"timeout": (0.001, 3600), "retries": (0, 10), "concurrency": (1, 64), "max_tokens": (1, 10**6)}
_MOST_EXAMPLES = 20


@dataclass(frozen=True, kw_only=True)
class Judge(Scorer):
    """An LLM's grade from 0 to 1, by your `criteria` or against the reference.

    Name a `model` (or set `CALIBRATE_JUDGE_MODEL`), or a `function` from a prompt to a reply. The
    `provider` is "anthropic" for a model named `claude…`, else "openai", which covers compatible
    servers. The address and the key come from the environment. With `examples`, a fit shows it that many
    labelled rows. With `probability`, the score is its probability of a pass.
    """

    model: str | None = None
    criteria: str | None = None
    provider: Provider | None = None
    function: str | None = None
    examples: int | None = None
    probability: bool | None = None  # type: ignore[misc, assignment]
    timeout: float = 60
    retries: int = 3
    concurrency: int = 4
    max_tokens: int = 2048
    #: Of a million tokens: one number, or that of the prompt's and that of the reply's.
    price: tuple[float, ...] | None = None
    #: Written by the fit.
    source: str | None = None
    example_hashes: tuple[str, ...] | None = None

    version = 3
    costly = True
    neutral_settings = (*_LIMITS, "price")
    reads = "raw"

    def __post_init__(self) -> None:
        for name, (low, high) in (_LIMITS | {"examples": (0, _MOST_EXAMPLES)}).items():
            if not low <= (getattr(self, name) or 0) <= high:
                raise InputError(f'"{name}" must be from {low} to {high:,}, not {getattr(self, name)}.')
        if self.price is not None and (len(self.price) not in (1, 2) or min(self.price) < 0):
            raise InputError('"price" is that of a million tokens, read and written, such as [2.5, 10].')
        if self.probability and (self.function or self.provider == "anthropic"):
            raise InputError(
                f'"probability" needs log-probabilities, and {self.function or "Anthropic"} gives none.\n'
                "Use a server that speaks OpenAI's protocol, or leave the setting out."
            )
        if self.function is not None:
            if self.provider:
                raise InputError('"function" and "provider" are two ways to reach a judge. Give one of them.')
            user_code.require(self.function)

    @classmethod
    def file_format(cls, settings: Mapping[str, Any]) -> int:
        return 3 if settings.keys() & {"examples", "probability", "price"} else 1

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
        return replace(self, example_hashes=None)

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

    def learns(self) -> Learning | None:
        return "once" if self.examples and not self.example_hashes else None

    def learner(self, rows: Sequence[Row], masked: Sequence[Row]) -> Any:
        return Candidates.of(rows, masked, self.examples or 0)

    def frozen(self, learner: Candidates, learnt: tuple[str, ...]) -> Self:
        return replace(self, example_hashes=learnt)

    def score(self, rows: Sequence[Row]) -> list[Score]:
        if self.learns():
            raise InputError(
                'a judge\'s "examples" are chosen by a fit.\n'
                "Fit the judge as a metric or with --escalate, or leave the setting out."
            )
        judge = self if self.function else self.pinned()
        prompts = list(map(self._prompt, rows))
        unfit = [self._unfit(row, asked) for row, asked in zip(rows, prompts, strict=True)]
        grades = judge._grades([asked for asked, fault in zip(prompts, unfit, strict=True) if not fault])
        return [Score(None, fault) if fault else grades[p] for p, fault in zip(prompts, unfit, strict=True)]

    def call_cost(self, rows: Sequence[Row]) -> CallCost | None:
        """The mean of one call, over those of the rows that this process has scored. It makes no call."""
        return mean_cost(self.model, map(self._prompt, rows), self.price)

    def _prompt(self, row: Row) -> Prompt:
        examples = examples_for(row, self.example_hashes or (), self.examples or 0)
        return prompt(row, self.criteria, examples, verdict=bool(self.probability))

    def _has_standard(self, row: Row) -> bool:
        fields = ("input", "reference", "context")
        return bool(self.criteria or row.extra.get(HISTORY) or any(map(row.texts, fields)))

    def _unfit(self, row: Row, asked: Prompt) -> str | None:
        if not self._has_standard(row):
            return 'the row has no input, reference or context, and the judge has no "criteria"'
        if len(asked[1]) > MAX_CHARACTERS:
            return f"the row has over {MAX_CHARACTERS:,} characters, too many to send to a judge"
        return None

    def _read(self, asked: Prompt, answer: Answer) -> Score:
        if self.probability:
            return read_verdict(answer.text, asked[1], answer.probability)
        return read_grade(answer.text, asked[1])

    def _grades(self, prompts: Sequence[Prompt]) -> dict[Prompt, Score]:
        identity = self._identity()
        keys = {asked: cache.key(identity, asked) if self.is_repeatable() else b"" for asked in prompts}
        answers = cached_answers(keys)
        grades = {asked: self._read(asked, answer) for asked, answer in answers.items()}
        grades = {asked: grade for asked, grade in grades.items() if grade.value is not None}
        if new := {asked: key for asked, key in keys.items() if asked not in grades}:
            with self._connected() as ask:
                known = f" ({len(grades):,} more are cached)" if grades else ""
                who = self.function or self.model
                logging.getLogger("calibrate").info("Judge: %s to %s%s.", count(len(new), "call"), who, known)
                batch = Batch(ask, self._read, HEALTH[str(identity)], self.retries)
                grades |= batch.scores(new, self.concurrency)
                answers |= batch.answers
        note_tokens(self.model, answers)
        return grades

    def _identity(self) -> list[object]:
        """What decides a reply besides the prompt, as far as that can be known."""
        if self.function is None:
            return ["judge", _CACHE_FORMAT, self.provider, self.model, CLIENTS[str(self.provider)].address()]
        return ["judge", _CACHE_FORMAT, self.function, self.model, user_code.loaded_digest(self.function)]

    @contextmanager
    def _connected(self) -> Iterator[Callable[[Prompt], Answer]]:
        if self.function:
            # The function makes its own retries, so it gets the time of them all.
            function, seconds = user_code.load(self.function), self.timeout * (self.retries + 1)
            yield lambda asked: _ask_function(function, asked, seconds)
            return
        client = CLIENTS[str(self.provider)](
            str(self.model),
            VERDICT_SCHEMA if self.probability else GRADE_SCHEMA,
            timeout=self.timeout,
            max_tokens=self.max_tokens,
            logprobs=bool(self.probability),
        )

        def ask(asked: Prompt) -> Answer:
            reply = within(self.timeout, lambda: client.ask(*asked))
            return Answer(
                reply.text, reply.tokens_read, reply.tokens_written, probability_of_pass(reply.tokens)
            )

        with closing(client):
            yield ask


def _ask_function(function: Callable[[str], object], asked: Prompt, seconds: float) -> Answer:
    try:
        reply = within(seconds, lambda: user_code.call(function, "\n\n".join(asked)))
    except NoAnswer as error:
        raise NoAnswer(str(error), outage=True) from None
    except (Exception, SystemExit) as error:
        raised = f"the judge raised {type(error).__name__}"
        is_outage = isinstance(error, ConnectionError | TimeoutError)
        raise NoAnswer(raised, excerpt(str(error), 200), outage=is_outage) from None
    if not isinstance(reply, str):
        raise NoAnswer(f"the judge returned a {type(reply).__name__}, not the reply's text")
    return Answer(reply)
