"""Loading and running a Hugging Face model that sorts a text, or a pair of texts, into classes."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from calibrate.scorers import hub
from calibrate.scorers.batches import by_length
from calibrate.scorers.progress import Progress

MAX_TOKENS = 512
_BATCH_TOKENS = 2048


class SequenceModel(NamedTuple):
    tokenizer: Any
    network: Any
    #: False when the files lack some weights, which transformers then fills at random.
    is_trained: bool

    def logits(self, encoded: Mapping[str, Any], progress: Progress) -> Iterator[tuple[list[int], Any]]:
        """Each batch's positions in ``encoded``, and a row of logits for each."""
        import torch

        for batch in by_length([len(ids) for ids in encoded["input_ids"]], _BATCH_TOKENS):
            inputs = {
                key: torch.tensor([rows[i] for i in batch], device=self.network.device)
                for key, rows in encoded.items()
            }
            with torch.inference_mode():
                logits = self.network(**inputs).logits.double()
            yield batch, logits
            progress.advance(len(batch))


@cache
def load(purpose: str, model: str, revision: str | None) -> SequenceModel:
    """``purpose`` names what needs the models extra, should that be missing."""
    hub.require_models_extra(purpose)
    folder = hub.model_folder(model, revision)
    with hub.loading(model):
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        network, report = AutoModelForSequenceClassification.from_pretrained(
            folder, output_loading_info=True, **hub.SAFE_LOADING
        )
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return SequenceModel(tokenizer, network.float().to(device).eval(), not report["missing_keys"])
