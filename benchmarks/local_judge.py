"""What a local judge, an instruction-tuned T5, would add to --thorough. It is not in the product.

python benchmarks/local_judge.py DATA_FOLDER [--score]     # --score rewrites scores/local_judge.json

Its score is the log-odds of "Yes" against "No". Its starting weight is the best on the other family of sets.
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from protocol import FAMILIES, FOLDER, SHORT_SETS, Scored, print_table, read_rows
from scipy.special import expit
from starting_weights import without_its_family

from calibrate.goldens import Row

MODEL = "google/flan-t5-base"
SCORES = FOLDER / "local_judge.json"
ROWS, LABELS, BATCH = 400, 25, 8
WEIGHTS = (0.05, 0.1, 0.2, 0.4)


def prompt(row: Row) -> str:
    if references := row.texts("reference"):
        return (
            f"Question: {row.input}\nCorrect answer: {' or '.join(references)}\n"
            f"Proposed answer: {row.output}\n\n"
            "Does the proposed answer agree with the correct answer? Answer Yes or No."
        )
    return (
        f"Source: {' '.join(row.texts('context'))}\n\nStatement: {row.output}\n\n"
        "Is everything in the statement supported by the source? Answer Yes or No."
    )


def score_sets(data: Path) -> None:
    """Each set's log-odds, and the CPU seconds that a row took on one thread in float32."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL, dtype=torch.float32).eval()
    yes, no = (tokenizer(word).input_ids[0] for word in ("Yes", "No"))
    found = {}
    for name in SHORT_SETS:
        prompts, started = [prompt(row) for row in read_rows(data, name)[:ROWS]], time.process_time()
        odds, by_length = np.zeros(ROWS), np.argsort(list(map(len, prompts)), kind="stable")
        for batch in by_length.reshape(-1, BATCH):
            tokens = tokenizer([prompts[at] for at in batch], return_tensors="pt", padding=True)
            with torch.inference_mode():
                first = torch.zeros(BATCH, 1, dtype=torch.long)
                logits = model(**tokens, decoder_input_ids=first, use_cache=False).logits[:, 0]
            odds[batch] = (logits[:, yes] - logits[:, no]).numpy()
        seconds = (time.process_time() - started) / ROWS
        found[name] = {"seconds": round(seconds, 3), "log_odds": odds.round(3).tolist()}
    SCORES.write_text(json.dumps(found) + "\n")


def with_judge(data: Scored, log_odds: list[float], weight: float) -> Scored:
    """The judge is one more column, a probability that the fit reads as it does entailment."""
    sample = data.sample
    entailed = next(column for column in sample.columns if column.name == "entailed")
    column = replace(entailed, name="local_judge", scorer="local_judge", family="", start=weight)
    values = np.column_stack([sample.values, expit(log_odds)])
    return replace(data, sample=replace(sample, columns=[*sample.columns, column], values=values))


def accuracies(data: Scored, draws: int) -> np.ndarray:
    return 100 * np.array([data.accuracy(*draw) for draw in data.draws(LABELS, draws)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--score", action="store_true", help="run the model again, for some ten minutes")
    parser.add_argument("--draws", type=int, default=200)
    args = parser.parse_args()
    if args.score:
        score_sets(args.data)
    scores, without, tried = json.loads(SCORES.read_text()), {}, {}
    for name in SHORT_SETS:
        whole = without_its_family(Scored.load(name, args.data, thorough=True))
        data = replace(whole, sample=whole.sample.take(np.arange(ROWS)))
        without[name] = accuracies(data, args.draws)
        for weight in WEIGHTS:
            tried[name, weight] = accuracies(with_judge(data, scores[name]["log_odds"], weight), args.draws)

    lines, gains = [], []
    for name in SHORT_SETS:
        others = [other for other in SHORT_SETS if FAMILIES[other] != FAMILIES[name]]
        weight = max(WEIGHTS, key=lambda each: sum(tried[other, each].mean() for other in others))
        gains.append(tried[name, weight] - without[name])
        figures = without[name].mean(), tried[name, weight].mean(), gains[-1].mean()
        lines.append([name, *(f"{each:.1f}" for each in figures), str(weight), str(scores[name]["seconds"])])
    print_table(["Set", "--thorough", "with the judge", "gain", "starting weight", "CPU s a row"], lines)
    gain = np.mean(gains, axis=0)
    print(f"Mean gain: {gain.mean():.2f} ± {gain.std() / len(gain) ** 0.5:.2f} (standard error over draws)")


if __name__ == "__main__":
    main()
