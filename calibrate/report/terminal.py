"""All of a fit, as ``fit --verbose`` shows it."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from calibrate.display import excerpt, number, printable
from calibrate.fitting import advice
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.result import Calibration
from calibrate.report import confusion, phrases, second_stage
from calibrate.report.brief import STATUS_STYLES
from calibrate.report.structure import golden_fields
from calibrate.runs.fields import LISTED_FIELDS

_MISSES_SHOWN, _TAGS_SHOWN = 5, 8


def render(result: Calibration) -> Iterator[RenderableType]:
    sections = (_verdict, _rule, _held_out, _classes, _metrics, _fields, _misses, _tags, _probes, _advice)
    for index, parts in enumerate(filter(None, (list(section(result)) for section in sections))):
        yield from [Text(), *parts] if index else parts


def _verdict(result: Calibration) -> Iterator[RenderableType]:
    status = result.held_out.status
    yield Text.assemble((printable(result.name), "bold"), f"  {phrases.labels(result)}")
    yield Text(f"Status: {status}", STATUS_STYLES[status])
    yield _indented(advice.verdict(result))


def _classes(result: Calibration) -> Iterator[RenderableType]:
    if not (matrix := result.confusion):
        return
    yield _heading(confusion.heading(matrix))
    if len(matrix.classes) > confusion.MAX_COLUMNS:
        yield _indented(", ".join(confusion.mix_ups(matrix)))
    else:
        header, *rows = confusion.cells(matrix)
        yield _table(header, rows, numbers=len(header) - 1)


def _metrics(result: Calibration) -> Iterator[RenderableType]:
    yield _heading(f"Each metric alone, cut for {result.objective.without_confidence()}")
    rows = [
        [
            metric.name + (" *" if metric.name in result.tolerances.rule.metrics else ""),
            str(metric.bounds or metric.note) + (f" ({metric.unscored} unscored)" if metric.unscored else ""),
            _ranges(metric),
            _auc(metric),
            f"{metric.false_pass}/{len(metric.failing)}" if metric.bounds and result.failing else "",
            f"{metric.false_fail}/{len(metric.passing)}" if metric.bounds else "",
        ]
        for metric in result.metrics
    ]
    yield _table(["metric", "threshold", "could be", "AUC", "false passes", "false fails"], rows, numbers=2)
    yield _indented(
        "* in the rule. False pass: a bad output let through. False fail: a good one rejected. "
        "AUC: how often a good output outscores a bad one "
        "(0.50 is chance; under a <= threshold, low is good).",
        "dim",
    )


def _auc(metric: MetricResult) -> str:
    if metric.auc is None or metric.auc_interval is None:
        return ""
    return f"{metric.auc:.2f} ({metric.auc_interval[0]:.2f}–{metric.auc_interval[1]:.2f})"


def _ranges(metric: MetricResult) -> str:
    spans = (span for span in (metric.min_range, metric.max_range) if span)
    return "; ".join(f"{number(low, 2)} to {number(high, 2)}" for low, high in spans)


def _fields(result: Calibration) -> Iterator[RenderableType]:
    heads, rows, rest = golden_fields(result, by_label=True, most=LISTED_FIELDS)
    if rows:
        yield _heading("By field or tool")
        yield _table([head.lower() for head in heads], rows)
        yield from [_indented(rest, "dim")] if rest else []


def _misses(result: Calibration) -> Iterator[RenderableType]:
    if not (misses := result.distinct_misses):
        return
    first = misses[:_MISSES_SHOWN]
    rest = f" ({len(first)} of {len(misses):,})" if len(first) < len(misses) else ""
    yield _heading(f"Misjudged rows, the most doubtful label first{rest}")
    rows = [
        [excerpt(m.verdict.id, 28), m.kind, excerpt(m.verdict.row.output, 64) or "(empty)"] for m in first
    ]
    yield _table(["id", "error", "output"], rows)


def _tags(result: Calibration) -> Iterator[RenderableType]:
    if len(result.tags) < 2:
        return
    rest = f" (the worst {_TAGS_SHOWN} of {len(result.tags):,})" if len(result.tags) > _TAGS_SHOWN else ""
    yield _heading(f"Errors by tag{rest}")
    rows = [
        [excerpt(entry.tag, 40), f"{entry.false_pass}/{entry.failing}", f"{entry.false_fail}/{entry.passing}"]
        for entry in result.tags[:_TAGS_SHOWN]
    ]
    yield _table(["tag", "false passes", "false fails"], rows, numbers=2)


def _probes(result: Calibration) -> Iterator[RenderableType]:
    if not result.probes:
        return
    yield _heading("Blind spots: good outputs, spoiled on purpose")
    rows = [
        [probe.description, f"{probe.passed}/{probe.tried}", advice.remedy(probe)] for probe in result.probes
    ]
    yield _table(["change", "still pass", "what would catch it"], rows)


def _rule(result: Calibration) -> Iterator[RenderableType]:
    yield _heading(phrases.rule_heading(result))
    yield from (_indented(line, "cyan") for line in phrases.rule_lines(result))
    cut = (
        f" The cut could be {_ranges(result.clauses[0])}." if result.blend and result.blend.min_range else ""
    )
    yield _indented(phrases.golden_errors(result) + cut)
    if result.second_stage:
        yield _indented(f"Second stage: {second_stage.headline(result)}")
    if result.objective.confidence:
        yield _indented(phrases.guarantee(result))


def _held_out(result: Calibration) -> Iterator[RenderableType]:
    yield _heading("On rows that the fit had not seen (95% intervals)")
    criteria = {f"  {each.name} ({each.status})": each.held_out for each in result.criteria if each.held_out}
    rows = [
        [
            name,
            advice.with_interval(estimate.balanced_accuracy, estimate.interval),
            *phrases.held_out_cells(estimate),
        ]
        for name, estimate in {"this rule, held out": result.held_out, **criteria, **result.baselines}.items()
    ]
    if result.baselines:
        rows[-1][1:] = ["50%", "100%", "0%"]  # passing everything has these rates by definition
    yield _table(["", "balanced accuracy", "false passes", "false fails"], rows, numbers=3)
    yield _indented(phrases.sensitivity(result))


def _advice(result: Calibration) -> Iterator[RenderableType]:
    steps = Table.grid(padding=(0, 1))
    for step in advice.next_steps(result):
        steps.add_row("-", Text(printable(step.text)))
    if steps.row_count:
        yield _heading("What would help")
        yield Padding(steps, (0, 0, 0, 2), expand=False)


def _heading(text: str) -> Text:
    return Text(text, style="bold")


def _indented(text: str, style: str = "") -> Padding:
    return Padding(Text(printable(text), style=style), (0, 0, 0, 2), expand=False)


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]], numbers: int = 0) -> Padding:
    """The last ``numbers`` columns are set to the right."""
    table = Table(
        box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, header_style="dim"
    )
    for index, header in enumerate(headers):
        table.add_column(
            header, justify="right" if index >= len(headers) - numbers else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return Padding(table, (0, 0, 0, 2), expand=False)
