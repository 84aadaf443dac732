"""The calls that fit the set as `calibrate fit` would, and the report of the last fit."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from calibrate.display import shell_line
from calibrate.goldens.row import Row, labels_digest
from calibrate.labelling.session import Session
from calibrate.stamps import is_edited
from calibrate.web.calls import Json
from calibrate.web.saved_fit import saved_fit

if TYPE_CHECKING:
    from calibrate.fitting.job import Job
    from calibrate.fitting.result import Calibration


class Fitter:
    """A request chooses nothing about the fit: no metric, no config and no path."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._file = session.file
        self._lock = threading.Lock()
        self._result: Calibration | None = None
        self._shown: Json = {}
        self._digest = ""

    def fit(self, _: Json) -> Json:
        from calibrate.fitting.job import Job
        from calibrate.fitting.pipeline import calibrate
        from calibrate.web.fit_view import fit_view

        with self._lock:
            job, digest = Job.named(self._file.path), labels_digest(self._file.rows())
            result = calibrate(job.read(), job.suite, job.baseline)
            shown = fit_view(result) | _save(result, job)
            self._shown, self._digest, self._result = shown, digest, result
            return self._view(result)

    def last_fit(self, _: Json) -> Json:
        """The last fit made here, or else the saved one, and whether a label has changed since."""
        if self._result is None:
            return {"fit": None, "stale": False} | self._saved_fit()
        return {"fit": self._view(self._result), "stale": self._digest != labels_digest(self._file.rows())}

    def report(self, _: Request) -> Response:
        from calibrate.report.figures.process import Figures
        from calibrate.report.html import render_html

        with self._lock:
            result = self._result
            saved = None if result else saved_fit(self._file.path)
            if self._hidden(result.rows if result else self._labelled()):
                return PlainTextResponse("The report shows labels that you have yet to give.", 403)
            if result:
                return HTMLResponse(render_html(result, Figures().files(result)))
            if saved and saved.report:
                return HTMLResponse(saved.report)
            return PlainTextResponse("There is no report yet. Fit the thresholds first.", 404)

    def _saved_fit(self) -> Json:
        if (saved := saved_fit(self._file.path)) is None:
            return {}
        has_report = bool(saved.report) and not self._hidden(self._labelled())
        return {"saved": saved.view() | {"has_report": has_report}, "stale": saved.is_stale()}

    def _labelled(self) -> list[Row]:
        return [row for row in self._file.rows() if row.label]

    def _view(self, result: "Calibration") -> Json:
        from calibrate.web.fit_view import misses_view

        hidden = self._hidden(result.rows)
        misses = [miss for miss in result.misses if miss.verdict.id not in hidden]
        return self._shown | misses_view(misses) | {"hidden": len(hidden)}

    def _hidden(self, rows: Sequence[Row]) -> set[str]:
        """The fit's rows that this labeller is yet to vote on. "False pass" would tell them the label."""
        waiting = {row.id for row in self._file.rows() if not self._session.labeller.shows_opinions(row)}
        return waiting.intersection(row.id for row in rows)


def _save(result: "Calibration", job: "Job") -> Json:
    from calibrate.report.brief import next_step
    from calibrate.report.folder import save_fit

    path = job.tolerances
    if path.exists() and is_edited(path.read_text(encoding="utf-8", errors="replace")):
        return {
            "saved": f"Not saved, because {path} was edited. To replace it:",
            "next": shell_line(["calibrate", "fit", str(job.goldens)]),
        }
    save_fit(result, path)
    step = next_step(result, path, job.goldens)
    return {
        "saved": " ".join(filter(None, [f"Saved {path}, with a report and figures.", step.first, "Next:"])),
        "next": step.command,
    }
