"""The words of a text that are safe to learn: a hash hides nothing that can be guessed."""

import re

from calibrate.scorers.language import is_foreign
from calibrate.text.lexicon import parts_of_speech
from calibrate.text.words import fold, words

# A part of a code, an address, a handle or a path.
_IDENTIFIER = re.compile(r"[\d@\\=]|[^\W_][._/][^\W_]|#\w")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_BEFORE_A_CAPITAL = re.compile(r"""[.!?:;…]["')*_]*$""")
_NUMBER, _NAME = "CD", "NNP"


def everyday_words(text: str) -> set[str]:
    """The folded words of ``text`` that are nowhere in it a number, a name or a part of an identifier.

    An English word must be in the dictionary. In another language only lower case shows that a word is no
    name, so a script that has no case gives none.
    """
    safe, unsafe, foreign = set(), set(), is_foreign(text)
    for line in fold(text, case_sensitive=True).splitlines():
        opens_clause = True
        for chunk in line.split():
            for word in _WORD.findall(chunk):
                if _IDENTIFIER.search(chunk):
                    is_safe = False
                elif foreign:
                    is_safe = all(letter.islower() or letter == "'" for letter in word)
                else:
                    is_safe = _is_everyday_english(word, opens_clause)
                if is_safe:
                    safe.update(words(word))
                elif not (opens_clause and word.istitle()) or _IDENTIFIER.search(chunk):
                    unsafe.update(words(word))
                opens_clause = False
            opens_clause = opens_clause or bool(_BEFORE_A_CAPITAL.search(chunk))
    return safe - unsafe


def _is_everyday_english(word: str, opens_clause: bool) -> bool:
    tags, lower = parts_of_speech(), word.lower()
    if tags.get(lower, _NAME).startswith((_NUMBER, _NAME)):
        return False
    is_also_a_name = tags.get(lower.capitalize(), "").startswith(_NAME)
    if word.islower():
        # The dictionary has some names, such as "john", as common nouns too.
        return not (is_also_a_name and tags[lower].startswith("NN"))
    return lower.partition("'")[0] == "i" or ((opens_clause or word.isupper()) and not is_also_a_name)
