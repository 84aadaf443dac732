"""What the guards see of an output."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from calibrate.goldens import Row
from calibrate.goldens.conversation import asked, given_sources
from calibrate.goldens.row import TOOL_CALLS
from calibrate.regression.boilerplate.finding import SplitOutput
from calibrate.scorers import Metric
from calibrate.scorers.structure.outputs import form_of_reply, is_prose, values_in
from calibrate.scorers.structure.reading import Form
from calibrate.text.formats import json_
from calibrate.text.replies.answer import content_of, reply_of
from calibrate.text.support.terms import Weights, terms_in, weights_of
from calibrate.text.words import words

CHARACTERS_READ = 20_000

REFUSAL = Metric.build("refusal")


@dataclass
class Output:
    """What the guards see of one output."""

    row: Row
    split: SplitOutput
    #: The other run's answers to the same input.
    others: list[str]
    #: The language of the old run, if it has just one.
    usual_language: str | None
    #: Whether the tolerances have compared its fields with a reference's.
    has_fields_read: bool = False
    #: The boilerplate of the other run's answers.
    other_boilerplate: Sequence[str] = ()

    @cached_property
    def reply(self) -> str:
        return reply_of(self.row.output).strip()

    @cached_property
    def answer(self) -> Row:
        """The row less its boilerplate, unless it has nothing else."""
        return replace(self.row, output=self.split.answer or self.reply)

    @cached_property
    def form(self) -> Form | None:
        """What it is written in, if it is no prose. Calls with no reply beside them count."""
        return "calls" if self.row.extra.get(TOOL_CALLS) and not self.reply else form_of_reply(self.reply)

    @cached_property
    def prose(self) -> str:
        """The answer, or of JSON the different sentences inside it. Calls and SQL have none."""
        if self.form != "json":
            return "" if self.form else self.answer.output
        return "\n".join(dict.fromkeys(filter(is_prose, values_in(json_.parse(self.reply, extract=True)))))

    @cached_property
    def terms(self) -> Weights:
        return terms_of(self.answer.output)

    @cached_property
    def topic(self) -> Weights:
        """The terms of the question and the references, or with neither, of the context."""
        texts = (*self.row.texts("input"), *self.row.texts("reference")) or self.row.texts("context")
        return terms_of("\n".join(texts))

    @cached_property
    def sources(self) -> Weights:
        return self.topic | self.given | terms_of("\n".join(self.row.texts("context")))

    @cached_property
    def given(self) -> Weights:
        """The terms of the earlier turns and of the tools' results."""
        if not self.row.trace:
            return {}
        results = "\n".join(source.text for source in given_sources(self.row))
        return terms_of(asked(self.row)[-CHARACTERS_READ:]) | terms_of(results)

    @property
    def is_a_reference(self) -> bool:
        return any(words(self.answer.output) == words(text) for text in self.row.texts("reference"))


@lru_cache(maxsize=256)  # the guards of one input read the same few texts
def terms_of(text: str) -> Weights:
    return weights_of(terms_in(content_of(text[:CHARACTERS_READ])))


def share_in(terms: Weights, others: Weights) -> float:
    """How much of ``terms``, by weight, ``others`` has."""
    return sum(weight for key, weight in terms.items() if key in others) / (sum(terms.values()) or 1)


def flags(metric: Metric, row: Row) -> bool:
    return bool(metric.score([row])[0].value)
