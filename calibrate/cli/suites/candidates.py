"""The reports of several candidates."""

import json
from collections.abc import Sequence

from calibrate.cli.common.console import note, say
from calibrate.cli.common.streaming import STATUS_STYLES
from calibrate.cli.reports import Reports
from calibrate.suites.candidates import reports
from calibrate.suites.candidates.table import Candidates


def report_candidates(tables: Sequence[Candidates], files: Reports, *, as_json: bool) -> int:
    """Write and print them, and give the exit status. There is a table for each suite, or one of files."""
    files.write("markdown", reports.markdown(tables))
    files.write("junit", reports.junit(tables))
    if "html" in files.pending:
        from calibrate.report.side_by_side import render_candidates

        files.write("html", render_candidates(tables))
    if as_json:
        summary = reports.summary_of_suites(tables) if tables[0].suite else reports.summary(tables[0])
        print(json.dumps(summary, indent=2), flush=True)
    for table in tables:
        if not as_json:
            say("\n" * (table is not tables[0]) + "\n".join(reports.terminal(table)) + "\n")
        (note if as_json else say)(reports.headline(table), STATUS_STYLES.get(table.status, "bold red"))
    return reports.status_of(tables)
