"""Runs a notebook and another tool's tests in one worker, as that tool runs them in one kernel."""

KERNEL = f"{__name__}.kernel"
