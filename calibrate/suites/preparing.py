"""A suite made ready to run. Whatever can be refused is refused here, before a call is paid for."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from calibrate import user_code
from calibrate.calling.calls import Case, require_callable
from calibrate.display import shell_line
from calibrate.errors import InputError, ScorerError, StaleError
from calibrate.files import missing, shown
from calibrate.fitting.suite import check_seal, load_suite
from calibrate.importers.read import iter_stored_rows
from calibrate.project import FILE, SUITE_KEYS, Entry
from calibrate.regression.baseline import require_own_file
from calibrate.regression.history.drift import anchor_rows
from calibrate.regression.history.log import anchor_file, history_file
from calibrate.regression.people.labels import all_golden_rows
from calibrate.regression.rows import is_critical
from calibrate.regression.rule_parts import weakness_of
from calibrate.runs.cases import input_cases
from calibrate.tolerances import Tolerances, load_tolerances

#: Gives the context in which the user's code runs, such as ``Dependencies.watching``.
Watch = Callable[[], AbstractContextManager[None]]

#: With no rule, or a weak one, new outputs are held to how far two old ones differ.
_SAMPLES_WITH_NO_RULE = 2


@dataclass(frozen=True)
class ReadySuite:
    #: With the command's flags in place of the project's keys.
    entry: Entry
    tolerances: Tolerances
    function: Callable[..., Any]
    cases: list[Case]
    #: Whether it was asked to record the baseline.
    update: bool
    #: Whether the baseline marks any input as critical.
    baseline_has_critical: bool
    #: Whether it is one of several, which never record; and whether its rows stand in for a missing baseline.
    is_candidate: bool = False
    stands_in: bool = False
    #: Whether the update adds a sample to a run that a review has accepted.
    follows_a_review: bool = False

    @property
    def records(self) -> bool:
        return not self.is_candidate and (self.update or not self.entry.baseline.exists())

    @property
    def samples(self) -> int:
        """How many outputs each input needs."""
        is_unjudged = not self.tolerances.rule.metrics or weakness_of(self.tolerances)
        needs_two = (self.records or self.stands_in) and is_unjudged
        return max(self.entry.samples or 1, _SAMPLES_WITH_NO_RULE if needs_two else 1)


def prepare(entry: Entry, update: bool, how_to_update: str, watch: Watch = nullcontext) -> ReadySuite:
    """The current folder must be the project's, from which the function is found."""
    if not entry.function:
        raise InputError(
            f"the suite {entry.name} has no function to call.\n"
            f'Add function = "app:answer" to it in {FILE}, or give --function.'
        )
    tolerances = tolerances_of(entry)
    tolerances.require_fresh()
    all_golden_rows(tolerances, entry.settings().goldens)
    cases = cases_of(entry, tolerances)
    _require_place(entry, is_written=update or not entry.baseline.exists())
    has_critical = not update and _read_baseline(entry.baseline, how_to_update)
    if not update and entry.baseline.exists() and anchor_file(entry.baseline).exists():
        anchor_rows(entry.baseline)
    with watch():
        function = function_of(entry.function, cases)
    return ReadySuite(entry, tolerances, function, cases, update, has_critical)


def tolerances_of(entry: Entry) -> Tolerances:
    """The suite's fit. Before it has one: no rule, and the suite's checks."""
    config = load_suite(entry.config, f"{FILE}, [suites.{entry.name}]", also=SUITE_KEYS)
    if not entry.tolerances.is_file():
        tolerances = Tolerances.without_rule(config.checks)
        tolerances.goldens = entry.goldens.resolve() if entry.goldens.exists() else None
        tolerances.fitted = replace(tolerances.fitted, reading=entry.reading, tags=config.tags)
        return tolerances
    tolerances = load_tolerances(shown(entry.tolerances))
    wanted = Tolerances(config.checks, rule=tolerances.rule).checks if config.checks else ()
    fitted = set(map(check_seal, tolerances.checks))
    if absent := [check.name for check in wanted if check_seal(check) not in fitted]:
        raise StaleError(
            f'the check "{absent[0]}" of the suite {entry.name} is new or changed since its fit, '
            f"and would not be applied.\nRun `calibrate fit {entry.name}`."
        )
    return tolerances


def cases_of(entry: Entry, tolerances: Tolerances) -> list[Case]:
    """The distinct inputs of the suite's ``inputs``, or else of its golden set."""
    return read_cases(Path(shown(entry.inputs or entry.goldens)), tolerances)


def read_cases(path: Path, tolerances: Tolerances) -> list[Case]:
    if not path.exists():
        raise missing(path)
    if not (cases := input_cases(tolerances, path)):
        tags = f" with the tag {' or '.join(tolerances.fitted.tags)}" if tolerances.fitted.tags else ""
        raise InputError(
            f'{path} has no inputs{tags}.\nName their column "input", or give a .txt file with one a line.'
        )
    return list(cases)


def function_of(name: str, cases: list[Case]) -> Callable[..., Any]:
    """Import the function, and make sure that it takes these cases."""
    user_code.require(name)
    try:
        function = user_code.load(name)
    except ScorerError as error:
        raise InputError(str(error)) from None
    require_callable(function, name, cases)
    return function


def command_for(verb: str, entry: Entry, *flags: str) -> str:
    return shell_line(["calibrate", verb, entry.name, *flags])


def _require_place(entry: Entry, *, is_written: bool) -> None:
    path = Path(shown(entry.baseline))
    if entry.inputs and entry.inputs.resolve() in [
        written.resolve() for written in (path, history_file(path), anchor_file(path))
    ]:
        raise InputError(
            f"{shown(entry.inputs)} holds the inputs, which a baseline would overwrite. Name another file."
        )
    require_own_file(path, [entry.goldens])
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    is_read_only = path.exists() and not path.stat().st_mode & 0o222
    is_barred = is_read_only or not folder.is_dir() or not os.access(folder, os.W_OK)
    if path.is_dir() or (is_written and is_barred):
        raise InputError(f"the baseline {path} cannot be written. Check the path and its permissions.")


def _read_baseline(path: Path, how_to_update: str) -> bool:
    """Refuse a broken baseline. Returns whether it has a critical row."""
    try:
        marks = list(map(is_critical, iter_stored_rows(Path(shown(path))))) if path.exists() else [False]
        if not marks:
            raise InputError(f"{shown(path)} has no rows, so there is nothing to compare with.")
        return any(marks)
    except InputError as error:
        raise InputError(f"{error}\nTo record {shown(path)} afresh: {how_to_update}") from None
