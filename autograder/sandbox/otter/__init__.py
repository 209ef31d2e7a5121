"""Runs a notebook and its otter tests in one worker, as otter runs them in one kernel."""

from typing import Literal

KERNEL = f"{__name__}.kernel"

Layout = Literal["measured", "sized", "unseen"]
"""How a figure's layout could bear on a score: code reads positions, or only the axes' sizes tell, or nothing."""
