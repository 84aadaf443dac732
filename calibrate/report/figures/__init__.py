"""The plots: how each is drawn, and how they become files."""
