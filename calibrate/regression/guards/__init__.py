"""Faults that need no labels to be seen. They hold for every rule, whatever its golden set showed."""
