"""Splitting text into words and sentences, in any script."""

import re
import unicodedata
from functools import cache

from calibrate.text.foreign import abbreviations
from calibrate.text.foreign.identify import Languages, languages_of
from calibrate.text.formats.operators import split_at_operators

#: Negations are not here, nor "I" and "you": an output that brings in its own views has added something.
FUNCTION_WORDS = frozenset(
    "a an the of in on at to for from by with as and or but is are was were be been being am it its it's "
    "this that these those there he she they his her their do does did have has had will would can could "
    "may so if then than too very also just s t".split()
)
# Scripts written without spaces: each character counts as a word.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
    "\U00020000-\U0003134f"
)
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_UNIFORM = str.maketrans("‘’‚‛ʼ“”„‟‐−", "'''''\"\"\"\"--", _INVISIBLE)
# Vowel points that Hebrew and Arabic mostly leave out, by Unicode's combining classes, and the tatweel.
_UNIFORM |= {code: None for code in range(0x591, 0x700) if unicodedata.combining(chr(code)) or code == 0x640}
# Letters that writers use for one another.
_UNIFORM |= str.maketrans("أإآٱیکёЁँ", "اااايكеЕं", "\u093c")
_STRESS_OR_OTHER_SCRIPT = re.compile("[\u0300\u0301\u0660-\u1c59]")
_STRESS_OR_DIGIT = re.compile(r"(?<=[а-яА-Я])[\u0300\u0301]|[^\D0-9]")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:(?:'|(?<=[0-9])[.,](?=[0-9]))[a-z0-9]+)*")
_MARKS_TO_SPACES = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
_INSIDE_A_WORD = re.compile(r"['.,][a-z0-9]")
_SENTENCE_END = re.compile(
    r"""[.!?…؟।。！？\n](?:(?<=\n)|(?<=[。！？])[。！？]*[」』”）]*"""
    r"""|(?<![.!?…؟।].)[.!?…؟।]*+["'”’)\]*_]*+(?=\s))"""
)
# Each kind of full stop that ends no sentence: what stands before it, and what must follow.
_ABBREVIATIONS = (
    (r"\b(?:[Mm]rs?|[Mm]s|[Dd]r|[Pp]rof|[Ss]t|[JS]r|Mt|vs|approx|cf|e\.g|i\.e)|^\s*\d{1,2}", ""),
    (r"\b(?:Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec|Nos?|Fig|Eq|Vol|Art|Sec|Ch|Rs|pp?|ca?)", r"\s+\d"),
    (r"\b(?:etc|al|Inc|Ltd|Co|Corp|Ph\.D|Ave|Dept|Mon|Tue|Wed|Thu|Fri|oz|lbs?|ft)", r"\s+[a-z(]"),
    (
        r"\d ?(?i:[ap]\.m)",
        r"\s+(?:[^A-Z\s]|[A-Z]{2,4}\b|[A-Z][a-z]+day|[A-Z][a-z]+\.? \d|Eastern|Central|Mountain|Pacific)",
    ),
    (
        r"(?i:(?<!vitamin )(?<!option )(?<!choice )(?<!answer is )(?<!answer: ))\b(?:[A-Z]|[a-z]\.[a-z])"
        r"(?i:(?<!\d [ap]\.m)(?<!\d[ap]\.m))",
        r"(?!\s+(?:It|Its|The|This|That|These|They|There|He|She|We|You|If|In|But|So|However|Because)\b)",
    ),
)
_NO_END = [(re.compile(rf"(?:{before})\.$"), re.compile(after)) for before, after in _ABBREVIATIONS]
_SHORT_WORD = re.compile(r"\b\w{1,4}\.$|approx")
_LONGEST_ABBREVIATION = 12


def fold(text: str, case_sensitive: bool = False) -> str:
    """Text with uniform width, quotes and hyphens, no invisible characters, and by default one case.

    Digits of any script become 0 to 9. Marks that a script's writers may leave out are dropped; accents stay.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_UNIFORM)
    if not text.isascii() and _STRESS_OR_OTHER_SCRIPT.search(text):
        text = _STRESS_OR_DIGIT.sub(lambda match: str(unicodedata.decimal(match[0], "")), text)
    return text if case_sensitive else text.casefold()


def words(text: str) -> list[str]:
    """Folded words. Nothing is dropped as a stop word; ``isn't`` and ``4.99`` stay whole."""
    folded = fold(text)
    if not folded.isascii():
        return _any_word().findall(folded)
    if _INSIDE_A_WORD.search(folded):
        return _ASCII_WORD.findall(folded)
    # The same words as the pattern gives, and sooner.
    return folded.encode().translate(_MARKS_TO_SPACES).decode().split()


def tokens(text: str) -> list[str]:
    """The words and the operators between them. A text of symbols alone, such as ``👍``, gives those."""
    pieces = split_at_operators(text)
    found = words(pieces[0])
    for index in range(1, len(pieces), 2):
        found += [pieces[index], *words(pieces[index + 1])]
    return found or [character for character in fold(text) if not character.isspace()]


def count_words(text: str) -> int:
    """Words as a writer counts them: ``sign-in`` and a URL are one each, and a lone dash is none."""
    return sum(
        len(words(piece)) if _is_unspaced(piece) else any(c.isalnum() for c in piece)
        for piece in text.replace("—", " ").replace("--", " ").split()
    )


def sentences(text: str, languages: Languages | None = None) -> list[str]:
    """Sentences, ended by punctuation or a line break, but not by an abbreviation or a list number.

    Abbreviations are those of English and of ``languages``, by default the text's own.
    """
    found, start = [], 0
    for match in _SENTENCE_END.finditer(text):
        if match.group() == ".":
            languages = languages or languages_of(text)
            if _is_abbreviation(text, start, match.end()):
                continue
            if languages.likely and abbreviations.is_abbreviation(text, match.end(), languages):
                continue
        found.append(text[start : match.end()])
        start = match.end()
    pieces = [piece.strip() for piece in (*found, text[start:])]
    worded = [piece for piece in pieces if any(character.isalnum() for character in piece)]
    return worded or ([text.strip()] if text.strip() else [])


def _is_unspaced(text: str) -> bool:
    # So wide a pattern is slow to compile, and most test runs never need it.
    return not text.isascii() and bool(re.search(f"[{_UNSPACED}]", text))


def _is_abbreviation(text: str, start: int, end: int) -> bool:
    last = text[max(start, end - _LONGEST_ABBREVIATION) : end]
    if not _SHORT_WORD.search(last):
        return False
    return any(before.search(last) and after.match(text, end) for before, after in _NO_END)


@cache
def _any_word() -> re.Pattern[str]:
    # `re` counts no combining mark as a letter, which would break up Hindi or Arabic words.
    marks = "".join(chr(code) for code in range(0x300, 0x2000) if unicodedata.category(chr(code))[0] == "M")
    letter = rf"(?:[^\W_{_UNSPACED}]|[{marks}])"
    return re.compile(rf"[{_UNSPACED}]|{letter}+(?:(?:'|(?<=\d)[.,](?=\d)){letter}+)*")
