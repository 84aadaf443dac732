"""Whether marks and conflicts tell bad rows from good: ``python benchmarks/evidence.py DATA [SET…]``.

A conflict is a quoted sentence of the context with a part of it shown as differing. In each good row, one
figure and one name that its context has are also replaced: by a new one, and by another of that context.
"""

import random
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from protocol import SEED, print_table

from calibrate import Row, read_goldens
from calibrate.evidence import Annotation, annotate

SETS = ("ragtruth_qa", "mtrag", "summedits", "ragtruth_data2txt")
#: A number, or a word with a capital, that follows a word in lower case.
DETAILS = {
    "figure": re.compile(r"(?<=[a-z]{2} )(?<!assage )[1-9]\d+\b(?![.,:]\d)"),
    "name": re.compile(r"(?<=[a-z]{2} )(?!Passage)[A-Z][a-z]{3,}\b"),
}
NEW_NAMES = ("Okafor", "Lindqvist", "Tbilisi", "Marchetti")


def has_conflict(found: Annotation) -> bool:
    return any(quote.differences for claim in found.claims for quote in claim.evidence)


def planted(rows: Sequence[Row], kind: str, *, is_new: bool) -> Iterator[tuple[bool, bool]]:
    """For each row that can take a wrong detail: whether it is marked, and whether it has a conflict."""
    rng = random.Random(SEED)
    for row in rows:
        known = sorted(set(DETAILS[kind].findall(" ".join(row.texts("context")))))
        places = [match for match in DETAILS[kind].finditer(row.output) if match[0] in known]
        if not places or (not is_new and len(known) < 2):
            continue
        right = rng.choice(places)
        if not is_new:
            wrong = rng.choice([other for other in known if other != right[0]])
        else:
            wrong = rng.choice(NEW_NAMES) if kind == "name" else str(int(right[0]) + rng.randint(3, 9))
        found = annotate(replace(row, output=row.output[: right.start()] + wrong + row.output[right.end() :]))
        at = right.start() - (found.reply_at or 0)
        marks = [mark for claim in found.claims for mark in claim.marks if mark.start <= at < mark.end]
        yield bool(marks), any(mark.quote and mark.quote.differences for mark in marks)


def share(hits: Sequence[bool]) -> str:
    return f"{sum(hits) / len(hits):.0%}" if hits else "none"


def main(data: Path, sets: Sequence[str]) -> None:
    real, made = [], []
    for name in sets:
        rows = [replace(row, reference=None) for row in read_goldens(data / f"{name}.jsonl")]
        good, bad = ([row for row in rows if row.label == label] for label in ("pass", "fail"))
        sides = [[annotate(row) for row in side] for side in (good, bad)]
        conflicts = [share([has_conflict(found) for found in side]) for side in sides]
        marks = [share([bool(found.marks.get("context")) for found in side]) for side in sides]
        real.append([name, f"{len(good)}, {len(bad)}", ", ".join(conflicts), ", ".join(marks)])
        made.append([name])
        for kind in DETAILS:
            for is_new in (True, False):
                results = list(planted(good, kind, is_new=is_new))
                marked, conflicting = (share([result[at] for result in results]) for at in (0, 1))
                made[-1].append(f"{marked} ({conflicting}) of {len(results)}")
    print_table(["Good rows, bad rows", "Rows", "With a conflict", "With a mark"], real)
    kinds = [f"{how} {kind}" for kind in DETAILS for how in ("New", "Moved")]
    print_table(["Marked (with a conflict)", *kinds], made)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or SETS)
