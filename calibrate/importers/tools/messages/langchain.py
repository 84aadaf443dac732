"""LangChain's messages, as ``dumpd``, ``messages_to_dict`` and ``model_dump`` write them."""

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages import openai
from calibrate.importers.tools.messages.parts import Dialect, Message
from calibrate.importers.tools.tool import table, tables


def _messages(message: Record) -> list[Message] | None:
    kind, path = message.get("type"), message.get("id")
    if kind == "constructor" and isinstance(path, list) and path:
        kind, message = path[-1], table(message.get("kwargs"))
    elif table(message.get("data")):
        message = message["data"]
    elif "additional_kwargs" not in message and not str(kind).endswith("MessageChunk"):
        return None
    # The type may be the name of a class, such as HumanMessage or AIMessageChunk.
    speaker = str(kind).partition("Message")[0]
    calls = tables(message.get("tool_calls")) + tables(message.get("invalid_tool_calls"))
    calls = calls or tables(table(message.get("additional_kwargs")).get("tool_calls"))
    return openai.CHAT.messages(message | {"type": speaker} | ({"tool_calls": calls} if calls else {}))


DIALECT = Dialect(_messages)
