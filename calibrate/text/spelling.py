"""Spellings that differ only in their accents."""

import unicodedata


def without_accents(word: str) -> str:
    bare = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    return unicodedata.normalize("NFC", bare)  # Hangul is put together again
