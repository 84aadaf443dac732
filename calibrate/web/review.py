"""The calls of a review. No reply holds an output's run, its score, or an estimate before the end."""

from collections.abc import Callable
from dataclasses import asdict

from calibrate.reviewing.sitting import Ending, Sitting
from calibrate.reviewing.words import findings, next_steps
from calibrate.web.calls import Call, Json
from calibrate.web.rows import label_of, seen_of
from calibrate.web.texts import texts


def review_calls(sitting: Sitting, stop: Callable[[], None]) -> dict[str, Call]:
    """Each does one thing, and replies with what to show then. ``stop`` ends the server."""
    actions: dict[str, Callable[[Json], object]] = {
        "show": lambda _: None,
        "label": lambda body: sitting.label(seen_of(body), label_of(body)),
        "skip": lambda body: sitting.skip(seen_of(body)),
        "undo": lambda _: sitting.undo(),
        "again": lambda _: sitting.ask_skipped_again(),
        "accept": lambda _: sitting.accept(),
        "add": lambda _: sitting.add_to_goldens(),
        "finish": lambda _: stop(),
    }

    def replying(action: Callable[[Json], object]) -> Call:
        def call(body: Json) -> Json:
            action(body)
            return _state(sitting)

        return call

    return {name: replying(action) for name, action in actions.items()}


def _state(sitting: Sitting) -> Json:
    view = sitting.view()
    return {
        "labels": view.labels,
        "max_labels": view.max_labels,
        "progress": round(view.progress, 2),
        "has_skipped": view.has_skipped,
        "can_undo": view.can_undo,
        "row": {"seen": asdict(view.row.seen)} | texts(view.row.texts) if view.row else None,
        "ending": _ending(view.ending) if view.ending else None,
    }


def _ending(ending: Ending) -> Json:
    return {
        "status": ending.comparison.status,
        "headline": ending.comparison.headline,
        "findings": findings(ending),
        "next_steps": next_steps(ending),
        "can_accept": ending.can_accept,
        "can_add": ending.can_add,
    }
