"""Giving a review its labels: in the terminal, on the page, or from a judge."""
