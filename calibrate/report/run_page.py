"""The results of ``calibrate run`` as one page that needs no network."""

from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from calibrate.report.comparison_page import page_parts
from calibrate.report.html import templates
from calibrate.suites import reports
from calibrate.suites.running import Result


def render_run(results: Sequence[Result]) -> str:
    """Each suite that was compared has the body of its comparison's own page, and that page's styles."""
    bodies, styles = {}, Markup()
    for result in results:
        if comparison := result.outcome.comparison:
            bodies[result.name], styles = page_parts(comparison, Path("its baseline"), Path(result.name))
    page_of_all = templates().get_template("run.html")
    return page_of_all.render(results=results, bodies=bodies, styles=styles, reports=reports)
