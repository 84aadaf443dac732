"""The steps of an exported test: calling the model, replaying the golden set, and the bridge for vitest."""
