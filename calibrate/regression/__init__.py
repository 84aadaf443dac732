"""The regression gate: pairing two runs, the decision, its words, and baselines."""
