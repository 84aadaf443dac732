"""Scorers by name. A scorer's module is imported only when it is asked for."""

from importlib import import_module

from calibrate.errors import InputError, nearest
from calibrate.scorers.base import Scorer

ENTRY_POINTS = "calibrate.scorers"

GROUPS = {
    "Meaning": {
        "embedding": "embedding:Embedding",
        "entailment": "entailment:Entailment",
        "contradiction": "entailment:Contradiction",
        "negation": "negation:Negation",
    },
    "Overlap": {
        "tfidf": "tfidf:Tfidf",
        "key_recall": "key_terms:KeyRecall",
        "key_precision": "key_terms:KeyPrecision",
        "word_recall": "ngrams:WordRecall",
        "word_precision": "ngrams:WordPrecision",
        "word_f1": "ngrams:WordF1",
        "char_recall": "ngrams:CharRecall",
        "char_precision": "ngrams:CharPrecision",
        "char_f1": "ngrams:CharF1",
        "fuzzy": "fuzzy:Fuzzy",
        "rouge1": "overlap:Rouge1",
        "rouge2": "overlap:Rouge2",
        "rouge_l": "overlap:RougeL",
        "bleu": "overlap:Bleu",
        "chrf": "overlap:Chrf",
        "edit_distance": "overlap:EditDistance",
    },
    "Text": {
        "equals": "matching:Equals",
        "contains": "matching:Contains",
        "keywords": "matching:Keywords",
        "banned": "matching:Banned",
        "starts_with": "matching:StartsWith",
        "ends_with": "matching:EndsWith",
        "regex": "matching:Regex",
        "one_of": "matching:OneOf",
    },
    "Size and form": {
        "words": "length:Words",
        "characters": "length:Characters",
        "sentences": "length:Sentences",
        "length_ratio": "length:LengthRatio",
        "cut_off": "cut_off:CutOff",
        "lines": "form:Lines",
        "tokens": "form:Tokens",
        "list_items": "form:ListItems",
        "comment_share": "code:CommentShare",
        "python": "code:Python",
    },
    "Structure": {
        "json": "json_checks:Json",
        "json_keys": "json_checks:JsonKeys",
        "json_schema": "json_checks:JsonSchema",
        "json_similarity": "json_checks:JsonSimilarity",
        "xml": "markup:Xml",
        "csv": "markup:Csv",
        "tool_calls": "tools:ToolCalls",
        "tool_match": "tools:ToolMatch",
    },
    "Grounding": {
        "numbers": "numbers:Numbers",
        "wrong_number": "numbers:WrongNumber",
        "number_error": "closeness:NumberError",
        "names": "names:Names",
        "citations": "citations:Citations",
        "cited_ids": "citations:CitedIds",
    },
    "Tone and leaks": {
        "sentiment": "sentiment:Sentiment",
        "warmth": "warmth:Warmth",
        "subjectivity": "sentiment:Subjectivity",
        "refusal": "refusal:Refusal",
        "hedging": "tone:Hedging",
        "informal": "tone:Informal",
        "classifier": "classifier:Classifier",
        "uuids": "leaks:Uuids",
        "emails": "leaks:Emails",
        "placeholders": "leaks:Placeholders",
    },
    "Your own": {
        "column": "column:Column",
        "function": "function:Function",
        "judge": "judge:Judge",
    },
}

BUILT_IN = {name: home for group in GROUPS.values() for name, home in group.items()}


def names() -> list[str]:
    """The built-in scorers, then those that installed packages add."""
    return list(BUILT_IN | _added())


def spelled(name: str) -> str:
    """A built-in scorer's name as the table has it, whatever its case; any other name as it is."""
    return name.lower() if name.lower() in BUILT_IN else name


def resolve(name: str) -> tuple[type[Scorer], dict[str, str]]:
    """The class behind a scorer's name, and the settings that the name itself carries."""
    if name.lower().startswith("column:"):
        return resolve("column")[0], {"column": name.partition(":")[2]}
    if home := BUILT_IN.get(spelled(name)):
        module, attribute = home.split(":")
        return getattr(import_module(f"calibrate.scorers.{module}"), attribute), {}
    if function := name if ":" in name else _added().get(name):
        return resolve("function")[0], {"function": function}
    raise InputError(
        f'there is no metric "{name}".{nearest(name, names())}\n`calibrate metrics` lists them all.'
    )


def _added() -> dict[str, str]:
    from importlib.metadata import entry_points

    return dict(
        sorted((point.name, f"{point.module}:{point.attr}") for point in entry_points(group=ENTRY_POINTS))
    )
