"""The baselines that came before, and how far a run has drifted from the last one that was reviewed."""
