"""Several new runs, each held to one baseline, side by side."""
