"""Scoring the rows of both runs."""
