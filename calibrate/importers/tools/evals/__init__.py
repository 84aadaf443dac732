"""The files of evaluation tools."""
