"""Scorers of tone."""
