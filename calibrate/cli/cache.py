"""``calibrate cache``"""

from typing import Annotated

import typer

from calibrate.cli.common.console import say


def command(
    clear: Annotated[bool, typer.Option("--clear", help="Empty it. Downloaded models stay.")] = False,
) -> None:
    """Show or clear the cache of embeddings and other slow scores."""
    from calibrate.models import cache

    size = _megabytes(cache.size_bytes())
    if clear:
        cache.clear()
        say(f"Cleared {size} from {cache.location()}")
        return
    limit = cache.limit_bytes()
    say(f"File:   {cache.location()}  (CALIBRATE_CACHE_DIR moves it)")
    say(f"Size:   {size}  (`calibrate cache --clear` empties it)")
    say(f"Limit:  {_megabytes(limit) if limit > 0 else 'caching is off'}  (CALIBRATE_CACHE_MB sets it)")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.2f}".rstrip("0").removesuffix(".") + " MB"
