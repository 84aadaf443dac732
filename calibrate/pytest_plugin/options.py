"""Which tolerances and which gate a test asked for."""

from pathlib import Path
from typing import Any, NamedTuple

import pytest

from calibrate.display import some
from calibrate.errors import InputError, nearest
from calibrate.project import tolerances_path
from calibrate.settings import checked
from calibrate.stats.gate import checked_rate
from calibrate.tolerances import Tolerances, load_tolerances

_KEYWORDS = ("path", "metrics", "min_pass_rate", "min_input_pass_rate", "strict_checks")


class Markers(NamedTuple):
    """A test's ``calibrate`` markers, merged so that the closest one wins."""

    path: Path | None
    metrics: tuple[str, ...]
    min_pass_rate: float | None
    min_input_pass_rate: float | None
    strict_checks: bool
    #: The function, class or module whose cases share the pass rate.
    group: str


def marked(item: pytest.Item) -> Markers:
    given: dict[str, Any] = {}
    group = f"{item.parent.nodeid if item.parent else ''}::{getattr(item, 'originalname', item.name)}"
    for node, mark in item.iter_markers_with_node("calibrate"):
        if len(mark.args) > 1 or not all(isinstance(arg, str | Path) for arg in mark.args):
            raise InputError("the calibrate marker takes a path, then keywords such as min_pass_rate=0.9.")
        for key in sorted(mark.kwargs.keys() - _KEYWORDS):
            raise InputError(f'the calibrate marker has no keyword "{key}".{nearest(key, _KEYWORDS)}')
        if "min_pass_rate" in mark.kwargs.keys() - given.keys() and node is not item:
            group = node.nodeid
        given = {**dict(zip(["path"], mark.args, strict=False)), **mark.kwargs, **given}
    path, rate = given.get("path"), given.get("min_pass_rate")
    if (input_rate := given.get("min_input_pass_rate")) is not None and rate is None:
        raise InputError("the calibrate marker has min_input_pass_rate, so it needs min_pass_rate too.")
    return Markers(
        None if path is None else Path(path if isinstance(path, Path) else checked("path", path, str)),
        checked("metrics", given.get("metrics", ()), tuple[str, ...]),
        None if rate is None else checked_rate(rate),
        None if input_rate is None else checked_rate(input_rate, "min_input_pass_rate"),
        checked("strict_checks", given.get("strict_checks", False), bool),
        group,
    )


def tolerances_for(item: pytest.Item, loaded: dict[Any, Tolerances]) -> Tolerances:
    """A test's tolerances, read once for the session and known to be fresh."""
    marks = marked(item)
    path = tolerances_path(marks.path, item.config.rootpath) if marks.path else _default_path(item.config)
    if (path, marks.metrics) not in loaded:
        loaded[path, marks.metrics] = load_tolerances(path).only(*marks.metrics)
    tolerances = loaded[path, marks.metrics]
    tolerances.require_fresh()
    return tolerances


def _default_path(config: pytest.Config) -> Path:
    if flag := config.getoption("calibrate_tolerances"):
        return tolerances_path(flag, config.invocation_params.dir)
    if ini := config.getini("calibrate_tolerances"):
        return tolerances_path(ini, config.inipath.parent if config.inipath else config.rootpath)
    root = config.rootpath
    found = sorted([*root.glob("tolerances.toml"), *root.glob("calibration/*/tolerances.toml")])
    if len(found) == 1:
        return found[0]
    names = some([path.relative_to(root).as_posix() for path in found])
    problem = f"there are several tolerances files: {names}" if found else f"{root} has no tolerances file"
    raise InputError(
        f"{problem}.\nName one with the ini option calibrate_tolerances, with --calibrate-tolerances=FILE, "
        'or with @pytest.mark.calibrate("FILE"). A suite\'s name can stand for FILE.'
    )
