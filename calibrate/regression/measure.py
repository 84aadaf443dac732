"""From two runs to their comparison."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from statistics import fmean, variance
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from calibrate.display import Progress
from calibrate.errors import InputError, ScorerError
from calibrate.goldens import Row
from calibrate.importers.read import as_rows, iter_rows
from calibrate.regression.comparison import Comparison
from calibrate.regression.measurements import ComparedRow
from calibrate.regression.pairing import Pair, paired
from calibrate.regression.rows import ScoredRow, ScoredRun
from calibrate.stats.paired import ALPHA, paired_change, pass_chances
from calibrate.tolerances.tolerances import BATCH_ROWS, Tolerances, golden_rows

Rows = Iterable[Row | Mapping[str, Any]] | str | PathLike[str]

#: The texts of this many of the rows that fell most are kept.
KEPT_ROWS = 50


def compare(
    tolerances: Tolerances,
    old: Rows,
    new: Rows,
    *,
    alpha: float = ALPHA,
    text: bool = True,
    goldens: Path | None = None,
) -> Comparison:
    if isinstance(alpha, bool) or not isinstance(alpha, int | float) or not 0 < alpha < 0.5:
        raise InputError(
            f"alpha is {alpha!r}. Give a chance of a false alarm between 0 and 0.5, such as 0.05."
        )
    with TemporaryFile() as spool:
        before = ScoredRun(map(tolerances.replay, _batches(old)), spool, text=text, is_new=False)
        after = ScoredRun(map(tolerances.check_batch, _batches(new)), spool, text=text, is_new=True)
        pairs = paired(before, after)
        both = [pair for pair in pairs if pair.old and pair.new]
        if not both:
            raise InputError(
                f"the runs share no input. Their rows number {len(before):,} and {len(after):,}.\n"
                "Rows pair by input, else by context, else by id. Run both on the same inputs."
            )
        scored = [pair for pair in both if _has_a_score(pair.old)]
        if not scored:
            raise ScorerError(f"No old output could be scored: {before.texts(both[0].old[0]).reason}")
        moves = sorted(_moves(scored), key=lambda move: move.difference)
        fallen = [move for move in moves if move.newly_broken or (move.difference < 0 and move.listed)]
        falls = [
            move._replace(texts=(before.texts(move.old), after.texts(move.new)))
            for move in fallen[:KEPT_ROWS]
        ]
    differences = np.array([move.difference for move in moves])
    return Comparison(
        tolerances,
        paired_change(differences, alpha, np.array([move.size for move in moves])),
        alpha,
        moves,
        falls,
        only_old=[pair.old[0].id for pair in pairs if not pair.new],
        only_new=[pair.new[0].id for pair in pairs if not pair.old],
        unscored_old=[pair.old[0].id for pair in both if not _has_a_score(pair.old)],
        unscored=[answer.id for pair in scored for answer in _newly_unscored(pair)],
        lenient=frozenset(lenient_checks(tolerances, goldens) if any(m.newly_broken for m in moves) else ()),
        text=text,
    )


def chances_of(judgements: Sequence[ScoredRow]) -> np.ndarray:
    """An output with no score, or that misses a fixed check, has no chance."""
    alive = [judgement.passed is not None and not judgement.broken for judgement in judgements]
    return pass_chances(np.array([judgement.margins for judgement in judgements])) * alive


def rows_of(rows: Rows) -> Iterator[Row]:
    return iter_rows(Path(rows)) if isinstance(rows, str | PathLike) else as_rows(rows)


def _batches(rows: Rows) -> Iterator[list[Row]]:
    stream, progress = rows_of(rows), Progress("Rows scored")
    while batch := list(islice(stream, BATCH_ROWS)):
        yield batch
        progress.advance(len(batch))


def _has_a_score(answers: Sequence[ScoredRow]) -> bool:
    return any(answer.passed is not None for answer in answers)


def _newly_unscored(pair: Pair) -> list[ScoredRow]:
    unscored = [answer for answer in pair.new if answer.passed is None]
    return [answer for answer in unscored if all(answer.content != old.content for old in pair.old)]


def _moves(pairs: Sequence[Pair]) -> Iterator[ComparedRow]:
    pairs = [_without_old_gaps(pair) for pair in pairs]
    chances = iter(chances_of([a for pair in pairs for a in (*pair.old, *pair.new)]).tolist())
    for pair in pairs:
        old, new = list(islice(chances, len(pair.old))), list(islice(chances, len(pair.new)))
        old_chance, new_chance = fmean(old), fmean(new)
        size = abs(new_chance - old_chance)
        if len(old) != len(new):
            # The difference is then lopsided, so it gets the spread that shuffling the samples would give.
            size = max(size, math.sqrt(variance(old + new) * (1 / len(old) + 1 / len(new))))
        known = {name for answer in pair.old for name in answer.failed}
        failed = {name: None for answer in pair.new for name in answer.failed if name not in known}
        broken = {name: answer for answer in pair.new for name in answer.broken if name in failed}
        yield ComparedRow(
            pair.old[old.index(max(old))],
            next(iter(broken.values()), pair.new[new.index(min(new))]),
            old_chance,
            new_chance,
            _share_passed(pair.old),
            _share_passed(pair.new),
            tuple(failed),
            tuple(broken),
            size,
        )


def _without_old_gaps(pair: Pair) -> Pair:
    """Less the old outputs with no score, which would flatter the new run, and their unchanged copies."""
    gaps = {answer.content for answer in pair.old if answer.passed is None}
    if not gaps:
        return pair
    old = [answer for answer in pair.old if answer.passed is not None]
    return Pair(old, [answer for answer in pair.new if answer.content not in gaps] or old)


def _share_passed(answers: Sequence[ScoredRow]) -> float:
    return sum(answer.passed is True for answer in answers) / len(answers)


def lenient_checks(tolerances: Tolerances, goldens: Path | None = None) -> dict[str, list[str]]:
    """The required checks that reject good golden rows, with those rows' ids.

    One new failure of such a check is no proof of a fault, so it only counts in the statistics.
    """
    good = []
    for path in dict.fromkeys((tolerances.goldens, goldens)):
        if path and path.exists():
            good += [row for row in golden_rows(tolerances, path) if row.label == "pass"]
    rejected = {}
    for check in tolerances.checks:
        findings = check.findings(good) if check.required else []
        if ids := [
            row.id for row, found in zip(good, findings, strict=False) if found and found.passed is False
        ]:
            rejected[check.name] = ids
    return rejected
