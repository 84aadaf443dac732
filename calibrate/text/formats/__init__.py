"""Notations within a text: JSON, Markdown, tables, LaTeX and source code."""
