"""Which figures of a question an answer may repeat with no source."""

import re

from calibrate.text.foreign.identify import Languages
from calibrate.text.quantities import Quantity, agree, claimed, quantities_in
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.support.facts import kind_of
from calibrate.text.support.terms import keys_in

# "Does it cost $10?" asks whether a figure is true. A subject, as in "Is a 14 kg bag allowed?", and a
# circumstance, as in "Is it open at 9 pm?", are the asker's own.
_ASKS_IF_TRUE = re.compile(
    r"(?:^|[.?!,\n] ?)(?:is|are|was|were|do|does|did|will|has|have) (?:(?!my |our )[\w'’-]+ ){0,8}"
    r"(?!(?:an?|my|our|at|on|in|for|to|with|after|before|by|from|over|under|if|than) )[\w'’-]+ (?:an? )?$",
    re.IGNORECASE,
)
_LOOK_BACK, _BARE_ANSWER = 100, 40


def premises(question: str, answer: str, languages: Languages) -> list[Quantity]:
    """The question's figures, less those that the answer vouches for."""
    claims = vouched_for(question, answer, languages)
    return [figure for figure in quantities_in(question, languages) if figure not in claims]


def vouched_for(question: str, answer: str, languages: Languages | None = None) -> list[Quantity]:
    """The question's figures that the answer gives with nothing else, or confirms and compares with none."""
    is_short, is_yes = len(answer) <= _BARE_ANSWER, split_verdict(answer, assent=True)[0]
    figures = claimed(question, languages) if is_short or is_yes else ()
    if not figures:
        return []
    given = claimed(answer, languages)
    if len(given) == 1 and is_short and keys_in(answer) <= keys_in(given[0].text):
        return [figure for figure in figures if agree(figure, given[0])]
    return [figure for figure in figures if is_yes and _is_confirmed(figure, question, given)]


def _is_confirmed(figure: Quantity, question: str, given: list[Quantity]) -> bool:
    if not _ASKS_IF_TRUE.search(question[max(figure.start - _LOOK_BACK, 0) : figure.start]):
        return False
    return all(agree(figure, other) for other in given if kind_of(other) == kind_of(figure))
