"""The state of a golden set: its counts, its repeats and disagreements, and what it still needs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

from calibrate.display import count
from calibrate.goldens.labels import MODEL, Label
from calibrate.goldens.row import Row, criteria_of
from calibrate.goldens.voting import votes_on

#: Labels of each kind to aim for.
GOAL = 15
#: With fewer labels in all, or of either kind, a fit says too little to be worth offering.
ENOUGH, ENOUGH_OF_EACH = 20, 5


@dataclass(frozen=True)
class Tally:
    passing: int
    failing: int
    unlabelled: int

    @classmethod
    def of(cls, rows: Sequence[Row], criterion: str | None = None) -> "Tally":
        labels = Counter(row.label_for(criterion) if criterion else row.label for row in rows)
        return cls(labels["pass"], labels["fail"], labels[None])

    @property
    def wanted(self) -> dict[Label, int]:
        return {"pass": max(GOAL - self.passing, 0), "fail": max(GOAL - self.failing, 0)}

    @property
    def can_fit(self) -> bool:
        return self.passing + self.failing >= ENOUGH and min(self.passing, self.failing) >= ENOUGH_OF_EACH

    def advice(self) -> str:
        """How many more labels of which kind to get."""
        lacking = [f"{amount} more {label}" for label, amount in self.wanted.items() if amount]
        if not lacking:
            return "Enough labels for a fit."
        start = "Enough for a first fit. " if self.can_fit else ""
        return f"{start}Get {' and '.join(lacking)} to have {GOAL} of each."

    def __str__(self) -> str:
        rows = count(self.passing + self.failing + self.unlabelled, "row")
        return f"{rows}: {self.passing:,} pass, {self.failing:,} fail, {self.unlabelled:,} unlabelled"

    def to_dict(self) -> dict[str, int]:
        return {"pass": self.passing, "fail": self.failing, "unlabelled": self.unlabelled}


@dataclass(frozen=True)
class Agreement:
    """Two labellers, on the rows that both voted on."""

    labellers: tuple[str, str]
    rows: int
    agreed: float
    #: Cohen's kappa; ``None`` when both gave one and the same label throughout.
    kappa: float | None


@dataclass(frozen=True)
class Overview:
    tally: Tally
    model_labelled: int
    prioritised: int
    inputs: int
    tags: dict[str, Tally]
    #: Groups of ids with the same texts: those that agree, and those labelled both ways.
    duplicates: list[list[str]]
    conflicts: list[list[str]]
    ties: list[str]
    agreement: list[Agreement]
    criteria: dict[str, Tally]
    criteria_agreement: dict[str, list[Agreement]]
    #: Failing rows that fail no criterion, in a set that has criteria.
    no_reason: list[str]

    def to_dict(self) -> dict[str, Any]:
        counts = self.tally.to_dict()
        return {
            "rows": sum(counts.values()),
            **counts,
            "model_labelled": self.model_labelled,
            "prioritised": self.prioritised,
            "inputs": self.inputs,
            "tags": {tag: tally.to_dict() for tag, tally in self.tags.items()},
            "duplicates": self.duplicates,
            "conflicts": self.conflicts,
            "ties": self.ties,
            "agreement": [asdict(pair) for pair in self.agreement],
            "criteria": {
                name: tally.to_dict()
                | {"agreement": [asdict(pair) for pair in self.criteria_agreement[name]]}
                for name, tally in self.criteria.items()
            },
            "no_reason": self.no_reason,
            "wanted": self.tally.wanted,
        }


def overview(rows: Sequence[Row], by_case: Callable[[list[Row]], list[list[Row]]]) -> Overview:
    """``by_case`` parts rows with the same texts, where their own fields make them different cases."""
    by_tag, by_text = defaultdict(list), defaultdict(list)
    for row in rows:
        by_text[row.content_key()].append(row)
        for tag in row.tags:
            by_tag[tag].append(row)
    repeats: dict[bool, list[list[str]]] = {True: [], False: []}
    for group in (case for same in by_text.values() if len(same) > 1 for case in by_case(same)):
        if len(group) > 1:
            repeats[{"pass", "fail"} <= {row.label for row in group}].append([row.id for row in group])
    criteria = criteria_of(rows)
    failing = [row for row in rows if row.label == "fail"] if criteria else []
    return Overview(
        tally=Tally.of(rows),
        model_labelled=sum(bool(row.label) and row.labelled_by == MODEL for row in rows),
        prioritised=sum(bool(row.label) and row.prioritised for row in rows),
        inputs=len({row.input_key() for row in rows if row.input}),
        tags={
            tag: Tally.of(tagged) for tag, tagged in sorted(by_tag.items(), key=lambda t: (-len(t[1]), t[0]))
        },
        duplicates=repeats[False],
        conflicts=repeats[True],
        ties=[row.id for row in rows if row.undecided],
        agreement=agreement(row.votes for row in rows),
        criteria={name: Tally.of(rows, name) for name in criteria},
        criteria_agreement={name: agreement(votes_on(row, name) for row in rows) for name in criteria},
        no_reason=[row.id for row in failing if "fail" not in row.labels.values()],
    )


def agreement(rows: Iterable[Mapping[str, Label]]) -> list[Agreement]:
    """Every pair of labellers that share a row, those with the most rows first."""
    pairs: defaultdict[tuple[str, str], Counter[tuple[Label, Label]]] = defaultdict(Counter)
    for given in rows:
        for first, second in combinations(sorted(given), 2):
            pairs[first, second][given[first], given[second]] += 1
    found = []
    for labellers, votes in pairs.items():
        total = votes.total()
        agreed = (votes["pass", "pass"] + votes["fail", "fail"]) / total
        a, b = (sum(n for pair, n in votes.items() if pair[side] == "pass") / total for side in (0, 1))
        chance = a * b + (1 - a) * (1 - b)
        found.append(
            Agreement(labellers, total, agreed, (agreed - chance) / (1 - chance) if chance < 1 else None)
        )
    return sorted(found, key=lambda pair: (-pair.rows, pair.labellers))
