"""The guards that read what is new in many outputs at once, such as a footer."""

from calibrate.goldens import Row
from calibrate.regression.boilerplate.phrases import content_words
from calibrate.regression.boilerplate.uses import states_a_figure
from calibrate.regression.guards.errors import reads_like_an_error
from calibrate.regression.guards.view import REFUSAL, Output, flags
from calibrate.scorers import Metric
from calibrate.scorers.base import row_languages
from calibrate.scorers.meaning.negation import are_opposed
from calibrate.text.support.terms import is_negator
from calibrate.text.words import fold, sentences

#: A few letters, such as "Hi", may be part of any sentence.
_SHORTEST_STATEMENT = 4
_PLACEHOLDERS = Metric.build("placeholders")


def repeats_a_figure(output: Output) -> bool:
    return bool(output.split.answer) and any(states_a_figure(text, output.row) for text in output.split.added)


def repeats_an_error(output: Output) -> bool:
    """A closing notice may decline to give advice, so a refusal counts only before the answer."""
    added = output.split.added if output.split.answer else ()
    opening = " ".join(text for text in added if text in output.reply.partition(output.split.answer[:40])[0])
    sentences_added = sentences(" ".join(added))
    if any(map(reads_like_an_error, (*added, *sentences_added))) or flags(REFUSAL, Row(opening)):
        return True
    return any(flags(_PLACEHOLDERS, Row(text)) for text in added)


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
    is_a_statement = sum(map(len, wanted)) >= _SHORTEST_STATEMENT
    return is_a_statement and all(word.removesuffix("s") in said for word in wanted)
