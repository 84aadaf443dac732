"""The results of ``calibrate run`` as one page that needs no network."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from calibrate.regression.history import words as history_words
from calibrate.regression.history.log import read_history
from calibrate.report.comparison_page import page_parts
from calibrate.report.figures.history_plots import history_plots
from calibrate.report.html import templates
from calibrate.suites import reports
from calibrate.suites.running import Result

_LISTED_BASELINES = 20


def render_run(results: Sequence[Result]) -> str:
    """Each suite that was compared has the body of its comparison's own page. Its history ends that."""
    bodies, footers, styles = {}, {}, Markup()
    for result in results:
        if comparison := result.outcome.comparison:
            body, styles = page_parts(comparison, Path("its baseline"), Path(result.name))
            end = body.rindex("<footer")
            bodies[result.name], footers[result.name] = body[:end], body[end:]
    histories = {result.name: read_history(result.baseline) for result in results}
    listed = {
        name: [history_words.cells(record) for record in reversed(history.records[-_LISTED_BASELINES:])]
        for name, history in histories.items()
    }
    page_of_all = templates().get_template("run.html")
    return page_of_all.render(
        results=results,
        bodies=bodies,
        footers=footers,
        styles=styles,
        reports=reports,
        histories=histories,
        listed=listed,
        history_words=history_words,
        history_plots=history_plots,
    )
