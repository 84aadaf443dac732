"""Two people work on one set from screens that may be out of date, and nothing acknowledged is lost.

The test keeps its own ledger of what was acknowledged. An entry leaves it only when its author takes it
back, or when someone replaces it who had it on their screen.
"""

import json
import random
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import pytest

from calibrate.errors import InputError
from calibrate.goldens import Row, store
from calibrate.goldens.store import GoldenFile
from calibrate.importers.merge import merge
from calibrate.labelling.order import Order
from calibrate.labelling.session import Session
from tests.support.labelling import unsigned

MODES = {
    "nameless": ({}, {}),
    "voters": ({"voter": "ana"}, {"voter": "ben"}),
    "mixed": ({"voter": "ana"}, {}),
    "review": ({"review": True}, {"review": True}),
    "review and voter": ({"review": True, "queue": Order(scarce_first=True)}, {"voter": "ben"}),
}
SOURCE = [
    {"id": "a", "output": "a"},
    {"id": "b", "output": "b", "label": "pass", "labelled_by": "model", "note": "by a model"},
]
SEEDS, STEPS = 20, 40


@dataclass(eq=False)
class Entry:
    kind: str
    output: str
    value: str
    author: object
    taken_back: bool = False


@dataclass(eq=False)
class Person:
    session: Session
    row: Row | None = None
    seen: object = None
    shown: list = field(default_factory=list)
    #: For each step: the entries that it made, and those that it replaced.
    steps: list = field(default_factory=list)

    def saw(self, entry):
        """A label that its author changed, and changed back, is the one that was on the screen."""
        return any(
            (shown.output, shown.value, shown.author) == (entry.output, entry.value, entry.author)
            for shown in self.shown
        )


class Team:
    def __init__(self, path, mode, seed):
        path.write_text("".join(json.dumps(record) + "\n" for record in SOURCE))
        self.file, self.chance, self.numbers = GoldenFile(path), random.Random(seed), count()
        self.people = [Person(Session(GoldenFile(path), **options)) for options in mode]
        self.ledger, self.story, self.done = [], [], Counter()

    def step(self):
        person = self.chance.choice(self.people)
        actions = [self.look, self.label, self.reason, self.note, self.edit, self.add, self.delete]
        actions += [self.undo, self.import_again]
        (action,) = self.chance.choices(actions, [5, 6, 2, 3, 1, 0.5, 0.5, 4, 1])
        if not person.row:
            action = self.look
        self.story.append(f"{self.people.index(person)} {action.__name__} {person.row and person.row.output}")
        with suppress(InputError):
            action(person)
            self.done[action.__name__] += 1
        self.story.append(self.file.path.read_text())

    def look(self, person, row=None):
        rows = self.file.rows()
        if not rows:
            return
        person.row = row = row or self.chance.choice(rows)
        person.seen, is_open = person.session.see(row), person.session.labeller.shows_opinions(row)
        person.shown = [
            entry
            for entry in self.ledger
            if entry.output == row.output and (is_open or entry.kind == "row" or entry.author is person)
        ]

    def record(self, person, row, made, replaces):
        replaced = [entry for entry in self.ledger if replaces(entry)]
        made = [Entry(kind, row.output, value, person) for kind, value in made]
        self.ledger = [entry for entry in self.ledger if entry not in replaced] + made
        person.steps.append((made, replaced))
        self.look(person, row)

    def overruled(self, person, entry):
        """One's own label, or a nameless one that a nameless labeller saw."""
        if entry.output != person.row.output or entry.kind not in ("label", "reason"):
            return False
        is_nameless = not (person.session.labeller.voter or entry.author.session.labeller.voter)
        return entry.author is person or (is_nameless and person.saw(entry))

    def repeats(self, person, label):
        """Whether this person's label on the row is this one already."""
        own = [(e.output, e.value) for e in self.ledger if e.author is person]
        own += [(row.output, row.votes.get(person.session.labeller.voter)) for row in self.file.rows()]
        return (person.row.output, label) in own

    def give(self, person, label, write, *reasons):
        repeats = self.repeats(person, label)
        made = [*reasons] if repeats else [("label", label), *reasons]
        self.record(person, write(), made, lambda entry: not repeats and self.overruled(person, entry))

    def label(self, person):
        label = self.chance.choice(["pass", "fail"])
        self.story[-1] += f" {label}"
        self.give(person, label, lambda: person.session.label(person.seen, label))

    def reason(self, person):
        name = f"reason{next(self.numbers)}."
        self.give(person, "fail", lambda: person.session.reason(person.seen, name), ("reason", name))

    def note(self, person):
        text, adds = f"note{next(self.numbers)}.", self.chance.random() < 0.5
        row = person.session.note(person.seen, f"{person.seen.note}\n{text}" if adds else text)
        replaced = [] if adds else unsigned(person.seen.note)
        self.record(person, row, [("note", text)], lambda entry: entry.value in replaced)

    def edit(self, person):
        old = person.row
        row = person.session.edit(person.seen, {"output": f"edit{next(self.numbers)}"})
        in_place = row.id == old.id
        # A note stays with the row, whatever its texts.
        self.record(person, row, [("row", "")], lambda e: in_place and e.kind != "note" and person.saw(e))

    def add(self, person):
        row = person.session.add({"output": f"new{next(self.numbers)}"})
        self.record(person, row, [("row", "")], lambda _: False)

    def delete(self, person):
        person.session.delete(person.seen)
        lines = unsigned(person.seen.note)
        self.record(person, person.row, [], lambda entry: person.saw(entry) or entry.value in lines)
        person.row = None

    def undo(self, person):
        if not person.steps:
            return
        made, replaced = person.steps.pop()
        for entry in made:
            entry.taken_back = True
        self.ledger = [entry for entry in self.ledger if entry not in made]
        person.session.undo()
        newer = {(e.output, e.author) for e in self.ledger if e.kind == "label"}
        superseded = [e for e in replaced if e.kind in ("label", "reason") and (e.output, e.author) in newer]
        self.ledger += [entry for entry in replaced if not entry.taken_back and entry not in superseded]
        person.row = None

    def import_again(self, person):
        voter = person.session.labeller.voter
        outputs = {row.output for row in self.file.rows()}
        records = [{"output": "a", "label": "pass", "note": "from the file"}, SOURCE[1]]
        with self.file.edit() as draft:
            rows = [Row.from_dict(record) for record in records if record["output"] in outputs]
            merge(draft, rows, origin="old.csv", voter=voter, keep_repeats=True)

    def lost(self):
        text = self.file.path.read_text()
        records = {record["output"]: record for record in map(json.loads, text.splitlines())}
        lost = [e for e in self.ledger if e.kind in ("note", "reason") and e.value not in text]
        lost += [e for e in self.ledger if e.kind == "row" and e.output not in records]
        given = {(e.output, e.value, e.author) for e in self.ledger if e.kind == "label"}
        labels = Counter((output, label) for output, label, _ in given)
        return lost + [
            key for key, times in labels.items() if holders(records.get(key[0], {}), key[1]) < times
        ]


def holders(record, label):
    """How many people a line of the file shows to have given this label."""
    names = {name for name, vote in record.get("votes", {}).items() if vote == label and name != "model"}
    if record.get("label") == label and record.get("labelled_by") != "model":
        if "calibrate_decided_by" in record:
            names.add(record["calibrate_decided_by"])
        return max(len(names), 1)
    return len(names)


@pytest.mark.parametrize("mode", MODES)
def test_nothing_acknowledged_is_lost(tmp_path, monkeypatch, mode):
    # Durability has its own tests, and waiting for the disk would take most of the time here.
    monkeypatch.setattr(store, "write_atomic", lambda path, content, **_: path.write_bytes(content))
    done = Counter()
    for seed in range(SEEDS):
        team = Team(tmp_path / "set.jsonl", MODES[mode], seed)
        for _ in range(STEPS):
            team.step()
            assert not team.lost(), f"seed {seed}:\n" + "\n".join(team.story)
        done += team.done
    assert len(done) == 9 and done["label"] > SEEDS * 5
