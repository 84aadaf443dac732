"""OpenAI's Chat Completions protocol, which most other servers speak too."""

import logging
import re
from functools import cache, cached_property
from typing import Any, ClassVar

from calibrate.display import excerpt
from calibrate.errors import ScorerError
from calibrate.models.chat.client import ChatClient
from calibrate.models.chat.faults import ServerError
from calibrate.models.chat.reply import ChatReply, Token

#: Some servers list no more alternatives for a token.
_ALTERNATIVES = 5
_OLLAMA_PORT = ":11434/"
#: The addresses that take max_completion_tokens and ignore it, as Ollama does.
_IGNORE_THE_LIMIT: set[str] = set()


class OpenAIClient(ChatClient):
    provider = "openai"
    sdk_class = "OpenAI"
    usual_address = "https://api.openai.com/v1"
    option_names: ClassVar = {"response_format": ("json_schema", "response format")}
    limits = ("max_completion_tokens", "max_tokens")

    def _options(self, refused: frozenset[str]) -> dict[str, Any]:
        schema = {"name": "grade", "strict": True, "schema": self.schema}
        address = self.address()
        is_ignored = address in _IGNORE_THE_LIMIT or _OLLAMA_PORT in address
        limit = "max_tokens" if is_ignored or "max_completion_tokens" in refused else "max_completion_tokens"
        return {
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
            limit: self.max_tokens,
            **({"logprobs": True, "top_logprobs": _ALTERNATIVES} if self.logprobs else {}),
        }

    def _request(self, instructions: str, material: str, options: dict[str, Any]) -> ChatReply:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": material}]
        reply = self._client.chat.completions.create(model=self.model, messages=messages, **options)
        # Once a model has started, OpenRouter's status is 200 whatever follows.
        if error := getattr(reply, "error", None) or getattr(reply.choices[0], "error", None):
            code = error.get("code") if isinstance(error, dict) else None
            raise ServerError(code if isinstance(code, int) and code >= 400 else 500, error)
        choice = reply.choices[0]
        read, written = (int(getattr(reply.usage, f"{of}_tokens", 0) or 0) for of in ("prompt", "completion"))
        is_overrun = "max_completion_tokens" in options and written > self.max_tokens
        if self.address() and (is_overrun or reply.system_fingerprint == "fp_ollama"):
            _IGNORE_THE_LIMIT.add(self.address())
        self._require_named_model(reply)
        if choice.message.refusal:
            return ChatReply(str(choice.message.refusal), "refusal", read, written)
        tokens = list(map(_token, getattr(choice.logprobs, "content", None) or ())) if self.logprobs else []
        return ChatReply(_text(choice.message.content or ""), choice.finish_reason, read, written, tokens)

    def _require_named_model(self, reply: Any) -> None:
        """llama.cpp's server, known by its timings, answers to any name with the model that it has loaded.

        Elsewhere the name is an alias that someone set up, such as that of an Azure deployment.
        """
        if not isinstance(reply.model, str) or _are_one_model(self.model, reply.model):
            return
        answered = excerpt(self._redacted(reply.model), 200)
        if hasattr(reply, "timings") and not self._is_listed:
            raise ScorerError(
                f'The judge is "{self.model}", but its server answered as "{answered}". No grade was used.\n'
                f"If that is the model you mean, start the server with --alias {self.model}."
            )
        _tell_of_alias(self.model, answered)

    @cached_property
    def _is_listed(self) -> bool:
        """Whether the server knows the name, as a proxy does that picks a llama.cpp server by it."""
        try:
            return any(_are_one_model(self.model, each.id) for each in self._client.models.list())
        except self._sdk.APIStatusError as error:
            # llama.cpp shows its list to a key that may chat, so a server that withholds it is a gateway.
            return error.status_code in (401, 403)


def _are_one_model(asked: str, answered: str) -> bool:
    """A server may add a folder, a date or a file's ending to a name, or drop a prefix or a tag."""
    asked, answered = (re.sub(r"[\W_]+", "", name).casefold() for name in (asked, answered))
    return asked in answered or answered in asked


@cache
def _tell_of_alias(asked: str, answered: str) -> None:
    logging.getLogger("calibrate").warning('the judge "%s" answers as "%s".', asked, answered)


def _token(given: Any) -> Token:
    alternatives = [
        (each.token, float(each.logprob)) for each in given.top_logprobs or () if each.logprob is not None
    ]
    if given.token not in dict(alternatives) and given.logprob is not None:
        alternatives.append((given.token, float(given.logprob)))
    return Token(given.token, alternatives)


def _text(content: Any) -> str:
    """Mistral's reasoning models give a list of parts, with their thoughts in one."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")
