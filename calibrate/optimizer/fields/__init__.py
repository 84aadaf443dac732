"""Learning from labels which differences from a reference people excuse.

``proposals`` draws tolerances from the passing rows. ``selection`` drops those that failing rows contradict.
"""

from calibrate.optimizer.fields.learner import FieldLearner, LearntTable

__all__ = ["FieldLearner", "LearntTable"]
