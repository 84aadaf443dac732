"""How long a label takes to save in a large golden set: ``python benchmarks/label_save.py [ROWS]``.

It times the whole save (lock, read, change one line, write, fsync, rename), then the same through the page's
server with the next row in its reply. Beside them it times a bare atomic write of the same bytes, which no
safe save can beat. It exits with 1 if a median is over the budget.
"""

import http.client
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from calibrate.files import write_atomic
from calibrate.goldens.store import GoldenFile
from calibrate.labelling.session import Seen, Session
from calibrate.web.calls import TOKEN_HEADER

BUDGET_MS = 100
LABELS = 100


def write_set(path: Path, rows: int) -> None:
    chance = random.Random(0)
    vocabulary = ["".join(chance.choices("abcdefghijklmnop", k=chance.randint(2, 8))) for _ in range(2000)]
    lengths = {"input": 15, "reference": 30, "output": 60}
    with path.open("w", encoding="utf-8") as file:
        for number in range(rows):
            texts = {name: " ".join(chance.choices(vocabulary, k=words)) for name, words in lengths.items()}
            print(json.dumps({"id": f"row-{number}", **texts}), file=file)


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def time_saves(path: Path) -> list[float]:
    session = Session(GoldenFile(path))
    rows = random.Random(1).sample(session.file.rows(), LABELS)
    return [milliseconds(partial(session.label, Seen.of(row), "pass")) for row in rows]


def time_page(path: Path) -> list[float]:
    command = [sys.executable, "-m", "calibrate", "label", str(path), "--web", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r":(\d+)/\?token=(\S+)", line) for line in server.stdout or ())
            port, token = next(filter(None, links)).groups()
            connection = http.client.HTTPConnection("127.0.0.1", int(port))
            state: dict[str, Any] = {}

            def call(name: str, **body: Any) -> None:
                request = json.dumps(body | {"page": "benchmark"})
                connection.request("POST", f"/api/{name}", request, {TOKEN_HEADER: token})
                state["row"] = json.load(connection.getresponse())["row"]

            call("show")
            return [
                milliseconds(lambda: call("label", seen=state["row"]["seen"], label="fail"))
                for _ in range(LABELS)
            ]
        finally:
            server.terminate()


def main() -> int:
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "goldens.jsonl"
        write_set(path, rows)
        content = path.read_bytes()
        bare = [milliseconds(partial(write_atomic, path, content)) for _ in range(LABELS)]
        timings = {"bare atomic write": bare, "label saved": time_saves(path)}
        timings["saved, and next row sent to the page"] = time_page(path)
        stored = sum(row.label is not None for row in GoldenFile(path).rows())
    print(f"{rows:,} rows, {len(content) / 1e6:.1f} MB; {stored} of {2 * LABELS} labels found in the file")
    for name, times in timings.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        ratio = median / statistics.median(bare)
        print(f"{name:38} median {median:5.1f} ms   95th percentile {slow:5.1f} ms   {ratio:.1f}x bare")
    return int(stored != 2 * LABELS or any(statistics.median(t) > BUDGET_MS for t in timings.values()))


if __name__ == "__main__":
    sys.exit(main())
