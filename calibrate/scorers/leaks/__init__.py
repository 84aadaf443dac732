"""Scorers of what should never reach a reader."""
