"""What the exports of labelling tools share: people's answers to questions about a row."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

from calibrate.goldens.jsonl import Record
from calibrate.importers.formats.source import RecordSource

CHOICES, RATINGS = "choices", "ratings"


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
