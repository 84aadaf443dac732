"""Scorers turn rows into numbers. ``table`` names them and ``base`` is their protocol."""

from calibrate.scorers.base import PairScorer, RowScorer, Score, Scorer
from calibrate.scorers.metric import Metric, score_metrics

__all__ = ["Metric", "PairScorer", "RowScorer", "Score", "Scorer", "score_metrics"]
