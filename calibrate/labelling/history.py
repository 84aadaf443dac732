"""The steps of one sitting, and which of a row's opinions they make this labeller's own."""

from calibrate.goldens import voting
from calibrate.goldens.row import Row
from calibrate.labelling.labeller import Labeller
from calibrate.labelling.steps import Changed, Step


class History:
    def __init__(self, labeller: Labeller) -> None:
        self.steps: list[Step] = []
        self._labeller = labeller

    @property
    def labels(self) -> int:
        return sum(isinstance(step, Changed) and step.is_label for step in self.steps)

    def name_on(self, row: Row) -> str | None:
        """The name under which the row holds this labeller's opinion, if they gave one in this sitting."""
        for step in reversed(self._changes_to(row)):
            if step.name and step.row.content_key() == row.content_key():
                key = (step.name, voting.OVERALL)
                stands = voting.ballots(row).get(key) == voting.ballots(step.row).get(key)
                return step.name if stands else None
        return None

    def criteria(self, row: Row) -> voting.Criteria:
        """The labels on criteria that this labeller's opinion carries."""
        name = self._labeller.voter or self.name_on(row)
        if name and name in row.votes:
            return voting.criteria_by(row, name)
        return row.labels if self._labeller.shows_opinions(row) else {}

    def own_criteria(self, row: Row) -> voting.Criteria:
        """The criteria that this labeller gave or saw. A reason key takes back only one of these."""
        unseen: set[str] = set()
        for step in self._changes_to(row) if not self._labeller.voter else ():
            if step.is_label and not self._labeller.shows_opinions(step.before):
                unseen = set(step.before.labels)
            unseen -= {step.criterion}
        return {name: label for name, label in self.criteria(row).items() if name not in unseen}

    def _changes_to(self, row: Row) -> list[Changed]:
        return [step for step in self.steps if isinstance(step, Changed) and step.row.id == row.id]
