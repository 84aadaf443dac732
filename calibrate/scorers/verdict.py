"""For a yes-or-no question, the yes or no is the answer, and the reference's other words are its reason."""

import re

from calibrate.goldens.row import Row
from calibrate.scorers.base import Score
from calibrate.text.replies.yes_no import is_yes_no_question, split_verdict
from calibrate.text.support.terms import asked_keys, terms_in, weights_of
from calibrate.text.words import sentences, words

#: What follows one of these is no reason, but a part of the answer: "Yes, but only on weekdays".
_PROVISO = re.compile(r"\b(?:but|if|unless|although|though|provided|as long as|except)\b", re.IGNORECASE)
#: A reference of more words is an explanation, which a bare yes or no leaves out.
_LONGEST_REASON = 40


def decided(score: Score, row: Row, reference: str) -> Score:
    """A score of overlap, from 0 to 1, once both texts' opening yes or no has been heard.

    The other answer gets 0. The same answer earns the reference's first sentence, up to any proviso. It earns
    less as it gives a reason that neither the question nor the reference has, and nothing with a new figure.
    """
    wanted, reason = split_verdict(reference)
    if wanted is None or score.value is None or not is_yes_no_question(row.input or ""):
        return score
    if len(words(reason)) > _LONGEST_REASON:
        return score
    said, rest = split_verdict(row.output, assent=wanted)
    if said is None:
        return score
    if said != wanted:
        return Score(0.0, f"it answers {'yes' if said else 'no'}, and should {'not' if said else 'say yes'}")
    ours, known = (
        weights_of(terms_in(rest)),
        asked_keys(row.input or "") | weights_of(terms_in(reason)).keys(),
    )
    new = {key: weight for key, weight in ours.items() if key not in known}
    if any(key[0].isdigit() for key in new):
        return score
    first = _PROVISO.split(next(iter(sentences(reason)), ""))[0]
    covered = (len(words(first)) + 1) / (len(words(reason)) + 1)
    earned = covered * (1 - sum(new.values()) / sum(ours.values()) if new else 1)
    return Score(1.0) if earned == 1 else Score(score.value + (1 - score.value) * earned, score.reason)
