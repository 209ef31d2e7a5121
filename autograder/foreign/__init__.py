"""Other tools' courses."""

from autograder.model.assignment import Limits

LIMITS = Limits(seconds=30, load_seconds=120, memory_mb=4096)
"""For a test case, a top-level statement and a submission. They are generous, since they only guess at a hang."""
