"""Candidates that are files of outputs."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from calibrate.errors import InputError
from calibrate.files import missing, shown
from calibrate.goldens import Row
from calibrate.regression import gate
from calibrate.regression.comparison import Comparison
from calibrate.regression.origin import Origin
from calibrate.suites.candidates.sharing import as_one_of
from calibrate.suites.candidates.table import Candidates
from calibrate.suites.running import Result
from calibrate.tolerances import Tolerances
from calibrate.tolerances.gate_settings import GateSettings


def compare_files(
    tolerances: Tolerances,
    old: Path,
    candidates: Sequence[Path],
    settings: GateSettings,
    rows_of: Callable[[Path], Iterable[Row]],
) -> Candidates:
    if absent := [file for file in (old, *candidates) if not file.exists()]:
        raise missing(absent[0])
    names = _names([old, *candidates])
    piped = None if old.is_file() else list(rows_of(old))  # A pipe can be read only once.
    results = []
    for file in candidates:
        origin = Origin.of_files(tolerances, settings, old, file)
        try:
            found = gate.compare(tolerances, piped or rows_of(old), rows_of(file), settings, origin)
        except InputError as error:
            raise InputError(f"{names[file]} could not be compared with {names[old]}: {error}") from None
        results.append(result_of(names[file], old, as_one_of(len(candidates), found)))
    return Candidates(None, names[old], results, settings.alpha, how_to_accept={})


def result_of(name: str, old: Path, found: Comparison) -> Result:
    return Result(name, old, gate.Outcome(found.status, found.headline, found))


def _names(files: Sequence[Path]) -> dict[Path, str]:
    """A file goes by its name, or by its path if another has that name."""
    uses = Counter(file.name for file in set(files))
    return {file: file.name if uses[file.name] == 1 else shown(file) for file in files}
