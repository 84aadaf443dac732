"""The plots as PNG and SVG files, the same bytes for the same fit."""

import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from calibrate.fitting.metric_result import MetricResult
from calibrate.report.figures import plots
from calibrate.report.figures.drawing import line, write
from calibrate.report.figures.escalation_plot import draw_escalation, escalation_axes
from calibrate.report.figures.names import MARK, file_stems
from calibrate.report.look import COLOURS, SCORES_FRAME, Frame
from calibrate.report.shown import FitPlots

_POINTS_PER_INCH = 72
_PNG_DPI = 144
# For the marks of a large set, which an SVG holds as an image.
_SVG_DPI = 120
_SETTINGS: dict[Any, Any] = {
    "figure.facecolor": COLOURS["paper"],
    "font.sans-serif": ["DejaVu Sans"],
    # Hinting takes a fifth of the time, and does not show at this resolution.
    "text.hinting": "no_hinting",
    # The viewer draws an SVG's text, so it can be searched, and shows in any script.
    "svg.fonttype": "none",
    # Without a salt, an SVG's ids are random.
    "svg.hashsalt": "calibrate",
}


_ROC_FRAME = Frame(345, 345, 52.5, 43.5, 277.5, 261)
_GRID_WIDTH, _GRID_ROW = 510, 110
# Where an SVG's drawing starts and ends, and the ids that Matplotlib numbers from 1 in each.
_DRAWING = re.compile(rb'<g id="figure_1">.*(?=</svg>)', re.DOTALL)
_GROUP_IDS = re.compile(rb'(?<=<g) id="[\w.]+"')


def render_figures(fit: FitPlots) -> dict[str, bytes]:
    """Every plot as PNG and SVG, by file name."""
    metrics = fit.metrics
    stems = file_stems(metric.name for metric in metrics)
    files, pngs = {}, {}
    # Compressing a PNG needs no interpreter, so it runs beside the drawing.
    with _own_style(), ThreadPoolExecutor(1) as compressor:

        def keep(name: str, canvas: _Canvas) -> None:
            pngs[f"{name}.png"] = compressor.submit(_png, canvas.picture())
            files[f"{name}.svg"] = canvas.svg()

        height = _GRID_ROW * plots.curves_grid(fit)[2]
        grid = _Canvas(Frame(_GRID_WIDTH + 30, height + 55, 15, 43.5, _GRID_WIDTH, height), Axes.set_axis_off)
        plots.plot_all_roc(fit, grid.ax)
        keep("all_roc", grid)
        if fit.trade_off:
            trade_off = _Canvas(_ROC_FRAME, partial(escalation_axes, fit.trade_off))
            draw_escalation(fit.trade_off, trade_off.ax)
            keep("escalation", trade_off)
        for kind, canvas in (("roc", _RocCanvas()), ("scores", _ScoresCanvas())):
            for stem, metric in zip(stems, metrics, strict=True):
                keep(f"{kind}_{stem}", canvas.showing(metric))
    return files | {name: png.result() for name, png in pngs.items()}


def render_svgs(metrics: Iterable[MetricResult], kind: str) -> list[bytes]:
    """Each metric's "roc" or "scores" plot."""
    with _own_style():
        canvas = _RocCanvas() if kind == "roc" else _ScoresCanvas()
        return [canvas.showing(metric).svg() for metric in metrics]


@contextmanager
def _own_style() -> Iterator[None]:
    """The user's Matplotlib settings have no part in the files."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def _png(picture: Image.Image) -> bytes:
    file, metadata = io.BytesIO(), PngImagePlugin.PngInfo()
    metadata.add_text("Software", MARK)
    picture.save(file, "png", compress_level=1, pnginfo=metadata)
    return file.getvalue()


class _Canvas:
    """One figure for a series of plots. What they share costs more than their marks, and is drawn once."""

    def __init__(self, frame: Frame, draw_shared: Callable[[Axes], None]) -> None:
        width, height, left, top, plot_width, plot_height = frame
        self._figure = Figure((width / _POINTS_PER_INCH, height / _POINTS_PER_INCH), dpi=_PNG_DPI)
        self._agg: Any = FigureCanvasAgg(self._figure)
        bottom = height - top - plot_height
        self.ax = self._figure.add_axes(
            (left / width, bottom / height, plot_width / width, plot_height / height)
        )
        # With the labels' places given, Matplotlib does not measure the ticks to find them.
        self.ax.xaxis.set_label_coords(0.5, -22 / plot_height)
        self.ax.yaxis.set_label_coords(-36 / plot_width, 0.5)
        draw_shared(self.ax)
        self._agg.draw()
        self._shared_pixels = self._agg.copy_from_bbox(self._figure.bbox)
        self._shared_svg = _GROUP_IDS.sub(b"", _DRAWING.findall(self._saved())[0])
        self.ax.set_axis_off()
        self._figure.patch.set_visible(False)

    def clear(self) -> None:
        for mark in self._marks():
            mark.remove()

    def svg(self) -> bytes:
        return _DRAWING.sub(lambda marks: self._shared_svg + marks[0], self._saved(), 1)

    def picture(self) -> Image.Image:
        self._agg.restore_region(self._shared_pixels)
        for artist in sorted([*self._marks(), self.ax.title], key=lambda artist: artist.get_zorder()):
            self.ax.draw_artist(artist)
        return Image.frombuffer("RGBA", self._agg.get_width_height(), self._agg.buffer_rgba()).convert("RGB")

    def _marks(self) -> list[Any]:
        return [*self.ax.patches, *self.ax.lines, *self.ax.texts]

    def _saved(self) -> bytes:
        file = io.BytesIO()
        metadata = {"Title": self.ax.get_label(), "Date": None, "Creator": MARK}
        self._figure.savefig(file, format="svg", dpi=_SVG_DPI, metadata=metadata)
        return file.getvalue()


class _RocCanvas(_Canvas):
    def __init__(self) -> None:
        super().__init__(_ROC_FRAME, plots.roc_axes)

    def showing(self, metric: MetricResult) -> _Canvas:
        self.clear()
        plots.draw_roc(metric, self.ax)
        return self


class _ScoresCanvas(_Canvas):
    def __init__(self) -> None:
        super().__init__(SCORES_FRAME, self._without_scale)

    @staticmethod
    def _without_scale(ax: Axes) -> None:
        plots.score_axes(ax)
        ax.xaxis.set_visible(False)

    def showing(self, metric: MetricResult) -> _Canvas:
        """The scale is drawn as marks, since Matplotlib's ticks take as long as all the rest."""
        ax, axis = self.ax, self.ax.xaxis
        self.clear()
        plots.draw_scores(metric, ax)
        low, high = ax.get_xlim()
        ticks = [tick for tick in axis.get_majorticklocs() if low <= tick <= high]
        line(ax, np.repeat(ticks, 3), [0, 1, np.nan] * len(ticks), "grid", zorder=0)
        formatter = axis.get_major_formatter()
        for tick, label in zip(ticks, formatter.format_ticks(ticks), strict=True):
            write(ax, tick, -0.065, label, "muted", ha="center")
        write(ax, (low + high) / 2, -0.16, ax.get_xlabel(), ha="center")
        write(ax, high, -0.125, formatter.get_offset(), "muted", ha="right")
        return self
