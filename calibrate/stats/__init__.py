"""Arrays in and numbers out, with no I/O."""
