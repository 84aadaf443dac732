"""The guards that read an answer."""

import re
from dataclasses import replace

from calibrate.goldens import Row
from calibrate.goldens.row import TOOL_CALLS
from calibrate.regression.guards.errors import reads_like_an_error
from calibrate.regression.guards.view import CHARACTERS_READ, REFUSAL, Output, flags, share_in, terms_of
from calibrate.scorers import Metric
from calibrate.scorers.form.cut_off import FINISH_REASON
from calibrate.scorers.structure.outputs import form_of_reply
from calibrate.text.language import language_of
from calibrate.text.replies.answer import reply_of
from calibrate.text.support.remarks import is_courtesy
from calibrate.text.words import sentences, words

_NOTHING = ("", "null", "undefined", "nan", '""', "...", "…", ".", "-")
_EMPTY_VALUES = ("none", "n/a", "{}", "[]")
_LIST_LITERAL = re.compile(r"\[[^\[\]]*\]")
#: A loop is this many copies of some words in a row, and so many words in all.
_LOOP_COPIES, _LOOP_WORDS = 3, 12
_LOOPED_CHARACTERS = re.compile(r"([^\s\-=_*#.|+~─━:0]{1,6}?)\1{24}")
#: An output is off topic if less than this share of it bears on its input, and of its input on it.
_ON_TOPIC = 0.15
#: A text in another language shares few words with one in the usual language: names and figures.
_TRANSLATED = 0.4

_CUT_OFF = Metric.build("cut_off")
_WRONG_NUMBER = Metric.build("wrong_number", {"against": "reference"})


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
    if not output.prose or not flags(REFUSAL, replace(output.row, output=output.prose)):
        return False
    return not any(flags(REFUSAL, row) for row in references)


def loops(output: Output) -> bool:
    text = _LIST_LITERAL.sub(" ", (output.prose if output.form else output.reply)[-CHARACTERS_READ:])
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
        return flags(_CUT_OFF, output.answer)
    if output.form:
        return output.form == "sql" and flags(_CUT_OFF, output.answer)
    if answer.endswith((",", ":")):  # the rest of the sentence may be boilerplate
        return flags(_CUT_OFF, output.row)
    endings = [other.rstrip(".!") for other in output.others]
    if any(ending and answer.rstrip(".!").endswith(ending) for ending in endings):
        return False
    return flags(_CUT_OFF, output.answer) or any(_stops_short_of(output, other) for other in output.others)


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
    return bool(output.row.texts("reference")) and flags(_WRONG_NUMBER, output.answer)
