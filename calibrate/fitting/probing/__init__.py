"""Blind spots: good outputs are spoilt on purpose, and a check is proposed for those that still pass."""
