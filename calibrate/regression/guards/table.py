"""Every guard, with its name and the number of inputs that proves its fault."""

from collections.abc import Callable
from typing import NamedTuple

from calibrate.regression.guards.boilerplate import repeats_a_figure, repeats_an_error, reverses_boilerplate
from calibrate.regression.guards.outputs import (
    has_a_wrong_figure,
    has_only_calls,
    is_a_refusal,
    is_an_empty_value,
    is_an_error,
    is_cut_off,
    is_empty,
    is_filler,
    is_in_another_language,
    is_off_topic,
    loops,
)
from calibrate.regression.guards.view import Output

#: However often a healthy model has a fault, five in one run and none in the other has a chance under 1%,
#: and seven under 0.2%.
_FEW, _MANY = 5, 7


class OutputGuard(NamedTuple):
    name: str
    #: Completes "The output …".
    fault: str
    #: ``None`` for one that reads many outputs at a time.
    trips: Callable[[Output], bool] | None
    #: This many inputs prove it, if the old run had none.
    proof: int | None = _MANY
    #: Whether it reads boilerplate too, and so may trip when the answer itself is the same.
    reads_boilerplate: bool = False
    #: Whether it may be right all the same, so that a person must say.
    is_a_doubt: bool = False


RUDE = OutputGuard("rude", "is rude", None, proof=_FEW, reads_boilerplate=True)
#: The first that trips is the fault. An error message is off topic too, and that need not be said.
EXCLUSIVE_GUARDS = (
    OutputGuard("empty", "is empty", is_empty, proof=1),
    OutputGuard("error", "is an error message", is_an_error, proof=1),
    OutputGuard("empty_value", "is an empty value, such as None", is_an_empty_value),
    OutputGuard("refusal", "is a refusal", is_a_refusal),
    OutputGuard("language", "is in another language", is_in_another_language, proof=_FEW),
    OutputGuard("filler", "is filler, or a stock reply", is_filler),
    OutputGuard("off_topic", "is off topic", is_off_topic),
)
OTHER_GUARDS = (
    OutputGuard("loop", "repeats itself in a loop", loops, proof=_FEW, reads_boilerplate=True),
    OutputGuard("no_reply", "has its tool calls, and no reply beside them", has_only_calls, is_a_doubt=True),
    OutputGuard("cut_off", "is cut off", is_cut_off),
    OutputGuard("wrong_figure", "contradicts a figure of its reference", has_a_wrong_figure, proof=None),
    OutputGuard(
        "new_figure",
        "has new boilerplate that states a figure",
        repeats_a_figure,
        reads_boilerplate=True,
        is_a_doubt=True,
    ),
    OutputGuard(
        "new_error",
        "has new boilerplate that reads as an error, a refusal or an unfilled template",
        repeats_an_error,
        reads_boilerplate=True,
        is_a_doubt=True,
    ),
    OutputGuard(
        "new_denial",
        "has new boilerplate that says the opposite of the old",
        reverses_boilerplate,
        reads_boilerplate=True,
        is_a_doubt=True,
    ),
    RUDE,
)
GUARDS = {guard.name: guard for guard in (*EXCLUSIVE_GUARDS, *OTHER_GUARDS)}
#: Any of these leaves an input with no answer.
NO_ANSWER = frozenset(guard.name for guard in EXCLUSIVE_GUARDS)
#: These only guess that an answer is wrong, as the rule does, so people's estimate outranks them too.
GUESSES_AT_TRUTH = frozenset(["off_topic", "wrong_figure"])
