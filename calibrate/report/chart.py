"""A chart as plain data, which Matplotlib and the SVG writer both draw. Sizes are in CSS pixels."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

INK, MUTED, GRID = "#1c2430", "#566070", "#e3e7ec"
TITLE_SIZE, TEXT_SIZE = 16, 12.5


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: tuple[tuple[float, str], ...] = ()

    @classmethod
    def spanning(cls, label: str, low: float, high: float) -> "Axis":
        """An axis with a margin round ``low`` and ``high``, and ticks at round numbers."""
        margin = (
            max((high / 2 - low / 2) / 10, abs(high) * 1e-12, 1e-300)
            if high > low
            else max(abs(low) / 10, 0.5)
        )
        low, high = max(low - margin, -1e307), min(high + margin, 1e307)
        power = 10.0 ** math.floor(math.log10((high - low) / 7))
        for step in (power * factor for factor in (1, 2, 5, 10, 20, 50)):
            values = [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]
            names = [f"{value:,.14g}" for value in values]
            if len(values) <= 8 and sum(len(name) + 2 for name in names) <= 52:
                break
        return cls(label, low, high, tuple(zip(values, names, strict=True)))


@dataclass(frozen=True, eq=False)
class Line:
    x: np.ndarray
    y: np.ndarray
    colour: str
    width: float = 2
    #: Lengths of dashes and gaps, in line widths.
    dashes: tuple[float, ...] = ()
    #: Its entry in the legend.
    name: str = ""


@dataclass(frozen=True, eq=False)
class Dots:
    x: np.ndarray
    y: np.ndarray
    colour: str
    size: float
    shape: Literal["dot", "cross"] = "dot"
    opacity: float = 1


@dataclass(frozen=True)
class Band:
    """A shaded range of x. ``bottom`` and ``top`` are shares of the plot's height."""

    low: float
    high: float
    colour: str
    opacity: float = 0.1
    bottom: float = 0
    top: float = 1


@dataclass(frozen=True)
class Note:
    """One line of text. Its place is a share of the plot's width and height, from the lower left."""

    x: float
    y: float
    text: str
    align: Literal["left", "right"] = "left"
    colour: str = INK
    bold: bool = False


@dataclass(frozen=True)
class Frame:
    """The picture's size, and the plot's place in it from the upper left."""

    width: int
    height: int
    left: int
    top: int
    plot_width: int
    plot_height: int


@dataclass(frozen=True)
class Chart:
    title: str
    subtitle: str
    frame: Frame
    x: Axis
    y: Axis
    #: Drawn in order.
    marks: tuple[Band | Line | Dots | Note, ...]

    @property
    def legend(self) -> list[Line]:
        """The named lines, topmost first."""
        return [mark for mark in reversed(self.marks) if isinstance(mark, Line) and mark.name]
