"""Choosing a target, and writing its files without losing anyone's edits."""

import logging
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from calibrate.errors import InputError, nearest
from calibrate.exporters import constants, deepeval, inspect_, promptfoo, pydantic_evals, pytest_, vitest
from calibrate.exporters.plan import SIGNATURE, Export, Plan
from calibrate.files import write_together
from calibrate.project import Entry
from calibrate.stamps import is_edited
from calibrate.tolerances import Tolerances


class Target(NamedTuple):
    render: Callable[[Plan], Export]
    #: The file's name when ``--out`` is a folder.
    file: str
    flags: tuple[str, ...] = ()


_TEST_FLAGS = ("--goldens", "--function", "--baseline", "--samples")

TARGETS = {
    "pytest": Target(pytest_.render, "test_{name}.py", _TEST_FLAGS),
    "vitest": Target(vitest.render, "{name}.test.{script}", _TEST_FLAGS),
    "promptfoo": Target(promptfoo.render, "promptfooconfig.yaml", ("--goldens", "--native")),
    "deepeval": Target(deepeval.render, "{name}_deepeval.py", ("--goldens", "--native")),
    "inspect": Target(inspect_.render, "{name}_inspect.py", ("--goldens", "--native")),
    "pydantic-evals": Target(pydantic_evals.render, "{name}_evals.py", ("--goldens",)),
    "json": Target(constants.render_json, "{name}_thresholds.json"),
    "yaml": Target(constants.render_yaml, "{name}_thresholds.yaml"),
    "python": Target(constants.render_python, "{name}_thresholds.py"),
}

_IMPORTED = {"calibrate", "pytest", "deepeval", "inspect_ai", "pydantic_evals", *sys.stdlib_module_names}

logger = logging.getLogger("calibrate")


def export(
    tolerances: Tolerances,
    to: str,
    out: Path,
    *,
    metrics: Sequence[str] = (),
    goldens: Path | None = None,
    function: str | None = None,
    native: Mapping[str, str] | None = None,
    baseline: Path | None = None,
    samples: int | None = None,
    force: bool = False,
    suite: Entry | None = None,
) -> Export:
    """Write the files for a target. Unless all of them can be written, none is touched."""
    target = _target(to)
    given = {"--goldens": goldens, "--function": function, "--native": native}
    for flag, value in (given | {"--baseline": baseline, "--samples": samples}).items():
        if value and flag not in target.flags:
            users = ", ".join(name for name, other in TARGETS.items() if flag in other.flags)
            raise InputError(f"{flag} has no use with --to {to}. It goes with: {users}.")
    chosen = tolerances.only(*metrics)
    chosen.require_fresh()
    home, follows_suite = Path(), not (metrics or goldens or function or baseline or samples)
    if suite and target is TARGETS["pytest"] and not function:
        function, home = suite.function, suite.root
    stem = suite.name if suite and not goldens else (goldens or chosen.goldens or Path("outputs")).stem
    name = re.sub(r"\W+", "_", stem).lower()
    if out.is_dir() or not (out.suffix or out.exists()):
        out = out / target.file.format(name=name, script="ts" if Path("tsconfig.json").is_file() else "js")
    unique_metrics = tuple(dict.fromkeys(metrics))
    if suite and target.flags is _TEST_FLAGS:
        goldens, samples = goldens or suite.inputs, samples or suite.samples
    kinds = dict(native or {})
    plan = Plan(
        chosen,
        out,
        name,
        unique_metrics,
        goldens,
        function,
        kinds,
        baseline,
        samples or 1,
        home,
        suite,
        follows_suite,
    )
    _require_replaceable(out, plan, force)
    result = target.render(plan)
    for path, text in result.files.items():
        _require_replaceable(path, plan, force)
        if not force and _is_another_rules(path, text, plan):
            raise InputError(
                f"{path} is an export of other tolerances. Nothing was written.\n"
                "To keep both, give --out another path. To replace it, add --force."
            )
    write_together(result.files, like=(chosen.path, chosen.goldens, goldens))
    if out.suffix == ".py" and out.stem in _IMPORTED:
        logger.warning("%s hides the module %s from code in its folder. Rename it.", out, out.stem)
    if (stage := tolerances.rule.stage) and not chosen.rule.stage:
        logger.warning(
            "--metric replaces the whole rule, so the export leaves out %s as a second stage.", stage.metric
        )
    for warning in [*plan.warnings(), *result.warnings]:
        logger.warning("%s", warning)
    return result


def _target(to: str) -> Target:
    name = to.strip().lower().replace("_", "-")
    if name not in TARGETS:
        raise InputError(
            f'there is no target "{to}".{nearest(name, TARGETS)} The targets are {", ".join(TARGETS)}.'
        )
    return TARGETS[name]


def _is_another_rules(path: Path, text: str, plan: Plan) -> bool:
    source = plan.tolerances.path and plan.source
    if not source or source not in text or not path.is_file():
        return False
    old = path.read_text(encoding="utf-8-sig", errors="replace")
    return ".toml" in old and not _names(old, source)


def _names(text: str, path: str) -> bool:
    """Whether the text has this whole path, and not only a longer one that ends with it."""
    return bool(re.search(rf"""(?<![^\s"']){re.escape(path)}""", text))


def _require_replaceable(path: Path, plan: Plan, force: bool) -> None:
    sources = (plan.tolerances.path, plan.tolerances.goldens, plan.goldens)
    if path.suffix.lower() in (".toml", ".jsonl") or any(
        s and s.resolve() == path.resolve() for s in sources
    ):
        raise InputError(f"{path} is the name of tolerances or a golden set. Give --out another path.")
    if force or not path.is_file():
        return
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    is_untouched = (SIGNATURE in text and not is_edited(text)) or constants.is_untouched_json(text)
    if text.strip() and not is_untouched:
        raise InputError(
            f"{path} was edited after its export, or is not an export. Nothing was written.\n"
            "Give --out another path, or overwrite it with --force."
        )
