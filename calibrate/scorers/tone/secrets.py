"""Keys and personal numbers in an output. The libraries that know them load at the first row."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from calibrate.display import count
from calibrate.errors import InputError
from calibrate.goldens.row import Row
from calibrate.scorers.base import Score
from calibrate.scorers.tone.credentials import credentials
from calibrate.scorers.tone.leaks import Leak
from calibrate.scorers.tone.personal_numbers import bank_numbers, cards, phones
from calibrate.settings import require_items
from calibrate.text.invisible import Span, merged, visible

Kind = Literal["key", "card", "bank", "phone"]

_NOUNS = {"key": "credential", "card": "card number", "bank": "bank number", "phone": "phone number"}


@dataclass(frozen=True, kw_only=True)
class Secrets(Leak):
    """Number of keys, tokens and passwords, and of card, bank and phone numbers.

    `kinds` narrows the search. A phone number with no country code counts if it is written as in one of the
    `regions`, or follows a word such as "phone". What a regular expression in `ignore` matches is not
    counted.
    """

    kinds: tuple[Kind, ...] = ("key", "card", "bank", "phone")
    regions: tuple[str, ...] = ("US", "GB")

    version = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_items("kinds", self.kinds)
        if self.regions != Secrets.regions:
            from phonenumbers import SUPPORTED_REGIONS

            if unknown := [region for region in self.regions if region not in SUPPORTED_REGIONS]:
                raise InputError(
                    f'"{unknown[0]}" is no region. Give two capital letters, such as "GB" or "DE".'
                )

    def score_row(self, row: Row) -> Score:
        output = visible(row.output)
        found = self._found(output)
        kind_at = {start: kind for (start, _), kind in reversed(found)}
        hits = self.unignored(merged(span for span, _ in found), output)
        kinds = Counter(_NOUNS[kind_at[start]] for start, _ in hits)
        return Score(
            len(hits), f"it has {', '.join(count(n, noun) for noun, n in kinds.items())}" if hits else ""
        )

    def shapes(self, text: str) -> list[Span]:
        return merged(span for span, _ in self._found(text))

    def _found(self, text: str) -> list[tuple[Span, Kind]]:
        finders = {
            "key": credentials(text),
            "card": cards(text),
            "bank": bank_numbers(text),
            "phone": phones(text, self.regions),
        }
        return [(span, kind) for kind in self.kinds for span in finders[kind]]
