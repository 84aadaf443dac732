"""CPU time and peak memory of ``calibrate compare`` on two long runs, against one ``check``.

python benchmarks/compare_scale.py [--rows 100000]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from scale import GOLDENS, LEXICAL, LIMIT_MB, logged

import calibrate

MAX_RATIO = 3


def write_runs(folder: Path, amount: int) -> None:
    """Every input is different. One new run adds a footer to every output, and one rewords every output."""
    edits = {"old": "{}", "footer": "{} Thank you.", "reworded": "{}"}
    for name, edit in edits.items():
        with (folder / f"{name}.jsonl").open("w", encoding="utf-8") as file:
            for row in logged(amount):
                output = row["output"].replace(":", " says that", 1) if name == "reworded" else row["output"]
                texts = {"input": f"Where is {row['id']}?", "output": edit.format(output)}
                file.write(json.dumps(row | texts) + "\n")


def cost(folder: Path, command: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes. A cache would spare the guard of tone its model, so there is none."""
    arguments = [sys.executable, "-m", "calibrate", *command.split()]
    env, quiet = os.environ | {"CALIBRATE_CACHE_MB": "0"}, subprocess.DEVNULL
    process = subprocess.Popen(arguments, cwd=folder, env=env, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
        sys.exit(f"`{command}` gave no verdict.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    rows, missed = parser.parse_args().rows, False
    print("| Metrics | New run | `check`, s | `compare`, s | Ratio | Peak MB |\n|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_runs(folder, rows)
        for metrics in (["word_recall"], LEXICAL):
            tolerances = calibrate.fit(
                calibrate.read_goldens(GOLDENS), metrics=metrics, probes=False
            ).tolerances
            tolerances.save(folder / "tolerances.toml")
            names = ", ".join(tolerances.rule.reads)
            for run in ("footer", "reworded"):
                check, _ = cost(folder, f"check tolerances.toml {run}.jsonl")
                compare, peak = cost(folder, f"compare tolerances.toml old.jsonl {run}.jsonl")
                figures = f"{check:.1f} | {compare:.1f} | {compare / check:.2f} | {peak:.0f}"
                print(f"| {names} | {run} | {figures} |", flush=True)
                missed |= compare > MAX_RATIO * check or peak >= LIMIT_MB
    if missed:
        sys.exit(f"A comparison took over {MAX_RATIO} times one check, or {LIMIT_MB} MB.")


if __name__ == "__main__":
    main()
