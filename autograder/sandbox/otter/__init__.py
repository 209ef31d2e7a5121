"""Runs a notebook and its otter tests in one worker, as otter runs them in one kernel."""

KERNEL = f"{__name__}.kernel"
