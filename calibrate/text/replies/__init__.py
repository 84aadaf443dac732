"""The parts of a model's reply: its reasoning, its answer, its conclusion, citations and refusals."""
