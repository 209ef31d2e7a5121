"""Grades an existing otter assignment from its autograder zip."""

from autograder.model.assignment import Limits

LIMITS = Limits(seconds=30, load_seconds=120, memory_mb=4096)
"""For a test case, a top-level statement and a submission. Otter has none, so these are generous."""
