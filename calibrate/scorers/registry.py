"""Scorers by name. Built in or added, a name stands for ``module:Class``, imported when it is asked for."""

from importlib import import_module

from calibrate.errors import InputError, nearest
from calibrate.scorers.base import Scorer

ENTRY_POINTS = "calibrate.scorers"

#: Each group has a folder. A new scorer is a class in that folder, and a line here.
GROUPS = {
    "Meaning": {
        "embedding": "meaning.embedding:Embedding",
        "entailed": "meaning.doubtful:Entailed",
        "contradicted": "meaning.doubtful:Contradicted",
        "entailment": "meaning.entailment:Entailment",
        "contradiction": "meaning.entailment:Contradiction",
        "negation": "meaning.negation:Negation",
    },
    "Overlap": {
        "tfidf": "overlap.ngrams:Tfidf",
        "key_recall": "overlap.key_terms:KeyRecall",
        "key_precision": "overlap.key_terms:KeyPrecision",
        "word_recall": "overlap.ngrams:WordRecall",
        "word_precision": "overlap.ngrams:WordPrecision",
        "word_f1": "overlap.ngrams:WordF1",
        "char_recall": "overlap.ngrams:CharRecall",
        "char_precision": "overlap.ngrams:CharPrecision",
        "char_f1": "overlap.ngrams:CharF1",
        "fuzzy": "overlap.fuzzy:Fuzzy",
        "rouge1": "overlap.standard:Rouge1",
        "rouge2": "overlap.standard:Rouge2",
        "rouge_l": "overlap.standard:RougeL",
        "bleu": "overlap.standard:Bleu",
        "chrf": "overlap.standard:Chrf",
        "edit_distance": "overlap.standard:EditDistance",
    },
    "Text": {
        "equals": "matching.whole:Equals",
        "contains": "matching.phrases:Contains",
        "keywords": "matching.phrases:Keywords",
        "banned": "matching.phrases:Banned",
        "starts_with": "matching.phrases:StartsWith",
        "ends_with": "matching.phrases:EndsWith",
        "regex": "matching.phrases:Regex",
        "final_answer": "matching.final_answer:FinalAnswer",
        "one_of": "matching.whole:OneOf",
    },
    "Size and form": {
        "words": "form.length:Words",
        "characters": "form.length:Characters",
        "sentences": "form.length:Sentences",
        "length_ratio": "form.length:LengthRatio",
        "cut_off": "form.cut_off:CutOff",
        "lines": "form.length:Lines",
        "tokens": "form.length:Tokens",
        "list_items": "form.length:ListItems",
        "comment_share": "form.code:CommentShare",
        "python": "form.code:Python",
    },
    "Structure": {
        "fields": "structure.fields:Fields",
        "json": "structure.json_:Json",
        "json_keys": "structure.json_:JsonKeys",
        "json_schema": "structure.json_:JsonSchema",
        "json_similarity": "structure.json_:JsonSimilarity",
        "sql_similarity": "structure.sql:SqlSimilarity",
        "xml": "structure.markup:Xml",
        "csv": "structure.markup:Csv",
        "tool_calls": "structure.tool_calls:ToolCalls",
        "tool_match": "structure.tool_calls:ToolMatch",
    },
    "Grounding": {
        "unsupported": "grounding.claims:Unsupported",
        "weakest_claim": "grounding.claims:WeakestClaim",
        "support": "grounding.claims:Support",
        "wrong_details": "grounding.details:WrongDetails",
        "completeness": "grounding.claims:Completeness",
        "numbers": "grounding.numbers:Numbers",
        "wrong_number": "grounding.numbers:WrongNumber",
        "number_error": "grounding.numbers:NumberError",
        "names": "grounding.names:Names",
        "citations": "grounding.citations:Citations",
        "cited_ids": "grounding.citations:CitedIds",
    },
    "Tone": {
        "sentiment": "tone.sentiment:Sentiment",
        "warmth": "tone.warmth:Warmth",
        "politeness": "tone.politeness:Politeness",
        "subjectivity": "tone.sentiment:Subjectivity",
        "refusal": "tone.refusal:Refusal",
        "hedging": "tone.wording:Hedging",
        "informal": "tone.wording:Informal",
        "wording": "tone.learnt:LearntWording",
        "classifier": "tone.classifier:LabelChance",
    },
    "Leaks": {
        "uuids": "leaks.unwanted:Uuids",
        "emails": "leaks.unwanted:Emails",
        "secrets": "leaks.secrets:Secrets",
        "placeholders": "leaks.unwanted:Placeholders",
    },
    "Your own": {
        "column": "custom.column:Column",
        "function": "custom.function:Function",
        "judge": "custom.judge:Judge",
    },
}

BUILT_IN = {name: f"calibrate.scorers.{home}" for group in GROUPS.values() for name, home in group.items()}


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
        module, _, attribute = home.partition(":")
        return getattr(import_module(module), attribute), {}
    home = name if ":" in name else _added().get(name)
    if home is None:
        raise InputError(
            f'there is no metric "{name}".{nearest(name, names())}\n`calibrate metrics` lists them all.'
        )
    from calibrate.scorers.custom.class_ import scorer_class

    if found := scorer_class(home):
        return found, {}
    return resolve("function")[0], {"function": home}


def _added() -> dict[str, str]:
    from importlib.metadata import entry_points

    points = sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name)
    return {point.name: f"{point.module}:{point.attr}" for point in points}
