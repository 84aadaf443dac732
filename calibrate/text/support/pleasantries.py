"""Telling a pleasantry by its form: a feeling, a wish or an offer, which says nothing of any third thing."""

import re
from collections.abc import Set
from functools import cache

from calibrate.text.clauses import clause_spans
from calibrate.text.lexicon import parts_of_speech, sentiment_analyser
from calibrate.text.stems import stem
from calibrate.text.support.remarks import is_courtesy
from calibrate.text.support.terms import terms_in
from calibrate.text.words import fold, words

_VERY = r"(?:(?:so|very|really|truly|always|most|more than|such|quite|just|\w+ly) ){0,2}"
_WE_ARE = r"(?:i|we)(?:'m|'re| am| are|'d be| would be|'ll be| will be) "
_IT_IS = r"(?:it|that|this)(?:'s| is| was| has been|'s been) "
_A = r"(?:an? |my |our )?"
_REST = r"(?P<rest>(?: [\w'-]+){0,10})"
#: What may be praised with no sentence around it.
_OCCASIONS = (
    r"morning|afternoon|evening|night|\w*day|weekend|travel|trip|journey|wishe|luck|news"
    r"|question|point|idea|choice|catch|call|timing|job|work"
)
#: In each, ``mood`` is a word that must be a pleasant one, and ``rest`` must be light.
_FORMS = [
    re.compile(pattern)
    for pattern in (
        # I'm delighted to help. Lovely to meet you. Glad you asked. It's a pleasure to assist you.
        rf"{_WE_ARE}{_VERY}(?P<mood>\w+)(?= (?:to|that|you|for|i|we)\b|$){_REST}",
        rf"(?:{_IT_IS}(?=.*\byou\b)|how |what )?{_VERY}{_A}{_VERY}(?P<mood>\w+)"
        rf"(?= (?:to|that|you|i|we|of you|\w+ing (?:\w+ )?you)\b|$){_REST}",
        # Good morning. What a thoughtful question. Have a wonderful trip. Not "Excellent wifi".
        rf"(?:(?:that|this)(?:'s| is) |what |(?:and )?have |(?=happy |(?:\w+ ){{1,2}}(?:{_OCCASIONS})s?\b))"
        rf"{_VERY}{_A}{_VERY}(?P<praise>\w+) \w+"
        rf"(?= (?:to you|of your|with your|on your|ahead)\b|$){_REST}",
        # Verbs that do what they say.
        rf"(?:(?:i|we)(?:'m|'re| do)? |many )?{_VERY}(?:hop(?:e|ing)|wish(?:ing)?|appreciate|thanks?"
        rf"|look(?:ing)? forward|congratulations|greetings|cheers|take care|enjoy(?= your| the rest)){_REST}",
        rf"(?:you(?:'re| are) {_VERY})?welcome(?: back| aboard)?(?: to(?: \w+){{1,3}})?(?P<rest>)",
        rf"(?:let me|let's|allow me|{_WE_ARE}here|(?:i|we)(?:'ll| will| can) {_VERY}(?=help|assist|explain))"
        rf" ?(?P<verb>\w*){_REST}",
    )
]
_ASKS_THE_READER = re.compile(
    r"(?:how|is there|anything|does th\w+|did th\w+|what else|(?:can|may) i)\b" + _REST
)
#: Words of feeling that the lexicon of sentiment lacks.
_FEELINGS = ("pleasure", "grateful", "thankful", "honored", "honoured", "eager", "terrific")
#: How pleasant a word must be. A lesser one, as "free" and "easy" are, may describe a product.
_PLEASANT, _FELT = 0.5, 0.2
#: A verb's object or a further statement: "happy to waive the fee", "glad to say that it is free".
_SAYS_MORE = re.compile(
    r"\bto (?!help|assist|answer|hear|see|be\b|have|get|receive|the\b)\w+ (?:the|an?|your|our|that \w+ \w+)\b"
    r"|(?<!\byou)(?<!\bi)(?<!\bwe)(?<!\ball)(?<!thing)(?<!\bthis) (?:is|are|has|have|will|can)\b"
    r"(?! (?:going|you)\b)"
)
#: Talking, helping and feeling. To do anything else is a promise or a fact: "let me waive your fee".
_TALK = (
    "help assist support serve guide answer reply respond explain clarify describe outline summarize share "
    "show tell say talk chat speak write ask mention hear listen read see meet welcome connect contact reach "
    "check look review find think know understand try start begin dive walk break go come stop take give "
    "provide get receive make work sort enjoy like love feel need want can do you me us "
    "hope wish appreciate thank"
)
_ACTION = re.compile(r"\b(?:(?P<infinitive>to|let me|let's)|i|we|you) (?=(\w+))")
_OWN = re.compile(
    r"\b(?:your|this|that|these)(?: [\w'-]+){1,2}|\b(?:you|me|us|i|we|our|my)(?:'\w+)?\b"
    r"|\bto \w+|\bfor \w+ing\b|\bmuch\b"
)
_NAME = re.compile(r"[a-z] (?!I\b)[A-Z]")
_ADDRESS = re.compile(r"(?:\w+\.? )?[A-Z]\w+|(?i:oh|ah|well|there|again|everyone|friend)")
#: So many words may be left, none of them weightier than this.
_MOST_WORDS, _LIGHT = 2, 0.55
_LONGEST = 120


def without_pleasantries(sentence: str, asked: Set[str]) -> str:
    """Less the pleasantries that it opens with. ``asked`` are the stems of the question."""
    end = 0
    for start, stop in clause_spans(sentence, phrases=True):
        phrase = sentence[start:stop].strip(" *_")
        if not words(phrase) or (end and _ADDRESS.fullmatch(phrase.rstrip(".!"))):
            continue
        if not _is_pleasantry(phrase, asked) and not (not end and phrase.lower() in ("oh", "ah", "well")):
            return sentence[end:]
        end = stop
    return "" if end else sentence


def _is_pleasantry(phrase: str, asked: Set[str]) -> bool:
    if len(phrase) > _LONGEST or any(map(str.isdigit, phrase)):
        return False
    text = " ".join(words(phrase))
    if is_courtesy(f"{text} "):
        return True
    forms = [_ASKS_THE_READER] if "?" in phrase else _FORMS
    matches = (match for form in forms if (match := form.fullmatch(text)))
    return any(
        _is_pleasant(match) and _is_light(match["rest"], phrase, asked) and not _tells_more(text, asked)
        for match in matches
    )


def _tells_more(text: str, asked: Set[str]) -> bool:
    """Whether it names an action other than talk, or describes a thing: "your complimentary upgrade"."""
    for match in _ACTION.finditer(text):
        is_verb = match["infinitive"] or parts_of_speech().get(match[2], "").startswith("VB")
        if is_verb and any(term.key not in _talk() and not _mood(term.word) for term in terms_in(match[2])):
            return True
    return any(
        len([term for term in terms_in(thing) if term.key not in asked | _talk()]) == 2
        and _mood(thing.split()[0]) < _PLEASANT
        and parts_of_speech().get(thing.split()[0], "").startswith(("JJ", "VB"))
        for thing in re.findall(r"\byour (\w+ \w+)", text)
    )


@cache
def _talk() -> frozenset[str]:
    return frozenset(map(stem, _TALK.split()))


def _is_light(rest: str, phrase: str, asked: Set[str]) -> bool:
    if _SAYS_MORE.search(rest):
        return False
    names = {fold(word) for word in phrase.split()[1:] if word.istitle()} if _NAME.search(phrase) else set()
    terms = terms_in(_OWN.sub(" ", rest))
    # A pleasant word and its noun, as in "a lovely weekend".
    wished = {at + step for at, term in enumerate(terms) if _mood(term.word) >= _PLEASANT for step in (0, 1)}
    left = [term for at, term in enumerate(terms) if at not in wished and term.key not in asked]
    if any(term.weight > _LIGHT or term.word in names for term in left):
        return len(left) == 1 and not re.search(r"\b(?:an?|the) ", rest)
    return len(left) <= _MOST_WORDS


def _is_pleasant(match: re.Match[str]) -> bool:
    found = match.groupdict()
    word = found.get("mood") or found.get("praise")
    is_personal = re.search(r"\b(?:i|we|you|question|what|that's)\b", match[0]) and word != "free"
    return not word or _mood(word) >= (_FELT if is_personal else _PLEASANT)


def _mood(word: str) -> float:
    return 1.0 if word in _FEELINGS else sentiment_analyser().get(word, {}).get(None, [0.0])[0]
