"""What a server's complaint means: for one row, for an option, or for the whole run."""

import json
import re
from typing import Any

_INVALID = (400, 422)
_NO_ACCESS = (401, 402, 403, 404, 405)
# Anthropic and Gemini report these with a 400, and OpenAI with a 429.
_ACCOUNT = re.compile(r"credit balance|API usage limits|insufficient_quota|API[ _]key|model_not_found", re.I)
# OpenRouter reports these with a 403.
_MODERATED = re.compile(r"flagged|moderation|content.policy|guardrail|refusal", re.I)
_LENGTH = re.compile(r"context.(?:length|window|size)|too (?:large|long)", re.I)

#: No server's context is so small as to cut a prompt of fewer words.
_FEWEST_WORDS_CUT = 400
#: No tokeniser makes fewer tokens of a word, or of this many bytes in a script without spaces.
_TOKENS_A_WORD = 0.75
_BYTES_A_WORD = 16


class NoAnswer(Exception):
    """The judge gave no reply for one row. ``said`` are its words, which may quote that row.

    ``outage`` says that the next row may fare no better, and ``may_pass`` that another attempt may.
    ``wait`` is the seconds that the server asked for.
    """

    def __init__(
        self,
        summary: str,
        said: str = "",
        *,
        outage: bool = False,
        may_pass: bool = False,
        wait: float | None = None,
    ) -> None:
        super().__init__(f"{summary}: {said}" if said else summary)
        self.summary, self.outage, self.may_pass, self.wait = summary, outage, may_pass, wait

    @classmethod
    def timed_out(cls, seconds: float) -> "NoAnswer":
        return cls(f"the judge timed out after {seconds:g} s", outage=True, may_pass=True)


class ServerError(Exception):
    """An error's status and body, which each provider shapes in its own way."""

    def __init__(self, status: int, body: Any, wait: float | None = None) -> None:
        self.status, self.wait = status, wait
        error = body[0] if isinstance(body, list) and body else body
        error = error.get("error", error) if isinstance(error, dict) else error
        self._whole = error if isinstance(error, str) else json.dumps(error, default=str)
        fields = error if isinstance(error, dict) else {}
        message = fields.get("message")
        self.message = message if isinstance(message, str) else self._whole
        # The body may quote the row, so only the server's own words can stop a run.
        self._verdict = f"{message if isinstance(message, str) else ''} {fields.get('code')}"
        metadata = fields.get("metadata")
        if isinstance(metadata, dict) and (cause := metadata.get("reasons") or metadata.get("raw")):
            self.message += f" ({', '.join(map(str, cause)) if isinstance(cause, list) else cause})"

    @property
    def stops_the_run(self) -> bool:
        if self.status == 403 and _MODERATED.search(self._whole):
            return False
        about_account = self.status in (*_INVALID, 429) and _ACCOUNT.search(self._verdict)
        is_rate_limit = self.status == 429 and "insufficient_quota" not in self._verdict
        return self.status in _NO_ACCESS or self.status < 400 or bool(about_account and not is_rate_limit)

    @property
    def is_outage(self) -> bool:
        return self.status in (408, 409, 429) or self.status >= 500

    @property
    def is_about_length(self) -> bool:
        return self.status in _INVALID and bool(_LENGTH.search(self.message))

    def refuses(self, option: str) -> bool:
        """Like ``names``. OpenAI refuses a reasoning model's log-probabilities with a 403."""
        return self.names(option) or (self.status == 403 and option in self.message)

    def names(self, *words: str) -> bool:
        return self.status in _INVALID and any(word in self._whole for word in words)


def fewest_tokens(prompt: str) -> float:
    """A server that reports fewer has cut the prompt, as Ollama does unasked."""
    pieces = (piece for piece in prompt.split() if any(map(str.isalnum, piece)))
    words = sum(max(len(piece.encode(errors="replace")) // _BYTES_A_WORD, 1) for piece in pieces)
    return words * _TOKENS_A_WORD if words >= _FEWEST_WORDS_CUT else 0
