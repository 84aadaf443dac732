"""What a run may cost, and how many of its outputs must pass, whether or not any has changed."""
