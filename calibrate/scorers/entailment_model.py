"""A natural-language-inference cross-encoder, with its answers cached."""

from collections.abc import Sequence

import numpy as np

from calibrate.errors import ScorerError
from calibrate.scorers import cache, sequence_model
from calibrate.scorers.progress import Progress


def infer(model: str, revision: str, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
    """For each (premise, hypothesis), the probabilities of entailment and of contradiction."""
    progress = Progress("Reading sentence pairs for entailment")
    results = cache.through(
        ["entailment", 1, model, revision],
        pairs,
        lambda new: _run(model, revision, new, progress),
        step=1024,
        progress=progress,
    )
    return np.frombuffer(b"".join(results), dtype=np.float64).reshape(-1, 2)


def _run(model: str, revision: str, pairs: list[tuple[str, str]], progress: Progress) -> list[bytes]:
    loaded = sequence_model.load("Entailment", model, revision)
    classes = _classes(model, loaded.network.config.id2label)
    premises, hypotheses = (
        [text.encode(errors="replace").decode() for text in side] for side in zip(*pairs, strict=True)
    )
    encoded = loaded.tokenizer(premises, hypotheses, truncation=True, max_length=sequence_model.MAX_TOKENS)
    results = [b""] * len(pairs)
    for batch, logits in loaded.logits(encoded, progress):
        chances = logits.softmax(dim=-1)[:, classes].cpu().numpy()
        for index, row in zip(batch, chances, strict=True):
            results[index] = row.tobytes()
    return results


def _classes(model: str, names: dict[int, str]) -> list[int]:
    """The model's classes for entailment and for contradiction."""
    labels = {label.lower(): index for index, label in names.items()}
    against = next((labels[name] for name in ("contradiction", "not_entailment") if name in labels), None)
    if "entailment" not in labels or against is None:
        raise ScorerError(
            f"{model} is not an entailment model: its classes are {', '.join(labels)}.\n"
            "Choose a model trained on natural language inference."
        )
    return [labels["entailment"], against]
