"""Who is labelling: which rows wait for them, and which opinions they may see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from calibrate.goldens import voting
from calibrate.goldens.labels import MODEL
from calibrate.goldens.notes import lines, merged_note, own_note, signed_note, signers
from calibrate.goldens.row import Row
from calibrate.labelling.seen import Seen

#: Signs the notes that are written under ``--review``, to tell them from the model's.
REVIEWER = "reviewer"


@dataclass(frozen=True)
class Labeller:
    #: The name that they vote under, if any.
    voter: str | None = None
    #: Whether they also go through the rows that a model labelled.
    checks_model: bool = False

    def is_pending(self, row: Row) -> bool:
        if self.voter:
            return self.voter not in row.votes and not (row.label and row.labelled_by == self.voter)
        return not row.label or row.undecided or (self.checks_model and row.labelled_by == MODEL)

    def waiting(self, rows: Sequence[Row], skipped: Collection[str]) -> list[Row]:
        return [row for row in rows if self.is_pending(row) and row.id not in skipped]

    def shows_opinions(self, row: Row) -> bool:
        """Whether to show the row's label, votes and note. Someone voting or checking a model sees none."""
        if self.voter:
            return not self.is_pending(row)
        return row.undecided or not (self.checks_model and row.labelled_by == MODEL)

    def sees_tie(self, row: Row) -> bool:
        return row.undecided and self.shows_opinions(row)

    def hides_people(self, row: Row) -> bool:
        """Whether a person has given the row a label that this labeller is not shown."""
        return bool(voting.people(row)) and not self.shows_opinions(row)

    def visible_note(self, row: Row) -> str:
        return (row.note or "") if self.shows_opinions(row) else own_note(row.note, self.voter or REVIEWER)

    def shares_note(self, row: Row) -> bool:
        """Whether the note on show may end in another voter's line, so that new words need their own."""
        return bool(row.note and row.votes.keys() - {self.voter}) and self.shows_opinions(row)

    def written_note(self, row: Row, seen: Seen, text: str) -> str | None:
        """The row's note once they have written ``text``. Lines that they did not see stay, before theirs."""
        blind = not self.shows_opinions(row)
        if self.voter or blind:
            return signed_note(row.note, seen.note, text, self.voter or REVIEWER, blind=blind)
        return merged_note(row.note, seen.note, text)

    def see(self, row: Row) -> Seen:
        return replace(Seen.of(row), note=self.visible_note(row))

    def saw_labels(self, row: Row, seen: Seen) -> bool:
        """Whether they saw the row's texts as they are now, and every person's label on them."""
        has_labels = seen.has_opinions_of(row) or not voting.people(row)
        return seen.key == row.content_key() and has_labels and not self.hides_people(row)

    def saw_note(self, row: Row, seen: Seen) -> bool:
        """Whether they saw every line of the note, but for those that came with a model's label."""
        if seen.note != self.visible_note(row):
            return False
        if self.checks_model and row.labelled_by == MODEL and not self.shows_opinions(row):
            return signers(row.note) <= {MODEL, self.voter or REVIEWER}
        return len(lines(seen.note)) == len(lines(row.note))
