"""Whether the output commits to the reference's answer."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from calibrate.display import excerpt, some
from calibrate.goldens.row import Row
from calibrate.scorers.base import YES, Score, row_languages
from calibrate.scorers.pairs import PairScorer
from calibrate.text.clauses import clauses
from calibrate.text.foreign.identify import Languages
from calibrate.text.phrases import places, plain
from calibrate.text.quantities import Quantity, Stated, agree, claimed, quantities_in, scales_in
from calibrate.text.replies.answer import content_of, reply_of
from calibrate.text.replies.conclusion import figures_of, letters_of, marked_answer, options_in, polarity_of
from calibrate.text.replies.yes_no import split_verdict
from calibrate.text.spelling import without_accents

Form = Literal["choice", "yes or no", "figure", "formula", "phrase"]

#: A longer reference explains, and does not only name its answer.
_PHRASE_WORDS = 8
#: Rounding may move an answer by this share: 3.14 will do for 3.1416, and 3 will not.
_ROUNDING = Decimal("0.02")

_CHOICE = re.compile(
    r"(?i:(?:option|choice) )?\(?([A-Ja-j])"
    r"(?:[.):]*|(?:\)|(?<=[A-E])[.:]) +(?![A-Z]\.)(.+))"  # with the option's text, but not "J. K. Rowling"
)
_CHOICES = re.compile(r"[A-J](?:(?:, ?|,? and )[A-J])+\.?")
_FORMULA = re.compile(
    r"[√π∞\\]|\b\d*[a-z]\^|\b\d+[a-z]\b ?[-+]|\b[a-z] ?[+*/] ?\w|^[(\[][-\d., /]+,[-\d., /]+[)\]]$"
)
_ASSIGNMENT = re.compile(r"^[a-z] ?= ?")
_ARTICLE = re.compile(r"^(?:the|an?|in|on|at) ")
_OFFERED_BEFORE = re.compile(r"\bor,? (?:(?:maybe|perhaps|possibly|even|it|could|might|be|is|in|the|an?) )*$")
_OFFERED_AFTER = re.compile(r"(?:,(?: [\w'-]+){1,3}){0,8},? or (?!so\b|rather\b)|/\w")
_DENIED_BEFORE = re.compile(
    r"(?:\bnot|n't|\bnever|rather than|instead of|\bnor|\bneither) (?:(?:in|the|an?|be) )*$"
)
_ONLY_A_LIST = re.compile(r"(?:(?:[\w'-]+ ){0,2}[\w'-]+[,;\n] ?){3,}+(?:[\w'-]+ ){0,3}[\w'-]+\.?")
_LOOK_BACK = 40


class FinalAnswer(PairScorer):
    """1 when the answer that the output commits to is the reference's: a figure, choice, yes or no.

    That is what it boxes or puts after "Answer:"; failing that, its last figure, the option that it picks, or
    its opening yes or no. A later correction replaces it. A list of candidates scores 0.
    A reference may be a worked solution too.
    """

    version = 3
    skips_invisible = True
    reads = "reply"
    family = "answer"
    default_bounds = YES
    usual_fields = ("reference",)

    def score_row(self, row: Row) -> Score:
        targets, languages = self.targets(row), row_languages(row)
        scores = [_compared(row.output, target, row.input or "", languages) for target in targets]
        return self.best(scores, targets)


def has_final_answers(rows: Sequence[Row]) -> bool:
    """Whether each reference marks its answer, or is no more than a figure, a choice, or yes or no."""
    references = {reply_of(text) for row in rows for text in row.texts("reference")}
    return bool(references) and all(map(_is_plain_answer, references))


def _is_plain_answer(reference: str) -> bool:
    answer, form = _answer(reference), _form(_answer(reference))
    if len(answer.split()) > _PHRASE_WORDS:
        return False
    if form == "figure":
        return len(_outside(answer, quantities_in(answer)).split()) <= 1 or bool(marked_answer(reference))
    return form != "phrase" or bool(marked_answer(reference))


def _answer(reply: str) -> str:
    return (marked_answer(reply) or content_of(reply)).strip()


def _form(answer: str, languages: Languages | None = None) -> Form | None:
    if _CHOICE.fullmatch(answer) or _CHOICES.fullmatch(answer):
        return "choice"
    if split_verdict(answer)[0] is not None and polarity_of(answer):
        return "yes or no"
    figures = claimed(answer, languages)
    if len(answer.split()) > _PHRASE_WORDS:
        return "figure" if figures else None
    if _FORMULA.search(answer):
        return "formula"
    # "Apollo 11" is a name, and "It is 11" is not.
    rest = _outside(answer, figures).split()
    is_name = any(word.istitle() for word in rest[1:]) or (len(rest) == 1 and rest[0].istitle())
    return "figure" if figures and (figures[0].rough or not is_name) else "phrase"


def _outside(text: str, figures: Sequence[Quantity]) -> str:
    edges = [0, *(edge for figure in figures for edge in (figure.start, figure.end)), len(text)]
    return " ".join(text[start:end].strip(" .,=") for start, end in zip(edges[::2], edges[1::2], strict=True))


def _compared(output: str, reference: str, question: str, languages: Languages) -> Score:
    answer, options = _answer(reference), options_in(question)
    form = _form(answer, languages)
    if form == "choice" and (choice := _CHOICE.fullmatch(answer)):
        letter = choice[1].upper()
        options = {letter: choice[2]} | options if choice[2] else options
        return _choice(output, letter, options, question, languages)
    if form == "choice":
        given = ", ".join(letters_of(output, languages))
        return _verdict([given] if given else [], ", ".join(letters_of(answer)))
    lettered = [letter for letter, text in options.items() if _bare(text) == _bare(answer)]
    if lettered and (letters := letters_of(output, languages)):
        return _verdict(letters, lettered[0])
    if form == "yes or no":
        return _verdict(polarity_of(output), polarity_of(answer)[0])
    if form == "figure":
        return _figure(output, reference, question, languages)
    if form == "formula":
        return _same_formula(_answer(output), answer)
    if form == "phrase":
        return _phrase(output, answer)
    return Score(None, 'the reference has no final answer; end it with a line "Answer: ..."')


def _verdict(candidates: list[str], wanted: str, is_same: bool | None = None) -> Score:
    if not candidates:
        return Score(0, f"it gives no final answer; expected {excerpt(wanted, 40)}")
    if len(candidates) > 1:
        return Score(0, f"it does not choose among {some(candidates)}; expected {excerpt(wanted, 40)}")
    if candidates == [wanted] if is_same is None else is_same:
        return Score(1)
    return Score(0, f"it answers {excerpt(candidates[0], 40)}; expected {excerpt(wanted, 40)}")


def _choice(output: str, letter: str, options: dict[str, str], question: str, languages: Languages) -> Score:
    """An output may give an option's text in place of its letter."""
    if letters := letters_of(output, languages):
        return _verdict(letters, letter)
    named = [
        name for name, text in options.items() if _form(text) and _names(output, text, question, languages)
    ]
    return _verdict(named, letter)


def _names(output: str, option: str, question: str, languages: Languages) -> bool:
    is_figure = _form(option, languages) == "figure"
    return bool(
        (_figure(output, option, question, languages) if is_figure else _phrase(output, option)).value
    )


def _figure(output: str, reference: str, question: str, languages: Languages) -> Score:
    answer = _answer(reference)
    is_short = len(answer.split()) <= _PHRASE_WORDS
    wanted = claimed(answer, languages) if is_short else figures_of(reference, question, None, languages)
    wanted = [figure for figure in wanted if answer.endswith(("=", "= "), 0, figure.start)] or wanted
    scales = scales_in(question)
    given = figures_of(output, question, wanted[-1], languages)
    if len(wanted) == 1:
        is_same = bool(given) and _same(given[0].in_scales(scales), wanted[0].in_scales(scales))
        return _verdict([figure.text for figure in given], wanted[0].text, is_same)
    # An answer of several figures, such as a date or two roots, needs them all and no other beside them.
    stated, allowed = Stated(quantities_in(_answer(output), languages), scales), Stated(wanted, scales)
    is_same = all(figure in stated for figure in wanted) and all(figure in allowed for figure in given)
    return _verdict([_answer(output)] if given else [], answer, is_same)


def _same(given: Quantity, wanted: Quantity) -> bool:
    if given.codes and wanted.codes:
        return wanted in Stated([given])
    return agree(given, wanted, _ROUNDING)


def _same_formula(given: str, wanted: str) -> Score:
    """Formulas are compared as they are written: no algebra is done."""
    is_same = _formula(wanted) in (_formula(given), _formula(re.split(r"=| is ", given)[-1]))
    return _verdict([given] if given else [], wanted, is_same)


def _formula(text: str) -> str:
    return re.sub(r"[\s*×{}]|\.$|(?<=√)\((?=\w+\))|(?<=√\(\w)\)", "", _ASSIGNMENT.sub("", text))


def _bare(text: str) -> str:
    return _ARTICLE.sub("", without_accents(plain(text)).strip(" .!\"'"))


def _phrase(output: str, answer: str) -> Score:
    marked, wanted = marked_answer(output), _bare(answer)
    written = marked or content_of(output)
    text = plain(written)
    if marked and len(clauses(wanted)) == 1:
        text = next(filter(str.strip, clauses(text)), "")
    text, is_named = without_accents(text), False
    for start in places(text, wanted):
        before = text[max(start - _LOOK_BACK, 0) : start]
        is_offered = _OFFERED_BEFORE.search(before) or _OFFERED_AFTER.match(text, start + len(wanted))
        if is_offered or (_ONLY_A_LIST.fullmatch(written) and "," not in wanted):
            return Score(0, f"it gives {excerpt(answer, 40)} as one of several answers")
        is_named |= not _DENIED_BEFORE.search(before)
    return _verdict([written] if text else [], answer, is_named)
