"""Any sentence-transformers model, on PyTorch."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from calibrate.display import Progress
from calibrate.models import hub
from calibrate.models.batches import chunk_spans, in_batches, pooled
from calibrate.models.encoders import Backend

_USUAL_WINDOW = 512
_LONGEST_WINDOW = 8192
_BATCH_TOKENS = 2048


@dataclass
class SentenceTransformersEncoder:
    model: str
    revision: str
    prefix: str | None = None
    backend: Backend = "sentence-transformers"

    @property
    def identity(self) -> list[object]:
        return [2, self.backend, self.model, self.revision, self.prefix]

    def prefetch(self) -> None:
        hub.encoder_folder(self.model, self.revision)

    def encode(self, texts: list[str], progress: Progress) -> list[np.ndarray]:
        return encode_with(_load(self.model, self.revision), texts, self.prefix, progress)


def encode_with(network: Any, texts: list[str], prefix: str | None, progress: Progress) -> list[np.ndarray]:
    """``prefix`` goes before each chunk."""
    tokenizer: Any = getattr(network, "tokenizer", None)
    if not getattr(tokenizer, "is_fast", False):  # static embeddings, which have no window
        return list(network.encode(texts, prompt=prefix, show_progress_bar=False))
    window = min(network.max_seq_length or _USUAL_WINDOW, _LONGEST_WINDOW)
    room = max(window - len(tokenizer(prefix or "")["input_ids"]), 1)
    spans, chunks = [], []
    for text in texts:
        encoding = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        cuts, offsets = chunk_spans(encoding.word_ids(), room), encoding["offset_mapping"]
        spans.append(cuts)
        chunks += [text] if len(cuts) == 1 else [text[offsets[a][0] : offsets[b - 1][1]] for a, b in cuts]

    def run(batch: list[int]) -> np.ndarray:
        in_batch = [chunks[index] for index in batch]
        return network.encode(in_batch, prompt=prefix, batch_size=len(in_batch), show_progress_bar=False)

    lengths = [end - start for cuts in spans for start, end in cuts]
    return pooled(in_batches(run, lengths, _BATCH_TOKENS, progress), spans)


@cache
def _load(model: str, revision: str) -> Any:
    hub.prepare_pytorch(f"The embedding model {model}")
    folder = hub.encoder_folder(model, revision)
    with hub.loading(model):
        from sentence_transformers import SentenceTransformer

        network = SentenceTransformer(
            str(folder), local_files_only=True, model_kwargs={"use_safetensors": True}
        )
    # In half precision, a score would vary with its batch by more than the scorer's noise.
    return network.float()
