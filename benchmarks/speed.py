"""calibrate's speed beside the usual way of doing the same work, in turn and in one run.

python benchmarks/speed.py DATA_FOLDER [--part short|long|thorough|bulk]
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from protocol import Scored, print_table, read_rows

REPEATS = 3
#: The commit that long answers are measured against.
RELEASE = "623ff22"
#: How many rows are escalated depends on the golden set, so several are fitted.
GOLDEN_SETS = 3

FIRST_ASSERTION = """
import calibrate, sys
calibrate.load_tolerances(sys.argv[1]).assert_passes("It is in Lisbon.", reference="It is in Lisbon, yes.")
"""
USUAL_ASSERTION = """
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", local_files_only=True)
first, second = model.encode(["It is in Lisbon.", "It is in Lisbon, yes."])
assert model.similarity(first, second) > 0.5
"""
USUAL_FIT = """
import json, sys
import matplotlib.pyplot as plt
from sentence_transformers import SentenceTransformer
from sklearn.metrics import roc_curve
rows = [json.loads(line) for line in open(sys.argv[1])]
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", local_files_only=True)
outputs = model.encode([row["output"] for row in rows])
scores = model.similarity_pairwise(outputs, model.encode([row["reference"][0] for row in rows]))
bad, good, cuts = roc_curve([row["label"] == "pass" for row in rows], scores)
print(cuts[(good - bad).argmax()])
plt.plot(bad, good)
plt.savefig("roc.png")
"""
PLUGIN_COST = """
import sys, time, pytest
start = time.perf_counter()
import calibrate.pytest_plugin
sys.stderr.write(str(time.perf_counter() - start))
"""
# A child inherits its parent's peak memory, so a small process starts each one and reports on it.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""

#: Seconds, and peak megabytes where a whole process was measured.
Cost = tuple[float, float | None]


def process(*arguments: object, **variables: str) -> Callable[[], Cost]:
    def run() -> Cost:
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run(
                [sys.executable, "-c", LAUNCHER, *map(str, arguments)],
                cwd=folder,
                env=os.environ | {"CALIBRATE_CACHE_DIR": folder} | variables,
                capture_output=True,
                text=True,
                check=True,
            )
        seconds, peak = map(float, done.stdout.split())
        return seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)

    return run


def call(work: Callable[[], object], *, empty_cache: bool = True) -> Callable[[], Cost]:
    from calibrate.models import cache

    def run() -> Cost:
        if empty_cache:
            cache.clear()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start, None

    return run


def compare(work: str, ours: Callable[[], Cost], usual: Callable[[], Cost] | None = None) -> list[str]:
    """The median of alternating runs, after one that warms the disk."""
    runs = [[side() for side in (ours, usual) if side] for _ in range(REPEATS + 1)][1:]
    seconds = [median(cost[0] for cost in side) for side in zip(*runs, strict=True)]
    cells = [
        f"{s:.3g} s" + (f", {peak:.0f} MB" if peak else "")
        for s, (_, peak) in zip(seconds, runs[0], strict=True)
    ]
    row = [work, *cells, f"{seconds[1] / seconds[0]:.1f}×"] if usual else [work, *cells, "", ""]
    print(row, file=sys.stderr)
    return row


def every_nth(source: Path, rows: int, scratch: Path) -> Path:
    """A file of this many rows, spread over the set."""
    lines = source.read_bytes().splitlines(keepends=True)
    path = scratch / f"{source.stem}-{rows}.jsonl"
    path.write_bytes(b"".join(lines[:: len(lines) // rows][:rows]))
    return path


def released(scratch: Path) -> str:
    """A folder with the release's package, for PYTHONPATH."""
    archive = scratch / "release.zip"
    command = ["git", "archive", "--output", str(archive), RELEASE, "calibrate"]
    subprocess.run(command, cwd=Path(__file__).parents[1], check=True)
    shutil.unpack_archive(archive, scratch / "release")
    # As an installed package is, so that neither side is timed on compiling its source.
    for package in (scratch / "release/calibrate", Path(__file__).parents[1] / "calibrate"):
        compileall.compile_dir(package, quiet=1)
    return str(scratch / "release")


def long_answers(data: Path, scratch: Path) -> list[list[str]]:
    """Each version checks with the rule that it fitted itself."""
    thirty, many = (every_nth(data / "ragtruth_qa.jsonl", rows, scratch) for rows in (30, 500))
    fit, check = (
        ("-m", "calibrate", "fit", thirty, "--out"),
        ("-m", "calibrate", "check", "--min-pass-rate=0"),
    )
    ours, theirs, release = scratch / "ours", scratch / "theirs", released(scratch)
    return [
        compare("`fit` on 30 RAG answers", process(*fit, ours), process(*fit, theirs, PYTHONPATH=release)),
        compare(
            "`check` on 500 RAG answers",
            process(*check, ours, many),
            process(*check, theirs, many, PYTHONPATH=release),
        ),
    ]


def thorough_checks(data: Path, scratch: Path) -> list[list[str]]:
    """For each golden set of 25 rows, one `check` of 100 rows of other inputs. The last line is their sum."""
    rows, release, lines = read_rows(data, "ragtruth_qa"), released(scratch), []
    sides: list[tuple[list[str], dict[str, str]]] = [
        (["--thorough", "--escalate", "entailed"], {}),
        (["--thorough"], {"PYTHONPATH": release}),
    ]
    goldens, new, totals = scratch / "goldens.jsonl", scratch / "new.jsonl", np.zeros(len(sides))
    for number, (drawn, unseen) in enumerate(Scored.load("ragtruth_qa").draws(25, GOLDEN_SETS), 1):
        for path, positions in ((goldens, np.flatnonzero(drawn)), (new, np.flatnonzero(unseen)[:100])):
            path.write_text("".join(json.dumps(rows[at].to_dict()) + "\n" for at in positions))
        seconds = []
        for side, (flags, variables) in enumerate(sides):
            out = scratch / f"thorough-{number}-{side}"
            process("-m", "calibrate", "fit", goldens, "--no-probes", "--out", out, *flags, **variables)()
            seconds.append(
                process("-m", "calibrate", "check", "--min-pass-rate=0", out, new, **variables)()[0]
            )
        totals += seconds
        lines.append(_times(f"`check` that escalates to entailment, golden set {number}", *seconds))
    return [*lines, _times("Those together", *totals)]


def _times(work: str, ours: float, theirs: float) -> list[str]:
    return [work, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.1f}×"]


def cold_starts(data: Path, scratch: Path) -> list[list[str]]:
    import calibrate

    rows = calibrate.read_goldens(data / "evouna_nq.jsonl")
    calibrate.fit(rows, metrics=["embedding"], probes=False).tolerances.save(scratch / "embedding.toml")
    blend = calibrate.fit(rows, probes=False).tolerances
    blend.save(scratch / "blend.toml")
    thirty = every_nth(data / "evouna_nq.jsonl", 30, scratch)
    usual = process("-c", USUAL_ASSERTION)

    def plugin() -> Cost:
        return float(subprocess.run([sys.executable, "-c", PLUGIN_COST], capture_output=True).stderr), None

    return [
        compare(
            "First `embedding` assertion", process("-c", FIRST_ASSERTION, scratch / "embedding.toml"), usual
        ),
        compare(
            f"The same with the default blend ({', '.join(blend.rule.metrics)})",
            process("-c", FIRST_ASSERTION, scratch / "blend.toml"),
            usual,
        ),
        compare(
            "`calibrate fit` on 30 rows",
            process("-m", "calibrate", "fit", thirty),
            process("-c", USUAL_FIT, thirty),
        ),
        compare("`calibrate --help`", process("-m", "calibrate", "--help")),
        compare("Loading the pytest plugin", plugin),
    ]


def bulk(data: Path, scratch: Path) -> list[list[str]]:
    from sentence_transformers import SentenceTransformer
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics import roc_auc_score, roc_curve

    import calibrate
    from calibrate.optimizer.objective import Objective
    from calibrate.scorers import Metric
    from calibrate.stats.sweep import Sweep
    from calibrate.stats.thresholds import one_bound

    sets = [
        calibrate.read_goldens(data / f"{name}.jsonl")
        for name in ("nq301", "evouna_nq", "q2_dialogue", "begin_wow")
    ]
    mixed = [row for rows in zip(*sets, strict=True) for row in rows]
    pairs = [
        calibrate.Row(
            row.output,
            input=row.input,
            reference=(row.texts("reference") or row.texts("context"))[0],
            label=row.label,
        )
        for row in mixed
    ]
    # The rows repeat to reach 10,000, each copy with new texts so that no cache can help.
    many = [
        replace(
            row,
            output=f"{row.output} {copy}",
            reference=f"{row.reference} {copy}",
            input=f"{row.input} {copy}",
        )
        for copy in "abc"
        for row in pairs
    ][:10_000]
    model, thousand = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2"), pairs[:1000]
    rng = np.random.default_rng(0)
    labels = rng.random(10**6) < 0.5
    scores = rng.normal(size=10**6) + labels

    def usual_embedding() -> object:
        outputs, references = [row.output for row in thousand], [row.reference for row in thousand]
        return model.similarity_pairwise(model.encode(outputs), model.encode(references))

    def usual_tfidf() -> object:
        vectors = (
            TfidfVectorizer(token_pattern=r"\w+").fit_transform([row.output, row.reference]) for row in many
        )
        return [pair[0].multiply(pair[1]).sum() for pair in vectors]

    def sweep() -> object:
        swept = Sweep.of(scores, labels)
        return swept.auc(), one_bound(
            swept, "min", partial(Objective().loss, passing=swept.passing, failing=swept.failing)
        )

    embedding, tfidf = Metric.build("embedding"), Metric.build("tfidf")
    return [
        compare("Embedding 1,000 pairs", call(lambda: embedding.score(thousand)), call(usual_embedding)),
        compare("`tfidf` on 10,000 pairs", call(lambda: tfidf.score(many)), call(usual_tfidf)),
        compare(
            "Threshold and AUC, 1,000,000 scores",
            call(sweep),
            call(lambda: (roc_curve(labels, scores), roc_auc_score(labels, scores))),
        ),
        compare(
            "`calibrate.fit` on 25 rows scored before",
            call(lambda: calibrate.fit(sets[1][::40]), empty_cache=False),
        ),
        compare(
            "A fit on 1,000 rows, beside one on 10,000",
            call(lambda: calibrate.fit(many[:1000])),
            call(lambda: calibrate.fit(many)),
        ),
    ]


PARTS = {"short": cold_starts, "long": long_answers, "thorough": thorough_checks, "bulk": bulk}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS, help="by default, all")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CALIBRATE_CACHE_DIR"] = scratch
        rows = [row for part in args.part or PARTS for row in PARTS[part](args.data.resolve(), Path(scratch))]
    print_table(["Work", "calibrate", "Baseline", "Ratio"], rows)


if __name__ == "__main__":
    main()
