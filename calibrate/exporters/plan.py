"""What was asked of an export, and what every target needs to know about it."""

import json
import os
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from calibrate.display import printable, shell_line
from calibrate.errors import InputError
from calibrate.files import relative_path
from calibrate.project import Entry
from calibrate.runs.cases import Case, golden_cases
from calibrate.stamps import stamped
from calibrate.tolerances import Tolerances

SIGNATURE = "Written by `calibrate export`."

_WHY = {
    "promising": "it probably beats chance on new outputs, but the labels do not show that yet",
    "unproven": "on new outputs it may be no better than chance",
}


@dataclass(frozen=True)
class Export:
    files: dict[Path, str]
    #: What to do next, for the terminal.
    advice: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Plan:
    #: With ``--metric`` already applied.
    tolerances: Tolerances
    out: Path
    #: The golden set's name, as an identifier.
    name: str
    metrics: tuple[str, ...] = ()
    #: Rows to use in place of the fit's golden set.
    goldens: Path | None = None
    function: str | None = None
    native: Mapping[str, str] = field(default_factory=dict)
    baseline: Path | None = None
    samples: int = 1
    #: The folder from which the function is found.
    home: Path = Path()
    #: The suite that the tolerances belong to, whose keys a test takes.
    suite: Entry | None = None
    #: Whether no flag sets the test apart from its suite.
    follows_suite: bool = False

    @cached_property
    def cases(self) -> list[Case]:
        """The golden rows; none if there is no golden set."""
        self.require_goldens()
        path = self.goldens or self.tolerances.goldens
        return golden_cases(self.tolerances, path) if path else []

    def require_goldens(self) -> None:
        path = self.tolerances.goldens
        if path and not self.goldens and not path.exists():
            raise InputError(f"the golden set {path} is missing. Say where it is now with --goldens.")

    @property
    def source(self) -> str:
        """The tolerances file, as the exported file finds it."""
        if self.tolerances.path is None:
            raise InputError("an export names its tolerances file, so save and load these tolerances first.")
        return self.relative(self.tolerances.path)

    @property
    def quoted(self) -> str:
        return shell_line([str(self.out)])

    def on_goldens(self, command: str) -> str:
        """Advice to run ``command``, if the export has golden rows for it to judge."""
        fitted = self.tolerances.goldens
        # Reading the cases refuses a wrong --goldens now, and not in the tool.
        if (self.goldens or (fitted and fitted.exists())) and self.cases:
            return f"To judge the golden rows: {command}"
        return "There are no golden rows for it to judge; --goldens FILE names some."

    def relative(self, path: Path) -> str:
        return relative_path(path, Path(os.path.realpath(self.out)).parent)

    def warnings(self) -> list[str]:
        """Why the rule should not be trusted yet, if there is a reason."""
        status = self.tolerances.fitted.status
        if status == "usable" or not self.tolerances.rule.metrics:
            return []
        if status:
            return [f"This rule is {status}, not usable: {_WHY[status]}. Label more rows and fit again."]
        cause = "was edited after the fit" if self.tolerances.edited else "has no held-out estimate"
        flags = shell_line(word for name in self.tolerances.rule.metrics for word in ("--metric", name))
        remedy = f"Fit with {flags} to measure it." if self.metrics else "Fit again to measure it."
        return [f"This rule is not known to be usable: it {cause}. {remedy}"]

    def header(self, *warnings: str, mark: str = "#") -> str:
        """The comment that opens an exported file."""
        tolerances = self.tolerances
        lines = [f"Rule at the export: {tolerances.rule if tolerances.path else 'none yet'}"]
        if tolerances.checks:
            lines.append(f"Fixed checks: {', '.join(check.name for check in tolerances.checks)}")
        if tolerances.fitted.status == "usable":
            lines.append("Status: usable")
        lines += [f"WARNING: {warning}" for warning in [*self.warnings(), *warnings]]
        head = f"{mark} {SIGNATURE}\n{mark}\n"
        return head + "\n".join(comment(line, mark) for line in lines)

    def python(self, template: str, *warnings: str, **values: Any) -> str:
        """A Python file from one of the templates."""
        values = {"header": self.header(*warnings), "natives": [], "ours": True} | values
        return stamped(self._render(f"{template}.py.j2", values) + "\n\n\n")

    def javascript(self, template: str, *warnings: str, **values: Any) -> str:
        values = {"header": self.header(*warnings, mark="//")} | values
        return stamped(self._render(f"{template}.js.j2", values) + "\n\n// ")

    def _render(self, template: str, values: Mapping[str, Any]) -> str:
        from jinja2 import Environment, PackageLoader, StrictUndefined

        templates = Environment(
            loader=PackageLoader("calibrate.exporters"),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters.update(py=literal, js=json.dumps, comment=comment)
        return templates.get_template(template).render(plan=self, **values).rstrip()


def comment(text: str, mark: str = "#") -> str:
    """Text as comment lines, whatever it holds."""
    line = printable(" ".join(text.split()))
    lines = textwrap.wrap(line, 109 - len(mark), break_on_hyphens=False, break_long_words=False)
    return "\n".join(f"{mark} {line}" for line in lines)


def literal(value: Any) -> str:
    """Python source for a plain value, with the double quotes that formatters prefer."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, str) and '"' not in value and "'" not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
