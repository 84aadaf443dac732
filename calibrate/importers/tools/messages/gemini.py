"""Gemini's contents, in the camel case of its REST API or the snake case of its SDK."""

from calibrate.goldens.jsonl import Record
from calibrate.importers.tools.messages.parts import Call, Dialect, Message, Part, Result
from calibrate.importers.tools.tool import first_of, table


def _messages(content: Record) -> list[Message] | None:
    """A content with no role is the user's."""
    if content.keys() <= {"parts", "role"} and content.get("parts") and not content.get("role"):
        return [Message("user", content["parts"])]
    return None


def _parts(part: Record) -> list[Part] | None:
    if call := table(first_of(part, "function_call")):
        return [Call(call.get("name"), first_of(call, "args", "arguments"), call.get("id"))]
    if result := table(first_of(part, "function_response")):
        response = result.get("response")
        return [Result(response, result.get("id"), result.get("name"), bool(table(response).get("error")))]
    if code := table(first_of(part, "executable_code")):
        return [Call("code_execution", {"code": code.get("code")})]
    if ran := table(first_of(part, "code_execution_result")):
        return [Result(ran.get("output"), None, "code_execution", ran.get("outcome") != "OUTCOME_OK")]
    return [] if part.get("thought") else None


DIALECT = Dialect(_messages, _parts)
