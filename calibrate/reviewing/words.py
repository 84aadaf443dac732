"""The end of a review in sentences, for the terminal and the page alike."""

from calibrate.display import count, shell_line
from calibrate.files import shown
from calibrate.regression.decision import PASSED, UNDECIDED
from calibrate.regression.decision.labels import TOO_FEW_LABELS
from calibrate.regression.people.estimate import FEWEST_LABELS
from calibrate.regression.review import words
from calibrate.reviewing.sitting import Ending


def findings(ending: Ending) -> list[str]:
    """What stands beside the gate's headline: the labels' own result, and each reason not to pass."""
    standing, comparison = ending.standing, ending.comparison
    # That labels are too few is said with the way on, in the next steps.
    lines = [
        each.message for each in comparison.failures if each != TOO_FEW_LABELS or not ending.is_unfinished
    ]
    if not standing.estimate:
        return lines if ending.is_unfinished else ["No output needs a label.", *lines]
    result = words.standing(standing)
    if comparison.is_decided_by_labels:
        return lines
    if standing.estimate.labels >= FEWEST_LABELS:
        return [f"By the labels, {result}.", *lines]
    return lines if ending.is_unfinished else [f"So far: {result}.", *lines]


def next_steps(ending: Ending) -> list[str]:
    """What was done, how to go on, and which files to commit."""
    lines = [ending.accepted] if ending.accepted else []
    if ending.added:
        lines.append(f"{ending.added} Run `calibrate fit`, and commit the golden set with the new fit.")
    if ending.is_unfinished:
        lines.append(_way_on(ending))
    if ending.standing.labels:
        lines.append(_what_to_keep(ending))
    if ending.by_model:
        command = shell_line(["calibrate", "label", shown(ending.file), "--review"])
        lines.append(f"A model gave {count(ending.by_model, 'label')}. To check them: {command}")
    return lines


def _way_on(ending: Ending) -> str:
    """Only the headline gives a verdict, since the scores may fail a run whose review is unfinished."""
    standing = ending.standing
    if standing.labels >= standing.max_labels:
        stop = f"reached its limit of {count(standing.max_labels, 'label')}"
    else:
        stop = f"is not finished, after {count(standing.labels, 'label')}"
    is_early = not standing.estimate or standing.estimate.labels < FEWEST_LABELS
    needed = f" It takes {FEWEST_LABELS} to outrank the scores." if is_early and _fell(ending) else ""
    return f"The review {stop}.{needed} Run the same command again to carry on."


def _fell(ending: Ending) -> bool:
    return any(failure.kind == "regression" for failure in ending.comparison.failures)


def _what_to_keep(ending: Ending) -> str:
    """Labels hold only for the outputs that they were given on, and a model that samples has others next."""
    comparison, saved = ending.comparison, f"The labels are in {shown(ending.file)}."
    if ending.is_unfinished or comparison.status == UNDECIDED:
        return saved
    if ending.accepted:
        return f"{saved} Commit that file too."
    if comparison.status == PASSED and words.nearly_all_changed(comparison):
        how = "Accept the new run" if ending.can_accept else "Compare later runs with the new one"
        return f"{saved} They hold only for these outputs, and a model that samples will give others. {how}."
    return f"{saved} Commit it, so that the gate gives this result on these outputs, in CI too."
