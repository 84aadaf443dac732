"""What a tool's name says of whether it only reads. It is a hint, and labels outrank it."""

import re
from functools import lru_cache

_READS = frozenset(("search", "find", "list", "lookup", "look", "view", "describe", "calculate", "think"))
#: These may also act, as ``get_refund`` and ``check_out`` do, so what they fetch must be information.
_MAY_READ = frozenset(("get", "fetch", "check", "read", "retrieve", "show"))
_INFORMATION = frozenset(("details", "detail", "info", "information", "status", "history", "availability"))
#: After a word that reads, these show that the tool does more: ``find_or_create``, ``search_replace``.
_ALSO_ACTS = frozenset(("and", "or", "then", "replace", "create", "update", "delete", "remove", "send"))


@lru_cache(maxsize=4096)
def is_named_as_look_up(tool: str) -> bool:
    """True for ``find_flights`` and ``getOrderStatus``, not for ``get_refund`` or ``find_and_replace``."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", tool.rpartition(".")[2])]
    if not words or not _ALSO_ACTS.isdisjoint(words):
        return False
    if words[0] == "list":  # "list_item" may put it up for sale
        return words[-1].endswith("s")
    return words[0] in _READS or (words[0] in _MAY_READ and words[-1] in _INFORMATION)
