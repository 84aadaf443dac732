"""``calibrate score``"""

from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

from calibrate.cli.common.console import note
from calibrate.cli.common.reading import reads_rows
from calibrate.cli.common.streaming import Dask, Jobs, announce_calls, print_batches, stream_rows

# The metrics and the fields that they compare are chosen from this many batches at the file's start.
_SAMPLED_BATCHES = 20


@reads_rows
def command(
    reading: dict[str, Any],
    rows: Annotated[Path, typer.Argument(metavar="ROWS", help="A file of outputs. Labels are optional.")],
    metric: Annotated[
        list[str] | None,
        typer.Option("--metric", metavar="NAME", help="Repeatable. By default, the panel that fit tries."),
    ] = None,
    config: Annotated[
        Path | None, typer.Option("--config", metavar="FILE", help="Take the metrics' settings from here.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each row.")] = False,
    jobs: Jobs = 1,
    dask: Dask = None,
) -> None:
    """Print each row's scores, with no threshold applied."""
    from calibrate.fitting.panel import choose_metrics
    from calibrate.fitting.suite import load_suite
    from calibrate.runs.scores import Scored, ScoreTable, Unscored, score_batch
    from calibrate.runs.workers import batched, map_batches
    from calibrate.tolerances.check import leak_checks

    settings = load_suite(config)
    batches = batched(stream_rows(rows, reading, checks=settings.checks))
    first = list(chain.from_iterable(islice(batches, _SAMPLED_BATCHES)))
    metrics = choose_metrics(first, metric, settings.metrics, settings.thorough)
    table, unscored = ScoreTable([m.name for m in metrics], first), Unscored()

    def take(batch: list[Scored]) -> list[str]:
        unscored.add(batch)
        return [row.to_json() for row in batch] if as_json else table.lines(batch)

    announce_calls({rows: reading}, metrics)
    checks = leak_checks(metrics, settings.checks)
    every = chain(first, chain.from_iterable(batches))
    print_batches(map_batches(partial(score_batch, metrics, checks), every, jobs=jobs, dask=dask), take)
    if warnings := unscored.warnings():
        note("\n".join(f"Warning: {warning}" for warning in warnings), style="yellow")
        raise typer.Exit(3)
