"""The turns of a conversation as an example: its last question, the reply, and what led to them."""

from dataclasses import replace
from itertools import pairwise

from calibrate.display import excerpt
from calibrate.errors import InputError
from calibrate.goldens.jsonl import Record
from calibrate.goldens.row import TOOL_CALLS
from calibrate.importers.tools.example import Example
from calibrate.importers.tools.messages.parts import RETRY, ROLES, Call, Result, Turn, as_text


def exchange(turns: list[Turn]) -> Example:
    """The last question, its reply if it got one, the turns before it, and every tool call.

    If the turns end in a tool's result, the reply is still to come.
    """
    turns = _with_calls_joined(_without_drafts(turns))
    asked = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=-1)
    before, since = turns[: max(asked, 0)], turns[asked + 1 :]
    _check_speakers(since)
    replies = [turn for turn in since if turn.role == "assistant"]
    reply = replies.pop() if replies and not ends_in_a_result(since) else None
    calls = calls_with_results(turns)
    unread = [kind for turn in turns for kind in turn.unread]
    if sum(turn.result is not None for turn in turns) > sum(call.result is not None for call in calls):
        unread.append("tool results with no call")
    return Example(
        input=turns[asked].text if asked >= 0 else None,
        output=_output(reply) if reply else None,
        context=[text for turn in turns for text in turn.documents],
        history=as_history(before + [turn for turn in since if turn.role == "system"] + replies),
        tool_calls=[call.record() for call in calls],
        unread=unread,
    )


def joined(asked: list[Turn], reply: list[Turn]) -> list[Turn]:
    """A request and its response as one conversation. The response may repeat or continue the request."""
    question = [turn for turn in asked if turn.role == "user"][-1:]
    if question and question[0] in reply:
        return reply if len(reply) >= len(asked) else asked[: asked.index(question[0])] + reply
    if asked[-1:] == reply:
        return asked
    if asked and reply and is_prefill(asked[-1], reply[0]):
        start = "" if reply[0].text.startswith(asked[-1].text) else asked[-1].text
        return [*asked[:-1], replace(reply[0], text=start + reply[0].text), *reply[1:]]
    return asked + [turn for turn in reply if turn.role != "system" or turn not in asked]


def has_reply(turns: list[Turn]) -> bool:
    return any(turn.role == "assistant" for turn in turns)


def ends_in_a_result(turns: list[Turn]) -> bool:
    said = [turn for turn in turns if turn.role != "system"]
    return bool(said) and said[-1].result is not None


def as_history(turns: list[Turn]) -> list[Record]:
    return [{"role": turn.role, "content": turn.text} for turn in turns if turn.text]


def calls_with_results(turns: list[Turn]) -> list[Call]:
    calls: list[Call] = []
    for turn in turns:
        calls += map(replace, turn.calls)
        if turn.result and (call := _answered_by(turn.result, calls)):
            call.result, call.failed = as_text(turn.result.content), turn.result.failed
    return calls


def _answered_by(result: Result, calls: list[Call]) -> Call | None:
    """The waiting call with the result's id; else the first of its tool's; else the first."""
    waiting = [call for call in calls if call.result is None]
    by_id = [call for call in waiting if result.id and call.id == result.id]
    by_name = [call for call in waiting if call.name == result.name]
    return next(iter(by_id or by_name or waiting), None)


def is_prefill(start: Turn, rest: Turn) -> bool:
    """Whether a reply goes on from the request's last turn: by the API's rules, or as unclosed JSON."""
    is_open = start.text.lstrip().startswith(("{", "[")) and not start.text.rstrip().endswith(("}", "]"))
    return (
        start.role == rest.role == "assistant"
        and not start.calls
        and (start.is_prefix or rest.continues or is_open)
    )


def _output(reply: Turn) -> str | Record | None:
    """A reply that has only parts which cannot be read is no empty reply."""
    if reply.text or not reply.calls:
        return reply.text or (None if reply.unread else "")
    return {TOOL_CALLS: [call.record() for call in reply.calls]}


def _without_drafts(turns: list[Turn]) -> list[Turn]:
    kept: list[Turn] = []
    for turn in turns:
        if turn.role != RETRY:
            kept.append(turn)
        elif kept and kept[-1].role == "assistant":
            kept.pop()
    return kept


def _with_calls_joined(turns: list[Turn]) -> list[Turn]:
    """The Responses API lists each call of one reply as an item of its own."""
    kept: list[Turn] = []
    for turn in turns:
        if turn.calls and not turn.text and kept and kept[-1].role == turn.role:
            kept[-1] = replace(kept[-1], calls=kept[-1].calls + turn.calls)
        else:
            kept.append(turn)
    return kept


def _check_speakers(since_the_question: list[Turn]) -> None:
    """An unknown speaker may have asked the real question. After a call, it is a tool."""
    for before, turn in pairwise([Turn("user"), *since_the_question]):
        if turn.role not in ROLES.values() and not before.calls:
            raise InputError(
                f'a message is from "{excerpt(turn.role, 40)}", so the question is unclear.\n'
                "Give it the role user, assistant, system or tool."
            )
