"""Keys, tokens and passwords, known by how they look. The `secrets` check and the importers both ask here."""

import re
from collections.abc import Iterator

from calibrate.text.invisible import Span

#: Where a token may start: not inside a word, though after the \n of a JSON string.
START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_REST = re.compile(r"(?:[\w+/=-]|\.(?=[\w-]))*+", re.ASCII)
_PEM = re.compile(
    r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-*+"
    r"(?:.{0,20000}?-----END [A-Z0-9 ]{1,40}-----|(?:(?:\s|\\[nr])++[A-Za-z0-9+/=]{16,}+)*+)",
    re.DOTALL,
)
_PREFIXED = re.compile(
    rf"{START}(?:(?:sk|xai|pplx|nvapi|tvly|xapp|xox[abprs]|glpat|key|token|secret)-|AIza|ya29\.|GOCSPX-"
    r"|(?:hf|gsk|r8|lsv2|npm|gh[pousr]|github_pat|whsec|shpat|dop_v1|sk|rk|key|tok|token|secret)_"
    r"|A[KS]IA(?=[A-Z0-9]{16}\b)|eyJ(?=[\w-]{8,400}+\.eyJ))([\w-]{16,}+)",
    re.ASCII,
)
_GIVEN = r"""["'*`\\]{0,3}(?: ?[:=]| is:?)\s{0,3}["'*`\\ \[]{0,5}"""
_NAMED_KEY = re.compile(
    rf"(?:(?:(?:api|access|secret|private|account)[ _-]?key|token|secret){_GIVEN}|bearer )"
    r"([\w+/=.~-]{16,}+)(?!\()",
    re.ASCII | re.IGNORECASE,
)
#: Such a token marks a place in a list, and opens nothing.
_CURSOR = re.compile(r"(?:page|next|continuation|pagination|cursor|sync|idempotency)[ _-]?\Z", re.IGNORECASE)
_PASSWORD = re.compile(rf"""(?:password|passwd|passphrase){_GIVEN}([^\s"'`\\(\[]{{6,}}+)(?![(\[])""", re.I)
_HEADER = re.compile(rf"authorization{_GIVEN}(?:bearer|basic|token) ([\w+/=.~-]{{8,}}+)", re.ASCII | re.I)
_URL_PASSWORD = re.compile(r"""://[^/\s:@"']*+:([^/\s@"']++)@""")
#: Each pattern runs only on a text that has one of its words, since most texts have none.
_CUES = {
    _NAMED_KEY: ("key", "token", "secret", "bearer"),
    _PASSWORD: ("passw", "passphrase"),
    _HEADER: ("authorization",),
    _URL_PASSWORD: ("://",),
}
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])your[_-]|\Ayour|x{8}|\A[<{$%\[*]|\A(?:my|user|db|access|api)?[_-]?(?:pass(?:word)?|pwd|secret|token|key)\Z)"
    r"|\A[A-Z]+(?:_[A-Z]+)+\Z"
)
#: A link, a path, an e-mail address, or the public address of a wallet or a contract.
_ADDRESS = re.compile(
    r"[a-z]+://|www\.|[~.]{0,2}/[\w.-]+(?:/|\Z)|[a-z]:\\|[\w.+-]+@[\w-]+\.[a-z.]{2,}\Z"
    r"|(?:[\w-]+\.)+(?:com|org|net|io|gov|edu)(?:/|\Z)|0x[0-9a-f]{40}\Z",
    re.IGNORECASE,
)
_UNBROKEN = re.compile("[A-Za-z0-9]{12}")
_JUMBLED = re.compile(r"[A-Za-z]\d++[A-Za-z]++\d|\d[A-Za-z]++\d++[A-Za-z]")
_TERM = re.compile(
    r"[a-z]*|\d+|(?:base|sha|md|aes|rsa|utf|argon|pbkdf|oauth|wpa|rot|fido|step|v)\d{1,4}(?:id)?|2fa|1password"
    r"|\d+(?:st|nd|rd|th|[ap]m|h|(?:bit|char|character|digit|letter|min|minute|hour|day|month)s?)",
    re.IGNORECASE,
)
_DATE_OR_ADJECTIVE = re.compile(r"\d{4}-\d\d-\d\dT[\d:.+Z-]+|[A-Za-z]+\d+-[a-z]{2,}(?:ed|ant|ible|only)")


def key_spans(text: str) -> Iterator[Span]:
    """Keys with a known prefix, private keys, and what the words before it call a key or a password."""
    if "PRIVATE KEY" in text:
        yield from (match.span() for match in _PEM.finditer(text))
    end = 0
    while match := _PREFIXED.search(text, end):
        end = match.end()
        if is_random(match[1]) or (match[0].startswith(("AKIA", "ASIA", "eyJ")) and is_filled_in(match[1])):
            end = key_end(text, end)
            yield match.start(), end
    lower = text.lower()
    for pattern, is_real in (
        (_NAMED_KEY, is_random),
        (_PASSWORD, is_password),
        (_HEADER, _is_no_word),
        (_URL_PASSWORD, is_filled_in),
    ):
        for match in pattern.finditer(text) if any(cue in lower for cue in _CUES[pattern]) else ():
            is_cursor = pattern is _NAMED_KEY and _CURSOR.search(
                text, max(match.start() - 15, 0), match.start()
            )
            if not is_cursor and is_real(value := match[1].rstrip(".,;)*")):
                yield match.start(1), match.start(1) + len(value)


def key_end(text: str, start: int) -> int:
    """Where a key ends that runs through ``start``."""
    return match.end() if (match := _REST.match(text, start)) else start


def is_filled_in(value: str) -> bool:
    """As opposed to a placeholder, such as ``YOUR_API_KEY``."""
    return not _PLACEHOLDER.search(value)


def _is_no_word(value: str) -> bool:
    return is_filled_in(value) and not re.fullmatch("[A-Z]?[a-z]{1,15}", value)


def is_random(value: str) -> bool:
    """As opposed to a name in code, such as ``settings.oauth2_token`` or ``sk-learn-pipeline-v2``."""
    digits, upper, lower = (sum(map(kind, value)) for kind in (str.isdigit, str.isupper, str.islower))
    scrambled = min(upper, lower) >= max(len(value) // 4, 6)
    mixed = digits > 1 and (_UNBROKEN.search(value) or (digits >= len(value) // 4 and _JUMBLED.search(value)))
    return bool(upper + lower and (scrambled or mixed)) and is_filled_in(value) and not _ADDRESS.match(value)


def is_opaque(value: str) -> bool:
    """Whether a whole value could be a token, as opposed to a word or a code such as ``PA-2024-0012``."""
    if len(value) < 12 or len(value.split()) > 1 or not is_filled_in(value) or _ADDRESS.match(value):
        return False
    return bool(_JUMBLED.search(value) or (_UNBROKEN.search(value) and is_random(value)))


def is_password(value: str) -> bool:
    """As opposed to the rest of a sentence: "Your password is case-sensitive", or "is base64-encoded"."""
    if len(value) < 6 or len(value.split()) > 1 or not is_filled_in(value) or _ADDRESS.match(value):
        return False
    has_both = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    is_words = all(map(_TERM.fullmatch, re.split("[-+/.:>→–—]", value)))
    return has_both and not is_words and not _DATE_OR_ADJECTIVE.fullmatch(value)
