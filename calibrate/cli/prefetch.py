from pathlib import Path
from typing import Annotated

import typer

from calibrate.cli.common.console import say


def command(
    tolerances: Annotated[
        Path | None,
        typer.Argument(
            metavar="TOLERANCES", help="Fetch what this file's rule and checks use. Default: the embedding."
        ),
    ] = None,
    metric: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Fetch what this metric uses. Repeatable.")
    ] = None,
    thorough: Annotated[bool, typer.Option("--thorough", help="Also fetch the entailment model.")] = False,
    config: Annotated[Path | None, typer.Option(metavar="FILE", help="Fetch what this config uses.")] = None,
) -> None:
    """Download models now, so that later runs need no network."""
    from calibrate.fitting.panel import build_metrics
    from calibrate.fitting.suite import load_suite
    from calibrate.tolerances import load_tolerances
    from calibrate.tolerances.tolerances import rule_metrics

    settings = load_suite(config)
    names = metric or list(settings.metrics) or ([] if tolerances else ["embedding"])
    metrics = build_metrics(names, settings.metrics, thorough or settings.thorough)
    metrics += build_metrics(
        [settings.escalate] if settings.escalate else [], settings.metrics, thorough=False
    )
    checks = list(settings.checks)
    if tolerances:
        loaded = load_tolerances(tolerances)
        metrics += rule_metrics(loaded)
        checks += loaded.checks
        # The gate's guard of tone reads the default embedding, whatever the rule does.
        metrics += build_metrics(["embedding"], None, thorough=False)
    metrics += [check.metric for check in checks]
    for each in metrics:
        each.scorer.prefetch()
    say(f"Ready to run offline: {', '.join(dict.fromkeys(each.name for each in metrics))}")
