"""When the review of an earlier run stops holding back a later one."""

from collections.abc import Sequence, Set

from calibrate.goldens import Row
from calibrate.regression.boilerplate.phrases import content_words
from calibrate.regression.people.labels import Labels
from calibrate.regression.rows import ComparedInput, OutputKey, RunRow, StoredRun, run_row
from calibrate.text.words import tokens


def has_lapsed(
    labels: Labels, inputs: Sequence[ComparedInput], old: StoredRun, new: StoredRun, *, steady: bool
) -> bool:
    """Whether the answers that earlier reviews failed are all gone, and a mere rerun is not the cause.

    A model that samples loses its failed outputs at every rerun, and gives others as bad.
    """
    if labels.is_under_way or not labels.of_these_runs or not labels.of_these_runs <= labels.outdated:
        return False
    failed = {key for key in labels.of_these_runs if labels.reviewed.get(key) == "fail"}
    for each in _inputs_of(failed, inputs):
        if any(
            _repeats(labels.outputs[key], each, old, new) for key in failed if key[0] == each.new[0].asked
        ):
            return False
    in_old, in_new = ({row.key for row in run.rows} for run in (old, new))
    if not failed - in_old or (steady and not _have_new_answers(failed - in_old, inputs)):
        return True
    passed_and_gone = labels.of_these_runs - failed - in_old - in_new
    return not any(map(_samples_differ, inputs)) and not _have_new_answers(passed_and_gone, inputs)


def _repeats(failed: Row, each: ComparedInput, old: StoredRun, new: StoredRun) -> bool:
    """Whether a changed output is the failed one, but for its punctuation or for words around it.

    Words that bring back part of an old answer may mend one that was cut short.
    """
    calls = run_row(failed, 0).calls
    gained = [row for row in each.new if row.calls == calls and _share(row, each.new) > _share(row, each.old)]
    lost = content_words(" ".join(old.masked(row).output for row in each.old)) - content_words(failed.output)
    return any(
        _spaced_words(failed.output) in _spaced_words(output) and lost.isdisjoint(content_words(output))
        for output in (new.masked(row).output for row in gained)
    )


def _spaced_words(text: str) -> str:
    return f" {' '.join(tokens(text))} "


def _share(row: RunRow, samples: Sequence[RunRow]) -> float:
    return sum(other.content == row.content for other in samples) / len(samples)


def _samples_differ(each: ComparedInput) -> bool:
    return any(len({row.wording for row in samples}) > 1 for samples in (each.old, each.new))


def _have_new_answers(outputs: Set[OutputKey], inputs: Sequence[ComparedInput]) -> bool:
    """Whether the input of any of these outputs now has an answer that the old run lacks."""
    return any(each.has_a_new_answer for each in _inputs_of(outputs, inputs))


def _inputs_of(outputs: Set[OutputKey], inputs: Sequence[ComparedInput]) -> list[ComparedInput]:
    questions = {question for question, _ in outputs}
    return [each for each in inputs if each.new[0].asked in questions]
