"""A fit from an earlier run, as its files hold it. Nothing is scored."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from calibrate.display import count
from calibrate.errors import CalibrateError
from calibrate.files import shown
from calibrate.stamps import is_edited, is_stamped
from calibrate.web.calls import Json

if TYPE_CHECKING:
    from calibrate.tolerances import Tolerances

_FIGURES = (
    ("Balanced accuracy", "balanced_accuracy", "interval"),
    ("Bad outputs let through", "false_pass_rate", "false_pass_interval"),
    ("Good outputs rejected", "false_fail_rate", "false_fail_interval"),
)


@dataclass(frozen=True)
class SavedFit:
    tolerances: "Tolerances"
    path: Path

    @property
    def report(self) -> str | None:
        """The page that the fit wrote. Any other could read the token in its address, so is not served."""
        try:
            page = self.path.with_name("report.html").read_text(encoding="utf-8")
        except (OSError, ValueError):
            return None
        return page if is_stamped(page) and not is_edited(page.removesuffix("-->\n")) else None

    def is_stale(self) -> bool:
        from calibrate.tolerances.staleness import describe

        return describe(self.tolerances, replay=False).goldens == "changed"

    def view(self) -> Json:
        tolerances, fitted = self.tolerances, self.tolerances.fitted
        required = [check for check in tolerances.checks if check.required]
        sides = f"{fitted.passing or 0:,} pass, {fitted.failing or 0:,} fail"
        return {
            "path": shown(self.path),
            "edited": tolerances.edited,
            "status": "edited" if tolerances.edited else fitted.status or "saved",
            "labels": f"{count(fitted.rows or 0, 'labelled row')}: {sides}",
            "held_out": held_out_figures(vars(fitted.held_out)),
            "rule_lines": [str(tolerances.rule), *(f"and {each.name} {each.bounds}" for each in required)],
        }


def saved_fit(goldens: Path) -> SavedFit | None:
    """The set's last fit, if there is one that can be read. Fitting again says what is wrong with another."""
    from calibrate.fitting.job import Job, last_fit

    try:
        path = Job.named(goldens).tolerances
        tolerances = last_fit(path, goldens)
    except CalibrateError:
        return None
    return SavedFit(tolerances, path) if tolerances else None


def held_out_figures(held_out: Mapping[str, Any]) -> list[Json]:
    return [
        {"title": title, "value": held_out[value], "interval": held_out[interval]}
        for title, value, interval in _FIGURES
    ]
