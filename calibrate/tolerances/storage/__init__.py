"""The tolerances file and its tables, in today's format and the first."""
