"""Balanced accuracy on unseen rows after a fit on a few labels, beside the baselines.

python benchmarks/accuracy.py [DATA_FOLDER]

The scores are the committed matrices. Without the folder of texts, no wording is learnt.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from protocol import (
    FAMILIES,
    LONG_SETS,
    OTHER_SETS,
    SHORT_SETS,
    THOROUGH_SETS,
    Scored,
    balanced_accuracy,
    print_table,
    read_rows,
)
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer, roc_curve
from sklearn.model_selection import TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from starting_weights import without_its_family

import calibrate

Method = Callable[[Scored, np.ndarray, np.ndarray], float]
SIZES = (10, 25, 50, 100)
GROUPS = {"short": SHORT_SETS, "long": LONG_SETS}
#: The matrices are rounded, which may turn a verdict that lies on the threshold.
CONFIRMED_ROWS, MIN_AGREEMENT = 100, 0.97


def recipe(data: Scored, drawn: np.ndarray, unseen: np.ndarray) -> float:
    """One embedding score, cut at least overlap, with none of the product's optimizer."""
    if "embedding" not in data.sample.scores:
        return np.nan
    scores, labels = data.sample.scores["embedding"], data.sample.labels
    bad, good, cuts = roc_curve(labels[drawn], scores[drawn], drop_intermediate=False)
    best = 1 + int(np.argmax((good - bad)[1:-1]))
    return balanced_accuracy(scores[unseen] >= (cuts[best] + cuts[best + 1]) / 2, labels[unseen])


def tuned_classifier(data: Scored, drawn: np.ndarray, unseen: np.ndarray) -> float:
    values, labels = data.sample.values, data.sample.labels
    # Its default measure, without the input checks that would take most of this benchmark's time.
    measure = make_scorer(lambda truth, passed: balanced_accuracy(passed, truth))
    model = TunedThresholdClassifierCV(
        make_pipeline(StandardScaler(), LogisticRegression()), scoring=measure, cv=3
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit(values[drawn], labels[drawn])
    return balanced_accuracy(model.predict(values[unseen]), labels[unseen])


def confirm_same_as_product(data: Scored, folder: Path, thorough: bool) -> None:
    """The shortcut of stored scores must give the verdicts of ``calibrate.fit`` and ``check_many``."""
    rows, (drawn, unseen) = read_rows(folder, data.name), next(data.draws(25, 1))
    judged = np.flatnonzero(unseen)[:CONFIRMED_ROWS]
    result = calibrate.fit([rows[i] for i in np.flatnonzero(drawn)], thorough=thorough, probes=False)
    passed = [bool(verdict) for verdict in result.tolerances.check_many(rows[i] for i in judged)]
    if np.mean(passed == data.fit(drawn)[1][judged]) < MIN_AGREEMENT:
        raise SystemExit(f"The product's fit on {data.name} differs. Run matrices.py again.")


def plot_curves(curves: dict[str, dict[str, list[float]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.6), layout="constrained")
    axes = figure.subplots(ncols=len(curves), sharey=True)
    for ax, (group, curve) in zip(axes, curves.items(), strict=True):
        looks = zip(("#0072B2", "#009E73", "#D55E00"), "o^s", strict=True)
        for (name, values), (colour, marker) in zip(curve.items(), looks, strict=True):
            ax.plot(SIZES, values, color=colour, marker=marker, label=name)
        ax.set(xscale="log", xlabel="Labels", title=f"{group.capitalize()} outputs")
        ax.set_xticks(SIZES, [str(size) for size in SIZES])
        ax.minorticks_off()
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(axis="y", alpha=0.3)
    axes[0].set_ylabel("Balanced accuracy on unseen rows, %")
    axes[0].legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--draws", type=int, default=200, help="the slow scikit-learn baseline gets a fifth")
    parser.add_argument("--skip-thorough", action="store_true", help="leave out the entailment model")
    parser.add_argument("--plot", type=Path, help="write the curves over the number of labels here")
    args = parser.parse_args()

    shipped = {name: Scored.load(name, args.data) for name in FAMILIES}
    names = () if args.skip_thorough else THOROUGH_SETS
    thorough = {name: Scored.load(name, args.data, thorough=True) for name in names}
    if args.data:
        for data in shipped.values():
            confirm_same_as_product(data, args.data, thorough=False)
        for data in list(thorough.values())[:1]:
            confirm_same_as_product(data, args.data, thorough=True)
    default = {name: without_its_family(data) for name, data in shipped.items()}
    methods: dict[str, tuple[Method, dict[str, Scored]]] = {
        "Embedding": (recipe, {name: Scored.load(name, by_name=True) for name in FAMILIES}),
        "scikit-learn": (tuned_classifier, default),
        "`--rule best`": (partial(Scored.accuracy, kind="best"), default),
        "Default": (Scored.accuracy, default),
        "`--thorough`": (
            Scored.accuracy,
            {name: without_its_family(each) for name, each in thorough.items()},
        ),
        "Shipped weights": (Scored.accuracy, shipped),
        "Shipped, `--thorough`": (Scored.accuracy, thorough),
    }

    @cache
    def figure(method: str, name: str, labels: int) -> float:
        run, sets = methods[method]
        if name not in sets:
            return np.nan
        draws = sets[name].draws(labels, args.draws // 5 if run is tuned_classifier else args.draws)
        return 100 * float(np.mean([run(sets[name], *draw) for draw in draws]))

    columns = [(method, 25) for method in methods] + [("Default", 100), ("Shipped weights", 100)]

    def line(title: str, names: tuple[str, ...]) -> list[str]:
        means = (np.mean([figure(method, name, labels) for name in names]) for method, labels in columns)
        return [title, *("" if np.isnan(mean) else f"{mean:.1f}" for mean in means)]

    table = []
    for group, sets in (*GROUPS.items(), ("", OTHER_SETS)):
        table += [line(name, (name,)) for name in sets] + ([line(f"**{group}**", sets)] if group else [])
    print_table(["Set", *(f"{method}, {labels}" for method, labels in columns)], table)

    if args.plot:
        shown = {"Default": "Default blend", "`--rule best`": "--rule best", "Embedding": "Embedding alone"}
        curves = {
            group: {
                title: [float(np.nanmean([figure(method, name, size) for name in sets])) for size in SIZES]
                for method, title in shown.items()
            }
            for group, sets in GROUPS.items()
        }
        plot_curves(curves, args.plot)


if __name__ == "__main__":
    main()
