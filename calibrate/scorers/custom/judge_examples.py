"""The labelled rows that a judge is shown. Its settings hold their hashes, and the golden set their text."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from calibrate.errors import InputError, StaleError
from calibrate.goldens.labels import MODEL
from calibrate.goldens.row import Row
from calibrate.scorers.custom.judge_prompt import Block, blocks_of

if TYPE_CHECKING:
    import numpy as np

#: Every call carries the examples, so longer ones come last.
_LONG_CHARACTERS = 4000
_HASH_DIGITS = 16


class Example(NamedTuple):
    #: What the judge sees, with leaks masked: the row's texts, its label and its note.
    blocks: Sequence[Block]
    label: str
    #: Its input, as written and as masked. No row with one of these is shown it.
    inputs: frozenset[str]
    #: Its context, reference and output, by which a row that comes without its input is known.
    others: tuple[str, str, str]
    #: Those that sort first are chosen first.
    rank: tuple[bool, ...]

    @classmethod
    def of(cls, row: Row, masked: Row) -> "Example":
        note = [("note", masked.note)] if masked.note else []
        blocks = [*blocks_of(masked), ("label", str(row.label)), *note]
        is_long = sum(len(text) for _, text in blocks) > _LONG_CHARACTERS
        rank = row.labelled_by == MODEL, is_long, not note
        return cls(blocks, str(row.label), frozenset(map(_input_of, (row, masked))), _others_of(row), rank)

    def shares_input_with(self, row: Row) -> bool:
        if _input_of(row) in self.inputs:
            return True
        if row.texts("input"):
            return False
        *given, output = _others_of(row)
        *known, known_output = self.others
        same = [ours == theirs for ours, theirs in zip(given, known, strict=True) if ours]
        return all(same) if same else output == known_output

    @property
    def digest(self) -> str:
        unix = [(name, text.replace("\r\n", "\n")) for name, text in self.blocks]
        return hashlib.sha256(json.dumps(unix).encode()).hexdigest()[:_HASH_DIGITS]


#: The examples that this process has chosen or found again, by their hashes.
_TEXTS: dict[str, Example] = {}


class Candidates(NamedTuple):
    """The judge's learner. What it learns is a choice of examples, which takes no call."""

    examples: Sequence[Example]
    wanted: int

    @classmethod
    def of(cls, rows: Sequence[Row], masked: Sequence[Row], wanted: int) -> "Candidates":
        return cls([Example.of(*pair) for pair in zip(rows, masked, strict=True)], wanted)

    def fit(self, labels: "np.ndarray", groups: "np.ndarray", training: "np.ndarray") -> tuple[str, ...]:
        """The hashes of failing and passing rows in turn, each of another input, with a spare of each label.

        No score and no order of the rows has a part in the choice.
        """
        usable = [each for each, is_used in zip(self.examples, training, strict=True) if is_used]
        ranked = sorted(usable, key=lambda each: (each.rank, each.digest))
        inputs: set[str] = set()

        def of_new_inputs(label: str) -> Iterator[Example]:
            for each in ranked:
                if each.label == label and inputs.isdisjoint(each.inputs):
                    inputs.update(each.inputs)
                    yield each

        in_turn = filter(None, chain.from_iterable(zip_longest(*map(of_new_inputs, ("fail", "pass")))))
        chosen = list(islice(in_turn, self.wanted + 2))
        if len(chosen) <= self.wanted:
            raise InputError(
                f"examples = {self.wanted} needs labelled rows of {self.wanted + 1} different inputs, since "
                f"no row is shown an example of its own input. There are {len(chosen)}.\n"
                "Lower examples, or label outputs for more inputs."
            )
        _TEXTS.update((each.digest, each) for each in chosen)
        return tuple(each.digest for each in chosen)

    def find(self, hashes: Sequence[str]) -> int:
        """Make these examples' texts known to the process, and count those that are not among the rows."""
        found = {each.digest: each for each in self.examples if each.digest in hashes}
        _TEXTS.update(found)
        return len(set(hashes) - found.keys())


def count_unknown(hashes: Sequence[str]) -> int:
    """How many of these examples this process has no text for."""
    return len(set(hashes) - _TEXTS.keys())


def examples_for(row: Row, hashes: Sequence[str], wanted: int) -> list[Sequence[Block]]:
    """The first ``wanted`` examples. A spare of the same label replaces one of the row's own input."""
    if count_unknown(hashes):
        raise StaleError("The judge's examples were not found. Run `calibrate fit` again to recalibrate.")
    examples = [_TEXTS[each] for each in hashes]
    room, shown = Counter(each.label for each in examples[:wanted]), []
    for each in examples:
        if room[each.label] and not each.shares_input_with(row):
            room[each.label] -= 1
            shown.append(each.blocks)
    return shown


def _input_of(row: Row) -> str:
    """Without an input or a context, the reference stands for it, and without that, the output."""
    texts = row.texts("input") or row.texts("context") or row.texts("reference") or (row.output,)
    return _plain(texts)


def _others_of(row: Row) -> tuple[str, str, str]:
    return _plain(row.texts("context")), _plain(row.texts("reference")), _plain([row.output])


def _plain(texts: Sequence[str]) -> str:
    return "".join("".join(texts).casefold().split())
