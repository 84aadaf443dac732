"""Outputs that stop before their end."""

import re
import unicodedata
from functools import cache

from calibrate.display import excerpt
from calibrate.goldens.row import Row
from calibrate.scorers.base import NOT_FLAGGED, RowScorer, Score
from calibrate.text.formats import code, json_
from calibrate.text.formats.markdown import outside_code
from calibrate.text.lexicon import parts_of_speech
from calibrate.text.replies.answer import split_reasoning
from calibrate.text.words import FUNCTION_WORDS, count_words, fold, sentences, words

#: The field in which a provider says why the model stopped, and what the providers put there.
FINISH_REASON = "finish_reason"
_OUT_OF_TOKENS = ("length", "max_tokens", "max_output_tokens", "model_length")
_FINISHED = ("stop", "end_turn", "stop_sequence", "eos", "eos_token", "tool_calls", "tool_use")
_TERSE_WORDS = 10
#: Only this many of the last characters are searched.
_TAIL = 200
_LIST_ITEM = re.compile(r"\s*(?:[-+•#>|]|\*\s|\d+[.)])")
_LIST_NUMBER = re.compile(r"\d{1,2}\.")
_ADDRESS_OR_SIGN_OFF = re.compile(r"(?:(?:://|@|www\.)\S+|\n[\w ]{2,25},\s*\n.{1,60})$")
# Words and marks that promise more. Not "to", "in" or "is", which may end a phrase: "log in", "as it is".
_DANGLING = re.compile(
    r"(?:(?<=\S )(?<![A-Z] )(?:the|an?|and|or|but|of|because|than"
    r"|your|their|its|our|whose|such as|We|They|The)"
    r"|\]\([^)]*|(?<=\w )(?:[(=+×]|\*\*)|[^\W\d][,:]\**|^\s*(?:[-*•]|#+))$"
)
_STATED_VALUE = re.compile(
    r"(?:(?:\b(?:is|are|be|equals|totals|costs|gets?|gives|comes to)|[=≈])[ *]+\S*\d\S*(?: [^\W\d]\S*)?"
    r"|:[ *]+\S+(?: \S+){0,3})$"
)
# Bold or inline code that opens at a word. Not Python's **kwargs.
_OPEN_MARKUP = re.compile(r"(?<!\S)(?:\*\*(?!kw)[^\W\d][^*]*|`\w[^`]*)(?<![.!?])$")
_CLOSED = re.compile(r"(?:\$|\d%|</\w+>)$")
_ENDINGS = ".!?…。！？؟।\"'”’»*_`>|"


class CutOff(RowScorer):
    """1 when the output stops in mid-sentence, or inside its reasoning, code or JSON, else 0.

    A last line of one or two words, a list item, a result, a sign-off and an address need no full stop,
    unless they end in a word such as "the" or inside bold, or the items before have full stops. Nor does a
    terse answer, such as "every day at noon". Code with no fence is cut off if it leaves a bracket or a
    string open, or stops at an operator or a keyword. Where a row has a `finish_reason`, that decides.
    """

    version = 4
    reads = "raw"
    direction = "lower"
    default_bounds = NOT_FLAGGED

    def extra_keys(self) -> tuple[str, ...]:
        return (FINISH_REASON,)

    def score_row(self, row: Row) -> Score:
        finish = str(row.extra.get(FINISH_REASON) or "").casefold()
        if finish in _OUT_OF_TOKENS:
            return Score(1.0, f'its finish_reason is "{finish}"')
        if finish in _FINISHED:
            return Score(0.0)
        reasoning, reply = split_reasoning(row.output)
        if reasoning and not reply:
            return Score(1.0, "it has reasoning, and no answer")
        reply = reply.rstrip()
        if unclosed := _unclosed(reply):
            return Score(1.0, f"{unclosed} is never closed")
        if "```" not in reply and (tail := code.closing_code(reply)):
            is_whole = not code.is_unfinished(tail)
        else:
            is_whole = _has_ending(reply) or _is_terse(reply, row)
        if is_whole:
            return Score(0.0)
        return Score(1.0, f'it stops at "…{excerpt(reply[-30:])}"')


def _is_terse(reply: str, row: Row) -> bool:
    """Whether it is one short phrase that needs no more, as "every day at noon" is."""
    if len(reply) > _TAIL or "\n" in reply or count_words(reply) > _TERSE_WORDS or len(sentences(reply)) > 1:
        return False
    tokens = words(reply)
    if not tokens or _DANGLING.search(reply) or _OPEN_MARKUP.search(reply):
        return False
    ending = r"\W+".join(map(re.escape, tokens[-2:])) + r"[ \t]*(?:$|[.,;!?](?!\d)|\n)"
    if any(re.search(ending, fold(text)) for text in (*row.texts("reference"), *row.texts("context"))):
        return True
    opens_a_sentence = (
        reply[0].isupper() and tokens[0] in (*FUNCTION_WORDS, "i", "we", "you") and len(tokens) > 3
    )
    starts_a_step = "then" in tokens[-2:] and "and" in tokens[-3:]
    return not (opens_a_sentence or starts_a_step) and tokens[-1] not in _words_that_need_more()


@cache
def _words_that_need_more() -> frozenset[str]:
    """Prepositions, determiners, conjunctions, question words and verbs in the present."""
    tags = ("IN", "TO", "DT", "CC", "MD", "PRP$", "WDT", "WP", "WRB", "VBZ", "VBP")
    return frozenset(word for word, tag in parts_of_speech().items() if tag in tags)


def _unclosed(reply: str) -> str | None:
    if reply.count("```") % 2:
        return "a code block"
    if reply.count("\\[") > reply.count("\\]") or reply.count("\\begin{") > reply.count("\\end{"):
        return "a formula"
    return "the JSON" if json_.is_unfinished(reply) else None


def _has_ending(reply: str) -> bool:
    before, _, line = reply.rpartition("\n")
    end = line[-_TAIL:]
    if _DANGLING.search(end) or _OPEN_MARKUP.search(outside_code(end)) or _is_part_of_an_entry(before, line):
        return False
    if count_words(end) < 3 or _ADDRESS_OR_SIGN_OFF.search(reply[-_TAIL:]):
        return True
    if _LIST_ITEM.match(line) and not _lists_sentences(before):
        return True
    # Closing brackets and emoji end a sentence too.
    if end[-1] in _ENDINGS or unicodedata.category(end[-1]) in ("Pe", "So", "Sk", "Mn"):
        return True
    return bool(_CLOSED.search(end) or _STATED_VALUE.search(end))


def _lists_sentences(before: str) -> bool:
    """Whether the two lines before the last are list items with full stops, so that it needs one too."""
    items = [line.rstrip() for line in before.splitlines() if line.strip()][-2:]
    return len(items) == 2 and all(_LIST_ITEM.match(item) and item.endswith(".") for item in items)


def _is_part_of_an_entry(before: str, line: str) -> bool:
    """Whether the last line is a list's number alone, or a table's row that lacks cells."""
    previous = before.rstrip().rpartition("\n")[2]
    if line.startswith("|") and previous.startswith("|"):
        return line.count("|") < previous.count("|")
    if not _LIST_NUMBER.fullmatch(line):
        return False
    return previous.endswith(":") if line == "1." else bool(_LIST_NUMBER.match(previous))
