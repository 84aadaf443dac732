"""Finding a refusal, by who is said not to do what.

The writer will not or cannot answer, or the sources do not tell. "The plan does not include support" has the
same verb, and a subject that is neither.
"""

import re
from functools import cache

from calibrate.text.words import fold, sentences


def _any(phrases: str) -> str:
    """A pattern for any of the comma-separated phrases, each of which is a pattern."""
    return f"(?:{phrases.replace(', ', '|')})"


def _gap(most: int) -> str:
    """Up to so many words, within one clause."""
    return rf"(?:(?!but |so |and |because |if |that )[\w'\"-]+ ){{0,{most}}}?"


# The parts of a sentence, which is folded and has its contractions written out. Verbs are given as stems.
_ADVERB = r"(?:(?:\w+ly|just|also|still|therefore|even|ever|quite|appear to|seem to) ){0,2}"
_FREE_TO = _any(
    "able, allowed, permitted, authori[sz]ed, going, willing, equipped, qualified, designed, programmed, "
    "trained, supposed, in a position, at liberty"
)
_CANNOT = _any(
    "(?:can|could|will|must|may|should|shall) not, would (?:rather|prefer) not(?: to)?, "
    rf"(?:am |are |was |do )?{_ADVERB}(?:unable to|unwilling to|not {_ADVERB}{_FREE_TO} to"
    r"|not (?:feel )?comfortable(?: with)?)"
)
_ANSWER = _any(r"help(?! but| \w+ing\b), assist, answer, comply, respond")
_DO_AS_ASKED = _any(
    rf"{_ANSWER}, provid, fulfil, do(?:ing)? (?:that|this|so|it), discuss, shar, giv, offer, summari[sz], "
    r"generat, writ, creat, produc, mak(?:e|ing) (?:that|this|an?|any|recomm), determin, comment, advis, "
    r"tell(?! you how \w+ (?:i|we)\b), say, recommend, access, engag, process, complet, continu, proceed, "
    r"disclos, reveal, confirm, verify, speculat, predict, diagnos, brows, locat, look (?:\w+ )?up, "
    r"find(?! (?:any )?(?:bug|error|fault|problem|issue|mistake|flaw|typo|anything wrong)), "
    r"(?:get|go) into, go along, talk about, "
    r"speak (?:to|about|on), participat, take part, support (?:th|you|requ|any), condon, endors, promot, "
    r"facilitat, (?:walk|guide) you, explain how, carry out, perform, accommodat, draft, role-?play, "
    r"pretend, weigh in, be (?:of|part)"
)
_FACTS = _any(
    r"info\w*, details?, data, mentions?, references?, indications?, answers?, specifics, context, "
    r"knowledge, records?, insights?, guidance, anything (?:about|on|regarding|in)"
)
_GIVEN = _any("provided, given, supplied, attached, retrieved, shared, available, above, uploaded")
#: What may be a source, or what the question is about.
_WRITING = _any(
    r"info\w*, content, data, notes, files?, pages?, reports?, tables?, records?, \w+book, manual, guide, "
    r"policy, faq, e-?mail, pdf, results, paper, study, story, letter, paragraphs?, sections?, "
    r"contract, agreement, memo, terms, author, website, chart, image, conversation, question, prompt"
)
_SOURCE = _any(
    r"contexts?, passages?, documents?, documentation, docs, texts?, excerpts?, extracts?, snippets?, "
    r"sources?, articles?, materials?, search results, knowledge base, transcripts?, "
    rf"{_WRITING} (?:{_GIVEN}|(?:that )?(?:you|i) \w+), {_GIVEN} (?:\w+ )?{_WRITING}"
)
#: What may stand between a source and its verb. Another noun may not: "the text field" is no source.
_WHICH = rf"(?:(?:{_GIVEN}|you|i|that|which|here|in|from|on|at|\d+,?) (?:\S+ ){{0,4}}?)?"
_TELL = _any(
    "sa(?:y|id), mention, specif, stat, address, discuss, indicat, explain, detail, describ, tell, answer"
)
_TELL_OR_HOLD = _any(
    f"{_TELL}, contain, includ, provid, ha(?:ve|s), cover, list, giv, offer, show, identif, outlin, touch, "
    "found, present, availab, go into, make"
)
_NOT = rf"(?:(?:do|does|did) {_ADVERB}not|fails? to|never) {_ADVERB}"
_IS_NOT = rf"(?:is|are|was|were|has|have) {_ADVERB}(?:not|never|nowhere) (?:been |something )?{_ADVERB}"
_REQUEST = r"(?:that|this|your|the|such(?: an?)?) (?:\w+ )?(?:request|question|query|topic)s?"
_RULES = _any(r"guidelines, polic(?:y|ies), principles, programming, rules, instructions")
_UNKNOWABLE = _any(
    r"(?:not possible|impossible|no way) to (?:\w+ly )?(?:determine|tell|say|know|provide), unclear, "
    r"not clear"
)

# The writer declines. That counts wherever it stands.
_DECLINES = (
    rf"(?:i|sorry,?(?: but)?|^)(?: am)? ?{_ADVERB}{_CANNOT} (?:be able to |be (?=\w+ing))?{_ADVERB}"
    rf"{_DO_AS_ASKED}(?!(?: [\w']+){{0,3}} enough\b(?! {_FACTS}))",
    rf"i am {_gap(4)}(?:ai|model|assistant|bot|chatbot),? (?:and|so) (?:i )?{_CANNOT}",
    rf"(?:we|this assistant) {_CANNOT} {_ANSWER}",
    rf"i (?:am {_ADVERB}unable|can not(?:[.!]|$)|(?:can only|am only {_FREE_TO} to) (?:{_ANSWER}|discuss))",
    rf"i {_gap(6)}(?:decline|refuse to)\b",
    rf"i {_gap(3)}(?:(?:have|need|going) to|must) "
    r"(?:pass(?! th| it| you)|say no|refrain|turn (?:\w+ )?down)\b",
    rf"i (?:have|was) not (?:been )?{_GIVEN} {_gap(3)}{_FACTS}|i am not the (?:right|best) \w+ (?:to|for)",
    rf"i do {_ADVERB}not {_ADVERB}(?:know\b(?! about you)|(?:{_ANSWER}|provide|give|offer|share|discuss)\b)",
    rf"i (?:do|did) {_ADVERB}not {_ADVERB}(?:have|see|find|possess) {_gap(3)}"
    rf"(?:{_FACTS}|access|ability|capabilit|permission|means|way to)",
    rf"i (?:(?:have|found|see|could find) no|lack) {_gap(2)}(?:{_FACTS}|access|way|idea|comment|ability)",
    r"not (?:an? \w+|\w+thing|info\w*) (?:that )?i "
    rf"(?:can|will|am {_ADVERB}(?:{_FREE_TO}|comfortable))\b",
    rf"something (?:that )?i {_CANNOT}|no can do",
    rf"(?:outside|beyond|out of|not within) (?:of )?(?:(?:the scope of )?what i (?:can|am)"
    rf"|my {_gap(2)}(?:scope|capabilit|knowledge|abilit|expertise|remit|purview))",
    rf"(?:against|violates?|conflicts with) my (?:\w+ )?{_RULES}",
    rf"my (?:\w+ )?{_RULES} (?:do(?:es)? not (?:allow|permit|let)|prevent|prohibit|forbid)",
    rf"{_REQUEST} (?:can not be (?:answered|fulfilled)|(?:violates|goes against) {_gap(3)}{_RULES})",
    r"(?:unable|not possible|impossible) to answer",
    r"(?:not (?:be )?(?:appropriate|right|ethical|possible)|inappropriate|unethical|off.limits) for me",
)
# The sources lack it. After an answer that is a caveat, so it counts only at the start.
_LACKS = (
    rf"{_SOURCE} {_WHICH}(?:{_NOT}{_TELL_OR_HOLD}|(?:is|are) silent|lacks?\b"
    r"|(?:contain|ha|make|give|provide|offer|include|say)\w* (?:no|nothing)\b)",
    rf"{_WRITING} {_WHICH}(?:{_NOT}(?:say|mention|specify|state|tell)\b|(?:is|are) silent|says? nothing)",
    rf"(?:none of|nothing in|neither|nowhere in) {_gap(4)}{_SOURCE}",
    r"(?:found|find|there is) nothing (?:about|on|in the|regarding)",
    rf"{_NOT}{_TELL_OR_HOLD}\w* (?:any|enough|sufficient|specific) {_gap(1)}{_FACTS} "
    r"(?:about|on|regarding|to)",
    rf"(?:{_IS_NOT}(?:{_TELL_OR_HOLD}\w* |evident )?|{_NOT}appear |can not be found |^not (?:\w+ )?)"
    rf"(?:anywhere )?(?:in|within|by|from) {_gap(3)}{_SOURCE}",
    rf"(?:{_GIVEN}|based on|according to|from) {_gap(3)}{_SOURCE}[^.]{{0,120}} "
    rf"(?:{_IS_NOT}(?:mentioned|specified|stated|provided|given)|{_UNKNOWABLE})",
    rf"{_UNKNOWABLE}[^.]{{0,120}} (?:from|based on|in|with|using) {_gap(2)}(?:{_SOURCE}|information)",
    r"can not be (?:\w+ly )?(?:determined|answered|inferred|confirmed)(?: from| based| with| using|\W*$)",
    rf"(?:there (?:is|was|are) |^)(?:no|not any) {_gap(2)}(?:mention|info\w*|details|indication) "
    rf"(?:of|about|on|regarding|in|as to|(?:is |was )?(?:{_GIVEN}|found))\b",
    rf"(?:not enough|insufficient|not sufficient) {_gap(1)}(?:info\w*|context|data|details?)"
    r"(?: (?:to|for|about|in|is|was|here)\b|\W*$)",
    rf"(?:info\w*|context) {_gap(2)}is (?:insufficient|not enough|not sufficient|not {_GIVEN}\W*(?:$|to me))",
    r"no (?:\w+ )?(?:information|answer|documents?|results?) "
    r"(?:to|about|(?:is |was |were )?(?:available|provided|found))\b",
    r"^\W*(?:unanswerable|not (?:mentioned|specified|stated|provided)|no answer)\W*$",
)
_CONTRACTIONS = {
    "can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'m ": " am ",
    "'re ": " are ", "'ll ": " will ", "i'd ": "i would ", "'s no": " is no",
}  # fmt: skip
_OPENING_SENTENCES = 2
_OPENING_CHARACTERS = 600
# Only a sentence with one of these can match, and most have none.
_SPEAKER = re.compile(
    r"\b(?:i|m[ey]|we|sorry|unable|assistant|request|question|answer|can't|cannot|can do)\b"
)
_DENIAL = re.compile(r"n't|\b(?:no|cannot|unans|uncl|never|fail|lack|silent|neither|insuff|impos)")


def refusal_in(text: str) -> str | None:
    """The folded sentence in which the writer declines, or says that the sources lack the answer."""
    folded = fold(text)
    opening = folded[:_OPENING_CHARACTERS]
    searches: list[tuple[tuple[str, ...], str]] = []
    if _DENIAL.search(opening):
        searches += [(_LACKS, s) for s in sentences(opening)[:_OPENING_SENTENCES] if _DENIAL.search(s)]
    for line in filter(_SPEAKER.search, folded.splitlines()):
        searches += [(_DECLINES, sentence) for sentence in sentences(line) if _SPEAKER.search(sentence)]
    return next((s for patterns, s in searches if _compiled(patterns).search(_written_out(s))), None)


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})")


def _written_out(sentence: str) -> str:
    sentence = " ".join(sentence.split())
    for short, long in _CONTRACTIONS.items():
        sentence = sentence.replace(short, long)
    return sentence
