"""A chart as SVG, for a file or for a page. It is written directly, which takes about a millisecond."""

import math

import numpy as np

from calibrate.display import xml_text
from calibrate.report.chart import GRID, INK, MUTED, TEXT_SIZE, TITLE_SIZE, Band, Chart, Dots, Line, Note
from calibrate.report.plots import LEGEND_ROW

_FONTS = "system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif"


def to_svg(chart: Chart) -> str:
    frame = chart.frame
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {frame.width} {frame.height}" '
        f'width="{frame.width}" height="{frame.height}" role="img" '
        f'aria-label="{xml_text(f"{chart.title}. {chart.subtitle}")}" '
        f'font-family="{_FONTS}" font-size="{TEXT_SIZE}" fill="{INK}">',
        f'<rect width="{frame.width}" height="{frame.height}" fill="#fff"/>',
        _text(frame.left, frame.top - 31, chart.title, f'font-size="{TITLE_SIZE}" font-weight="bold"'),
        _text(frame.left, frame.top - 11, chart.subtitle, f'fill="{MUTED}"'),
        *_axes(chart),
    ]
    for mark in chart.marks:
        if isinstance(mark, Band):
            parts.append(_band(chart, mark))
        elif isinstance(mark, Line):
            points = "L".join(_points(chart, mark))
            parts.append(f'<path d="M{points}" {_stroke(mark)}/>')
        elif isinstance(mark, Dots):
            parts.append(_dots(chart, mark))
        else:
            parts.append(_note(chart, mark))
    return "\n".join([*parts, *_legend(chart), "</svg>\n"])


def _across(chart: Chart, x: float | np.ndarray) -> np.ndarray:
    share = (np.asarray(x) - chart.x.low) / (chart.x.high - chart.x.low)
    return np.round(chart.frame.left + share * chart.frame.plot_width, 1)


def _down(chart: Chart, y: float | np.ndarray) -> np.ndarray:
    share = (chart.y.high - np.asarray(y)) / (chart.y.high - chart.y.low)
    return np.round(chart.frame.top + share * chart.frame.plot_height, 1)


def _points(chart: Chart, mark: Line | Dots) -> list[str]:
    """Points that fall on one spot are written once."""
    pairs = zip(_across(chart, mark.x).tolist(), _down(chart, mark.y).tolist(), strict=True)
    return [f"{x:g} {y:g}" for x, y in dict.fromkeys(pairs)]


def _axes(chart: Chart) -> list[str]:
    frame = chart.frame
    bottom, centred = frame.top + frame.plot_height, 'text-anchor="middle"'
    columns = [(float(_across(chart, value)), name) for value, name in chart.x.ticks]
    rows = [(float(_down(chart, value)), name) for value, name in chart.y.ticks]
    grid = [f"M{x:g} {frame.top}V{bottom}" for x, _ in columns]
    grid += [f"M{frame.left} {y:g}h{frame.plot_width}" for y, _ in rows]
    return [
        f'<path d="{"".join(grid)}" stroke="{GRID}"/>',
        f'<rect x="{frame.left}" y="{frame.top}" width="{frame.plot_width}" height="{frame.plot_height}" '
        'fill="none" stroke="#c5ccd5"/>',
        *(_text(x, bottom + 18, name, f'{centred} fill="{MUTED}"') for x, name in columns),
        *(_text(frame.left - 7, y + 4, name, f'text-anchor="end" fill="{MUTED}"') for y, name in rows),
        _text(frame.left + frame.plot_width / 2, bottom + 40, chart.x.label, centred),
        _text(
            frame.plot_height / 2 - bottom,
            frame.left - 50,
            chart.y.label,
            f'{centred} transform="rotate(-90)"',
        ),
    ]


def _band(chart: Chart, band: Band) -> str:
    left, right = _across(chart, band.low), _across(chart, band.high)
    top, height = chart.frame.top, chart.frame.plot_height
    return (
        f'<rect x="{left:g}" y="{top + (1 - band.top) * height:g}" width="{right - left:g}" '
        f'height="{(band.top - band.bottom) * height:g}" fill="{band.colour}" opacity="{band.opacity}"/>'
    )


def _stroke(line: Line) -> str:
    dashes = " ".join(f"{length * line.width:g}" for length in line.dashes)
    pattern = f' stroke-dasharray="{dashes}"' if dashes else ""
    return f'fill="none" stroke="{line.colour}" stroke-width="{line.width}" stroke-linejoin="round"{pattern}'


def _dots(chart: Chart, dots: Dots) -> str:
    # A stroke of no length with round ends is a dot, in a fraction of a <circle>'s bytes.
    shape, width = "h0", dots.size
    if dots.shape == "cross":
        side, width = dots.size * 0.85, dots.size / 4
        shape = f"m{-side / 2:g} {-side / 2:g}l{side:g} {side:g}m0 {-side:g}l{-side:g} {side:g}"
    path = "".join(f"M{point}{shape}" for point in _points(chart, dots))
    return (
        f'<path d="{path}" fill="none" stroke="{dots.colour}" stroke-width="{width:g}" '
        f'stroke-linecap="round" opacity="{dots.opacity}"/>'
    )


def _note(chart: Chart, note: Note) -> str:
    frame = chart.frame
    style = f'fill="{note.colour}"'
    style += (' text-anchor="end"' if note.align == "right" else "") + (' font-weight="bold"' * note.bold)
    return _text(
        frame.left + note.x * frame.plot_width, frame.top + (1 - note.y) * frame.plot_height, note.text, style
    )


def _legend(chart: Chart) -> list[str]:
    frame, lines = chart.frame, chart.legend
    parts = []
    for index, line in enumerate(lines):
        column, row = divmod(index, math.ceil(len(lines) / 2))
        x, y = 40 + column * (frame.width - 50) / 2, frame.top + frame.plot_height + 68 + row * LEGEND_ROW
        parts += [f'<path d="M{x:g} {y - 4}h26" {_stroke(line)}/>', _text(x + 33, y, line.name)]
    return parts


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {style}>{xml_text(text)}</text>' if text else ""
