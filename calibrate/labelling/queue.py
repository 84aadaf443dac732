"""What a session asks of the queue that it is given."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from calibrate.goldens.row import Row
from calibrate.labelling.labeller import Labeller


class Question(NamedTuple):
    row: Row
    #: Whether the row was picked by its scores, and so is no random sample.
    is_prioritised: bool = False
    #: Whether the row comes from outside the file. It is shown as it is, and stored with its label.
    is_new: bool = False


class Queue(Protocol):
    """Chooses from the stored rows alone, so undo, a restart and another labeller need no bookkeeping."""

    def next(self, rows: Sequence[Row], labeller: Labeller, skipped: Collection[str]) -> Question | None:
        """What to ask, given the file's ``rows`` and the ids that were skipped. ``None`` at the end."""
