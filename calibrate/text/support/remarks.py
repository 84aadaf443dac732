"""Sentences about the conversation, not about its subject. No source is expected to hold them."""

import re

from calibrate.text.clauses import clause_spans
from calibrate.text.replies.refusals import refusal_in
from calibrate.text.words import fold

#: Greetings, thanks and offers of more help.
_COURTESY = re.compile(
    r"(?:hi|hello|hey|dear)(?: \w+){0,2}"
    r"|(?:many )?thanks?(?: you)?(?: (?:so|very) much)?(?: for(?: \w+){1,5})?"
    r"|(?:that's |that is |what )?(?:an? )?(?:good|great|excellent) question|of course|certainly|absolutely"
    r"|(?:i'm |i am |i'd be |we're |always )?(?:happy|glad) to (?:help|assist)(?: \w+){0,3}"
    r"|(?:i |we )?hope (?:this|that|it)(?: \w+)? help\w*(?: \w+){0,3}|you're welcome|good luck"
    r"|(?:best|kind) regards|here(?:'s| is) (?:how|what)(?: \w+){0,4}|sure(?: thing)?"
    r"|(?:please |just )?(?:let (?:me|us) know|(?:feel free|don't hesitate) to (?:ask|reach out))"
    r"(?: (?:if|whether|how|what|any|for|with)\w*(?: \w+){0,11})?"
    r"|if you (?:have|need) (?:\w+ ){0,3}(?:questions?|help|assistance|else)(?: \w+){0,6}"
    r"|(?:is there|do you need|can i help(?: you)? with) anything else(?: \w+){0,6}|"
)
_PAUSE = re.compile(r"[,.!?:]")
#: Words for the exchange itself, and for how the writer feels about it or about the reader.
_EXCLAMATIONS = "honestly|frankly|seriously|obviously|whatever|ugh|sigh|duh|wow|oh|jeez|geez|come on"
_ATTITUDES = (
    r"your question|questions? like|(?:this|that|such an?|what an?) (?:\w+ )?question|told you"
    r"|you(?:'re| are)? ask(?:ed|ing)|explain(?:ing)? (?:this|it)|spell (?:it|this) out|repeat myself"
    r"|(?:work|figure|look)(?:ed|d)? (?:it|this|that) (?:out|up)|you should (?:\w+ )?know|can't you"
    r"|sorry|apolog\w+|i appreciate|i understand|i hear you|frustrat\w+|no worries|no problem|don't worry"
    r"|bother\w*|pester\w*|wast\w+ (?:of )?(?:\w+ )?time|tired of|sick of|fed up|annoy\w+"
    r"|(?:not my|your) (?:problem|fault)|stupid|dumb|silly|idiot\w*|ridiculous|nonsense|lazy|clueless"
    r"|rocket science|common sense|(?:this|that|it)(?: is|'s) (?:\w+ )?(?:obvious|basic|trivial)"
)
_ATTITUDE = re.compile(rf"^(?:{_EXCLAMATIONS})\W*$|\b(?:{_ATTITUDES})\b")
#: The same anywhere in a sentence. Most have none, and need not be split into clauses.
_ATTITUDE_HINT = re.compile(rf"\b(?:{_EXCLAMATIONS}|{_ATTITUDES})\b")
#: A number or a name makes a clause a statement of fact, whatever its tone.
_DETAIL = re.compile(r"\d|[a-z] (?!I\b)[A-Z]")
_GOES_ON = re.compile(r"[\d;:]|(?<!sorry)(?<!sorry,)(?<!apologize,) (?:but|however|(?:al)?though|because)\b")
_LONGEST_REMARK = 80


def is_courtesy(sentence: str) -> bool:
    return all(_COURTESY.fullmatch(part.strip()) for part in _PAUSE.split(fold(sentence)))


def without_remarks(sentence: str) -> str:
    """Less the clauses that only show an attitude, kind or rude. "Sorry, it is sold out" keeps its claim."""
    if not _ATTITUDE_HINT.search(fold(sentence)):
        return sentence
    remarks = [span for span in clause_spans(sentence, phrases=True) if _is_remark(sentence[slice(*span)])]
    edges = [0, *(edge for span in remarks for edge in span), len(sentence)]
    return "".join(sentence[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _is_remark(clause: str) -> bool:
    if len(clause) > _LONGEST_REMARK:
        return False
    return bool(_ATTITUDE.search(fold(clause).strip())) and not _DETAIL.search(clause)


def only_declines(sentence: str) -> bool:
    """To say that there is no answer is to make up none, unless the sentence goes on to give one."""
    return bool(refusal_in(sentence)) and not _GOES_ON.search(sentence)
