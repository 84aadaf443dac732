"""A natural-language-inference cross-encoder, with its answers cached."""

from collections.abc import Sequence
from functools import cache as once
from typing import Any

import numpy as np

from calibrate.errors import ScorerError
from calibrate.scorers import cache, hub
from calibrate.scorers.batches import by_length
from calibrate.scorers.progress import Progress

_MAX_TOKENS = 512
_BATCH_TOKENS = 2048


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
    tokenizer, network, classes = _load(model, revision)
    import torch

    premises, hypotheses = (
        [text.encode(errors="replace").decode() for text in side] for side in zip(*pairs, strict=True)
    )
    encoded = tokenizer(premises, hypotheses, truncation=True, max_length=_MAX_TOKENS)
    results = [b""] * len(pairs)
    for batch in by_length([len(ids) for ids in encoded["input_ids"]], _BATCH_TOKENS):
        inputs = {
            key: torch.tensor([rows[i] for i in batch], device=network.device)
            for key, rows in encoded.items()
        }
        with torch.inference_mode():
            chances = network(**inputs).logits.double().softmax(dim=-1)[:, classes].cpu().numpy()
        for index, row in zip(batch, chances, strict=True):
            results[index] = row.tobytes()
        progress.advance(len(batch))
    return results


@once
def _load(model: str, revision: str) -> tuple[Any, Any, list[int]]:
    hub.require_models_extra("Entailment")
    folder = hub.model_folder(model, revision)
    with hub.loading(model):
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        network = AutoModelForSequenceClassification.from_pretrained(folder, **hub.SAFE_LOADING)
    labels = {label.lower(): index for index, label in network.config.id2label.items()}
    against = next((labels[name] for name in ("contradiction", "not_entailment") if name in labels), None)
    if "entailment" not in labels or against is None:
        raise ScorerError(
            f"{model} is not an entailment model: its classes are {', '.join(labels)}.\n"
            "Choose a model trained on natural language inference."
        )
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return tokenizer, network.float().to(device).eval(), [labels["entailment"], against]
