"""What to score of each input. The metrics of fact read each output less its boilerplate."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import fuzz

from calibrate.goldens import Row
from calibrate.goldens.credentials import with_credentials_of
from calibrate.regression.answers.references import (
    LabelOf,
    borrow_references,
    must_borrow,
)
from calibrate.regression.answers.structure import with_calls_excused
from calibrate.regression.boilerplate.finding import Boilerplate, SplitOutput
from calibrate.regression.guards.outputs import looks_broken
from calibrate.regression.rows import ComparedInput, RunRow, StoredRun, content_hash
from calibrate.text.replies.answer import content_of, reply_of
from calibrate.tolerances import Tolerances
from calibrate.tolerances.fields import field_reader

_ALIKE, _ALIKE_CHARACTERS = 75, 200


class Job(NamedTuple):
    """A row to score, and the row that the metrics of fact read in its place."""

    scored: RunRow
    row: Row
    answer: Row
    #: Rows of one input that share it get the same scores of fact.
    key: int
    #: What serves as the reference of a row that has none.
    references: tuple[str, ...] = ()

    def to_score(self, row: Row) -> Row:
        return replace(row, reference=self.references) if self.references and self.scored.is_scored else row


class JobPlanner:
    """Makes each input's jobs, and fills in the hashes of its rows' wording."""

    def __init__(
        self,
        tolerances: Tolerances,
        old: StoredRun,
        new: StoredRun,
        boilerplate: Boilerplate,
        label_of: LabelOf,
    ) -> None:
        self._tolerances, self._old, self._new = tolerances, old, new
        self._boilerplate, self._label_of = boilerplate, label_of
        self._field_rule = field_reader(tolerances, deciding=True)
        #: The inputs with an output that is empty or may be an error, which the guards must not pass over.
        self.suspects: list[ComparedInput] = []

    def jobs_of(self, each: ComparedInput) -> tuple[list[Job], list[Job]]:
        """For the old rows that need scoring, and for the new rows."""
        new = [self._new.given(row) for row in each.new]
        if each.old and not each.changed:
            return [], self._unchanged_jobs(each, new)
        old = [with_credentials_of(new, self._old.given(row)) for row in each.old]
        rows, splits = [*old, *new], self._boilerplate.split(old, new)
        jobs = [
            self._job(scored, row, split, rows[0])
            for scored, row, split in zip((*each.old, *each.new), rows, splits, strict=True)
        ]
        if any(split.boilerplate for split in splits):
            _hash_boilerplate(jobs, splits)
        answers = [job.answer.output for job in jobs]
        if not _are_alike(answers) and any(map(looks_broken, answers)):
            self.suspects.append(each)
        if self._borrows(new if self._tolerances.needs_approved_answers else rows):
            jobs = self._with_references(each, jobs)
        kept = {row.content for row in each.new}
        return [job for job in jobs[: len(old)] if job.scored.content not in kept], jobs[len(old) :]

    def _unchanged_jobs(self, each: ComparedInput, new: Sequence[Row]) -> list[Job]:
        for scored in (*each.old, *each.new):
            scored.wording = scored.content
        same = [Job(scored, row, row, scored.content) for scored, row in zip(each.new, new, strict=True)]
        if not self._borrows(new):
            return same
        given = [(scored, self._old.given(scored)) for scored in each.old]
        earlier = [Job(scored, row, row, scored.content) for scored, row in given]
        return self._with_references(each, [*earlier, *same])[len(earlier) :]

    def _job(self, scored: RunRow, row: Row, split: SplitOutput, first: Row) -> Job:
        """``first`` is the first sample of the row's input."""
        stripped = row
        if (answer := split.answer) != row.output:
            reply = reply_of(row.output)
            answer = answer or reply
            stripped = row if answer == reply.strip() else replace(row, output=answer)
        plain = " ".join(content_of(answer).casefold().split())
        scored.wording = content_hash(with_calls_excused(row, first, self._field_rule), plain.rstrip(".!"), 0)
        return Job(scored, row, stripped, content_hash(row, plain, scored.context))

    def _borrows(self, rows: Sequence[Row]) -> bool:
        return all(must_borrow(self._tolerances, row) for row in rows)

    def _with_references(self, each: ComparedInput, jobs: Sequence[Job]) -> list[Job]:
        rows, answers = [job.row for job in jobs], [job.answer.output for job in jobs]
        references = borrow_references(self._tolerances, each, rows, answers, self._label_of)
        return [job._replace(references=references) for job in jobs]


def _hash_boilerplate(jobs: Sequence[Job], splits: Sequence[SplitOutput]) -> None:
    """By these, a review finds the outputs that differ in nothing else."""
    for job, split in zip(jobs, splits, strict=True):
        output, scored = job.row.output, job.scored
        reply = reply_of(output)
        rest = output.replace(reply.strip(), split.answer or reply).strip()
        scored.boilerplate = hash(split.boilerplate) if split.boilerplate else 0
        scored.less_boilerplate = content_hash(job.row, rest, scored.context)


def _are_alike(answers: Sequence[str]) -> bool:
    """An error stands in place of an answer, so two that are much alike need not be searched for one."""
    if len(answers) != 2:
        return False
    return fuzz.ratio(answers[0][:_ALIKE_CHARACTERS], answers[1][:_ALIKE_CHARACTERS]) >= _ALIKE
