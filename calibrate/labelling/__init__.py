"""Labelling: one session, driven from the terminal or from a local page."""
