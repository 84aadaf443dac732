"""Tolerances written out for a test suite or another tool: a module for each target."""

from calibrate.exporters.targets import TARGETS, export

__all__ = ["TARGETS", "export"]
