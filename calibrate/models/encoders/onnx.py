"""The default model on ONNX Runtime, which starts in a fraction of PyTorch's time."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from calibrate.display import Progress
from calibrate.errors import ScorerError
from calibrate.models import hub
from calibrate.models.batches import chunk_spans, in_batches, pooled
from calibrate.models.encoders import Backend

_FILES = ("onnx/model.onnx", "tokenizer.json")
# MiniLM was trained on 256 tokens, two of which mark the start and the end.
_CHUNK_TOKENS = 254
_BATCH_TOKENS = 256
_MOST_THREADS = 16


@dataclass
class OnnxEncoder:
    model: str
    revision: str
    backend: Backend = "onnx"

    @property
    def identity(self) -> list[object]:
        return [1, self.backend, self.model, self.revision]

    def prefetch(self) -> None:
        hub.model_folder(self.model, self.revision, _FILES)

    def encode(self, texts: list[str], progress: Progress) -> list[np.ndarray]:
        tokenizer, session = _load(self.model, self.revision)
        first, last = tokenizer.token_to_id("[CLS]"), tokenizer.token_to_id("[SEP]")
        spans, chunks = [], []
        for text in texts:
            encoding = tokenizer.encode(text, add_special_tokens=False)
            text_spans, ids = chunk_spans(encoding.word_ids, _CHUNK_TOKENS), encoding.ids
            spans.append(text_spans)
            chunks += [[first, *ids[start:end], last] for start, end in text_spans]

        def run(batch: list[int]) -> np.ndarray:
            ids = np.array([chunks[index] for index in batch], dtype=np.int64)
            masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            return session.run(None, {"input_ids": ids, **masks})[0].mean(axis=1)

        # Small batches side by side, a core each, keep the cores busier than one batch split across them.
        with ThreadPoolExecutor(_threads()) as pool:
            return pooled(in_batches(run, list(map(len, chunks)), _BATCH_TOKENS, progress, pool.map), spans)


def _threads() -> int:
    # joblib sets OMP_NUM_THREADS in its workers, so that together they use each core once.
    if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        return max(int(threads), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


@cache
def _load(model: str, revision: str) -> tuple[Any, Any]:
    if find_spec("onnxruntime") is None:
        raise ScorerError(
            "The default embedding needs ONNX Runtime, which is not installed. It has no build for Python "
            "3.15, for Intel Macs from Python 3.14, or for some other systems.\n"
            "Try `pip install onnxruntime`, or use Python 3.11 to 3.13. Or fit with metrics that need no "
            "model, such as --metric tfidf --metric key_recall."
        )
    weights, vocabulary = (hub.model_folder(model, revision, _FILES) / name for name in _FILES)
    with hub.loading(model):
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(str(vocabulary))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # The last level arranges convolutions, of which there are none, and slows the start.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.log_severity_level = 3
        return tokenizer, onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
