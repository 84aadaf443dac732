"""The plots' colours, lines and text. A fit draws hundreds of each, so they skip needless work."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from calibrate.report.look import COLOURS

HAIRLINE = 0.75

_TEXT_SIZE, _TITLE_SIZE = 9, 12
#: How far above the plot the subtitle stands, in inches.
_SUBTITLE_RISE = 1 / 9
_SHARE_LEFT_OF_ANCHOR = {"left": 0, "center": 0.5, "right": 1}


class _LineOfText(Text):
    """One level line, on its baseline. Matplotlib's own layout would take as long as the drawing."""

    def draw(self, renderer: RendererBase) -> None:
        if not self.get_visible() or not (text := self.get_text()):
            return
        (x, y), face = self.get_transform().transform(self.get_position()), self.get_fontproperties()
        if share := _SHARE_LEFT_OF_ANCHOR[self.get_horizontalalignment()]:
            x -= share * renderer.get_text_width_height_descent(text, face, ismath=False)[0]
        if renderer.flipy():
            y = renderer.get_canvas_width_height()[1] - y
        pen = renderer.new_gc()
        pen.set_foreground(self.get_color())
        renderer.draw_text(pen, x, y, text, face, 0, mtext=self)
        pen.restore()


def write(
    ax: Axes, x: float, y: float, text: str, colour: str = "ink", size: float = _TEXT_SIZE, **look: Any
) -> None:
    ax.add_artist(_LineOfText(x, y, text, clip_on=False, **font(colour, size), **look))


def note(ax: Axes, x: float, y: float, text: str, colour: str = "ink", weight: str = "normal") -> None:
    """Text that runs inwards from a place given as shares of the plot's width and height."""
    write(ax, x, y, text, colour, transform=ax.transAxes, ha="left" if x < 0.5 else "right", weight=weight)


def titles(ax: Axes, title: str, subtitle: str) -> None:
    """The axes' label holds both lines, for readers who cannot see the plot."""
    ax.set_label(f"{title}. {subtitle}")
    ax.set_title(title, x=0, y=1, pad=23, ha="left", weight="bold", **font(size=_TITLE_SIZE))
    above = ax.transAxes + ScaledTranslation(0, _SUBTITLE_RISE, ax.figure.dpi_scale_trans)
    write(ax, 0, 1, subtitle, "muted", transform=above)


def line(ax: Axes, x: Any, y: Any, colour: str, **look: Any) -> None:
    """``Axes.plot`` takes several times as long, to work out limits that are already set."""
    ax.add_artist(Line2D(x, y, **{"color": COLOURS[colour], "linewidth": HAIRLINE, **look}))


def style(ax: Axes) -> None:
    ax.set_facecolor(COLOURS["paper"])
    ax.set_axisbelow(True)
    ax.grid(True, color=COLOURS["grid"], linewidth=HAIRLINE)
    ax.tick_params(bottom=False, left=False, pad=1.5, labelsize=_TEXT_SIZE, colors=COLOURS["muted"])
    ax.spines[:].set(color=COLOURS["frame"], linewidth=HAIRLINE)


def font(colour: str = "ink", size: float = _TEXT_SIZE) -> dict[str, Any]:
    """Users' names reach the plots, so no text is read as maths or TeX."""
    return {"color": COLOURS[colour], "fontsize": size, "parse_math": False, "usetex": False}
