"""TextBlob's word lists, without importing TextBlob: that brings in NLTK, and with it scikit-learn."""

import re
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from calibrate.errors import ScorerError

_ENTRY = re.compile(r"^(?!;;; )(\S++) (\S++)$", re.MULTILINE)


def textblob_file(name: str) -> Path:
    spec = find_spec("textblob")
    file = Path((spec and spec.origin) or "").parent / name
    if not file.is_file():
        raise ScorerError(f"TextBlob's {name} could not be found. Reinstall textblob.")
    return file


def word_list(name: str) -> list[tuple[str, str]]:
    """The entries of an English list that are a word and one thing about it."""
    return _ENTRY.findall(textblob_file(f"en/{name}").read_text("utf-8"))


@cache
def parts_of_speech() -> dict[str, str]:
    """Each English word's usual Penn tag, as it is capitalised."""
    return dict(word_list("en-lexicon.txt"))


@cache
def sentiment_analyser() -> Any:
    """A function from a text to its polarity and subjectivity, equal to ``TextBlob(text).sentiment``."""
    spec: Any = spec_from_file_location("textblob_text", textblob_file("_text.py"))  # it needs no library
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    analyser = module.Sentiment(path=str(textblob_file("en/en-sentiment.xml")))
    analyser.load()
    adjectives = {word: senses["JJ"] for word, senses in analyser.items() if "JJ" in senses}
    for word, values in adjectives.items():
        stem = f"{word[:-1]}i" if word.endswith("y") else word.removesuffix("le")
        analyser.annotate(f"{stem}ly", "RB", *values)
    return analyser
