"""What a fixed check's scorer was at the fit. The user's own settings are theirs to edit, and not in it."""

from collections.abc import Mapping
from typing import Any

from calibrate.tolerances.check import Check
from calibrate.tolerances.threshold import setting_changed, version_changed

Pin = Mapping[str, Any]


def pin_of(check: Check) -> Pin:
    """The scorer's version, and whatever identifies its model or code beyond the user's settings."""
    scorer = check.metric.scorer
    given = scorer.settings()
    found = {key: value for key, value in scorer.pinned().settings().items() if given.get(key) != value}
    return {"version": scorer.version, **found}


def pin_changes(check: Check, pin: Pin) -> list[str]:
    """How today's scorer differs from the pinned one."""
    scorer, name = check.metric.scorer, f"the check {check.name}"
    if pin.get("version", scorer.version) != scorer.version:
        return [version_changed(name, pin["version"], scorer.version)]
    now = scorer.pinned().settings() if pin.keys() - {"version"} else {}
    return [setting_changed(name, key, pin[key], new) for key, new in now.items() if pin.get(key, new) != new]
