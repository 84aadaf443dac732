"""A fit on one screen: the answer, and the one thing to do next."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from rich.text import Text

from calibrate.display import excerpt, printable, shell_line
from calibrate.fitting import advice
from calibrate.fitting.changes import Change
from calibrate.fitting.job import file_name
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.result import Calibration
from calibrate.report import confusion, phrases, second_stage
from calibrate.report.structure import golden_fields
from calibrate.runs.fields import in_a_line
from calibrate.runs.layout import aligned

MAX_LINES = 25
STATUS_STYLES = {"usable": "bold green", "promising": "bold yellow", "unproven": "bold red"}

_CORE_METRICS = ("embedding", "tfidf", "sentiment")
_FLIPS_SHOWN = _CLAUSES_SHOWN = _FIELDS_SHOWN = 3
_BLIND_SPOTS_SHOWN = 4
_INDENT, _NO_BREAK = "  ", "\N{NO-BREAK SPACE}"


class Squeeze(IntEnum):
    """What is given up, in this order, until the lines fit."""

    NOTHING = 0
    METRICS_TABLE = 1
    BLANK_LINES = 2
    ASIDES = 3
    LONG_LINES = 4
    CLAUSES = 5


def brief(result: Calibration, width: int, changes: Sequence[Change], around: Sequence[str]) -> list[Text]:
    """Lines that leave room on the screen for those that the command prints ``around`` them."""
    taken = sum(math.ceil(len(line) / width) for text in around for line in text.splitlines())
    for squeeze in Squeeze:
        lines = _Screen(result, changes, width, squeeze).lines()
        if len(lines) + taken <= MAX_LINES:
            break
    return lines


class NextStep(NamedTuple):
    command: str
    #: What to do before the command, if anything.
    first: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.first, f"Next: {self.command}")))


def next_step(result: Calibration, tolerances: Path, goldens: Path) -> NextStep:
    """What to do after a fit. Only a usable rule is offered for export."""
    refit = ["calibrate", "fit", str(tolerances)]
    if result.is_blind_to_code:
        first = "Write a function that runs the code's tests."
        return NextStep(shell_line([*refit, "--metric", "MODULE:FUNCTION"]), first)
    if result.held_out.status == "usable":
        test = f"tests/test_{file_name(tolerances.resolve().parent.name).replace('-', '_')}.py"
        return NextStep(shell_line(["calibrate", "export", str(tolerances), "--to", "pytest", "--out", test]))
    if result.unlabelled and goldens.suffix.lower() == ".jsonl":
        return NextStep(shell_line(["calibrate", "label", str(goldens)]))
    if (steps := advice.next_steps(result)) and steps[0].flags:
        return NextStep(shell_line([*refit, *steps[0].flags]))
    scarce = "failing" if result.failing <= result.passing else "passing"
    return NextStep(shell_line(refit), first=f"Add {scarce} rows to {goldens}.")


@dataclass(frozen=True)
class _Screen:
    result: Calibration
    changes: Sequence[Change]
    width: int
    squeeze: Squeeze

    def lines(self) -> list[Text]:
        sections = (
            self._verdict,
            self._rule,
            self._errors,
            self._classes,
            self._fields,
            self._metrics,
            self._blind_spots,
            self._changes,
        )
        lines = []
        for section in sections:
            if written := list(section()):
                lines += written if self.squeeze >= Squeeze.BLANK_LINES else [*written, Text()]
        return lines

    def _verdict(self) -> Iterator[Text]:
        result, status = self.result, self.result.held_out.status
        yield from self._wrapped(f"{excerpt(result.name, 40)}  ", phrases.labels(result))
        yield from self._wrapped(f"Status: {status}. ", phrases.meaning(result), STATUS_STYLES[status])
        if result.objective.confidence:
            yield from self._wrapped("", phrases.guarantee(result))
        if status != "usable" and self.squeeze < Squeeze.ASIDES:
            for step in advice.next_steps(result)[:1]:
                yield from self._wrapped("", step.text)

    def _rule(self) -> Iterator[Text]:
        yield Text(phrases.rule_heading(self.result), "bold")
        clauses = phrases.rule_lines(self.result)
        if self.squeeze >= Squeeze.CLAUSES and len(clauses) > _CLAUSES_SHOWN:
            kept = _CLAUSES_SHOWN - 1
            clauses = [*clauses[:kept], f"and {len(clauses) - kept} more, which --verbose shows"]
        for clause in clauses:
            # A line may break before a sign, but not inside a term.
            for sign in (" × ", " >= ", " <= "):
                clause = clause.replace(sign, sign.replace(" ", _NO_BREAK))
            clause = clause.replace(" + ", f" +{_NO_BREAK}").replace(" - ", f" -{_NO_BREAK}")
            for line in self._wrapped(_INDENT, clause, most=1 if self.squeeze >= Squeeze.LONG_LINES else 4):
                yield Text(line.plain, "cyan")
        if self.result.second_stage:
            yield from self._wrapped("Second stage: ", second_stage.headline(self.result))

    def _errors(self) -> Iterator[Text]:
        result = self.result
        rows = [
            (_INDENT + excerpt(name, 32), *phrases.held_out_cells(estimate))
            for name, estimate in {"this rule, held out": result.held_out, **result.customary}.items()
        ]
        head, *body = aligned([("On unseen rows (95% intervals)", "bad let through", "good rejected"), *rows])
        yield Text(head, "bold")
        yield from (Text(printable(line)) for line in body)
        yield from self._wrapped("", phrases.sensitivity(result))

    def _classes(self) -> Iterator[Text]:
        """The matrix if there is room for it, and otherwise its largest mix-ups."""
        if not (matrix := self.result.confusion):
            return
        lines = list(aligned([(_INDENT + name, *rest) for name, *rest in confusion.cells(matrix, 20)]))
        if self.squeeze >= Squeeze.ASIDES or max(map(len, lines)) > self.width:
            yield from self._wrapped(f"{confusion.heading(matrix)}. ", ", ".join(confusion.mix_ups(matrix)))
        else:
            yield Text(confusion.heading(matrix), "bold")
            yield from map(Text, lines)

    def _metrics(self) -> Iterator[Text]:
        """The three that people use by hand. The best of the rest stand in for any that were not fitted."""
        by_name = {metric.name: metric for metric in self.result.metrics}
        core = [by_name.pop(name) for name in _CORE_METRICS if name in by_name]
        core += [metric for metric in by_name.values() if metric.bounds][: len(_CORE_METRICS) - len(core)]
        if self.result.tolerances.rule.kind == "single":
            return
        if self.squeeze >= Squeeze.METRICS_TABLE:
            yield from self._wrapped("Each alone: ", "; ".join(map(_threshold, core)), most=2)
            return
        rows = [(_INDENT + _threshold(metric), *phrases.error_counts(metric)) for metric in core]
        head, *body = aligned([("Each alone, on the golden rows", "bad let through", "good rejected"), *rows])
        yield Text(head, "bold")
        yield from (Text(printable(line)) for line in body)

    def _fields(self) -> Iterator[Text]:
        if rows := golden_fields(self.result, by_label=False, most=_FIELDS_SHOWN).rows:
            most = 1 if self.squeeze >= Squeeze.LONG_LINES else 2
            listed = (in_a_line(row).replace(" ", _NO_BREAK) for row in rows)
            yield from self._wrapped("Most often wrong: ", "; ".join(listed), most=most)

    def _blind_spots(self) -> Iterator[Text]:
        is_short = self.squeeze >= Squeeze.LONG_LINES
        limit = 2 if is_short else _BLIND_SPOTS_SHOWN
        if spots := advice.blind_spots_text(self.result, limit):
            remedies = advice.remedies_text(self.result, limit).replace("check ", f"check{_NO_BREAK}")
            text = f"good outputs still pass with {spots}. {remedies}"
            yield from self._wrapped("Blind spots: ", text, most=2 if is_short else 4)

    def _changes(self) -> Iterator[Text]:
        if not self.changes:
            return
        gist = [change for change in self.changes if change.kind == "summary"] or self.changes[-1:]
        text = " ".join(f"{change.text.rstrip('.')}." for change in gist)
        yield from self._wrapped(
            "Since the last fit: ", text, most=2 if self.squeeze >= Squeeze.ASIDES else 3
        )
        if self.squeeze < Squeeze.ASIDES:
            for flip in [change for change in self.changes if change.kind == "row"][:_FLIPS_SHOWN]:
                yield Text(_INDENT + excerpt(flip.text, self.width - len(_INDENT)))

    def _wrapped(self, lead: str, text: str, style: str = "bold", most: int = 3) -> list[Text]:
        """``lead`` is set in ``style``. What runs past ``most`` lines gives way to an ellipsis."""
        lines = textwrap.wrap(
            printable(lead + text),
            self.width,
            subsequent_indent=_INDENT * (2 if lead == _INDENT else bool(lead)),
            break_on_hyphens=False,
            max_lines=most,
            placeholder=" …",
        )
        shown = [Text(line.replace(_NO_BREAK, " ")) for line in lines]
        shown[0].stylize(style, 0, len(lead))
        return shown


def _threshold(metric: MetricResult) -> str:
    name = excerpt(metric.name, 24)
    return f"{name} {metric.bounds}" if metric.bounds else f"{name}: {metric.note}"
