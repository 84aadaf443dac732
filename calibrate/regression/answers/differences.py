"""How two answers to one input differ: in their key words, and in the facts that they state."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

from calibrate.goldens import Row
from calibrate.goldens.row import TOOL_CALLS
from calibrate.regression.boilerplate.finding import figures_in
from calibrate.scorers import Metric
from calibrate.scorers.grounding.names import names_in, unknown_names
from calibrate.scorers.structure.tool_calls import calls_of
from calibrate.text import json_
from calibrate.text.answer import content_of
from calibrate.text.calls import Call
from calibrate.text.negation import split_verdict
from calibrate.text.quantities import Quantity, Stated, quantities_in
from calibrate.text.words import count_words, fold

Kind = Literal["call", "value", "figure", "negation", "lost_figure", "name", "words"]

#: The kinds in which two answers cannot both be right. The others may be a rewording.
CONTRADICTIONS: tuple[Kind, ...] = ("call", "value", "figure", "negation")
KINDS: tuple[Kind, ...] = (*CONTRADICTIONS, "lost_figure", "name", "words")

_KEY_RECALL = Metric.build("key_recall", {"against": "reference"})
_NEGATION = Metric.build("negation", {"against": "reference"})
#: Two answers say different things if neither has more than this share of the other's key words.
_LITTLE_SHARED = 0.5
#: A string in JSON, or in a call's arguments, is prose if it has more words than this.
_LONGEST_VALUE_WORDS = 3
_CHARACTERS_READ = 20_000


class Difference(NamedTuple):
    kind: Kind
    #: Tells one lost fact from another of its kind. It is never shown.
    key: object = None


class Answer:
    """One output, ready to be compared. ``text`` is its reply less boilerplate."""

    def __init__(self, row: Row, text: str) -> None:
        self.question = row.input or ""
        leaves = list(_structure(row, text))
        prose = [value for _, _, value in leaves if _is_prose(value)]
        #: The short values of its JSON and its calls, each with its kind and place.
        self.values = {(kind, path, value.casefold()) for kind, path, value in leaves if not _is_prose(value)}
        is_record = any(kind == "value" for kind, _, _ in leaves)
        self.prose = "\n".join([*prose, "" if is_record else content_of(text)]).strip()[:_CHARACTERS_READ]
        self.text = " ".join([self.prose, *sorted(value for _, _, value in self.values)]).strip()
        self._recalls: dict[str, float] = {}

    def recall_of(self, other: "Answer") -> float:
        """The share of the other's key words that this one has."""
        if other.text not in self._recalls:
            same = other.text in ("", self.text)
            self._recalls[other.text] = 1.0 if same else self._score(_KEY_RECALL, self.text, other.text, 0.0)
        return self._recalls[other.text]

    def differences_from(self, other: "Answer") -> set[Difference]:
        """What the other says, and this one contradicts or leaves out. Saying more is no difference."""
        found = {Difference(kind, (path, value)) for kind, path, value in other.values - self.values}
        found |= {Difference("call", path) for kind, path, _ in self.values - other.values if kind == "call"}
        if self.prose == other.prose or not other.prose:
            return found
        found |= self._figures_lost(other) | self._names_lost(other)
        is_alike = max(self.recall_of(other), other.recall_of(self)) > _LITTLE_SHARED
        if not is_alike:
            found.add(Difference("words"))
        # A "not" in an answer about something else contradicts nothing.
        can_contradict = self.prose and (is_alike or None not in (self._verdict, other._verdict))
        if can_contradict and not self._score(_NEGATION, self.prose, other.prose, 1.0):
            found.add(Difference("negation"))
        return found

    def _figures_lost(self, other: "Answer") -> set[Difference]:
        """An answer that drops one of several figures, and gives no other, was only shortened."""
        lost = [figure for figure in other._figures if figure not in self._stated]
        if any(figure not in other._stated for figure in self._figures):
            return {Difference("figure", figure.value) for figure in lost}
        return {Difference("lost_figure")} if lost and len(lost) == len(other._figures) else set()

    def _names_lost(self, other: "Answer") -> set[Difference]:
        lost = unknown_names(other._names, [self.prose])
        if len(lost) < len(other._names) and not unknown_names(self._names, [other.prose]):
            return set()
        return {Difference("name", name.casefold()) for name in lost}

    @cached_property
    def _verdict(self) -> bool | None:
        return split_verdict(fold(self.prose))[0]

    @cached_property
    def _stated(self) -> Stated:
        return Stated(quantities_in(self.prose))

    @cached_property
    def _figures(self) -> list[Quantity]:
        asked = Stated(quantities_in(self.question))
        return [figure for figure in figures_in(self.prose) if figure not in asked]

    @cached_property
    def _names(self) -> list[str]:
        return unknown_names(names_in(self.prose), [self.question])

    def _score(self, metric: Metric, output: str, reference: str, default: float) -> float:
        value = metric.score([Row(output, input=self.question, reference=reference)])[0].value
        return default if value is None else value


def _is_prose(value: str) -> bool:
    return count_words(value) > _LONGEST_VALUE_WORDS


def _structure(row: Row, text: str) -> Iterator[tuple[Kind, str, str]]:
    """The kind, place and text of each value in the row's tool calls, and in a reply that is JSON."""
    if given := row.extra.get(TOOL_CALLS):
        try:
            calls = calls_of(row)
        except (json_.NotJson, AttributeError):  # calls that are not JSON are compared as they are given
            calls = []
        for name, arguments in calls or [Call("", given)]:
            yield "call", name, name
            yield from (("call", *leaf) for leaf in _leaves(arguments, f"{name}()"))
    if json_.is_record(text):
        yield from (("value", *leaf) for leaf in _leaves(json_.parse(text, extract=True), ""))


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """The order of a list's items, and how a number is written, do not count."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}")
    elif isinstance(value, list) and value:
        for item in value:
            yield from _leaves(item, f"{path}[]")
    else:
        yield path, str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
