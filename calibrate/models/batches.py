"""Feeding texts to a model: in batches, and where they are longer than its window, in chunks."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import ceil
from typing import Any

from calibrate.display import Progress

Span = tuple[int, int]


def encodable(text: str) -> str:
    """A lone surrogate is valid JSON, and no tokeniser or server takes one."""
    return text.encode(errors="replace").decode()


def in_batches(
    run: Callable[[list[int]], Any], lengths: list[int], tokens: int, progress: Progress, each: Any = map
) -> list[Any]:
    """A result for each text. ``run`` gets the indices of equally long texts, about ``tokens`` in all.

    With no padding, no work is wasted and a text's result does not depend on its neighbours.
    """
    groups, batches = defaultdict(list), []
    for index, length in enumerate(lengths):
        groups[length].append(index)
    for length, indices in groups.items():
        size = max(1, tokens // max(length, 1))
        batches += [indices[start : start + size] for start in range(0, len(indices), size)]
    found: dict[int, Any] = {}
    for batch, results in zip(batches, each(run, batches), strict=True):
        found.update(zip(batch, results, strict=True))
        progress.advance(len(batch))
    return [found[index] for index in range(len(lengths))]


def chunk_spans(word_ids: Sequence[int | None], limit: int) -> list[Span]:
    """Token ranges of at most ``limit``, of about equal size, that cut no word in two where that can be."""
    spans, start, total = [], 0, len(word_ids)
    while (left := total - start) > limit:
        size = ceil(left / ceil(left / limit))
        ends = range(start + size, start + size // 2, -1)
        end = next((i for i in ends if word_ids[i] != word_ids[i - 1]), start + size)
        spans.append((start, end))
        start = end
    return [*spans, (start, total)]


def pooled(chunks: Iterable[Any], spans: Sequence[Sequence[Span]]) -> list[Any]:
    """For each text, the sum of its chunks' unit vectors, weighted by their numbers of tokens."""
    units = (chunk / (chunk @ chunk) ** 0.5 for chunk in chunks)
    return [sum(next(units) * max(end - start, 1) for start, end in of_text) for of_text in spans]
