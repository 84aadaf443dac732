"""The formats of keys that detect-secrets knows. Only its patterns are used: nothing is verified online."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from calibrate.text import patterns
from calibrate.text.invisible import Span
from calibrate.text.keys import START, is_filled_in, key_end

# Its other detectors go by entropy, variable names or loose prefixes, and take hashes and words for keys.
_DETECTORS = {
    "aws": "AWSKeyDetector",
    "azure_storage_key": "AzureStorageKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "gitlab_token": "GitLabTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "openai": "OpenAIDetector",
    "private_key": "PrivateKeyDetector",
    "pypi_token": "PypiTokenDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "telegram_token": "TelegramBotTokenDetector",
    "twilio": "TwilioKeyDetector",
}
_AT_START = re.compile(START)


def known_formats(text: str) -> Iterator[Span]:
    """Raises ``TimeoutError`` for a text on which a pattern runs too long.

    A pattern may match only a key's opening, and all of the key has to be masked.
    """
    for pattern in _library_patterns():
        for match in pattern.finditer(text, timeout=patterns.SECONDS):
            if _AT_START.match(text, match.start()) and is_filled_in(match[0]):
                yield match.start(), key_end(text, match.end())


@cache
def _library_patterns() -> list[Any]:
    """Compiled again, by the library that can stop a slow search."""
    import regex

    rules = []
    for module, name in _DETECTORS.items():
        rules += getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
    return [regex.compile(rule.pattern, rule.flags) for rule in rules]
