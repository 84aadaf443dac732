"""The results of costly scorers, which travel in the baseline so that no output is judged twice."""
