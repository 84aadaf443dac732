"""The answer within an output: what it says, without the reasoning and the markup around that."""

import re
from functools import lru_cache

from calibrate.text.formats import markdown
from calibrate.text.formats.latex import without_latex
from calibrate.text.replies.citations import without_citations
from calibrate.text.replies.reasoning import reply_of, split_reasoning

__all__ = ["answer_of", "content_of", "own_words", "reply_of", "split_reasoning"]

# Most short outputs have none of this, and are never parsed.
_MARK = re.compile(r"[*_`\[<\\|&【\ue200]")
_MATHS_OR_CITATION = re.compile(r"\$[^$\n]*\$|\((?:[^()\n]*\d|[Ss]ource)")
_BLOCK = re.compile(r"\n[ \t]*+(?:[-+#>=~•‣◦]|\d{1,3}[.)]|(?i:step \d|source|reference|citation))")
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[{\["])')
_TAG = re.compile(
    r"(<br ?/?>)|</?(?:b|i|u|em|strong|mark|small|answer|final_answer|response|output)>"
    r"|<\|(?:(?:begin|end)_of_(?:solution|box)|return|end|im_end|eot_id|endoftext)\|>",
    re.IGNORECASE,
)
_POWER = re.compile(r"<sup>([-−]?\d{1,2})</sup>")
# What the parser leaves: bold that is never closed, or that spans paragraphs. Not a power, such as 2**3.
_STRAY_BOLD = re.compile(r"(?<![\w)*])\*\*+(?=[^\s*])|(?<=[^\s*])\*\*+(?![\w(*-])|(?<=[:.!?])\*\*")
_BULLET = re.compile(r"^[ \t]*+[•‣◦][ \t]*", re.MULTILINE)
_LIST_NUMBER = re.compile(
    r"^[ \t]*+(?:\(?\d{1,3}[.)][ \t]++(?=\S)|step \d{1,3}(?:[:.)]| [-–—])(?!\d)[ \t]*)",
    re.MULTILINE | re.IGNORECASE,
)
_QUOTED = re.compile(
    r'"(?<!\w")[^"\n]++"|“[^“”\n]++”'
    r"|['‘](?<![\w.,!?]['‘])\w(?:[^'‘’\n]|['’](?=\w)){0,300}+['’]"
)
#: The scorers of a rule read the same batch of rows one after another.
_REMEMBERED = 4096


def answer_of(text: str) -> str:
    """The text without reasoning blocks, Markdown, citations and LaTeX wrappers. Line breaks stay."""
    return content_of(reply_of(text))


@lru_cache(maxsize=_REMEMBERED)
def content_of(reply: str) -> str:
    """A reply without its markup. Code and JSON stay as they are, and so does a reply of markup alone."""
    if not _has_markup(reply) or _JSON.match(reply):
        return reply
    content = _joined(markdown.pieces(reply))
    return reply if content in ("", reply.strip()) else content


def own_words(reply: str) -> str:
    """What the writer says in their own voice: the content less code, block quotes and quoted speech."""
    if "`" in reply or ">" in reply or "~~~" in reply:
        content = _joined([piece for piece in markdown.pieces(reply) if piece.kind == "prose"])
    else:
        content = content_of(reply)
    unquoted = _QUOTED.sub('""', content)
    # A reply that is all in quotes, or is JSON, quotes nobody else.
    return unquoted if any(map(str.isalpha, unquoted)) and not _JSON.match(reply) else content


def _has_markup(text: str) -> bool:
    if _MARK.search(text) or _BLOCK.search(f"\n{text}"):
        return True
    return ("$" in text or "(" in text) and bool(_MATHS_OR_CITATION.search(text))


def _joined(pieces: list[markdown.Stretch]) -> str:
    texts = [text if kind == "code" else _plain(text) for kind, text in pieces]
    content = _BULLET.sub("", "".join(texts))
    # One number may be the answer, as in "12. There are three rows of four."
    unnumbered, numbers = _LIST_NUMBER.subn("", content)
    return (unnumbered if numbers > 1 else content).strip()


def _plain(prose: str) -> str:
    prose = without_latex(without_citations(prose))
    if "<" in prose:
        prose = _TAG.sub(lambda tag: "\n" if tag[1] else "", _POWER.sub(r"^\1", prose))
    return _STRAY_BOLD.sub("", prose) if "**" in prose else prose
