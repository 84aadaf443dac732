"""How two answers to one input differ: in their key words, and in the facts that they state."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from calibrate.goldens import Row
from calibrate.goldens.conversation import asked, with_given
from calibrate.regression.answers.figures import Place, have_changed_places, places_in, takes_the_place_of
from calibrate.regression.answers.structure import Structure
from calibrate.regression.boilerplate.uses import figures_in
from calibrate.scorers import Metric
from calibrate.scorers.base import row_languages
from calibrate.scorers.grounding.names import names_in, unknown_names
from calibrate.scorers.language import is_foreign
from calibrate.scorers.meaning.negation import are_opposed
from calibrate.text.quantities import Quantity, Stated, quantities_in
from calibrate.text.replies.answer import content_of
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.words import fold
from calibrate.tolerances.fields import FieldReader

Kind = Literal[
    "call",
    "value",
    "figure",
    "negation",
    "opening",
    "moved_figure",
    "dropped_figure",
    "added_figure",
    "lost_figure",
    "name",
    "words",
]

#: From the gravest.
KINDS: tuple[Kind, ...] = get_args(Kind)
#: The kinds of which one is enough for a doubt. The others may be a rewording.
CONTRADICTIONS = KINDS[: KINDS.index("lost_figure")]
#: An answer that keeps another's facts, and this share of its key words, is a rewording of it.
REWORDING = 2 / 3

_KEY_RECALL = Metric.build("key_recall", {"against": "reference"})
#: Two answers say different things if neither has more than this share of the other's key words.
_LITTLE_SHARED = 0.5
_CHARACTERS_READ = 20_000
_LONE_WORD = re.compile(r"\W*([^\s\d,.!，、。！،।]{1,5})[,.!，、。！،।]")


class Difference(NamedTuple):
    kind: Kind
    #: Tells one lost fact from another of its kind. It is never shown.
    key: object = None


class Answer:
    """One output, ready to be compared. ``text`` is its reply less boilerplate."""

    def __init__(self, row: Row, text: str, rule: FieldReader | None = None) -> None:
        self.question = asked(row, with_replies=False)
        self._passages = with_given(row, "context", "context").texts("context")
        self.structure = Structure(row, text, rule)
        #: The name of each call, in order.
        self.tools = tuple(call.name for call in self.structure.calls)
        self._languages = row_languages(row)
        self.reply = content_of(text)
        prose = [*self.structure.prose, "" if self.structure.is_whole_reply else self.reply]
        self.prose = "\n".join(prose).strip()[:_CHARACTERS_READ]
        self.text = " ".join([self.prose, *sorted(self.structure.words)]).strip()
        self._recalls: dict[str, float] = {}

    def recall_of(self, other: "Answer") -> float:
        """The share of the other's key words that this one has."""
        if other.text not in self._recalls:
            same = other.text in ("", self.text)
            self._recalls[other.text] = 1.0 if same else self._key_recall(other)
        return self._recalls[other.text]

    def differences_from(self, other: "Answer") -> set[Difference]:
        """What the other says, and this one contradicts or leaves out. Saying more is no difference."""
        found = {Difference(*change) for change in self.structure.changes_from(other.structure)}
        if self.prose == other.prose or not other.prose:
            return found
        found |= self._figures_lost(other) | self._figures_misquoted(other) | self._names_lost(other)
        is_alike = max(self.recall_of(other), other.recall_of(self)) > _LITTLE_SHARED
        if not is_alike:
            found.add(Difference("words"))
        # A "not" in an answer about something else contradicts nothing.
        can_contradict = self.prose and (is_alike or None not in (self._verdict, other._verdict))
        languages = self._languages.likely + other._languages.likely
        if can_contradict and are_opposed(self.prose, other.prose, languages, self.question):
            found.add(Difference("negation"))
        return found

    def details_from(self, other: "Answer") -> set[Difference]:
        """Figures that changed places, were dropped or were added. A model that samples does so by chance.

        So may it open with another word in a language whose yes and no cannot be read.
        An added figure that the passages state was not made up, and does not count.
        """
        if self.prose == other.prose:
            return set()
        found = {Difference("dropped_figure", f.value) for f in other._figures if f not in self._stated}
        if added := [figure for figure in self._figures if figure not in other._stated]:
            given = Stated(quantities_in("\n".join(self._passages)[:_CHARACTERS_READ], self._languages))
            found |= {Difference("added_figure", figure.value) for figure in added if figure not in given}
        if have_changed_places(self._places, other._places):
            found.add(Difference("moved_figure"))
        if self._opening and other._opening and self._opening != other._opening:
            found.add(Difference("opening"))
        return found

    def _figures_lost(self, other: "Answer") -> set[Difference]:
        """An answer that drops one of several figures, and gives no other, was only shortened."""
        lost = [figure for figure in other._figures if figure not in self._stated]
        if lost and any(figure not in other._stated for figure in self._figures):
            return {Difference("figure", figure.value) for figure in lost}
        return {Difference("lost_figure")} if lost and len(lost) == len(other._figures) else set()

    def _figures_misquoted(self, other: "Answer") -> set[Difference]:
        """An answer need not repeat a figure of the question, but must not put another in its place."""
        if not self._asked:
            return set()
        asked = Stated(self._asked)
        gone = [
            place for place in other._places if place.figure in asked and place.figure not in self._stated
        ]
        new = [place for place in self._places if place.figure not in other._stated] if gone else []
        replaced = [old for old in gone if any(takes_the_place_of(place, old) for place in new)]
        return {Difference("figure", place.figure.value) for place in replaced}

    def _names_lost(self, other: "Answer") -> set[Difference]:
        lost = unknown_names(other._names, [self.prose])
        if len(lost) < len(other._names) and not unknown_names(self._names, [other.prose]):
            return set()
        return {Difference("name", name.casefold()) for name in lost}

    @cached_property
    def _verdict(self) -> bool | None:
        return split_verdict(fold(self.prose))[0]

    @cached_property
    def _opening(self) -> str | None:
        """Yes and no are not read in every language, so outside English a lone first word may be either."""
        match = _LONE_WORD.match(self.prose)
        return match[1].casefold() if match and is_foreign(f"{self.question}\n{self.prose}") else None

    @cached_property
    def _stated(self) -> Stated:
        return Stated(quantities_in(self.prose, self._languages))

    @cached_property
    def _asked(self) -> Sequence[Quantity]:
        return quantities_in(self.question, self._languages)

    @cached_property
    def _figures(self) -> list[Quantity]:
        given = Stated(self._asked)
        return [figure for figure in figures_in(self.prose, self._languages) if figure not in given]

    @cached_property
    def _places(self) -> list[Place]:
        return places_in(self.prose)

    @cached_property
    def _names(self) -> list[str]:
        return unknown_names(names_in(self.prose), [self.question])

    def _key_recall(self, other: "Answer") -> float:
        return _KEY_RECALL.score([Row(self.text, input=self.question, reference=other.text)])[0].value or 0.0
