"""A test module: the user's model held to a baseline, and a replay of the golden set."""

from calibrate import user_code
from calibrate.errors import InputError
from calibrate.exporters.native import split
from calibrate.exporters.plan import Export, Plan
from calibrate.exporters.regression import regression_test, suite_to_run
from calibrate.files import shown
from calibrate.project import Entry

_WHERE_SCORES_GO = 'in the "scores" of a dict that it returns'


def render(plan: Plan) -> Export:
    if plan.function:
        user_code.require(plan.function)
        if not all(part.isidentifier() for part in plan.function.replace(":", ".", 1).split(".")):
            raise InputError(f'--function "{plan.function}" needs the form module:function.')
    if suite := suite_to_run(plan):
        return _of_suite(plan, suite)
    test = regression_test(plan)
    columns = split(plan, "pytest", _WHERE_SCORES_GO, {})
    warnings = test.warnings + columns.warnings
    text = plan.python("pytest", *warnings, test=test, home=_home(plan))
    advice = [test.account]
    if not plan.function:
        advice.append("To test your model, fill in generate(), or export with --function module:function.")
    first = "" if test.baseline.exists() else f"   (the first run outside CI records {test.baseline})"
    return Export({plan.out: text}, [*advice, f"Next: pytest {plan.quoted}{first}"], warnings)


def _of_suite(plan: Plan, suite: Entry) -> Export:
    """A test that reads the project as it runs, and shares its baseline with ``calibrate run``."""
    test = regression_test(plan) if plan.tolerances.path else None
    columns = split(plan, "pytest", _WHERE_SCORES_GO, {})
    warnings = (test.warnings if test else []) + columns.warnings
    text = plan.python("pytest_suite", *warnings, test=test)
    first = (
        "" if suite.baseline.exists() else f"   (the first run outside CI records {shown(suite.baseline)})"
    )
    advice = [test.account] if test else []
    return Export({plan.out: text}, [*advice, f"Next: pytest {plan.quoted}{first}"], warnings)


def _home(plan: Plan) -> str | None:
    """The plan's home, if it holds the function's module: a plain ``pytest`` does not look there."""
    top = (plan.function or "").partition(":")[0].partition(".")[0]
    is_there = top and ((plan.home / f"{top}.py").is_file() or (plan.home / top).is_dir())
    return plan.relative(plan.home) if is_there else None
