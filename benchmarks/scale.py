"""Time and peak memory of ``calibrate check`` and ``score`` on a large log of outputs.

    python benchmarks/scale.py [--rows 1000000] [--jobs 2]

The log repeats the starter support set with a different order number in every row, so no text is seen twice.
Memory is the resident size of the command and all its workers, sampled ten times a second.
"""

import argparse
import csv
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

import calibrate

GOLDENS = Path(__file__).parent.parent / "goldens" / "support.jsonl"
LEXICAL = ["tfidf", "word_recall", "char_recall", "numbers"]
LIMIT_MB = 500


def logged(amount: int) -> Iterator[dict[str, str]]:
    for index, row in zip(range(amount), cycle(calibrate.read_goldens(GOLDENS))):
        order = f"Order {index}:"
        texts = {"output": row.output, "reference": row.texts("reference")[0]}
        yield {"id": f"log-{index}"} | {name: f"{order} {text}" for name, text in texts.items()}


def write_logs(folder: Path, amount: int) -> None:
    with (folder / "log.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in logged(amount))
    with (folder / "log.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "output", "reference"])
        writer.writeheader()
        writer.writerows(logged(amount))


def measure(folder: Path, command: str, rows: int) -> tuple[float, float, str]:
    """Seconds, peak megabytes, and a hash of what the command printed."""
    started, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        arguments = [sys.executable, "-m", "calibrate", *command.split(), "--json"]
        process = psutil.Popen(arguments, cwd=folder, stdout=out, stderr=errors, stdin=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        seconds = time.perf_counter() - started
        out.seek(0)
        if sum(1 for _ in out) != rows:
            errors.seek(0)
            sys.exit(f"`{command}` did not print a line for each row:\n{errors.read().decode()}")
        out.seek(0)
        return seconds, peak / 1e6, hashlib.file_digest(out, "sha256").hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    commands = [
        "check tolerances.toml log.jsonl",
        f"check tolerances.toml log.csv --jobs {options.jobs} --junit junit.xml",
        "score log.csv --metric tfidf",
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tolerances = calibrate.fit(calibrate.read_goldens(GOLDENS), metrics=LEXICAL).tolerances
        tolerances.save(folder / "tolerances.toml")
        write_logs(folder, options.rows)
        size = (folder / "log.jsonl").stat().st_size / 1e6
        print(f"{options.rows:,} rows, {size:.0f} MB as JSON Lines. Rule: {tolerances.rule}\n")
        print("| Command, with `--json` | Seconds | Rows a second | Peak MB |\n|---|--:|--:|--:|")
        results = []
        for command in commands:
            results.append(measure(folder, command, options.rows))
            seconds, peak, _ = results[-1]
            print(f"| `{command}` | {seconds:.0f} | {options.rows / seconds:,.0f} | {peak:.0f} |", flush=True)
    if results[0][2] != results[1][2]:
        sys.exit("The two checks printed different lines.")
    if max(peak for _, peak, _ in results) >= LIMIT_MB:
        sys.exit(f"A command needed more than {LIMIT_MB} MB.")


if __name__ == "__main__":
    main()
