"""Noticing that outputs are not in English, which some scorers assume."""

from collections.abc import Iterable, Sequence

from calibrate.goldens.row import Row
from calibrate.scorers.metric import Metric
from calibrate.text.language import foreign_language

_ROWS_READ = 200
#: A fit can bear a few foreign rows. It warns from this share on.
_MANY = 0.25


def english_only(metrics: Iterable[Metric]) -> list[str]:
    return list(dict.fromkeys(metric.name for metric in metrics if metric.scorer.english_only))


def is_foreign(output: str) -> bool:
    """Whether the output is in another language than English, as far as its opening shows."""
    return foreign_language(output) is not None


def unsupported_language(names: Sequence[str], how_many: str) -> str:
    """The warning, given the metrics' names and a subject such as "3 outputs are"."""
    return f"{how_many} not in English, and these metrics only know English: {', '.join(names)}."


def many_are_foreign(rows: Sequence[Row]) -> bool:
    sample = rows[:_ROWS_READ]
    return sum(is_foreign(row.output) for row in sample) >= _MANY * max(len(sample), 1)


def language_warning(metrics: Sequence[Metric], rows: Sequence[Row]) -> str | None:
    """What a fit says when many of its rows are foreign to some of its metrics."""
    names = english_only(metrics)
    if not names or not many_are_foreign(rows):
        return None
    return (
        f"{unsupported_language(names, 'Many outputs are')} "
        "The word and character metrics work in any language. For embeddings, set "
        'model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2" in a --config file,'
        " and list the other metrics there too."
    )
