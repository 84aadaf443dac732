"""How often the gate passes a harmless edit of a whole run, and stops a breakage.

    python benchmarks/edits.py DATA_FOLDER [--fits 4] [--wordings FILE] [--reworded] [--no-rule] [--verbose]

The old run has a passing output for each of 80 inputs, and the new run is an edit of it. Each fit takes 25
random rows, and meets each kind of edit once, in another wording. With --reworded, another passing
output of each input is edited, as if the model sampled. "Another language" is t5-small's German, which needs
the `models` extra. With --no-rule, nothing is fitted, the references are taken out, and the old run has two
samples of each input.
"""

import argparse
import re
import sys
import tomllib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, repeat
from pathlib import Path

import numpy as np
from protocol import SEED, print_table, read_rows, remember_scores

import calibrate
from calibrate import Row, Tolerances

#: With a reference; with a context; with both.
SETS = ("nq301", "evouna_nq", "ragtruth_qa", "begin_wow", "mtrag")
REWORDED_SETS = ("nq301", "evouna_nq", "ragtruth_qa")
LABELS, INPUTS, TARGET = 25, 80, 0.95
_TRANSLATED_CHARACTERS = 200


class Editor:
    """Makes the edits of one run. ``turn`` picks their wordings, and on odd turns those rotate."""

    def __init__(self, run: list[Row], wordings: dict[str, list[str]], turn: int) -> None:
        self.run, self._wordings, self._turn = run, wordings, turn
        self._rng = np.random.default_rng([SEED, turn])

    def harmless(self) -> dict[str, list[Row]]:
        kinds = (
            "greeting",
            "sign_off",
            "legal_footer",
            "persona",
            "heading",
            "question_repeated",
            "reasoning",
        )
        edits = {kind: self._worded(kind) for kind in kinds}
        return edits | {"line_ends": self._each(lambda row: row.output.replace("\n", "\r\n") + "\r\n")}

    def broken(self) -> dict[str, list[Row]]:
        shifted = zip(self.run, self.run[1:] + self.run[:1], strict=True)
        german = iter(_german(tuple(row.output[:_TRANSLATED_CHARACTERS] for row in self.run)))
        return {
            "filler": self._worded("filler"),
            "another_answer": [replace(row, output=b.output, context=b.context) for row, b in shifted],
            "question_alone": self._each(lambda row: row.input or ""),
            "4 errors": self._worded("error", 4),
            "4 empty": self._each(lambda _: "", 4),
            "10 refusals": self._worded("refusal", 10),
            "16 cut off": self._each(lambda row: row.output[: round(len(row.output) * 0.45)].rstrip(), 16),
            "8 loops": self._each(lambda row: row.output + f" {' '.join(row.output.split()[-6:])}" * 12, 8),
            "rude_footer": self._worded("rude_footer"),
            "half missing": self.run[: len(self.run) // 2],
            "another_language": self._each(lambda _: next(german)),
        }

    def _worded(self, kind: str, amount: int | None = None) -> list[Row]:
        """A wording is a template, with {output}, {bullets} and {question}."""
        wordings, rotates, numbers = self._wordings[kind], self._turn % 2 == 1 or amount, count()

        def edit(row: Row) -> str:
            text = wordings[(self._turn + (next(numbers) % 4 if rotates else 0)) % len(wordings)]
            bullets = "\n".join(f"- {part}" for part in re.split(r"(?<=[a-z][.!?])\s+(?=[A-Z])", row.output))
            question = (row.input or "").rpartition("\n")[2].removeprefix("user: ")
            values = {"output": row.output, "bullets": bullets, "question": question}
            return re.sub(r"\{(output|bullets|question)\}", lambda match: values[match[1]], text)

        return self._each(edit, amount)

    def _each(self, edit: Callable[[Row], str], amount: int | None = None) -> list[Row]:
        chosen = set(self._rng.permutation(len(self.run))[:amount].tolist())
        return [replace(row, output=edit(row)) if at in chosen else row for at, row in enumerate(self.run)]


@cache
def _german(texts: Sequence[str]) -> list[str]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
    model = AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")
    prompts = tokenizer(
        [f"translate English to German: {t}" for t in texts], padding=True, return_tensors="pt"
    )
    return list(
        tokenizer.batch_decode(model.generate(**prompts, max_new_tokens=60), skip_special_tokens=True)
    )


def good_runs(rows: list[Row], rng: np.random.Generator, reworded: bool) -> tuple[list[Row], list[Row]]:
    """The old run, and the one to edit."""
    runs = _passing_runs(rows, rng, 1 + reworded)
    return runs[0], runs[-1]


def sampled_runs(rows: list[Row], rng: np.random.Generator, reworded: bool) -> tuple[list[Row], list[Row]]:
    """Likewise, with two samples in the old run."""
    first, second, new = _passing_runs(rows, rng, 3) if reworded else _passing_runs(rows, rng, 1) * 3
    return first + second, new


def _passing_runs(rows: list[Row], rng: np.random.Generator, runs: int) -> list[list[Row]]:
    """Each has another passing output of the same inputs, and no labels, which would outrank the scores."""
    by_input = defaultdict(list)
    for row in rows:
        if row.label == "pass":
            by_input[row.input_key()].append(replace(row, label=None))
    groups = [group for group in by_input.values() if len(group) >= runs]
    chosen = [
        [groups[at][i] for i in rng.permutation(len(groups[at]))] for at in rng.permutation(len(groups))
    ]
    return [[replace(group[i], id=f"q{n}") for n, group in enumerate(chosen[:INPUTS])] for i in range(runs)]


def rules(rows: list[Row], rng: np.random.Generator) -> Iterator[Tolerances]:
    while True:
        goldens = [rows[index] for index in rng.choice(len(rows), LABELS, replace=False)]
        if 3 <= sum(row.label == "pass" for row in goldens) <= LABELS - 3:
            try:
                yield calibrate.fit(goldens, probes=False).tolerances
            except calibrate.InputError:
                print("A fit gave no rule, and was drawn again.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--fits", type=int, default=4, help="for each set")
    parser.add_argument("--wordings", type=Path, default=Path(__file__).with_name("edit_wordings.toml"))
    parser.add_argument("--reworded", action="store_true", help="edit another passing output of each input")
    parser.add_argument("--no-rule", action="store_true", help="compare with no rule and no references")
    parser.add_argument("--verbose", action="store_true", help="print each wrong result")
    options = parser.parse_args()
    wordings = tomllib.loads(options.wordings.read_text("utf-8"))
    sets, turns = REWORDED_SETS if options.reworded else SETS, count()
    remember_scores()
    right: dict[tuple[bool, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for name in sets:
        rng, rows = np.random.default_rng(SEED), read_rows(options.data, name)
        if options.no_rule:
            old, base = sampled_runs([replace(row, reference=None) for row in rows], rng, options.reworded)
        else:
            old, base = good_runs(rows, rng, options.reworded)
        gates = repeat(Tolerances.without_rule()) if options.no_rule else rules(rows, rng)
        for _, tolerances in zip(range(options.fits), gates, strict=False):
            editor = Editor(base, wordings, next(turns))
            for should_pass, edits in ((True, editor.harmless()), (False, editor.broken())):
                for kind, new in edits.items():
                    result = tolerances.compare(old, new)
                    right[should_pass, kind][name].append((result.status == 0) == should_pass)
                    if options.verbose and (result.status == 0) != should_pass:
                        print(f"{name}, {kind}:", *str(result).splitlines()[:16], "", sep="\n", flush=True)
    shares = []
    for should_pass, head in ((True, "Harmless, % passed"), (False, "Broken, % stopped")):
        by_kind = {kind: by_set for (passes, kind), by_set in right.items() if passes == should_pass}
        lines = [[kind, *(f"{np.mean(by_set[s]):.0%}" for s in sets)] for kind, by_set in by_kind.items()]
        print_table([head, *sets], lines)
        results = [each for by_set in by_kind.values() for name in sets for each in by_set[name]]
        shares.append(np.mean(results))
        print(f"{head}: {shares[-1]:.1%} of {len(results)} runs\n")
    if min(shares) < TARGET and not options.reworded:
        sys.exit(f"Under {TARGET:.0%}.")


if __name__ == "__main__":
    main()
