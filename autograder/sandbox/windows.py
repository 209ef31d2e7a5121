"""Ties a worker's life to the grader's on Windows, or restarting a notebook could leave an endless loop running."""

import ctypes
import struct
import sys
from collections.abc import Callable
from typing import Any

assert sys.platform == "win32"

_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_MAY_SET_QUOTA_AND_TERMINATE = 0x0101

_kernel: Any = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p


def end_with_this_process(pid: int) -> Callable[[], object]:
    """Gives a function to call once the worker has ended. If Windows refuses, the worker runs all the same."""
    # A job of its own: a job can be nested in only one other, and each launcher has put its worker in one.
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set.
    limits = struct.pack("16xI", _KILL_ON_JOB_CLOSE).ljust(144 if sys.maxsize > 2**32 else 112, b"\0")
    _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
    process = ctypes.c_void_p(_kernel.OpenProcess(_MAY_SET_QUOTA_AND_TERMINATE, False, pid))
    _kernel.AssignProcessToJobObject(job, process)
    _kernel.CloseHandle(process)
    return lambda: _kernel.CloseHandle(job)
