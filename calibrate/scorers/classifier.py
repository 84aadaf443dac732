"""Any Hugging Face text classifier as a scorer: tone, toxicity, formality."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache as once
from typing import Any, Literal, Self

from calibrate.display import some
from calibrate.errors import InputError, nearest
from calibrate.goldens.row import Row
from calibrate.scorers import cache, hub
from calibrate.scorers.base import Score, Scorer
from calibrate.scorers.batches import by_length
from calibrate.scorers.progress import Progress

_MAX_TOKENS = 512
_BATCH_TOKENS = 2048


@dataclass(frozen=True, kw_only=True)
class Classifier(Scorer):
    """The probability of `label`, by the Hugging Face text classifier `model`.

    It needs the `models` extra. A long output is read in chunks, and `chunks` says whether their "max",
    "mean" or "min" counts: "max" finds one toxic passage, and "min" one that is not polite.
    """

    model: str
    label: str
    revision: str | None = None
    chunks: Literal["max", "mean", "min"] = "max"

    direction = "either"
    noise = 1e-5
    probability = True

    def pinned(self) -> Self:
        return replace(self, revision=hub.revision_of(self.model, self.revision))

    def prefetch(self) -> None:
        hub.model_folder(self.model, self.revision)

    def score(self, rows: Sequence[Row]) -> list[Score]:
        pinned, progress = self.pinned(), Progress(f"Classifying with {self.model}")
        results = cache.through(
            ["classifier", self.version, pinned.settings()],
            [row.output.encode(errors="replace").decode() for row in rows],
            lambda texts: [struct.pack("d", value) for value in pinned._run(texts, progress)],
            step=256,
        )
        return [
            Score(struct.unpack("d", result)[0], f'the probability of "{self.label}"') for result in results
        ]

    def _run(self, texts: list[str], progress: Progress) -> list[float]:
        tokenizer, network = _load(self.model, self.revision)
        import torch

        index = self._index_in(network.config.id2label)
        limit = min(tokenizer.model_max_length, _MAX_TOKENS)
        # An empty text still gets its special tokens, and so a chunk.
        encoded = tokenizer(texts, truncation=True, max_length=limit, return_overflowing_tokens=True)
        owners = encoded.pop("overflow_to_sample_mapping")
        apart = network.config.problem_type == "multi_label_classification" or network.config.num_labels == 1
        found: list[list[float]] = [[] for _ in texts]
        for batch in by_length([len(ids) for ids in encoded["input_ids"]], _BATCH_TOKENS):
            inputs = {
                k: torch.tensor([v[i] for i in batch], device=network.device) for k, v in encoded.items()
            }
            with torch.inference_mode():
                logits = network(**inputs).logits.double()
            chances = (logits.sigmoid() if apart else logits.softmax(dim=-1))[:, index].tolist()
            for chunk, chance in zip(batch, chances, strict=True):
                found[owners[chunk]].append(chance)
            progress.advance(len(batch))
        return [{"max": max(v), "mean": sum(v) / len(v), "min": min(v)}[self.chunks] for v in found]

    def _index_in(self, classes: dict[int, str]) -> int:
        labels = {name.lower(): index for index, name in classes.items()}
        if self.label.lower() not in labels:
            raise InputError(
                f'{self.model} has no label "{self.label}".{nearest(self.label, labels)} '
                f"Its labels are {some(list(classes.values()), 30)}."
            )
        return labels[self.label.lower()]


@once
def _load(model: str, revision: str | None) -> tuple[Any, Any]:
    hub.require_models_extra("A classifier")
    folder = hub.model_folder(model, revision)
    with hub.loading(model):
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        network, report = AutoModelForSequenceClassification.from_pretrained(
            folder, output_loading_info=True, **hub.SAFE_LOADING
        )
    if report["missing_keys"]:  # transformers would fill them at random
        raise InputError(f"{model} is not a text classifier: it has no trained head. Choose another model.")
    return tokenizer, network.float().to("cuda" if torch.cuda.is_available() else "cpu").eval()
