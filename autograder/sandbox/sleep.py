"""Tells a worker that sleeps from one that waits for a processor. Only the first is its code's doing."""

import psutil

_HELD_UP = (psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
# Windows runs a starved thread after about four seconds, whatever its priority.
_LONGEST_WAIT_FOR_A_PROCESSOR = 10.0
# A loop of short sleeps uses a little CPU time.
_DOZING_SHARE = 0.1


class StatedSleep:
    """Linux tells the state of each thread."""

    def __init__(self, process: psutil.Process) -> None:
        self._process = process

    def seconds(self, waited: float, cpu: float, is_awaited: bool) -> float:
        """How many of the seconds since the last look were sleep. The worker used `cpu` seconds in them."""
        process = self._process
        if cpu or not is_awaited or process.status() in _HELD_UP:
            return 0
        tasks = [psutil.Process(task.id) for task in process.threads()] if process.num_threads() > 1 else [process]
        return 0 if any(task.status() == psutil.STATUS_RUNNING for task in tasks) else waited


class InferredSleep:
    """Elsewhere a sleeping process is listed as running too.

    So it is asleep if it leaves a processor idle, or goes without one for longer than a scheduler would make it.
    """

    def __init__(self, process: psutil.Process) -> None:
        self._process, self._idle, self._still = process, psutil.cpu_times().idle, 0.0

    def seconds(self, waited: float, cpu: float, is_awaited: bool) -> float:
        idle_before, self._idle = self._idle, psutil.cpu_times().idle
        self._still = self._still + waited if is_awaited and not cpu else 0
        if cpu > _DOZING_SHARE * waited or not is_awaited or self._process.status() in _HELD_UP:
            return 0
        if self._still > _LONGEST_WAIT_FOR_A_PROCESSOR:
            return waited
        return max(0.0, min(waited, self._idle - idle_before))


def sleep_since_now(process: psutil.Process) -> StatedSleep | InferredSleep:
    return StatedSleep(process) if psutil.LINUX else InferredSleep(process)
