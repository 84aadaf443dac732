"""A vitest file with the tests of the pytest export, and beside it a module with a matcher."""

import json
import re
from pathlib import Path

from calibrate.errors import InputError
from calibrate.exporters.native import split
from calibrate.exporters.plan import Export, Plan
from calibrate.exporters.regression import regression_test, suite_to_run

_SUFFIXES = (".js", ".mjs", ".ts", ".mts")
_FUNCTION = re.compile(r"(?P<file>.+):(?P<name>[A-Za-z_$][\w$]*)")


def render(plan: Plan) -> Export:
    suffix = plan.out.suffix
    if suffix not in _SUFFIXES:
        raise InputError(f"{plan.out} is no name for vitest. End it with .test.js or .test.ts.")
    module, name = _function(plan)
    suite = suite_to_run(plan)
    test = None if suite and not plan.tolerances.path else regression_test(plan)
    columns = split(plan, "vitest", 'in the "scores" of an object that it returns', {})
    warnings = (test.warnings if test else []) + columns.warnings
    helper = plan.out.with_name(f"{re.sub(r'[.](test|spec)$', '', plan.out.stem)}.calibrate{suffix}")
    values = {"test": test, "typed": suffix.endswith("ts"), "module": module, "name": name}
    values["helper"] = _specifier(helper.name)
    files = {
        plan.out: plan.javascript("vitest_suite" if suite else "vitest", *warnings, **values),
        helper: plan.javascript("vitest_matcher", *warnings, **values),
    }
    matcher = f"Import {helper} in any test for expect(output).toPassTolerances(fields)."
    advice = [test.account, matcher] if test else []
    if not plan.function and not suite:
        advice.append("To test your model, fill in generate(), or export with --function src/bot.ts:answer.")
    return Export(files, [*advice, f"Next: npx vitest run {plan.quoted}"], warnings)


def _function(plan: Plan) -> tuple[str | None, str | None]:
    """The import that finds the user's function, and its name there."""
    if not plan.function:
        return None, None
    given = _FUNCTION.fullmatch(plan.function)
    if not given or not Path(given["file"]).is_file():
        raise InputError(
            f"--function {json.dumps(plan.function)} names no file and export. "
            "For answer in src/bot.ts, write src/bot.ts:answer."
        )
    return _specifier(plan.relative(Path(given["file"]))), given["name"]


def _specifier(path: str) -> str:
    """TypeScript imports its own files by their compiled names."""
    path = re.sub(r"[.]([mc]?)ts(x?)$", r".\1js\2", path)
    return path if path.startswith("../") else f"./{path}"
