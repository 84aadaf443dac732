"""Whether one of two texts in another language than English denies what the other says."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rapidfuzz import fuzz, process

from calibrate.text.words import fold, sentences


class _Negation(NamedTuple):
    """How a language negates. Each is a pattern, or several with spaces between them."""

    yes: str
    no: str
    words: str = ""
    #: They negate only where the other text has the word without them, as in "unmöglich".
    prefixes: str = ""
    #: Endings, and the words of a script that has no spaces.
    parts: str = ""


_NORDIC = _Negation("ja jo", "nej nei", "ikke ikkje inte ej aldrig? inge[nt] intet inga u[td]en utan", "o u")
_CZECH = _Negation("ano áno", "ne nie", r"nie není nejsou nelze nikdy žádn\w+ žiadn\w+ bez", "ne")
_SOUTH_SLAVIC = _Negation("da ja", "ne", r"ne nije nisu ni niso nema\w* neće\w* nikada? nikoli br?ez", "ne")
_MALAY = _Negation("ya iya", "tidak bukan", "tidak tak bukan belum jangan tanpa tiada")
_CHINESE = _Negation(
    "是的? [对對]的? 可以",
    "不[是行]? 不可以",
    parts="不(?![过過仅僅但同错錯少久论論管]) [没沒]有? [无無](?![论論线線])法? 未(?![来來]) [并並]非 勿",
)
_TURKISH_ENDINGS = r"(?<=\w\w)m(?:[ıiuü]yor|[ae](?:z|d[ıi]|y[ae]c[ae][kğ]|m[ıi]ş|m[ae]kt))\w*"
_JAPANESE_ENDINGS = "(?<!なり)(?<!いけ)ません (?<![少危])(?<!なら)(?<!いけ)な(?:い|かった) 不(?=[可要])"
# These are a closed class in each language, which no library lists.
_BY_LANGUAGE = {
    "de": _Negation("ja doch", "nein", "nichts? nie niemals niemand kein(?:e[mnrs]?)? weder ohne", "un"),
    "nl": _Negation("ja", "neen?", "niets? nooit niemand geen zonder", "on"),
    "fr": _Negation("oui si", "non", "ne pas non jamais aucune? rien sans", "in im ir il", r"\bn'"),
    "es": _Negation("s[ií]", "no", "no ni nunca jamás tampoco nadie nada ningún ningun[ao] sin", "in im ir"),
    "ca": _Negation("sí", "no", "no ni mai tampoc ningú sense", "in im ir"),
    "pt": _Negation("sim", "não", "não nem nunca jamais ninguém nada nenhuma? sem", "in im ir"),
    "it": _Negation("s[iì]", "no", "non né mai nessun[ao]? niente nulla senza", "in im ir il"),
    "ro": _Negation("da", "nu", "nu nici niciodată niciun nicio fără", "ne in im", r"\bnu?-"),
    "pl": _Negation("tak", "nie", r"nie nigdy żaden żadn\w+ brak bez", "nie"),
    "ru": _Negation("да", "нет", "не нет ни нельзя никогда без", "не"),
    "uk": _Negation("так", "ні", "не ні немає ніколи без", "не"),
    "bg": _Negation("да", "не", r"не няма\w* никога без", "не"),
    "el": _Negation("ναι", "όχι", "δεν? μην? όχι ποτέ χωρίσ"),
    "hu": _Negation("igen", "nem", r"nem ne sem nincs\w* soha nélkül"),
    "fi": _Negation("kyllä", "ei", "ei en et emme ette eivät eikä älä ilman", "epä"),
    "tr": _Negation("evet", "hayır", r"değil\w* yok\w* asla", parts=_TURKISH_ENDINGS),
    "vi": _Negation("có vâng được", "không", "không chưa chẳng đừng"),
    "hi": _Negation("हाँ हां", "नहीं", "नहीं न मत बिना"),
    "ar": _Negation("نعم", "لا", "و?(?:لا|لم|لن|ليست?|غير|بدون)"),
    "fa": _Negation("بله", "نه خیر", r"نه نیست\w* نمی\w* ندار\w+ بدون", "ن"),
    "he": _Negation("כן", "לא", "[וש]?(?:לא|אין|אינ(?:ו|ה|ם|ן|נו)|אי|ללא|בלי)"),
    "ja": _Negation("はい", "いいえ", parts=_JAPANESE_ENDINGS),
    "ko": _Negation("네 예", "아니[요오]", "안", parts="않 없 못 아[니닙닌] 불(?=가)"),
    "th": _Negation("ใช่", "ไม่(?:ใช่)?", parts="ไม่ ห้าม"),
    **dict.fromkeys(("sv", "da", "no", "nn"), _NORDIC),
    **dict.fromkeys(("cs", "sk"), _CZECH),
    **dict.fromkeys(("hr", "bs", "sl"), _SOUTH_SLAVIC),
    **dict.fromkeys(("id", "ms"), _MALAY),
    **dict.fromkeys(("zh", "zh_Hant"), _CHINESE),
}
_CLAUSE_END = re.compile(r"[,.;:!?¿¡()—、。،؛؟।]+(?!\d)")
#: Out of 100, how alike two clauses must be, negations aside, for one to be the other again.
_ALIKE = 70
_SHORTEST_ROOT = 2
_MOST_CLAUSES = 500


class _Clause(NamedTuple):
    #: Without what negates it.
    text: str
    negated: bool


def negates_otherwise(text: str, other: str, languages: Sequence[str]) -> bool:
    """Whether one opens with yes and the other with no, or only one negates a clause that both have."""
    known = tuple(code for code in dict.fromkeys(languages) if code in _BY_LANGUAGE)
    if not known:
        return False
    ours, theirs = _clauses(text), _clauses(other)
    if {_verdict(ours, known), _verdict(theirs, known)} == {True, False}:
        return True
    ours, theirs = _not_in(ours, theirs), _not_in(theirs, ours)
    changed, earlier = _read(ours, theirs, known), _read(theirs, ours, known)
    return any(_is_opposed(clause, earlier) for clause in changed)


def _clauses(text: str) -> list[str]:
    parts = (part for sentence in sentences(text) for part in _CLAUSE_END.split(fold(sentence)))
    return [" ".join(part.split()) for part in parts if part.strip()][:_MOST_CLAUSES]


def _verdict(clauses: Sequence[str], languages: Sequence[str]) -> bool | None:
    """What a lone first word says."""
    for way in (_BY_LANGUAGE[code] for code in languages if clauses):
        for verdict, words in ((True, way.yes), (False, way.no)):
            if re.fullmatch("|".join(words.split()), clauses[0]):
                return verdict
    return None


def _not_in(clauses: Sequence[str], others: Sequence[str]) -> list[str]:
    both = set(others)
    return [clause for clause in clauses if clause not in both]


def _read(clauses: Sequence[str], others: Sequence[str], languages: tuple[str, ...]) -> list[_Clause]:
    negator, prefixes = _patterns(languages)
    other_words = set(" ".join(others).split())
    found = []
    for clause in clauses:
        rest, negators = negator.subn("", clause)
        words = rest.split()
        roots = [_root(word, prefixes, other_words) for word in words]
        found.append(_Clause(" ".join(roots), bool(negators) != (roots != words)))
    return found


def _root(word: str, prefixes: Sequence[str], other_words: set[str]) -> str:
    """The word without its prefix, if the other text has it only so."""
    if word in other_words:
        return word
    roots = (word.removeprefix(prefix) for prefix in prefixes)
    return next((root for root in roots if len(root) >= _SHORTEST_ROOT and root in other_words), word)


def _is_opposed(clause: _Clause, others: Sequence[_Clause]) -> bool:
    """Whether the clauses that are most like it are all negated where it is not, or the reverse."""
    texts = [other.text for other in others]
    alike = process.extract(clause.text, texts, scorer=fuzz.token_sort_ratio, score_cutoff=_ALIKE, limit=None)
    nearest = [others[index] for _, score, index in alike if score == alike[0][1]]
    return bool(nearest) and all(other.negated != clause.negated for other in nearest)


@cache
def _patterns(languages: tuple[str, ...]) -> tuple[re.Pattern[str], list[str]]:
    ways = [_BY_LANGUAGE[code] for code in languages]
    whole = [rf"(?<!\S)(?:{word})(?!\S)" for way in ways for word in way.words.split()]
    parts = [part for way in ways for part in way.parts.split()]
    prefixes = [prefix for way in ways for prefix in way.prefixes.split()]
    return re.compile("|".join([*whole, *parts])), prefixes
