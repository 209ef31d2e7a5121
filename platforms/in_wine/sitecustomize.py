"""Mends two faults of Wine's own."""

import sys

from psutil._pswindows import Process

# Wine aborts on the query that `platform` makes through this module. Without it, `platform` asks another way.
sys.modules["_wmi"] = None

_cpu_times = Process.cpu_times


def _from_threads(process):
    """Asked for another process's CPU time, Wine gives the caller's. Its times for threads are right."""
    threads = process.threads()
    user, system = sum(thread.user_time for thread in threads), sum(thread.system_time for thread in threads)
    return _cpu_times(process)._replace(user=user, system=system)


Process.cpu_times = _from_threads
