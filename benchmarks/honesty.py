"""Whether what a fit says about itself is true: its estimate, its interval, its status and its guarantee.

python benchmarks/honesty.py [DATA_FOLDER]

The scores are the committed matrices. Without the folder of texts, no wording is learnt.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from protocol import LONG_SETS, SEED, SHORT_SETS, Scored, print_table
from scipy.stats import norm
from starting_weights import without_its_family

from calibrate.errors import InputError
from calibrate.optimizer.fit import fit_sample
from calibrate.optimizer.guarantee import Guarantee
from calibrate.optimizer.held_out import NoRule
from calibrate.optimizer.objective import Objective
from calibrate.optimizer.sample import Sample, ScoreColumn
from calibrate.stats.rule import Kind

KINDS: tuple[Kind, ...] = ("blend", "best")
GUARANTEE_DRAWS = 2000


def estimates(data: Scored, kind: Kind, draws: int) -> np.ndarray:
    """Means of signed error, absolute error, coverage, width, usable, and usable on shuffled labels."""
    rng, real, shuffled = np.random.default_rng(SEED), [], []
    for drawn, unseen in data.draws(25, draws):
        golden = data.sample.take(drawn)
        try:
            fitted = fit_sample(replace(golden, labels=rng.permutation(golden.labels)), kind, Objective(), 0)
            shuffled.append(fitted.held_out.status == "usable")
        except NoRule:
            shuffled.append(False)
        try:
            fitted = fit_sample(golden, kind, Objective(), 0)
        except NoRule:
            continue  # it wrote no rule, and so claimed nothing
        truth, said = data.accuracy(drawn, unseen, kind), fitted.held_out
        error, (low, high) = said.balanced_accuracy - truth, said.interval
        real.append([error, abs(error), low <= truth <= high, high - low, said.status == "usable"])
    return 100 * np.append(np.mean(real, axis=0), np.mean(shuffled))


def broken_guarantees(kind: Kind, columns: int, failing: int, gap: float, draws: int) -> list[str]:
    """Normal scores, for which a rule's true false-pass rate is known exactly."""
    rng, objective = np.random.default_rng(SEED), Objective(max_false_pass=0.1, confidence=0.95)
    labels = np.arange(30 + failing) < 30
    metrics = [ScoreColumn(f"s{index}") for index in range(columns)]
    written = broken = 0
    for seed in range(draws):
        values = rng.normal(size=(len(labels), columns)) + gap * labels[:, None]
        sample = Sample.of(metrics, values, labels)
        try:
            rule = Guarantee.plan(sample, kind, objective, seed).fit(sample)
        except InputError:  # too few rows
            continue
        if rule is None:
            continue
        (clause,) = rule.clauses
        spread = float(np.hypot.reduce([abs(term.weight) for term in clause.terms]))
        low, high = clause.bounds.min, clause.bounds.max
        written += 1
        broken += (norm.sf(low / spread) if low is not None else norm.cdf((high or 0) / spread)) > 0.1
    return [
        f"{kind} of {columns}",
        str(failing),
        f"{gap:g}",
        *(f"{100 * n / draws:.1f}" for n in (written, broken)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--draws", type=int, default=60)
    parser.add_argument("--rule", choices=KINDS, action="append", help="by default, each")
    parser.add_argument("--jobs", type=int, default=-1)
    args = parser.parse_args()

    sets = [without_its_family(Scored.load(name, args.data)) for name in (*SHORT_SETS, *LONG_SETS)]
    run = Parallel(n_jobs=args.jobs)
    for kind in args.rule or KINDS:
        figures = np.array(run(delayed(estimates)(data, kind, args.draws) for data in sets))
        short, long = np.split(figures, [len(SHORT_SETS)])
        named = [(data.name, of_set) for data, of_set in zip(sets, figures, strict=True)]
        named += [("short", short.mean(axis=0)), ("long", long.mean(axis=0)), ("all", figures.mean(axis=0))]
        print_table(
            [f"`{kind}`", "Signed error", "Absolute error", "Covered", "Width", "Usable", "Usable, shuffled"],
            [[name, *(f"{value:.1f}" for value in row)] for name, row in named],
        )
    cases = [
        ("single", 1, 29, 2),
        ("single", 1, 100, 1),
        ("single", 1, 40, 0),
        ("blend", 6, 60, 1),
        ("best", 6, 60, 1),
    ]
    print_table(
        ["Rule", "Failing rows", "Gap, in standard deviations", "Rule written, %", "Guarantee broken, %"],
        run(delayed(broken_guarantees)(*case, GUARANTEE_DRAWS) for case in cases),
    )


if __name__ == "__main__":
    main()
