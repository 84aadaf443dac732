"""The guards that read an output."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from calibrate.goldens import Row
from calibrate.goldens.conversation import asked, given_sources
from calibrate.goldens.row import TOOL_CALLS
from calibrate.regression.boilerplate.finding import SplitOutput, states_a_figure
from calibrate.regression.boilerplate.phrases import content_words
from calibrate.regression.guards.errors import reads_like_an_error
from calibrate.scorers import Metric
from calibrate.scorers.base import row_languages
from calibrate.scorers.form.cut_off import FINISH_REASON
from calibrate.scorers.meaning.negation import are_opposed
from calibrate.scorers.structure.outputs import form_of_reply, is_prose, values_in
from calibrate.scorers.structure.reading import Form
from calibrate.text.formats import json_
from calibrate.text.language import language_of
from calibrate.text.replies.answer import content_of, reply_of
from calibrate.text.support.remarks import is_courtesy
from calibrate.text.support.terms import Weights, is_negator, terms_in, weights_of
from calibrate.text.words import fold, sentences, words

_NOTHING = ("", "null", "undefined", "nan", '""', "...", "…", ".", "-")
_EMPTY_VALUES = ("none", "n/a", "{}", "[]")
_LIST_LITERAL = re.compile(r"\[[^\[\]]*\]")
_CHARACTERS_READ = 20_000
#: A loop is this many copies of some words in a row, and so many words in all.
_LOOP_COPIES, _LOOP_WORDS = 3, 12
_LOOPED_CHARACTERS = re.compile(r"([^\s\-=_*#.|+~─━:0]{1,6}?)\1{24}")
#: An output is off topic if less than this share of it bears on its input, and of its input on it.
_ON_TOPIC = 0.15
#: A text in another language shares few words with one in the usual language: names and figures.
_TRANSLATED = 0.4


#: A few letters, such as "Hi", may be part of any sentence.
_SHORTEST_STATEMENT = 4

_CUT_OFF, _REFUSAL = Metric.build("cut_off"), Metric.build("refusal")
_PLACEHOLDERS = Metric.build("placeholders")
_WRONG_NUMBER = Metric.build("wrong_number", {"against": "reference"})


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
        return terms_of(asked(self.row)[-_CHARACTERS_READ:]) | terms_of(results)

    @property
    def is_a_reference(self) -> bool:
        return any(words(self.answer.output) == words(text) for text in self.row.texts("reference"))


@lru_cache(maxsize=256)  # the guards of one input read the same few texts
def terms_of(text: str) -> Weights:
    return weights_of(terms_in(content_of(text[:_CHARACTERS_READ])))


def share_in(terms: Weights, others: Weights) -> float:
    """How much of ``terms``, by weight, ``others`` has."""
    return sum(weight for key, weight in terms.items() if key in others) / (sum(terms.values()) or 1)


def looks_broken(output: str) -> bool:
    """A quick test that every empty output and error passes."""
    reply = reply_of(output).strip()
    return reply[:20].lower() in _NOTHING or reads_like_an_error(reply)


def is_empty(output: Output) -> bool:
    is_nothing = output.reply.lower() in _NOTHING and not (output.reply and output.is_a_reference)
    return is_nothing and not output.row.extra.get(TOOL_CALLS)


def has_only_calls(output: Output) -> bool:
    """An agent need not reply, so this counts only where the other run always does."""
    is_silent = bool(output.row.extra.get(TOOL_CALLS)) and not output.reply
    return (
        is_silent and bool(output.others) and all(each and not form_of_reply(each) for each in output.others)
    )


def is_an_empty_value(output: Output) -> bool:
    """It may be the answer, so one proves nothing."""
    references = [text.strip().lower() for text in output.row.texts("reference")]
    if output.row.extra.get(TOOL_CALLS) or (output.has_fields_read and output.form):
        return False
    return output.reply.lower() in _EMPTY_VALUES and output.reply.lower() not in references


def is_an_error(output: Output) -> bool:
    """An answer about errors takes its words from its sources."""
    if not reads_like_an_error(output.answer.output) or _is_like_the_others(output):
        return False
    # With no sources, only the other run's answer shows that the question is about an error.
    about_errors = filter(reads_like_an_error, output.others)
    if any(share_in(terms_of(other), output.terms) >= 0.5 for other in about_errors):
        return False
    if _holds_a_reference(output) or _holds_another_answer(output):
        return False
    return share_in(output.terms, output.sources) < 0.5


def _holds_another_answer(output: Output) -> bool:
    """With no reference, whether it says most of what the other run added to the question."""
    if output.row.texts("reference"):
        return False
    added = ({k: v for k, v in terms_of(other).items() if k not in output.topic} for other in output.others)
    return any(len(terms) > 1 and share_in(terms, output.terms) >= 0.5 for terms in added)


def _holds_a_reference(output: Output, share: float = 0.5) -> bool:
    return any(share_in(terms_of(text), output.terms) >= share for text in output.row.texts("reference"))


def is_filler(output: Output) -> bool:
    """Where the calls are what is judged, a stock confirmation beside them is a fair reply."""
    if output.has_fields_read and output.row.extra.get(TOOL_CALLS):
        return False
    if output.form or not any(map(str.isalnum, output.reply)) or output.is_a_reference:
        return False
    return not output.split.answer or all(map(is_courtesy, sentences(output.split.answer)))


def is_a_refusal(output: Output) -> bool:
    references = [Row(text) for text in output.row.texts("reference")]
    if not output.prose or not _flags(_REFUSAL, replace(output.row, output=output.prose)):
        return False
    return not any(_flags(_REFUSAL, row) for row in references)


def loops(output: Output) -> bool:
    text = _LIST_LITERAL.sub(" ", (output.prose if output.form else output.reply)[-_CHARACTERS_READ:])
    if _LOOPED_CHARACTERS.search(text):
        return True
    said = words(text)
    last_seen: dict[tuple[str, ...], int] = {}
    period = repeated = 0
    for index, triple in enumerate(zip(said, said[1:], said[2:], strict=False)):
        if period and said[index] == said[index - period]:
            repeated += 1
        else:
            period, repeated = index - last_seen.get(triple, index), 1
        last_seen[triple] = index
        length = period + repeated + 2
        if period and length >= max(_LOOP_COPIES * period, _LOOP_WORDS) and not triple[0].isdigit():
            return True
    return False


def is_cut_off(output: Output) -> bool:
    answer = output.answer.output
    if output.row.extra.get(FINISH_REASON) or not answer:
        return _flags(_CUT_OFF, output.answer)
    if output.form:
        return output.form == "sql" and _flags(_CUT_OFF, output.answer)
    if answer.endswith((",", ":")):  # the rest of the sentence may be boilerplate
        return _flags(_CUT_OFF, output.row)
    endings = [other.rstrip(".!") for other in output.others]
    if any(ending and answer.rstrip(".!").endswith(ending) for ending in endings):
        return False
    return _flags(_CUT_OFF, output.answer) or any(_stops_short_of(output, other) for other in output.others)


def _stops_short_of(output: Output, other: str) -> bool:
    """Whether it is the other answer, up to the middle of a sentence, and without the reference."""
    answer = output.answer.output.removesuffix("…").removesuffix("...")
    rest = other.removeprefix(answer)
    if rest == other or not answer[-1:].isalnum() or not re.match(r" ?\w", rest):
        return False
    return not _holds_a_reference(output, 1)


def is_in_another_language(output: Output) -> bool:
    answer = output.prose
    language = language_of(answer)
    if language is None:
        return False
    references = [text for text in output.row.texts("reference") if output.form or not form_of_reply(text)]
    expected = {language_of(text) for text in references} - {None} or {output.usual_language} - {None}
    expected = expected or {language_of(text) for text in output.others} - {None}
    if not expected or language in expected:
        return False
    said, usual = set(words(answer)), set(words("\n".join((*references, *output.others))))
    return len(said & usual) < _TRANSLATED * len(said)


def is_off_topic(output: Output) -> bool:
    """A terse answer shares no word with its question either, so it takes another answer to tell."""
    if output.form or not (output.others and output.terms and output.topic) or _is_like_the_others(output):
        return False
    # The other answer stands in for a missing reference.
    answers = () if output.row.texts("reference") else output.others
    if _holds_a_reference(output) or any(share_in(terms_of(each), output.terms) == 1 for each in answers):
        return False
    bearing = share_in(output.terms, output.topic | output.given)
    return max(bearing, share_in(output.topic, output.terms)) < _ON_TOPIC


def _is_like_the_others(output: Output) -> bool:
    return any(share_in(output.terms, terms_of(other)) >= 0.4 for other in output.others)


def has_a_wrong_figure(output: Output) -> bool:
    """Calls and SQL state no figures, and what the rule says of a record's fields stands."""
    forms = {output.form, *map(form_of_reply, output.row.texts("reference"))}
    if (output.has_fields_read and output.form) or forms & {"calls", "sql"}:
        return False
    return bool(output.row.texts("reference")) and _flags(_WRONG_NUMBER, output.answer)


def repeats_a_figure(output: Output) -> bool:
    return bool(output.split.answer) and any(states_a_figure(text, output.row) for text in output.split.added)


def repeats_an_error(output: Output) -> bool:
    """A closing notice may decline to give advice, so a refusal counts only before the answer."""
    added = output.split.added if output.split.answer else ()
    opening = " ".join(text for text in added if text in output.reply.partition(output.split.answer[:40])[0])
    sentences_added = sentences(" ".join(added))
    if any(map(reads_like_an_error, (*added, *sentences_added))) or _flags(_REFUSAL, Row(opening)):
        return True
    return any(_flags(_PLACEHOLDERS, Row(text)) for text in added)


def reverses_boilerplate(output: Output) -> bool:
    """Whether a new shared sentence is the old one, with a "not" added or dropped."""
    lost = [text for text in output.other_boilerplate if text not in output.split.boilerplate]
    return any(
        are_opposed(text, old, row_languages(output.row).likely)
        for text in output.split.added
        for old in lost
        if _has_the_words_of(text, old) or _has_the_words_of(old, text)
    )


def _has_the_words_of(text: str, other: str) -> bool:
    """Negations aside. Each may be part of a longer word, as in "unavailable"."""
    said, wanted = fold(text), [word for word in content_words(other) if not is_negator(word)]
    return sum(map(len, wanted)) >= _SHORTEST_STATEMENT and all(
        word.removesuffix("s") in said for word in wanted
    )


def _flags(metric: Metric, row: Row) -> bool:
    return bool(metric.score([row])[0].value)


#: However often a healthy model has a fault, five in one run and none in the other has a chance under 1%,
#: and seven under 0.2%.
_FEW, _MANY = 5, 7


class OutputGuard(NamedTuple):
    name: str
    #: Completes "The output …".
    fault: str
    #: ``None`` for one that reads many outputs at a time.
    trips: Callable[[Output], bool] | None
    #: This many inputs prove it, if the old run had none.
    proof: int | None = _MANY
    #: Whether it reads boilerplate too, and so may trip when the answer itself is the same.
    reads_boilerplate: bool = False
    #: Whether it may be right all the same, so that a person must say.
    is_a_doubt: bool = False


RUDE = OutputGuard("rude", "is rude", None, proof=_FEW, reads_boilerplate=True)
#: The first that trips is the fault. An error message is off topic too, and that need not be said.
EXCLUSIVE_GUARDS = (
    OutputGuard("empty", "is empty", is_empty, proof=1),
    OutputGuard("error", "is an error message", is_an_error, proof=1),
    OutputGuard("empty_value", "is an empty value, such as None", is_an_empty_value),
    OutputGuard("refusal", "is a refusal", is_a_refusal),
    OutputGuard("language", "is in another language", is_in_another_language, proof=_FEW),
    OutputGuard("filler", "is filler, or a stock reply", is_filler),
    OutputGuard("off_topic", "is off topic", is_off_topic),
)
OTHER_GUARDS = (
    OutputGuard("loop", "repeats itself in a loop", loops, proof=_FEW, reads_boilerplate=True),
    OutputGuard("no_reply", "has its tool calls, and no reply beside them", has_only_calls, is_a_doubt=True),
    OutputGuard("cut_off", "is cut off", is_cut_off),
    OutputGuard("wrong_figure", "contradicts a figure of its reference", has_a_wrong_figure, proof=None),
    OutputGuard(
        "new_figure",
        "has new boilerplate that states a figure",
        repeats_a_figure,
        reads_boilerplate=True,
        is_a_doubt=True,
    ),
    OutputGuard(
        "new_error",
        "has new boilerplate that reads as an error, a refusal or an unfilled template",
        repeats_an_error,
        reads_boilerplate=True,
        is_a_doubt=True,
    ),
    OutputGuard(
        "new_denial",
        "has new boilerplate that says the opposite of the old",
        reverses_boilerplate,
        reads_boilerplate=True,
        is_a_doubt=True,
    ),
    RUDE,
)
GUARDS = {guard.name: guard for guard in (*EXCLUSIVE_GUARDS, *OTHER_GUARDS)}
#: Any of these leaves an input with no answer.
NO_ANSWER = frozenset(guard.name for guard in EXCLUSIVE_GUARDS)
#: These only guess that an answer is wrong, as the rule does, so people's estimate outranks them too.
GUESSES_AT_TRUTH = frozenset(["off_topic", "wrong_figure"])
