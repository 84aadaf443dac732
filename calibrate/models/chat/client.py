"""Reaching a judge through its provider's SDK.

The address and the key come from the environment alone: a file that could name the address could
have the key sent anywhere.
"""

import json
import os
from importlib import import_module
from typing import Any, ClassVar

from calibrate.display import excerpt
from calibrate.errors import ScorerError
from calibrate.models.chat.faults import NoAnswer, ServerError, fewest_tokens
from calibrate.models.chat.reply import ChatReply
from calibrate.text.replies.answer import reply_of
from calibrate.waits import asked_wait

# A local server wants no key, and the SDKs insist on one.
_NO_KEY = "no-key-given"
# A shorter key is a stand-in, such as "none", and may well be a word of the reply.
_SHORTEST_SECRET = 8

# Where LangChain, LiteLLM and older SDKs look for the address.
_OTHER_ADDRESSES = ("api_base", "api_url")

_AT_THE_LIMIT = ("length", "max_tokens")
_STOPS = {
    **dict.fromkeys(_AT_THE_LIMIT, "the judge's reply was cut off; raise max_tokens"),
    "model_context_window_exceeded": "the row and the reply overran the judge's context window",
    "refusal": 'the judge refused to grade this row (stop reason "refusal")',
    "content_filter": 'a filter withheld the judge\'s reply (stop reason "content_filter")',
    "schema_enforcement_failed": "the judge's reply did not meet the schema",
}


class ChatClient:
    """One provider's SDK, set up for one model and for replies that meet one JSON schema."""

    provider: ClassVar[str]
    sdk_class: ClassVar[str]
    usual_address: ClassVar[str]
    #: The SDK's keywords for a secret, in the order in which their variables are tried.
    secrets: ClassVar[tuple[str, ...]] = ("api_key",)
    #: Other words by which a server's error may refer to an option.
    option_names: ClassVar[dict[str, tuple[str, ...]]] = {}
    #: The options that limit the reply's length, where a request can do without them.
    limits: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self, model: str, schema: dict[str, Any], *, timeout: float, max_tokens: int, logprobs: bool = False
    ) -> None:
        self.model, self.schema, self.timeout, self.max_tokens = model, schema, timeout, max_tokens
        self.logprobs = logprobs
        self._refused: frozenset[str] = frozenset()
        secret = next(filter(self._setting, self.secrets), self.secrets[0])
        self._key_name, self._address_name = self._variable(secret), self._variable("base_url")
        self._key, address = self._setting(secret), self.address()
        if not self._key and not address:
            raise ScorerError(
                f"The judge has no way to reach {model}.\n"
                f"Set {self._key_name}, or for a server of your own, {self._address_name}."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise ScorerError(f"{self._key_name} has a line break or another stray character. Set it again.")
        if address and not address.lower().startswith(("http://", "https://")):
            raise ScorerError(f"{self._address_name} must start with http:// or https://. Set it again.")
        try:
            self._sdk = import_module(self.provider)
        except ImportError:
            raise ScorerError(
                f"This judge needs the {self.provider} extra.\n"
                f'Install it from calibrate\'s folder with: pip install ".[{self.provider}]"'
            ) from None
        self._client = getattr(self._sdk, self.sdk_class)(
            **{secret: self._key or _NO_KEY},
            base_url=address or self.usual_address,
            timeout=timeout,
            max_retries=0,  # the SDK's own retries are silent
            http_client=self._sdk.DefaultHttpxClient(follow_redirects=False),  # the key would go along
        )

    @classmethod
    def address(cls) -> str:
        """The user's own server, or "" for the provider's. Where another may have been meant, an error."""
        name = cls._variable("base_url")
        if address := cls._setting("base_url"):
            return address
        if name in os.environ:
            cause = f"{name} is set but empty, as when a CI secret is missing"
        elif other := next(filter(cls._setting, _OTHER_ADDRESSES), None):
            cause = f"{cls._variable(other)} is set, but the judge reads {name}"
        else:
            return ""
        raise ScorerError(
            f"{cause}. Nothing was sent.\n"
            f"Set {name} to your server's address, or to {cls.usual_address} to send the rows there."
        )

    @classmethod
    def _variable(cls, keyword: str) -> str:
        return f"{cls.provider}_{keyword}".upper()

    @classmethod
    def _setting(cls, keyword: str) -> str:
        return os.environ.get(cls._variable(keyword), "").strip()

    def close(self) -> None:
        self._client.close()

    def ask(self, instructions: str, material: str) -> ChatReply:
        """One attempt. Raises ``NoAnswer`` for this row, or ``ScorerError`` if no row would get one."""
        try:
            reply = self._negotiated(instructions, material)
        except self._sdk.APITimeoutError:
            raise NoAnswer.timed_out(self.timeout) from None
        except self._sdk.APIConnectionError:
            raise NoAnswer(
                f"the judge could not be reached; check {self._address_name}", outage=True, may_pass=True
            ) from None
        except ServerError as error:
            raise self._explained(error) from None
        except (self._sdk.APIError, AttributeError, LookupError, TypeError, ValueError):
            raise NoAnswer(
                f"the judge's server does not speak {self.provider}'s protocol", outage=True
            ) from None
        text = self._redacted(reply.text)
        # Under a schema, a model may write the whole object and then white space until the limit.
        if reply.stop in _STOPS and not (reply.stop in _AT_THE_LIMIT and _is_whole_json(text)):
            raise NoAnswer(_STOPS[reply.stop], excerpt(text, 4000))
        if 0 < reply.tokens_read < fewest_tokens(instructions + material):
            raise NoAnswer(
                f"the judge's server cut the prompt to {reply.tokens_read:,} tokens; "
                "raise its context size (in Ollama, OLLAMA_CONTEXT_LENGTH)"
            )
        if self.logprobs and not reply.tokens:
            raise self._without_logprobs("gave none")
        return reply._replace(text=text)

    def _options(self, refused: frozenset[str]) -> dict[str, Any]:
        """What is asked for besides the messages. Those that were refused are left out afterwards."""
        raise NotImplementedError

    def _request(self, instructions: str, material: str, options: dict[str, Any]) -> ChatReply:
        raise NotImplementedError

    def _negotiated(self, instructions: str, material: str) -> ChatReply:
        """Models and servers differ in the options that they take, and name the one at fault."""
        refused, for_this_row = self._refused, set[str]()
        while True:
            wanted = self._options(refused)
            options = {name: wanted[name] for name in wanted if name not in refused | for_this_row}
            try:
                reply = self._request(instructions, material, options)
            except self._sdk.APIStatusError as raised:
                error = ServerError(raised.status_code, raised.body, asked_wait(raised))
                if self.logprobs and error.refuses("logprobs"):
                    raise self._without_logprobs(f"answered: {self._said(error)}") from None
                if error.is_about_length and options.keys() & self.limits:
                    for_this_row.update(self.limits)  # the row may fit, with less room for the reply
                elif named := {
                    name for name in options if error.names(name, *self.option_names.get(name, ()))
                }:
                    refused |= named
                else:
                    raise error from None
            else:
                self._refused |= refused
                return reply

    def _explained(self, error: ServerError) -> Exception:
        said, is_outage = self._said(error), error.is_outage
        if not error.stops_the_run:
            summary = f"the judge answered {error.status}"
            return NoAnswer(summary, said, outage=is_outage, may_pass=is_outage, wait=error.wait)
        return ScorerError(
            f"The judge's server answered {error.status}: {said}\n"
            f'Check {self._key_name} and its credit, {self._address_name} and the model, "{self.model}".'
        )

    def _without_logprobs(self, cause: str) -> ScorerError:
        return ScorerError(
            f'"probability" needs log-probabilities, and the server of {self.model} {cause.rstrip(".")}.\n'
            "Use a model that has them, or leave the setting out and fit again."
        )

    def _said(self, error: ServerError) -> str:
        return excerpt(self._redacted(error.message), 300)

    def _redacted(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _is_whole_json(reply: str) -> bool:
    try:
        return isinstance(json.loads(reply_of(reply)), dict)
    except (ValueError, RecursionError):
        return False
