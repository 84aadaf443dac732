"""What the exports of labelling tools share: people's answers to questions about a row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from calibrate.goldens import aliases
from calibrate.goldens.jsonl import Record
from calibrate.importers.cells import structured
from calibrate.importers.formats.source import RecordSource
from calibrate.importers.tools.tool import table

CHOICES, RATINGS = "choices", "ratings"
_LONGEST_CHOICE = 40
_REASON = re.compile(r"(^|_)(why|reasons?|rationale|explanation|justification|critique)(_|$)")


class Annotation(NamedTuple):
    question: str
    voter: str
    #: A choice as text, or a rating as a number.
    value: Any


def columns_of(answers: Iterable[Annotation], notes: Iterable[str]) -> Record:
    """Each question's answers by voter. The mean of a rating is also a score."""
    found: dict[str, dict[str, Record]] = {CHOICES: {}, RATINGS: {}}
    for question, voter, value in answers:
        found[CHOICES if isinstance(value, str) else RATINGS].setdefault(question, {})[voter] = value
    means = {question: fmean(given.values()) for question, given in found[RATINGS].items()}
    record = found | {"scores": means, "note": "\n".join(notes)}
    return {key: value for key, value in record.items() if value}


def is_free_text(question: str, answers: Sequence[Any]) -> bool:
    """Whether a question's answers are prose, in an export that does not say what kind of question it is.

    A choice is short and has no full stop, and the same few come up again and again.
    """
    if aliases.field_of(question) == "note" or _REASON.search(aliases.plain(question)):
        return True
    if any("text" in table(structured(answer)) for answer in answers):
        return True
    texts = [text.strip() for text in answers if isinstance(structured(text), str) and text.strip()]
    if not texts or aliases.field_of(question) == "label":
        return False
    is_prose = (
        len(text) > _LONGEST_CHOICE or (" " in text and text.endswith(tuple(".!?"))) for text in texts
    )
    is_varied = len(set(texts)) == len(texts) > 3 and any(" " in text for text in texts)
    return sum(is_prose) * 2 >= len(texts) or is_varied


def settle(source: RecordSource) -> RecordSource:
    """Only people's answers can be votes."""
    asked: dict[str, set[str]] = {CHOICES: set(), RATINGS: set()}
    for _, record in source.records():
        for kind, questions in asked.items():
            questions.update(record[kind] if isinstance(record.get(kind), dict) else ())
    choices, ratings = ([(kind, question) for question in sorted(asked[kind])] for kind in asked)
    notes = ['Ratings are scores, and are votes too with a cut such as --pass-label ">=4".']
    return replace(
        source,
        fixed=source.fixed | {"label": [], "votes": list(choices)},
        ratings=list(ratings),
        notes=source.notes + (notes if ratings and not choices else []),
    )
