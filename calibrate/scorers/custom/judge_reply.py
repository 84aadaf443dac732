"""A judge's reply, read as a grade or as the probability of a pass. Nothing is guessed from prose."""

import json
import math
import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from calibrate.display import excerpt
from calibrate.models.chat.reply import Token
from calibrate.scorers.base import Score
from calibrate.scorers.custom.judge_prompt import TOP_GRADE, VERDICTS
from calibrate.text.replies.answer import reply_of

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
#: What may stand before the object: whole sentences or lines, or a lead-in that ends in a colon.
_LEAD_IN = re.compile(r"(?:^|[:.!\n]|```(?:json)?)[\s*]*$")
_GRADE_IN_PROSE = re.compile(r"(?:score|grade|verdict)\W{0,6}(?:\d|pass|fail)|\d\s*(?:/|out of)\s*10", re.I)
_QUOTED_NUMBER = re.compile(r"\s*(?:0|[1-9]\d?)(?:\.\d{1,9})?\s*", re.ASCII)
_BEFORE_VERDICT = re.compile(r'"verdict"\s*:\s*"')


def read_grade(reply: str, material: str = "") -> Score:
    """From 0 to 1, if the reply holds exactly one grade. ``material`` is what the judge was shown."""
    if (grade := _sole_object(reply, material)) is None:
        return _unread("is not one JSON object", reply)
    value = grade.get("score")
    if isinstance(value, str) and _QUOTED_NUMBER.fullmatch(value):
        value = json.loads(value.strip())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return _unread('has no numeric "score"', reply)
    if not 0 <= value <= TOP_GRADE:
        return _unread(f"has a score outside 0 to {TOP_GRADE}", reply)
    # A judge that writes 0.9 or 1.0 most likely means nearly full marks.
    if isinstance(value, float) and 0 < value <= 1:
        return _unread(
            f"seems to be on a scale of 0 to 1, not the whole numbers from 0 to {TOP_GRADE}", reply
        )
    return _with_reason(value / TOP_GRADE, grade, reply)


def read_verdict(reply: str, material: str, probability: float | None) -> Score:
    """The probability with the reply's reason, if the reply holds exactly one verdict."""
    if (grade := _sole_object(reply, material)) is None:
        return _unread("is not one JSON object", reply)
    if str(grade.get("verdict")).lower() not in VERDICTS:
        return _unread('has no "verdict" of "pass" or "fail"', reply)
    if probability is None:
        return _unread("has no log-probability for its verdict", reply)
    return _with_reason(probability, grade, reply)


def probability_of_pass(tokens: Sequence[Token]) -> float | None:
    """P(pass) / (P(pass) + P(fail)) at the token where the verdict begins, or ``None`` with no such token.

    A verdict that is not among the listed alternatives gets the most that it could have.
    """
    # Thoughts may come first, and rehearse the reply.
    places = [match.end() for match in _BEFORE_VERDICT.finditer("".join(token.text for token in tokens))]
    ends = accumulate(len(token.text) for token in tokens)
    token = next((each for each, end in zip(tokens, ends, strict=True) if places and end > places[-1]), None)
    if token is None:
        return None
    chances = [(text, math.exp(min(logprob, 0))) for text, logprob in token.alternatives]
    unlisted = max(1 - sum(chance for _, chance in chances), 0)
    if len(chances) > 1:
        unlisted = min(unlisted, *(chance for _, chance in chances))
    listed = [sum(chance for text, chance in chances if _begins(verdict, text)) for verdict in VERDICTS]
    if not any(listed):
        return None
    passing, failing = (chance or unlisted for chance in listed)
    return passing / (passing + failing)


def _begins(verdict: str, token: str) -> bool:
    word = token.strip(' \n":,').lower()
    return bool(word) and verdict.startswith(word)


def _sole_object(reply: str, material: str) -> dict[str, Any] | None:
    """Servers that ignore the schema may put prose around the object. That prose must give no other grade."""
    body = reply_of(reply).strip()
    body = fenced[1].strip() if (fenced := _FENCED.fullmatch(body)) else body
    start = body.find("{")
    try:
        found, end = json.JSONDecoder(object_pairs_hook=_no_repeats).raw_decode(body, max(start, 0))
    except (ValueError, RecursionError):
        return None
    before, after = body[: max(start, 0)], body[end:]
    if not isinstance(found, dict):
        return None
    if not before and not after:
        return found
    is_alone = "{" not in after and not _GRADE_IN_PROSE.search(f"{before} and {after}")
    # An output may hold a grade of its own, which the judge then quotes.
    is_quoted = _bare(body[start:end]) in _bare(material)
    return found if is_alone and _LEAD_IN.search(before[-200:]) and not is_quoted else None


def _bare(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _with_reason(value: float, grade: dict[str, Any], reply: str) -> Score:
    if not isinstance(grade.get("reason"), str):
        return _unread('has no "reason"', reply)
    return Score(value, excerpt(grade["reason"], 1000))


def _unread(fault: str, reply: str) -> Score:
    return Score(None, f"the judge's reply {fault}: {excerpt(reply, 4000) or '(empty)'}")


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError
    return dict(pairs)
