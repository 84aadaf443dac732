"""Scorers by name. A scorer's module is imported only when it is asked for."""

from importlib import import_module

from calibrate.errors import InputError, nearest
from calibrate.scorers.base import Scorer

BUILT_IN = {
    "embedding": "embedding:Embedding",
    "entailment": "entailment:Entailment",
    "contradiction": "entailment:Contradiction",
    "tfidf": "tfidf:Tfidf",
    "word_recall": "ngrams:WordRecall",
    "word_precision": "ngrams:WordPrecision",
    "word_f1": "ngrams:WordF1",
    "char_recall": "ngrams:CharRecall",
    "char_precision": "ngrams:CharPrecision",
    "char_f1": "ngrams:CharF1",
    "fuzzy": "fuzzy:Fuzzy",
    "numbers": "numbers:Numbers",
    "negation": "negation:Negation",
    "refusal": "refusal:Refusal",
    "sentiment": "sentiment:Sentiment",
    "subjectivity": "sentiment:Subjectivity",
    "words": "length:Words",
    "characters": "length:Characters",
    "sentences": "length:Sentences",
    "length_ratio": "length:LengthRatio",
    "column": "column:Column",
}


def resolve(name: str) -> tuple[type[Scorer], dict[str, str]]:
    """The class behind a scorer's name, and the settings that the name itself carries."""
    if name.startswith("column:"):
        return resolve("column")[0], {"column": name.removeprefix("column:")}
    if name.lower() not in BUILT_IN:
        raise InputError(
            f'there is no metric "{name}".{nearest(name, BUILT_IN)}\n`calibrate metrics` lists them all.'
        )
    module, attribute = BUILT_IN[name.lower()].split(":")
    return getattr(import_module(f"calibrate.scorers.{module}"), attribute), {}
