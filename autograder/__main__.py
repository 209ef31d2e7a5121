"""The entry point. It must run on an old Python, and an interrupt at any moment must end it quietly."""

import os
import sys


def main() -> int:
    try:
        return _interruptible()
    except KeyboardInterrupt:
        return 130


def _interruptible() -> int:
    import signal
    import threading

    interrupts: list[bool] = []
    repeats: list[bool] = []
    goes_on = {"mark", "--watch", "--pdb"} & set(sys.argv)  # these catch an interrupt, and have more to do

    def interrupt(*_: object) -> None:
        """A finaliser or a library's `except` may swallow it, so it comes again until the program is ending."""
        is_repeat = bool(repeats and repeats.pop())
        interrupts.append(True)
        if not goes_on:
            timer = threading.Timer(1, repeat)
            timer.daemon = True
            timer.start()
        if not (is_repeat and sys.exc_info()[1]):
            raise KeyboardInterrupt

    def repeat() -> None:
        repeats.append(True)
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:
            os.kill(os.getpid(), signal.SIGINT)  # which also wakes the main thread

    def unraisable(event: "sys.UnraisableHookArgs") -> None:
        if not isinstance(event.exc_value, KeyboardInterrupt):
            sys.__unraisablehook__(event)

    try:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = unraisable
        return _run()
    except BaseException:
        if interrupts:  # a library that is being imported turns it into an error of its own
            return 130
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        exec("")  # or Python 3.11 remembers an interrupt that fell in an `exec`, and ends by the signal


def _run() -> int:
    from autograder.preflight import problem

    reason = problem()
    if reason:
        print(reason, file=sys.stderr)
        return 2
    from autograder.cli import main

    return main()


def _leave_at_once(status: int) -> None:
    """Unloading NumPy and pytest would take a twentieth of a check's time, and more after a class."""
    import atexit
    import contextlib

    atexit._run_exitfuncs()
    with contextlib.suppress(OSError, ValueError):  # a pipe that was closed
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    # Last, so that a student's random.py or numpy.py does not stand in for the library.
    if sys.path[0] in ("", os.getcwd()):
        sys.path.append(sys.path.pop(0))
    status = main()
    if sys.argv[1:2] in (["check"], ["grade"]) and "--pdb" not in sys.argv:
        _leave_at_once(status)
    sys.exit(status)
