"""``report.html``, one file that needs no network, and the short form that a notebook shows."""

import base64
import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from calibrate.display import count, number, printable
from calibrate.fitting import advice
from calibrate.fitting.metric_result import MetricResult
from calibrate.fitting.result import Calibration
from calibrate.report import cards, confusion, look, phrases, second_stage, shown
from calibrate.report.blame import blame_of
from calibrate.report.differences import marked_differences
from calibrate.report.figures.names import file_stems
from calibrate.report.look import COLOURS, SCORES_FRAME
from calibrate.report.structure import golden_fields, structure_of
from calibrate.stats.bounds import Bounds
from calibrate.tolerances import Verdict

#: Misjudged rows past this many are counted and not listed.
MAX_MISSES = 300
_MAX_CHARACTERS = 2000
#: An opened fold holds this much, and says how much it leaves out.
_FOLDED_CHARACTERS = 100_000
# The slider needs every row's text, so a large set gets less of each.
_SLIDER_CHARACTERS = 500_000
_CODE = re.compile(r"(`[^`]+`|(?<!\S)--(?:add-check|metric) \S*[^\s.,;:]|(?<!\S)--[a-z][a-z-]*)")
_FILE_ONLY = re.compile(
    r'\A.*?<svg|<(title|metadata|style).*?</\1>|(?<=<g) id="\w[\w.]*"|(?<=\n) +', re.DOTALL
)
_STYLE, _COLOUR = re.compile(r'<[^<>]* style="[^"]*"'), re.compile(r"(?<=: )#[0-9a-f]{6}")


def render_html(calibration: Calibration, figures: Mapping[str, bytes]) -> str:
    """``figures`` holds the figure files, by name."""
    results, clauses = shown.plotted(calibration), calibration.clauses
    stems = file_stems(result.name for result in results)
    alone = {index: each for index, each in enumerate(results) if each.bounds and each in calibration.metrics}
    # A rule of one clause has its plot among the files.
    is_first = results[0].rest is not None
    return _render(
        "report.html",
        calibration,
        results=results,
        figures=figures,
        stems=stems,
        clauses=clauses,
        clause_plots=[] if is_first else _svgs(clauses, "scores"),
        alone=alone,
        fields=golden_fields(calibration, by_label=True),
        misses=calibration.distinct_misses[:MAX_MISSES],
        blind_spots=advice.blind_spots(calibration),
        shares=calibration.influence,
        data=_slider_data(calibration, [*clauses, *alone.values()]),
    )


def render_notebook(calibration: Calibration) -> str:
    """A fragment with no script and no style sheet, which a notebook would strip or share."""
    results = shown.plotted(calibration)
    names = (shown.WHOLE_RULE, *calibration.tolerances.rule.bounds)
    main = next((result for result in results if result.name in names), None)
    svgs = [svg for kind in ("roc", "scores") for svg in _svgs([main], kind)] if main else []
    return _render("notebook.html", calibration, results=results, svgs=svgs)


def _svgs(results: Sequence[MetricResult], kind: str) -> list[bytes]:
    from calibrate.report.figures.files import render_svgs

    return render_svgs(results, kind)


def _render(template: str, calibration: Calibration, **values: Any) -> str:
    rule = calibration.tolerances.rule
    return templates().get_template(template).render(fit=calibration, rule=rule, **values)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("calibrate.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals.update(
        advice=advice,
        phrases=phrases,
        confusion=confusion,
        second_stage=second_stage,
        count=count,
        texts=cards.row_texts,
        blame_of=blame_of,
        structure_of=structure_of,
        altered=marked_differences,
    )
    environment.filters.update(
        number=number,
        percent=advice.percent,
        span=lambda interval: " to ".join(dict.fromkeys(map(advice.percent, interval))),
        thousands=lambda amount: f"{amount:,}",
        bounds=look.bounds_text,
        signs=look.with_signs,
        clip=_clip,
        folded=lambda text: _clip(text, _FOLDED_CHARACTERS),
        prose=_prose,
        inline=_inline,
        svg_title=_svg_title,
        threshold_range=_threshold_range,
        data_url=_data_url,
    )
    return environment


def _prose(text: str) -> Markup:
    """A sentence of ours, with its `commands` and --flags set as code."""
    parts = _CODE.split(printable(text))
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(p.strip("`")) if index % 2 else p for index, p in enumerate(parts))


def _inline(svg: bytes) -> Markup:
    """An SVG file as an element of the page, without its prologue, metadata, style sheet and groups' ids."""
    drawing = _FILE_ONLY.sub("", svg.decode())
    drawing = _STYLE.sub(lambda style: _COLOUR.sub(_themed, style[0]), drawing)
    return Markup('<svg role="img" aria-label="{}"').format(_svg_title(svg)) + Markup(drawing)


def _themed(colour: re.Match[str]) -> str:
    """The page's variable for a plot's colour, so that the plots follow its theme."""
    name = next((name for name, value in COLOURS.items() if value == colour[0]), None)
    return f"var(--plot-{name}, {colour[0]})" if name else colour[0]


def _svg_title(svg: bytes) -> str:
    return Markup(svg.decode().partition("<title>")[2].partition("</title>")[0]).unescape()


def _data_url(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def _threshold_range(metric: MetricResult) -> str:
    """Where the threshold fell when the labels were resampled."""
    ranges = [pair for pair in (metric.min_range, metric.max_range) if pair]
    return " and ".join(f"{number(low)} to {number(high)}" for low, high in ranges)


def _clip(text: str, limit: int = _MAX_CHARACTERS) -> str:
    left_out = len(text) - limit
    return printable(text if left_out <= 0 else f"{text[:limit]}… ({count(left_out, 'more character')})")


def _slider_data(calibration: Calibration, results: list[MetricResult]) -> dict[str, Any]:
    limit = min(cards.SHOWN_CHARACTERS, max(80, _SLIDER_CHARACTERS // (3 * len(calibration.rows))))

    def texts(verdict: Verdict) -> list[Any]:
        structure = structure_of(verdict.row, calibration.tolerances)
        fields = cards.row_texts(verdict.row, limit=limit) + cards.differences(structure, limit)
        return [[name, [[each.kind, each.sign or each.text] for each in pieces]] for name, pieces in fields]

    return {
        "rows": [
            [_clip(each.id, 80), each.row.label == "pass", texts(each)] for each in calibration.verdicts
        ],
        "metrics": [_slider_metric(result) for result in results],
    }


def _slider_metric(result: MetricResult) -> dict[str, Any]:
    def listed(values: Any) -> list[float | None]:
        return [None if math.isnan(value) else value for value in values.tolist()]

    frame = SCORES_FRAME
    return {
        "bounds": (result.bounds or Bounds()).to_table(),
        "scores": listed(result.scores),
        "rest": None if result.rest is None else listed(result.rest),
        "second": None if result.second is None else listed(result.second),
        "axis": look.score_limits(result),
        "plot": [frame.left, frame.top, frame.plot_width, frame.plot_height],
    }
