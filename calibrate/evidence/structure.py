"""A row's tool calls or JSON beside its reference's, with the differences marked on both."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from calibrate.evidence.annotation import Annotation, annotate
from calibrate.evidence.claims import Mark
from calibrate.evidence.outline import Line, Marks, calls_outline, json_outline
from calibrate.goldens.row import TOOL_CALLS, Row
from calibrate.scorers.structure import reading
from calibrate.scorers.structure.fields import Fields
from calibrate.scorers.structure.outputs import calls_made, form_of_reply
from calibrate.text.formats import json_
from calibrate.text.replies.answer import reply_of
from calibrate.text.results import results_of
from calibrate.text.structure import Diff, Unreadable, describe

_MOST_LISTED = 12


@dataclass(frozen=True)
class SideBySide:
    form: reading.Form
    #: Each is empty where the text must stand for itself: it is SQL, or is missing or broken.
    output: list[Line]
    reference: list[Line]
    #: The first differences in words, each with whether it is excused. ``None`` if nothing was compared.
    differences: list[tuple[str, bool]] | None
    #: Whether the output's text has nothing that ``output`` lacks.
    is_whole_output: bool
    #: The same of the references' texts.
    is_whole_reference: bool

    @property
    def title(self) -> str:
        return "Tool calls" if self.form == "calls" else "Output"

    def replaces(self, title: str) -> bool:
        """Whether the text with this title need not be shown as well."""
        return {"Output": self.is_whole_output, "Reference": self.is_whole_reference}.get(title, False)


def side_by_side(row: Row, rule: Fields | None = None) -> SideBySide | None:
    """``None`` for prose with no calls. Only with a ``rule`` is any difference marked as excused."""
    reply, calls = reply_of(row.output).strip(), calls_made(row)
    wanted_form, own_form = (rule and rule.form) or reading.form_of(row), form_of_reply(reply)
    form = wanted_form or ("calls" if calls else own_form)
    if form is None or (form == "sql" and not wanted_form):
        return None
    fields = replace(rule or Fields(), form=form)
    targets = fields.targets(fields.viewed(row)) if wanted_form else ()
    target, diff = _closest(row, fields, targets)
    ours, theirs = (_marks(diff or Diff(), side) for side in ("got_path", "expected_path"))
    output: list[Line] = []
    reference: list[Line] = []
    if form == "calls":
        results = [text for _, text in results_of(row.extra.get(TOOL_CALLS))]
        output = [] if diff and diff.error else calls_outline(calls, ours, results)
        reference = calls_outline(reading.wanted_calls(target), theirs) if diff else []
    elif form == "json":
        output = json_outline(value, ours) if (value := _parsed(reply)) is not None else []
        reference = json_outline(_parsed(target), theirs) if diff else []
    is_whole = bool(output) and (own_form == form or not reply)
    is_the_reference = bool(reference) and len(targets) == 1 and not reading.expected_calls(row)
    listed = _listed(diff) if diff else None
    return SideBySide(form, output, reference, listed, is_whole, is_the_reference)


def annotate_beside(row: Row, structure: SideBySide | None) -> Annotation:
    """The marks of prose, for the texts that the structure leaves to be shown."""
    unmarked: list[list[Mark]] = []
    if structure and structure.differences is not None and not reading.expected_calls(row):
        row, unmarked = replace(row, reference=None), [[] for _ in row.texts("reference")]
    if structure and structure.form == "calls" and structure.is_whole_output:
        row = replace(row, output="", extra={k: v for k, v in row.extra.items() if k != TOOL_CALLS})
    found = annotate(row)
    return replace(found, reference_marks=found.reference_marks or unmarked)


def _closest(row: Row, fields: Fields, targets: tuple[str, ...]) -> tuple[str, Diff | None]:
    diffs = [(text, diff) for text in targets if (diff := fields.diff(replace(row, reference=text)))]
    return min(diffs, key=lambda pair: (len(pair[1].faults), len(pair[1].differences)), default=("", None))


def _marks(diff: Diff, side: str) -> Marks:
    ordered = sorted(diff.differences, key=lambda each: not each.excused)
    paths = ((getattr(each, side), each.excused) for each in ordered)
    return {path: "excused" if is_excused else "differs" for path, is_excused in paths if path is not None}


def _listed(diff: Diff) -> list[tuple[str, bool]]:
    """Those that are not excused come first, and extra calls after the rest, since most are look-ups."""
    ordered = sorted(diff.differences, key=lambda each: (each.excused, each.kind == "extra call"))
    counts = list(Counter((describe(each), each.excused) for each in ordered).items())
    listed = [(text + f" ({n:,} times)" * (n > 1), excused) for (text, excused), n in counts[:_MOST_LISTED]]
    if rest := counts[_MOST_LISTED:]:
        listed.append((f"and {sum(n for _, n in rest):,} more", all(excused for (_, excused), _ in rest)))
    return [(diff.error, False)] if diff.error else listed


def _parsed(text: str) -> Any:
    try:
        return json_.parse(text, extract=True)
    except Unreadable:
        return None
