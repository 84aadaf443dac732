"""What a reply commits to: the answer that it marks as such, and its figure, choice, or yes or no.

Each finder returns the candidates that the reply leaves open. One is an answer; several are a guess.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from calibrate.text.foreign import answers
from calibrate.text.foreign.identify import ENGLISH, Languages, is_plainly_english
from calibrate.text.quantities import Quantity, Stated, agree, quantities_in
from calibrate.text.replies.answer import content_of
from calibrate.text.replies.yes_no import verdicts_in

_BOX = re.compile(
    r"\\(?:boxed|fbox) ?\{((?:[^{}]|\{(?:[^{}]|\{[^{}]{0,200}+\}){0,200}+\}){0,400}+)\}"
    r"|<(?:final_)?answer>([^<]{0,400}+)</"
    r"""|"(?i:(?:final_?)?answer)": ?(?:"((?:[^"\\]|\\.){0,400}+)"|([^,{}\n\[]{1,40}))"""
)
_BETWEEN_BOXES = re.compile(r"(?:[\s$,]|\\[()]|\\text\{|\}|\bor\b|\band\b)*")
_MARKER = re.compile(
    r"(?i:\banswer(?: to (?:the|this|your) question)?[*_ ]{0,4}"
    r"(?:[:=]|[-–—] |(?:is|would be|should be|must be)\b[*_]{0,2}:?"
    r"|(?<=final answer)\n|(?<=final answer\*\*)\n)"
    r"|\b(?:correct|right|best) (?:option|choice)(?::| is\b:?))"
    r"|^#### (?=\S{1,30}$)|^A:",
    re.MULTILINE,
)
# "Wait, no, it is 8" takes back what came before. A bare "actually" does only if a short answer follows.
_RESTATED = r"(?:(?:it|that)(?:['’]s| is| should be| must be)(?: actually)?|make that|I meant?)"
_CORRECTION = re.compile(
    r"(?i:\b(?:wait[,.!—– -]+no|no[,.!—– -]+wait|(?:actually|sorry|oops|hmm)[,.!]? no|correction|scratch that"
    r"|my (?:mistake|bad)|that(?:['’]s| is) (?:wrong|not right|incorrect)|I made (?:a mistake|an error))"
    rf"[,.:;!—– -]+(?:(?:sorry|actually),? )?"
    rf"(?:{_RESTATED} |(?=[$€£]?\d[\d.,]*+(?:$|\s*[^\w\s+*/×-])|[A-J]\.?$)))"
    r"(?!(?:an?|the|not|still|indeed|right|correct|fine|what|just)\b)"
    rf"|(?i:\b(?:actually|wait|sorry|oops)[,.!—– -]+{_RESTATED} )"
    rf"(?=[*($€£-]{{0,3}}[\dA-Z]\S*(?: \w+)?(?:[.,!]|$))",
    re.MULTILINE,
)
_MAY_CORRECT = ("wait", "actually", "sorry", "oops", "hmm", "correct", "scratch", "my ", "that", "i made")
_SECOND_OPTION = re.compile(r"^B:", re.MULTILINE)
# A line, or the list or the formula that starts on the next.
_MARKED = re.compile(r"[*_ \t]*+(?:(\S.*)|\s*+((?:.+\n?){1,12}))")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])[.!?](?=\s+(?!Or\b)[^\sa-z]|\s*$)|[\n。，]")
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")

_DENIALS = ("not ", "n't ", "n’t ", "rather than ", "instead of ")
_OR = r"(?:[ ][a-z]+){0,2}[.,?]?[ ]\(?(?i:or)\b(?:[ ,]+[a-z]+){0,4}[ ]"
_ALTERNATIVE = re.compile(rf"{_OR}|[-–]|{answers.OR}")
_LISTED = re.compile(r"[,;] (?:and )?|\n")
#: Two figures with a comma between them are more often prose than a list.
_SHORTEST_LIST = 3

# "A" and "I" are also words.
_NOT_A_WORD = r"(?! (?!is\b|or\b|and\b|because\b|since\b|as\b)[a-z])"
_LETTER = rf"\(?\b(?:[B-HJ]|[AI]{_NOT_A_WORD}|(?<=\()[a-j](?=\)))\b(?!['’-]\w|\.\w)\)?"
_LETTERS = (
    rf"({_LETTER}(?:(?:,? (?:or|and)(?: maybe| possibly| perhaps)? |, ?|/)(?:[Oo]ption )?{_LETTER}){{0,9}})"
)
_OPTION_WORD = r"(?i:option|choice|letter)s?:? "
_OPENS_WITH_LETTER = re.compile(
    rf"^[ \t]*(?:{_OPTION_WORD})?{_LETTERS}(?:(?<=\))|[.:,]| [-–—(]| because|$)", re.M
)
_CHOOSING = r"(?i:choose|pick|select|go with|say|it's|it is|be|therefore,?|so,?)"
_CHOSEN = re.compile(
    rf"{_LETTERS}(?: \([^()\n]{{1,60}}\))? (?:is|are) (?:both )?(?:the )?(?:correct|right|best|answer)"
    rf"|\b{_CHOOSING} (?:either )?(?:{_OPTION_WORD})?{_LETTERS}"
    r"(?! (?:is|are)\b)"
)
_MENTIONED = re.compile(
    rf"(?<!not )(?:{_OPTION_WORD}|(?=\(.\))|\bis ){_LETTERS}(?! is (?:not|wrong|incorrect))"
)
_HEADLINE = re.compile(r".+\n\n")
_OPTION = re.compile(r"(?:^|(?<=\s))\(?([A-Ja-j])[.):] +")


def marked_answer(reply: str) -> str | None:
    """The content of the last box, answer tag or JSON field, or of what follows the last "Answer:".

    A correction, such as "Wait, no, it is", counts as one more "Answer:".
    """
    boxes = list(_BOX.finditer(reply))
    markers = [m for m in _MARKER.finditer(reply) if m[0] != "A:"] or _lettered_markers(reply)
    if not is_plainly_english(reply):
        markers += answers.markers_in(reply)
    if any(cue in reply.lower() for cue in _MAY_CORRECT):
        markers += _CORRECTION.finditer(reply)
    markers.sort(key=re.Match.end)
    if markers and not (boxes and boxes[-1].end() > markers[-1].start()):
        after = _MARKED.match(reply, markers[-1].end())
        if after:
            return content_of(after[1] or after[2]).strip("* \n")
    last = boxes[-1:]
    for earlier, later in reversed(list(pairwise(boxes))):
        if not _BETWEEN_BOXES.fullmatch(reply, earlier.end(), later.start()):
            break
        last.append(earlier)
    contents = (content_of(f"\\({box[box.lastindex or 0].strip()}\\)") for box in reversed(last))
    return " or ".join(contents) if boxes else None


def _lettered_markers(reply: str) -> list[re.Match[str]]:
    """ "A:" stands for "Answer:", unless "B:" follows."""
    return [] if _SECOND_OPTION.search(reply) else list(_MARKER.finditer(reply))


def figures_of(
    reply: str, question: str = "", like: Quantity | None = None, languages: Languages | None = None
) -> list[Quantity]:
    """The marked figure; else one that opens the reply on its own; else the last.

    In the last sentence with figures, one that is bold, new, or of the same sort as ``like`` goes first.
    """
    marked = marked_answer(reply) or ""
    text = marked if _firm(_first_sentence(marked), languages) else content_of(reply)
    figures = _firm(text, languages)
    if not figures:
        return []
    opening = _first_sentence(text)
    if not opening[figures[0].end :].strip() and not opening[: figures[0].start].strip() and opening:
        return _with_alternatives(text, figures, 0)
    if text is marked:
        candidates = [q for q in figures if opening.rfind("=") < q.start < len(opening)] or figures
        if "=" in opening or not opening[: candidates[0].start].strip():
            return _with_alternatives(text, figures, figures.index(candidates[0]))
    else:
        candidates = _narrowed(figures, lambda q: like is not None and _sort(q) == _sort(like) != "")
        ends = [end.end() for end in _SENTENCE_END.finditer(text, 0, candidates[-1].start)]
        start = max(ends[-1] if ends else 0, text.rfind("=", 0, candidates[-1].start))
        candidates = [q for q in candidates if q.start >= start]
    bold = {q.amounts for span in _BOLD.findall(reply) for q in quantities_in(content_of(span), languages)}
    asked = Stated(quantities_in(question, languages))
    candidates = _narrowed(_narrowed(candidates, lambda q: q.amounts in bold), lambda q: q not in asked)
    return _with_alternatives(text, figures, figures.index(candidates[0 if text is marked else -1]))


def _firm(text: str, languages: Languages | None) -> list[Quantity]:
    """The figures that a text states, and does not deny."""
    return [q for q in quantities_in(text, languages) if q.firm and not text.endswith(_DENIALS, 0, q.start)]


def _first_sentence(text: str) -> str:
    end = _SENTENCE_END.search(text)
    return text[: end.start()] if end else text


def _narrowed(figures: list[Quantity], test: Callable[[Quantity], bool]) -> list[Quantity]:
    return list(filter(test, figures)) or figures


def _sort(quantity: Quantity) -> str:
    if unit := quantity.amounts[0].unit:
        return unit.kind.split()[0]
    if quantity.kind in ("date", "time"):
        return f"a {quantity.kind}"
    return "a year" if re.fullmatch(r"(?:1\d|20)\d\d", quantity.text) else ""


def _with_alternatives(text: str, figures: Sequence[Quantity], index: int) -> list[Quantity]:
    """One figure, and the others of a list or a range that it stands in."""
    gaps = [text[a.end : b.start] for a, b in pairwise(figures)]
    offers = [
        bool(_ALTERNATIVE.fullmatch(gap) or (gap == " and " and text.endswith("etween ", 0, figure.start)))
        for gap, figure in zip(gaps, figures, strict=False)
    ]
    links = [offer or bool(_LISTED.fullmatch(gap)) for offer, gap in zip(offers, gaps, strict=True)]
    first = last = index
    while first and links[first - 1]:
        first -= 1
    while last < len(links) and links[last]:
        last += 1
    chosen, run = figures[index], figures[first : last + 1]
    is_all = not (text[: run[0].start] + text[run[-1].end :]).strip(" .")
    if not (any(offers[first:last]) or len(run) >= _SHORTEST_LIST or (is_all and run[0].kind != "date")):
        return [chosen]
    return [figure for figure in run if figure is chosen or not agree(figure, chosen)]


def polarity_of(reply: str) -> list[str]:
    """ "yes" or "no", which "true" and "false" also are."""
    verdicts = verdicts_in(marked_answer(reply) or "") or verdicts_in(content_of(reply))
    return ["yes" if verdict else "no" for verdict in verdicts]


def letters_of(reply: str, languages: Languages = ENGLISH) -> list[str]:
    """The letters of the options chosen, in capitals."""
    marked, content = marked_answer(reply) or "", content_of(reply)
    if len(bare := (marked or content).strip("()[]. ")) == 1 and bare.isalpha():
        return [bare.upper()]
    is_foreign = not is_plainly_english(reply) and (languages.likely or answers.markers_in(reply))
    if is_foreign and (marked or not _OPENS_WITH_LETTER.match(content)):
        return sorted(set(answers.letters_in(marked, content)))
    found = [m[1] for m in _OPENS_WITH_LETTER.finditer(marked)]
    if not found and (
        opening := re.match(rf"(?:either |probably |clearly )?(?:{_OPTION_WORD})?{_LETTERS}", marked)
    ):
        found = [opening[1]]
    found = found or [m[1] or m[2] for m in _CHOSEN.finditer(content)][-1:]
    if not found:
        found = [m[1] for m in _OPENS_WITH_LETTER.finditer(content)]
        # An option that heads the reply, in a paragraph of its own, is not the start of a list of them.
        if _OPENS_WITH_LETTER.match(content) and "A" not in found[0] and _HEADLINE.match(reply):
            found = found[:1]
    found = found or [m[1] for m in _MENTIONED.finditer(content)]
    return sorted({letter.upper() for listed in found for letter in re.findall(r"\b\w\b", listed)})


def options_in(question: str) -> dict[str, str]:
    """The lettered options that a question offers."""
    marks: list[re.Match[str]] = []
    for mark in _OPTION.finditer(question):
        if mark[1] in "Aa":
            marks = [mark]
        elif marks and ord(mark[1]) == ord(marks[-1][1]) + 1:
            marks.append(mark)
    ends = [mark.start() for mark in marks[1:]] + [len(question)]
    texts = (question[mark.end() : end].partition("\n")[0] for mark, end in zip(marks, ends, strict=False))
    options = {mark[1].upper(): text.strip(" ,;.?") for mark, text in zip(marks, texts, strict=True)}
    return options if len(options) > 1 else {}
