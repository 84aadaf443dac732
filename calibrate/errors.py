"""The errors and warnings that users see. Each message names the place, the cause and the way out."""

from collections.abc import Iterable


class CalibrateError(Exception):
    """Base of every error raised on purpose. It is never an ``AssertionError``."""

    exit_code = 2

    @property
    def summary(self) -> str:
        """The place and the cause, without the way out, which every message gives on later lines."""
        return str(self).partition("\n")[0]


class InputError(CalibrateError, ValueError):
    """A file, row, flag or setting is wrong, or the labels cannot support what was asked."""

    def __init__(self, cause: str, *, file: object = None, place: str | None = None) -> None:
        self.cause = cause
        #: The file or table at fault, as the user named it.
        self.file = None if file is None else str(file)
        #: Where in it, such as "row 14".
        self.place = place
        super().__init__(f"{self.where}: {cause}" if self.where else cause)

    @property
    def where(self) -> str:
        return ", ".join(filter(None, (self.file, self.place)))

    def at(self, file: object = None, place: str | None = None) -> "InputError":
        """The same error, told where it arose. A place that it has already lies inside ``place``."""
        places = ": ".join(filter(None, (place, self.place)))
        return InputError(self.cause, file=self.file or file, place=places or None)


class ScorerError(CalibrateError):
    """An output could not be scored, so nothing is known about it."""

    exit_code = 3


class StaleError(ScorerError):
    """A scorer is no longer the one that its threshold was fitted on."""


# Every warning belongs here. xdist imports a warning's module in a thread of its own, and only one that the
# plugin has already loaded cannot race with the plugin's imports.


class RefitWarning(UserWarning):
    """An upgrade has corrected a scorer since the fit."""


class UnprovenWarning(UserWarning):
    """The labels did not show that the rule does better than chance."""


class BaselineWarning(UserWarning):
    """Some or all of a run was not compared with its baseline."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known name, with a leading space, or nothing."""
    from difflib import get_close_matches

    matches = get_close_matches(word.lower(), list(known), n=1)
    return f' Did you mean "{matches[0]}"?' if matches else ""
