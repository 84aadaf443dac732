"""Words that are written with a particle attached, as 서울입니다 and בירושלים are."""

import re

# Korean puts case markers and the copula after a noun. They are a closed class, which CLDR does not list.
KOREAN_PARTICLES = (
    "[님씨]?들?(?:에서|에게|한테|께서|으로|부터|까지|보다|처럼|마다|밖에|이나|이랑|하고|정도|[에께로와과랑만나씩쯤]){0,2}"
    "(?:[은는이가을를의도요]|입니[다까]|이?(?:다|며|고|라고|라는|란|지만|므로|죠|야)|(?:이에|예)요"
    "|(?:이었|였)(?:다|습니다|어요|고)|인데요?|[인임])?"
)
_SUFFIX = re.compile(rf"{KOREAN_PARTICLES}(?!\w)")
# Hebrew and Arabic put "and", prepositions and the article before one.
_PREFIX = re.compile("ו?(?:כ?ש)?(?:[בלכ]|מ?ה|מ)?|[وف]?(?:[بك]?ال|لل|[بلك])?")
_ELIDED = re.compile(r"(?:[cdjlmnst]|qu|un|[dns][aeu]ll|all)'(?=\w{3})")
_LONGEST_PREFIX = 4
#: A shorter rest is more often the end of another word.
_SHORTEST_HOST = 3


def is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


def suffix_starts_at(text: str, index: int) -> bool:
    """Whether the word that runs across ``index`` has only Korean particles, or a number's counter, left."""
    if not is_hangul(text[index]):
        return False
    if text[index - 1].isdigit():
        return text[index] not in "십백천만억"
    return not is_hangul(text[index - 1]) or bool(_SUFFIX.match(text, index))


def prefix_ends_at(text: str, index: int, length: int) -> bool:
    """Whether only particles stand before the word of ``length`` characters that starts at ``index``."""
    if text[index].isascii() and is_hangul(text[index - 1]):
        return True
    before = re.search(r"\w+$", text[max(index - _LONGEST_PREFIX - 1, 0) : index])
    is_long = length >= _SHORTEST_HOST or text[index].isdigit()
    return bool(before and is_long and _PREFIX.fullmatch(before[0]))


def hosts(word: str) -> set[str]:
    """What a folded word may be without its particles, itself included."""
    found = {word}
    if elided := _ELIDED.match(word):
        found.add(word[elided.end() :])
    if word.isascii() and "'" not in word:
        return found
    name, _, ending = word.partition("'")
    if len(name) > _SHORTEST_HOST and len(ending) > 1 and ending not in ("ll", "ve", "re"):
        found.add(name)  # Turkish: Ankara'da
    if is_hangul(word[-1]):
        cuts = range(max(len(word) - 10, 1), len(word))
        found.update(word[:cut] for cut in cuts if suffix_starts_at(word, cut))
    cuts = range(1, min(_LONGEST_PREFIX + 1, len(word)))
    return found | {word[cut:] for cut in cuts if prefix_ends_at(word, cut, len(word) - cut)}
