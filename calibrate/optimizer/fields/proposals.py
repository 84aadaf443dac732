"""The tolerances that passing rows suggest: the narrowest for each difference, and a few that go further."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache

from calibrate.optimizer.fields.look_ups import is_named_as_look_up
from calibrate.text.structure.allowances import Allowance
from calibrate.text.structure.differences import WHOLE
from calibrate.text.structure.traits import Traits

#: Texts that are less alike, and numbers further apart than both of these, are simply other values.
_MIN_SIMILARITY = 0.25
_MAX_GAP, _MAX_RELATIVE_GAP = 1.0, 0.25
#: A new good output may stray further than those seen: this many times as far, or be this much less similar.
_GAP_ROOM, _SIMILARITY_ROOM = 2.0, 0.2
#: What this many fields show is taken to hold for the others too.
_FIELDS_FOR_ALL = 2
_SWAPS_FOR_ANY_ORDER = 4
#: These change nothing, whichever field or tool it is.
_HARMLESS_ANYWHERE = ("retried", "failed", "empty")
_LAST_NAME = re.compile(r"[^.\[\]]+(?=(?:\[\])*$)")


@lru_cache(maxsize=65_536)
def narrowest(traits: Traits) -> tuple[Allowance, ...]:
    """What just excuses the difference, and for an amount also the same with room to spare."""
    field = traits.field
    if traits.variant:
        return (Allowance(field, traits.variant),)
    if traits.overtaken is not None:
        return (Allowance(field, "before", traits.overtaken),)
    if traits.kind == "list order":
        return (Allowance(field, "any order"),)
    if traits.kind != "wrong value":
        return (Allowance(field, traits.kind.split()[0]),)
    if traits.gap <= _MAX_GAP or traits.relative_gap <= _MAX_RELATIVE_GAP:
        gap, most, unit = traits.gap, _MAX_GAP, ""
        if gap > most:
            gap, most, unit = 100 * traits.relative_gap, 100 * _MAX_RELATIVE_GAP, "%"
        amounts = _rounded_up(gap, 2), min(_rounded_up(gap * _GAP_ROOM, 1), most)
        return tuple(Allowance(field, "within", f"{amount:g}{unit}") for amount in amounts)
    if traits.similarity >= _MIN_SIMILARITY:
        least = math.floor(traits.similarity * 20) / 20
        shares = least, max(least - _SIMILARITY_ROOM, _SIMILARITY_ROOM)
        return tuple(Allowance(field, "similar", f"{share:.2g}") for share in shares)
    return () if field == WHOLE else (Allowance(field, "any value"),)


def generalised(
    shown: Collection[Allowance],
    every: Collection[Traits],
    seldom_right: Collection[str],
    expected: Collection[str],
) -> set[Allowance]:
    """Tolerances that no row needs yet, from the trusted ones that passing rows have ``shown``.

    ``every`` are the differences of all rows. ``seldom_right`` are the tools that passing rows call unasked
    at least as often as just when asked. ``expected`` are the fields and tools that some reference has.
    """
    tools = {traits.field for traits in every if traits.kind.endswith("call")}
    of_tools = [each for each in shown if each.key in tools and each.word in ("extra", "missing")]
    # A remark in a field of its own says nothing about making up a value for a field of the schema.
    of_fields = {each for each in shown if each.word != "extra" or each.key in expected} - set(of_tools)
    found = set(_for_tools(of_tools, tools, seldom_right))
    # Nor does a look-up that fails say anything about an action that does.
    harmless = {each.key for each in found} | set(filter(is_named_as_look_up, tools))
    found.update(_for_all_fields(of_fields - {Allowance(tool, "failed") for tool in harmless}))
    # Where an extra call that works does no harm, one that fails and is tried again is taken to do none.
    if any(each.word == "extra" for each in of_tools) and any(each.variant == "retried" for each in every):
        found.add(Allowance("*", "retried"))
    free = {each.key for each in found if each.word == "ignore"}
    swaps = [each for each in shown if each.word == "before" and free.isdisjoint((each.key, each.amount))]
    return found | ({Allowance("*", "any order")} if len(swaps) >= _SWAPS_FOR_ANY_ORDER else set())


def _for_tools(
    shown: Collection[Allowance], tools: Collection[str], seldom_right: Collection[str]
) -> Iterator[Allowance]:
    """Each tool is named, never matched by a pattern, so that the table shows all that may be called."""
    extra, missing = ({each.key for each in shown if each.word == word} for word in ("extra", "missing"))
    if not extra:
        return
    harmless = extra | set(filter(is_named_as_look_up, tools))
    yield from (Allowance(tool, "extra") for tool in harmless)
    # Other arguments are one call missing and one extra.
    yield from (Allowance(tool, "ignore") for tool in harmless & missing)
    if missing:  # the references list calls that are not needed
        yield from (Allowance(tool, "ignore") for tool in harmless if tool in seldom_right)


def _for_all_fields(shown: Collection[Allowance]) -> Iterator[Allowance]:
    fields = defaultdict(set)
    for key, word, _ in shown:
        if word in _HARMLESS_ANYWHERE:
            yield Allowance("*", word)
        elif word in ("any case", "any type"):
            fields[Allowance("*", word)].add(key)
        # Of list items, a repeat is harmless and an extra one is not. Of calls and fields, the reverse.
        elif word in ("any order", "repeated" if key.endswith("[]") else "extra"):
            fields[Allowance(_LAST_NAME.sub("*", key), word)].add(key)
    yield from (pattern for pattern, keys in fields.items() if len(keys) >= _FIELDS_FOR_ALL)


def _rounded_up(amount: float, digits: int) -> float:
    if not amount:
        return 0.0
    step = 10.0 ** (math.floor(math.log10(amount)) + 1 - digits)
    return float(f"{math.ceil(amount / step - 1e-9) * step:.{digits}g}")
