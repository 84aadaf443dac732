"""A review: asking about the few outputs whose labels settle a comparison."""
