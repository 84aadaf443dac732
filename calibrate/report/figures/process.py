"""A fit's figures, drawn on another core while the rule is probed.

Loading Matplotlib and drawing take a quarter of a fit's time, and hold the interpreter's lock throughout.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from calibrate.fitting.result import Calibration


class Figures:
    """Draws one fit's figures: in ``process`` if there is one, and otherwise here."""

    def __init__(self, process: "subprocess.Popen[bytes] | None" = None) -> None:
        self._process = process

    def begin(self, calibration: "Calibration") -> None:
        """Hand the fit to the other process. Its probes may still be missing, since no figure shows them."""
        from calibrate.report.shown import FitPlots

        if self._process and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.write(pickle.dumps(FitPlots.of(calibration)))
                self._process.stdin.flush()

    def files(self, calibration: "Calibration") -> dict[str, bytes]:
        """The figures by file name. If the other process failed, drawing here shows why."""
        if self._process and (drawn := self._process.communicate()[0]) and self._process.returncode == 0:
            return pickle.loads(drawn)

        from calibrate.report.figures.files import render_figures
        from calibrate.report.shown import FitPlots

        return render_figures(FitPlots.of(calibration))


@contextmanager
def figures_alongside() -> Iterator[Figures]:
    """Start the other process, unless this one has loaded Matplotlib already or there is only one core."""
    if "matplotlib" in sys.modules or os.cpu_count() == 1:
        yield Figures()
        return
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    try:
        yield Figures(process)
    finally:
        process.kill()
        with suppress(OSError, ValueError):
            process.communicate()


def _draw_what_is_sent() -> None:
    import gc

    gc.disable()  # nearly all objects live to the end

    from calibrate.report.figures.files import render_figures

    pickle.dump(render_figures(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)


if __name__ == "__main__":
    _draw_what_is_sent()
