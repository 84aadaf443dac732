"""Answers held against one another, where a suite has no rule or an input has no reference."""
