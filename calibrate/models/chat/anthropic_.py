"""Anthropic's Messages protocol."""

from typing import Any, ClassVar

from calibrate.models.chat.client import ChatClient
from calibrate.models.chat.reply import ChatReply

_PROMPT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class AnthropicClient(ChatClient):
    provider = "anthropic"
    sdk_class = "Anthropic"
    usual_address = "https://api.anthropic.com"
    secrets = ("api_key", "auth_token")
    option_names: ClassVar = {"output_config": ("output format", "output_format", "structured output")}

    def _options(self, refused: frozenset[str]) -> dict[str, Any]:
        return {"output_config": {"format": {"type": "json_schema", "schema": self.schema}}}

    def _request(self, instructions: str, material: str, options: dict[str, Any]) -> ChatReply:
        reply = self._client.messages.create(
            model=self.model,
            max_tokens=self.max_tokens,
            system=instructions,
            messages=[{"role": "user", "content": material}],
            extra_body=options,  # older SDKs have no keyword for them
        )
        text = "".join(block.text for block in reply.content if block.type == "text")
        tokens_read = sum(getattr(reply.usage, name, 0) or 0 for name in _PROMPT_COUNTS)
        return ChatReply(text, reply.stop_reason, tokens_read, getattr(reply.usage, "output_tokens", 0) or 0)
