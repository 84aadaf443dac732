"""Whether a text reads like what a client library or a server says in place of an answer."""

import re

from calibrate.text.words import count_words

# A traceback, an exception's name, a log line, or a JSON body. These count at the start of any text.
_OPENING = re.compile(
    r"\W*(?:traceback \(most recent call last\)|[\w.]+(?:error|exception)\b(?:[:(]|$)|object object\]"
    r"|(?:\w+ ){0,3}(?:error|exception|failed|failure)[ *]*(?:[:(\]]|\d{3}\b|code\b|$)"
    r"""|(?:"\w+": ?"?\w*"?, ?)?"?error["']\s*:\s*(?!null|false|none|\s|""))"""
)
# These are everyday words too, so they count only in a short text.
_PHRASE = re.compile(
    r"\b(?:error|problem) (?:has )?(?:occurred|while|processing|generating|communicating|connecting)"
    r"|\b(?:encountered|ran into) an? (?:\w+ )?error|something went wrong|try again (?:later|shortly|in a)"
    r"|\btimed out\b|\btimeout (?:of|error|exceeded)|rate.?limit(?:ed| reached)|exceeded your|is overloaded"
    r"|(?:quota|limit|length|deadline|retries) (?:\w+ )?exceeded|(?:internal|server) error|gateway time-?out"
    r"|\b(?:service|server|model|api|upstream|backend) (?:is )?(?:\w+ly )?(?:unavailable|overloaded)"
    r"|connection (?:\w+ )?(?:refused|reset|aborted|error)|bad gateway|too many requests"
    r"|(?:invalid|incorrect) api.key|\b(?:http|status)(?: code)?\W{1,3}[45]\d\d\b"
    r"|\b40[134] (?:unauthorized|forbidden|not found)"
)
# Only a text with one of these can match, and most have none.
_HINTS = (
    "error", "exce", "fail", "problem", "wrong", "again", "timed", "timeout", "gateway", "unavailable",
    "rate", "overloaded", "connection", "object]", "traceback", "too many", "api", "http", "status",
    "401", "403", "404",
)  # fmt: skip
_CHARACTERS_READ = 400
_SHORT_WORDS = 35


def reads_like_an_error(text: str) -> bool:
    opening = text[:_CHARACTERS_READ].strip().lower()
    if not any(map(opening.__contains__, _HINTS)):
        return False
    return bool(_OPENING.match(opening) or (_PHRASE.search(opening) and count_words(opening) <= _SHORT_WORDS))
