"""How much sooner a suite ends with calls made at once: ``python benchmarks/calling.py``.

It times the whole ``calibrate run`` command, from start to exit, on 80 inputs whose calls sleep for a second:
one by one, as ``calibrate init`` sets the suite up, and with ``--jobs 16``. It exits with 1 if a ratio is
under its target.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

INPUTS = 80
FUNCTIONS = """
import asyncio, time

def plain(question):
    time.sleep(1)
    return reply(question)

async def awaited(question):
    await asyncio.sleep(1)
    return reply(question)

def reply(question):
    number = int(question.split()[3])
    return f"Ferry {number} sails from pier {number * 7}."
"""
#: The flags of each run, and how many times faster than one by one it must be.
RUNS = {
    "as `init` sets it up": ([], 4),
    "`--jobs 16`": (["--jobs", "16"], 10),
    "`--jobs 16`, async": (["--jobs", "16", "--function", "app:awaited"], 10),
}


def seconds(folder: str, *arguments: str) -> float:
    command, start = [sys.executable, "-m", "calibrate", *arguments], time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | {"CI": ""}, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "app.py").write_text(FUNCTIONS)
        Path(folder, "questions.txt").write_text(
            "".join(f"When does ferry {n} sail?\n" for n in range(INPUTS))
        )
        seconds(folder, "init", "--function", "app:plain", "--inputs", "questions.txt")
        seconds(folder, "run", "--jobs", str(INPUTS))
        serial = seconds(folder, "run", "--jobs", "1")
        times = {name: seconds(folder, "run", *flags) for name, (flags, _) in RUNS.items()}
    print(f"| Calls | Time | Ratio |\n|---|--:|--:|\n| one by one | {serial:.1f} s | |")
    for name, taken in times.items():
        print(f"| {name} | {taken:.1f} s | {serial / taken:.1f}× |")
    return int(any(serial / times[name] < target for name, (_, target) in RUNS.items()))


if __name__ == "__main__":
    sys.exit(main())
