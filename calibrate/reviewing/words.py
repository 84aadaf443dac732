"""The end of a review in sentences, for the terminal and the page alike."""

import shlex

from calibrate.display import count
from calibrate.files import shown
from calibrate.regression.people import FEWEST_LABELS
from calibrate.regression.review import words
from calibrate.reviewing.sitting import Ending


def findings(ending: Ending) -> list[str]:
    """What stands beside the gate's headline: the labels' own result, and each reason not to pass."""
    standing, comparison = ending.standing, ending.comparison
    lines = [failure.message for failure in comparison.failures]
    if not standing.estimate and not ending.is_unfinished:
        return ["No output needs a label.", *lines]
    result = words.standing(standing)
    if result in comparison.headline:
        return lines
    is_estimate = standing.estimate and standing.estimate.labels >= FEWEST_LABELS
    return [f"{'By the labels,' if is_estimate else 'So far:'} {result}.", *lines]


def next_steps(ending: Ending) -> list[str]:
    """What was done, how to go on, and which files to commit."""
    standing, file = ending.standing, shown(ending.file)
    lines = [ending.accepted] if ending.accepted else []
    if ending.added:
        lines.append(f"{ending.added} Run `calibrate fit`, and commit the golden set with the new fit.")
    if ending.is_unfinished and standing.labels >= standing.max_labels:
        lines.append(f"The review is undecided at its limit of {count(standing.max_labels, 'label')}.")
    elif ending.is_unfinished:
        lines.append("The review is undecided, since it was not finished.")
    if ending.is_unfinished:
        lines[-1] += " Run the same command again to carry on."
    if standing.labels:
        lines.append(f"The labels are in {file}. Commit it, so that the gate gives this result everywhere.")
    if ending.by_model:
        command = shlex.join(["calibrate", "label", file, "--review"])
        lines.append(f"A model gave {count(ending.by_model, 'label')}. To check them: {command}")
    return lines
