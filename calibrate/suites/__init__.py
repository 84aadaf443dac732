"""Running a project's suite: its function's outputs for its inputs, held to its baseline."""
