"""The thoughts that a reasoning model writes before its reply."""

import re

_NAME = r"(?:\w{1,12}:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad)"
_OPENING = (
    rf"<{_NAME}>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|START_THINKING\|>"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>"
)
_CLOSING = (
    rf"</{_NAME}>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|END_THINKING\|>"
    r"|(?:<\|end\|>)?(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>"
)
_FENCE = rf"(?m:^(?P<fence>`{{3,9}}){_NAME}[ \t]*$)"
_ANY_TAG = re.compile(f"{_OPENING}|{_CLOSING}|{_FENCE}", re.IGNORECASE)
_FENCE_LINE = re.compile(r"^(`{3,})(\w*)[ \t]*$", re.MULTILINE)
_TAG_OR_CODE = re.compile(
    rf"{_FENCE}|(?s:```.*?```)|`[^`\n]+`|(?P<opening>{_OPENING})|(?P<closing>{_CLOSING})", re.IGNORECASE
)
_END = re.compile(rf"(?<!`)(?:{_CLOSING})|(?:{_CLOSING})(?!`)", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
# A tag that is spoken of stands inside a sentence, as a word does.
_WORD_BEFORE = re.compile(r"""(?:[\w,] |["'“‘(])$""")
_SENTENCE_AFTER = re.compile(r""" [a-z]|[.,;"'”’)](?!\w)""")


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning, and the rest as it was written.

    A chat template may hold the opening tag, so a closing tag alone ends a block too. A block that is
    never closed runs to the end.
    """
    has_tag = ("<" in text or "[" in text or "◁" in text or "```" in text) and _ANY_TAG.search(text)
    if not has_tag or (_JSON.match(text) and text.rstrip().endswith(("}", "]"))):
        return "", text
    thoughts: list[str] = []
    kept: list[str] = []
    done = at = 0
    while tag := _TAG_OR_CODE.search(text, at):
        at = tag.end()
        in_sentence = _WORD_BEFORE.search(text, max(tag.start() - 2, 0), tag.start())
        if tag["fence"] or (tag["opening"] and not in_sentence):
            end = _closing_fence(text, at, tag["fence"]) if tag["fence"] else _END.search(text, at)
            kept.append(text[done : tag.start()])
            thoughts.append(text[at : end.start()] if end else text[at:])
            done = at = end.end() if end else len(text)
        elif tag["closing"] and not thoughts and not (in_sentence and _SENTENCE_AFTER.match(text, at)):
            thoughts.append(text[: tag.start()])
            done = at
    if not thoughts:
        return "", text
    rest = "\n".join(filter(str.strip, [*kept, text[done:]]))
    return "\n".join(thoughts).strip(), rest.strip()


def _closing_fence(text: str, start: int, fence: str) -> re.Match[str] | None:
    """The line that closes a ```thinking fence. Code within it opens with its language's name."""
    depth = 1
    for line in _FENCE_LINE.finditer(text, start):
        if line[1].startswith(fence):
            depth += 1 if line[2] else -1
            if not depth:
                return line
    return None


def reply_of(text: str) -> str:
    """The text without its reasoning."""
    return split_reasoning(text)[1]
