"""What a user may set for a comparison of two runs."""

from collections.abc import Sequence
from pathlib import Path

from calibrate.errors import InputError

ALPHA = 0.05
MARGIN = 0.03


class GateSettings:
    def __init__(
        self,
        alpha: float = ALPHA,
        margin: float = MARGIN,
        ignore: Sequence[str] = (),
        goldens: str | Path | None = None,
        *,
        text: bool = True,
    ) -> None:
        if not _is_number(alpha) or not 0 < alpha < 0.5:
            raise InputError(
                f"alpha is {alpha!r}. Give a chance of a false alarm between 0 and 0.5, such as 0.05."
            )
        if not _is_number(margin) or not 0 <= margin < 1:
            raise InputError(f"margin is {margin!r}. Give a share from 0 to under 1: 0.03 means 3 points.")
        texts = [ignore] if isinstance(ignore, str) else ignore
        if not isinstance(texts, Sequence) or not all(
            isinstance(each, str) and each.strip() for each in texts
        ):
            raise InputError(f"ignore is {ignore!r}. Give texts that are not blank, such as a footer.")
        #: The chance of a false alarm, which all the tests of one comparison share.
        self.alpha = alpha
        #: The smallest drop in the mean chance of passing that matters.
        self.margin = margin
        #: Texts that are no part of any answer.
        self.ignore = tuple(texts)
        #: Labelled rows to use beside the fit's.
        self.goldens = Path(goldens) if goldens else None
        #: Whether the result may quote the rows.
        self.text = text


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
