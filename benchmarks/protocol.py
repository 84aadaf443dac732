"""The few-label protocol: draw some labelled rows, fit, and judge the rows of every other input."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import calibrate
from calibrate.fitting.training.learning import learners_of
from calibrate.fitting.training.samples import column_of
from calibrate.goldens import Row
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.priors import Weights, with_starts
from calibrate.optimizer.sample import Sample
from calibrate.optimizer.search import fit_rule
from calibrate.scorers import Metric, Score
from calibrate.stats.rule import Kind, Rule

FOLDER = Path(__file__).parent / "scores"
SHORT_SETS = ("nq301", "evouna_nq", "q2_dialogue", "begin_wow")
LONG_SETS = (
    "ragtruth_qa", "ragtruth_data2txt", "summedits", "mtrag", "roscoe_gsm8k", "wmt23_en_de", "mrbench_tone",
)  # fmt: skip
OTHER_SETS = ("truthfulqa_multi_es", "sentiment_amazon")
THOROUGH_SETS = (*SHORT_SETS, "ragtruth_qa", "summedits", "mtrag")
#: Sets of one family share a task, and some share questions or labellers.
FAMILIES = {
    **dict.fromkeys(("nq301", "evouna_nq", "truthfulqa_multi_es"), "short answers"),
    **dict.fromkeys(("q2_dialogue", "begin_wow"), "dialogue"),
    **dict.fromkeys(("ragtruth_qa", "ragtruth_data2txt"), "RAGTruth"),
    **dict.fromkeys(("mrbench_tone", "sentiment_amazon"), "tone"),
    **{name: name for name in ("summedits", "mtrag", "roscoe_gsm8k", "wmt23_en_de")},
}
SEED = 2027


def read_rows(data: Path, name: str) -> list[Row]:
    """Only the texts and the label: a set's tags, ratings and scores could give the label away."""
    return [
        Row(row.output, input=row.input, reference=row.reference, context=row.context, label=row.label)
        for row in calibrate.read_goldens(data / f"{name}.jsonl")
    ]


@dataclass(frozen=True)
class Scored:
    """A set, scored once with the panel that a fit would choose."""

    name: str
    sample: Sample

    @classmethod
    def load(
        cls, name: str, data: Path | None = None, *, thorough: bool = False, by_name: bool = False
    ) -> "Scored":
        """From its committed matrix. Wording is learnt only if ``data``, the folder of texts, is given.

        ``by_name`` adds the metrics that a fit has only when it is asked for them.
        """
        wanted = {"default": True, "thorough": thorough, "by name": by_name}
        with (FOLDER / f"{name}.csv").open() as file:
            lines = list(csv.reader(file))
        columns, kept, table = [], [], np.array(lines[5:], dtype=float)
        described = zip(*(line[2:] for line in lines[:5]), strict=True)
        for index, (metric, scorer, against, cost, panel) in enumerate(described):
            if wanted[panel]:
                built = Metric.build(metric, {"scorer": scorer} | ({"against": against} if against else {}))
                columns.append(replace(column_of(built), cost=float(cost)))
                kept.append(2 + index)
        sample = Sample.of(with_starts(columns), table[:, kept], table[:, 1] == 1, table[:, 0].astype(int))
        if data:
            sample = replace(sample, learners=learners_of([Metric.build("wording")], read_rows(data, name)))
        return cls(name, sample)

    def starting_from(self, weights: Weights) -> "Scored":
        """The set with other starting weights than the product's."""
        columns = with_starts(self.sample.columns, weights)
        return replace(self, sample=replace(self.sample, columns=columns))

    def draws(self, labels: int, count: int, seed: int = SEED) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Masks of the rows to fit on, with three of each label at least, and of those to judge."""
        rng, groups = np.random.default_rng(seed), self.sample.groups
        while count:
            drawn = rng.permutation(len(groups)) < labels
            unseen = ~np.isin(groups, groups[drawn])
            if (
                3 <= self.sample.labels[drawn].sum() <= labels - 3
                and len(set(self.sample.labels[unseen])) > 1
            ):
                count -= 1
                yield drawn, unseen

    def fit(self, drawn: np.ndarray, kind: Kind = "blend") -> tuple[Rule | None, np.ndarray]:
        """The rule that a fit on these rows writes, and its verdict on every row."""
        sample, _ = self.sample.learn(drawn)
        rule = fit_rule(sample.take(drawn), kind, Objective())
        return rule, sample.accepted(rule.clauses if rule else ())

    def accuracy(self, drawn: np.ndarray, unseen: np.ndarray, kind: Kind = "blend") -> float:
        """A fit that declines to give a rule is counted as chance."""
        return balanced_accuracy(self.fit(drawn, kind)[1][unseen], self.sample.labels[unseen])


def remember_scores() -> None:
    """Score each text once. A score depends only on its row and its scorer, so no result changes."""
    score, known = Metric.score, dict[str, dict[object, Score]]()

    def remembered(metric: Metric, rows: Sequence[Row]) -> list[Score]:
        scores = known.setdefault(json.dumps(metric.signature(), sort_keys=True, default=str), {})
        keys = [(row.output, row.input, row.reference, row.context) for row in rows]
        new = {key: row for key, row in zip(keys, rows, strict=True) if key not in scores}
        scores.update(zip(new, score(metric, list(new.values())), strict=True))
        return [scores[key] for key in keys]

    Metric.score = remembered  # type: ignore[method-assign, assignment]


def balanced_accuracy(passed: np.ndarray, labels: np.ndarray) -> float:
    return float(passed[labels].mean() + (~passed[~labels]).mean()) / 2


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """In Markdown, ready for the docs."""
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)
