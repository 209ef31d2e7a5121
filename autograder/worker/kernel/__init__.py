"""Runs a notebook and another tool's tests in one worker, as that tool runs them in one kernel."""

KERNELS = {"otter": f"{__name__}.otter_kernel", "nbgrader": f"{__name__}.nbgrader_kernel"}
"""Each module has a kernel that is named after its tool."""
