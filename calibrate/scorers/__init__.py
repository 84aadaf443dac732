"""Scorers turn rows into numbers. ``base`` is their protocol, and ``registry`` names each folder's."""

from calibrate.scorers.base import RowScorer, Score, Scorer
from calibrate.scorers.metric import Metric, score_metrics
from calibrate.scorers.pairs import PairScorer

__all__ = ["Metric", "PairScorer", "RowScorer", "Score", "Scorer", "score_metrics"]
