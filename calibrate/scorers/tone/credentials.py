"""Finding keys, tokens and passwords. Only detect-secrets' patterns are used: nothing is verified online."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

from calibrate.text import patterns
from calibrate.text.invisible import Span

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
#: Where a token may start: not inside a word, though after the \n of a JSON string.
START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_AT_START = re.compile(START)
_REST = re.compile(r"(?:[\w+/=-]|\.(?=[\w-]))*+", re.ASCII)
_PEM_BODY = re.compile(
    r"-*+(?:.{0,20000}?-----END [A-Z0-9 ]{1,40}-----|(?:(?:\s|\\[nr])++[A-Za-z0-9+/=]{16,}+)*+)", re.DOTALL
)
# Keys that detect-secrets 1.5 does not know, those of most model providers among them.
_PREFIXED = re.compile(
    rf"{START}(?:(?:sk|xai|pplx|nvapi|tvly|xapp|key|token|secret)-|AIza|ya29\.|GOCSPX-"
    r"|(?:hf|gsk|r8|lsv2|npm|github_pat|whsec|shpat|dop_v1|sk|rk|key|tok|token|secret)_)([\w-]{16,}+)",
    re.ASCII,
)
_ENCRYPTED_KEY = re.compile("BEGIN ENCRYPTED PRIVATE KEY")
_GIVEN = r"""["'*`\\]{0,3}(?: ?[:=]| is:?)\s{0,3}["'*`\\ \[]{0,5}"""
_NAMED_KEY = re.compile(
    rf"(?:(?:(?:api|access|secret|private|account)[ _-]?key|token|secret){_GIVEN}|bearer )"
    r"([\w+/=.~-]{16,}+)(?!\()",
    re.ASCII | re.IGNORECASE,
)
_PASSWORD = re.compile(rf"""(?:password|passwd|passphrase){_GIVEN}([^\s"'`\\(\[]{{6,}}+)(?![(\[])""", re.I)
_HEADER = re.compile(rf"authorization{_GIVEN}(?:bearer|basic|token) ([\w+/=.~-]{{8,}}+)", re.ASCII | re.I)
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])your[_-]|\Ayour|x{8}|\A[<{$%\[*]|\A(?:my|user|db|access|api)?[_-]?(?:pass(?:word)?|pwd|secret|token|key)\Z)"
    r"|\A[A-Z]+(?:_[A-Z]+)+\Z"
)
_UNBROKEN = re.compile("[A-Za-z0-9]{12}")
_WORDS_WITH_A_NUMBER = re.compile(r"(?:\d+[-+]+)+[a-z]+|[a-z]+(?:-[a-z]+)*-\d+", re.IGNORECASE)


def credentials(text: str) -> Iterator[Span]:
    """Raises ``TimeoutError`` for a text on which a pattern runs too long."""
    yield from _known_formats(text)
    for match in _PREFIXED.finditer(text):
        if _is_random(match[1]):
            yield match.start(), _end(text, match.end())
    for pattern, is_real in (
        (_NAMED_KEY, _is_random),
        (_PASSWORD, _is_password),
        (_HEADER, _is_filled_in),
        (_url_password(), _is_filled_in),
    ):
        for match in pattern.finditer(text):
            if is_real(value := match[1].rstrip(".,;)*")):
                yield match.start(1), match.start(1) + len(value)


def _known_formats(text: str) -> Iterator[Span]:
    """A pattern may match only a key's opening, and all of the key has to be masked."""
    for pattern in _library_patterns():
        for match in pattern.finditer(text, timeout=patterns.SECONDS):
            if "PRIVATE KEY" in match[0]:
                yield match.start(), _end(text, match.end(), _PEM_BODY)
            elif _AT_START.match(text, match.start()) and _is_filled_in(match[0]):
                yield match.start(), _end(text, match.end())


def _end(text: str, start: int, rest: re.Pattern[str] = _REST) -> int:
    return match.end() if (match := rest.match(text, start)) else start


def _is_filled_in(value: str) -> bool:
    return not _PLACEHOLDER.search(value)


def _is_random(value: str) -> bool:
    """As opposed to a name in code, such as ``settings.oauth2_token`` or ``sk-learn-pipeline-v2``."""
    digits, upper, lower = (sum(map(kind, value)) for kind in (str.isdigit, str.isupper, str.islower))
    scrambled = min(upper, lower) >= max(len(value) // 4, 6)
    mixed = digits > 1 and (_UNBROKEN.search(value) or digits >= len(value) // 4)
    return bool(upper + lower and (scrambled or mixed)) and _is_filled_in(value)


def _is_password(value: str) -> bool:
    """As opposed to the rest of a sentence: "Your password is case-sensitive"."""
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return has_both and _is_filled_in(value) and not _WORDS_WITH_A_NUMBER.fullmatch(value)


@cache
def _library_patterns() -> list[Any]:
    """Compiled again, by the library that can stop a slow search."""
    import regex

    rules = [_ENCRYPTED_KEY]
    for module, name in _DETECTORS.items():
        rules += getattr(import_module(f"detect_secrets.plugins.{module}"), name).denylist
    return [regex.compile(rule.pattern, rule.flags) for rule in rules]


@cache
def _url_password() -> re.Pattern[str]:
    from detect_secrets.plugins.basic_auth import BasicAuthDetector

    return BasicAuthDetector.denylist[0]
