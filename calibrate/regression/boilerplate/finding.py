"""Sentences that stand in the outputs of many inputs, such as a greeting or a footer.

Such a sentence is one change, not one for each input, so the metrics of fact read the outputs without it.
It is found from the runs: it recurs, and the references and passages of its rows do not hold it.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from calibrate.goldens import Row
from calibrate.regression.boilerplate.phrases import (
    ECHO,
    Key,
    Phrase,
    known_phrases,
    phrases_of,
    times_in,
    without,
)
from calibrate.regression.boilerplate.uses import Samples, Uses, uses_in
from calibrate.scorers.structure.outputs import form_of_reply
from calibrate.text.formats import json_
from calibrate.text.replies.answer import reply_of
from calibrate.text.support.remarks import is_courtesy
from calibrate.text.words import count_words

#: A sentence is boilerplate once this many inputs have it, or one of several wordings that take turns.
MIN_INPUTS = 5
_MIN_INPUTS_OF_A_SMALL_SUITE = 3
_MOST_ENDINGS = 20
_LONG_RUN, _MOST_WRITTEN, _NOTABLE_SHARE = 5000, 200, 0.05


class SharedSentence(NamedTuple):
    """Boilerplate that one run has and the other lacks, and in how many inputs."""

    #: ``None`` for the question, repeated.
    text: str | None
    old_inputs: int
    new_inputs: int
    #: Whether the counts are worked out from a sample of the changed inputs.
    estimated: bool = False

    def scaled(self, sampled: int, changed: int) -> "SharedSentence":
        if sampled == changed:
            return self
        old, new = (round(inputs * changed / sampled) for inputs in (self.old_inputs, self.new_inputs))
        return SharedSentence(self.text, old, new, estimated=True)


class SplitOutput(NamedTuple):
    """An output's answer, which is empty if it has nothing but boilerplate, and that boilerplate."""

    answer: str
    boilerplate: tuple[str, ...] = ()
    #: The part of it that this comparison is the first to see.
    added: tuple[str, ...] = ()


class Boilerplate:
    """``changed`` are those of the ``inputs`` whose outputs differ, or in a long run a sample of them.

    ``ignore`` are texts that the user names.
    """

    def __init__(self, changed: Sequence[Samples], inputs: int, ignore: Iterable[str] = ()) -> None:
        spaced = [_pattern(text) for text in sorted(ignore, key=len, reverse=True)]
        self._ignored = re.compile("|".join(spaced), re.IGNORECASE) if spaced else None
        self._enough = min(MIN_INPUTS, max(inputs, _MIN_INPUTS_OF_A_SMALL_SUITE))
        self._keys: set[Key] = set()
        self._added: set[Key] = set()
        self._endings: tuple[str, ...] = ()
        #: For a long run, the boilerplate as it is written, and the fixed words of any that varies.
        self._written: dict[str, Key] | None = None
        self._templates: list[Key] = []
        self.sentences: list[SharedSentence] = []
        self._find(changed, is_long=inputs > _LONG_RUN)

    def split(self, old: Sequence[Row], new: Sequence[Row]) -> list[SplitOutput]:
        """Each row of one input, the old ones first. What all of them have is no change, and stays."""
        replies = [self._reply(row) for row in (*old, *new)]
        if not self._keys:
            return [SplitOutput(reply) for reply in replies]
        phrases = self._phrases((*old, *new), replies)
        if not any(phrases):
            return [SplitOutput(reply) for reply in replies]
        found = self._found(phrases, is_paired=bool(old))
        run_on = _run_on(found, replies) if old else set()
        return [
            self._split(reply, [each for each in of_reply if each.key not in run_on])
            for reply, of_reply in zip(replies, found, strict=True)
        ]

    def _reply(self, row: Row) -> str:
        reply = reply_of(row.output).replace("\r\n", "\n").strip()
        return self._ignored.sub("", reply).strip() if self._ignored else reply

    def _phrases(self, rows: Sequence[Row], replies: Sequence[str]) -> list[list[Phrase]]:
        shortest = min(replies, key=len)
        return [self._phrases_of(reply, row, shortest) for row, reply in zip(rows, replies, strict=True)]

    def _phrases_of(self, reply: str, row: Row, other: str) -> list[Phrase]:
        if self._written is not None and not self._may_have_a_template(reply):
            phrases = known_phrases(reply, self._written)
        else:
            phrases = phrases_of(reply, row.input or "", other=other, endings=self._endings)
        return [] if phrases and _is_structured(reply) else phrases

    def _may_have_a_template(self, reply: str) -> bool:
        text = reply.casefold() if self._templates else ""
        return any(all(map(text.__contains__, template)) for template in self._templates)

    def _found(self, phrases: Sequence[Sequence[Phrase]], *, is_paired: bool) -> list[list[Phrase]]:
        """The boilerplate among each reply's phrases."""
        shared = _equally_often(phrases) if is_paired else set()
        return [
            [each for each in of_reply if each.key not in shared and self._is_boilerplate(each, of_reply)]
            for of_reply in phrases
        ]

    def _split(self, reply: str, found: Sequence[Phrase]) -> SplitOutput:
        if not found:
            return SplitOutput(reply)
        not_echoed = [each for each in found if each.key != ECHO]
        added = [each for each in not_echoed if each.key in self._added or each.template in self._added]
        return SplitOutput(
            without(reply, found), tuple(each.text for each in not_echoed), tuple(e.text for e in added)
        )

    def _is_boilerplate(self, phrase: Phrase, phrases: Sequence[Phrase]) -> bool:
        if phrase.key in self._keys or phrase.template in self._keys:
            return True
        # Where greetings take turns, or name the reader, some stand only once.
        return len(phrases) > 1 and phrase in (phrases[0], phrases[-1]) and is_courtesy(phrase.text)

    def _find(self, changed: Sequence[Samples], *, is_long: bool) -> None:
        replies = [[self._reply(row) for row in (*old, *new)] for old, new in changed]
        phrases = [self._phrases((*old, *new), of) for (old, new), of in zip(changed, replies, strict=True)]
        found = self._recurring(uses_in(changed, phrases))
        if is_long:  # a wording that varies is slow to find, and a rare one moves no mean by the margin
            fewest = _NOTABLE_SHARE * len(changed)
            found = {key: uses for key, uses in found.items() if key[0] or uses.most >= fewest}
        self._keys = set(found)
        for number, (of_input, its_replies) in enumerate(zip(phrases, replies, strict=True)):
            for key in _run_on(self._found(of_input, is_paired=True), its_replies) & self._keys:
                found[key].forget(number)
        found = {key: uses for key, uses in found.items() if uses.old != uses.new}
        self._keys = set(found)
        self._added = {key for key, uses in found.items() if not uses.old}
        commonest = sorted(found.items(), key=lambda item: -item[1].most)
        literal = [uses.text for key, uses in commonest if key != ECHO and count_words(uses.text) > 1]
        self._endings = tuple(literal[:_MOST_ENDINGS])
        self.sentences = _named({key: uses for key, uses in found.items() if self._is_beside_an_answer(uses)})
        if is_long and ECHO not in found and len(found) <= _MOST_WRITTEN:
            written = {uses.text: key for key, uses in commonest if key[0]}
            self._written = dict(sorted(written.items(), key=lambda item: -len(item[0])))
            self._templates = [key[1:] for key in found if not key[0]]

    def _recurring(self, seen: dict[Key, Uses]) -> dict[Key, Uses]:
        recurring = {
            key: uses
            for key, uses in seen.items()
            if uses.most > 1 and (key == ECHO or not uses.is_an_answer())
        }
        found = {key: uses for key, uses in recurring.items() if uses.most >= self._enough}
        found |= self._rotating({key: uses for key, uses in recurring.items() if key not in found})
        return {key: uses for key, uses in found.items() if uses.old != uses.new}

    def _is_beside_an_answer(self, uses: Uses) -> bool:
        """A stock reply that is the whole output is scored as it stands."""
        return any(self.split([], [row])[0].answer for row, _ in uses.examples[:3])

    def _rotating(self, recurring: dict[Key, Uses]) -> dict[Key, Uses]:
        """Wordings that are each too rare, and together open or close the outputs of enough inputs."""
        rotating = {key: uses for key, uses in recurring.items() if uses.may_rotate()}
        for side in ("old", "new"):
            if len(set().union(*(getattr(uses, side) for uses in rotating.values()))) >= self._enough:
                return rotating
        return {}


def _equally_often(phrases: Sequence[Sequence[Phrase]]) -> set[Key]:
    first, *others = ([each.key for each in of_reply] for of_reply in phrases)
    return {key for key in first if all(keys.count(key) == first.count(key) for keys in others)}


def _run_on(found: Sequence[Sequence[Phrase]], replies: Sequence[str]) -> set[Key]:
    """What seems boilerplate in one reply, and is part of a longer sentence in the answers of the others."""
    written = {each.text: each.key for of_reply in found for each in of_reply}
    return {key for text, key in written.items() if _is_run_on(text, found, replies)}


def _is_run_on(text: str, found: Sequence[Sequence[Phrase]], replies: Sequence[str]) -> bool:
    if not all(text in reply for reply in replies):
        return False
    # A longer sentence that is boilerplate too is no part of an answer.
    rests = [
        without(reply, [each for each in of_reply if each.text != text])
        for reply, of_reply in zip(replies, found, strict=True)
    ]
    return len({times_in(rest, text) for rest in rests}) == 1


def _pattern(ignored: str) -> str:
    """Any space may part its words, and a lone * stands for any one word, such as an id."""
    return r"\s+".join(r"\S+" if word == "*" else re.escape(word) for word in ignored.split())


def _named(found: dict[Key, Uses]) -> list[SharedSentence]:
    """What one run has far more of, the commonest first. Phrases that always stand together are one."""
    named: list[SharedSentence] = []
    places: dict[Key, int] = {}
    for key, uses in found.items():
        old, new = len(uses.old), len(uses.new)
        is_named = any(uses.text in (each.text or "") and each.new_inputs >= new for each in named)
        if 2 * min(old, new) >= max(old, new) or (is_named and not key[0]):
            continue
        place = None if ECHO in (key, uses.follows) else places.get(uses.follows)
        if place is not None and (found[uses.follows].old, found[uses.follows].new) == (uses.old, uses.new):
            named[place] = named[place]._replace(text=f"{named[place].text} {uses.text}")
        else:
            place = len(named)
            named.append(SharedSentence(None if key == ECHO else uses.text, old, new))
        places[key] = place
    return sorted(named, key=lambda each: -abs(each.new_inputs - each.old_inputs))


def _is_structured(reply: str) -> bool:
    """A clause or a field that many outputs share is part of each answer, even of one that is cut off."""
    return bool(form_of_reply(reply)) or json_.is_unfinished(reply)
