"""What a row's sources say about each claim of its output. It reads the texts alone, and never a score."""

from calibrate.evidence.annotation import Annotation, annotate
from calibrate.evidence.claims import CheckedClaim, Mark
from calibrate.evidence.passages import Passage, passages
from calibrate.evidence.source import Quote

__all__ = ["Annotation", "CheckedClaim", "Mark", "Passage", "Quote", "annotate", "passages"]
