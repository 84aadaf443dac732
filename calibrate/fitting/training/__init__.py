"""From labelled rows to a fitted rule: scores as arrays, metrics that learn, and the optimizer's search."""
