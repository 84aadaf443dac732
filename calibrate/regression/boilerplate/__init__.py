"""Text that stands in the outputs of many inputs, such as a greeting or a footer."""
