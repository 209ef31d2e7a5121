"""What goes wrong inside a question costs that question only."""

import pytest
from support import FULL, first_failure, scores, with_double

from autograder.sandbox.host import Sandbox

CPU = "0.6 s of CPU time (limits.seconds)"
FAULTS = {
    "endless loop": ("while True: pass", CPU),
    "loop that catches everything": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        CPU,
    ),
    "sleep": ("import time; time.sleep(1000)", "waited for more than 0.6 s (limits.seconds)"),
    "os._exit": ("import os; os._exit(0)", "ended the Python process"),
    "sys.exit": ("import sys; sys.exit(0)", "SystemExit"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "SIGSEGV"),
    "recursion": ("return double(x)", "RecursionError"),
    "memory at once": ("return np.ones(10**10)", "256 MB of memory (limits.memory_mb)"),
    "memory bit by bit": ("kept = []\nwhile True: kept.append(np.empty(10**6))", "limits.memory_mb"),
    "printing": ("while True: print('x' * 1000)", CPU),
    "huge value": ("return np.zeros(10**7)", "larger than 64 MB"),
    "cyclic value": ("a = []; a.append(a); return a", "contains itself"),
    "always equal": ("return type('A', (), {'__eq__': lambda *_: True})()", "value of type A"),
    "forged reply": (
        "import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'\\xff' * 8)\n    except OSError: pass",
        "sent more",
    ),
}


@pytest.mark.parametrize(("body", "message"), FAULTS.values(), ids=FAULTS)
def test_fault(mark, body, message):
    result = mark(with_double(body))
    assert scores(result) == FULL | {"double": 0}
    assert message in first_failure(result).failure.message


def test_a_time_out_skips_the_rest_of_its_question(mark):
    cases = mark(with_double("while True: pass")).questions[0].cases
    assert [case.failure.kind for case in cases] == ["limit"] + ["skipped"] * 10


def test_a_crash_costs_only_its_own_case(mark):
    result = mark(with_double("import os\nreturn os._exit(1) if len(x) == 3 else 2 * x"))
    assert scores(result)["double"] == 2


def test_side_effects_do_not_reach_the_next_question(mark):
    spoil = "np.sum = None\nopen('data/prices.csv', 'w').close()\nopen('../left', 'w').close()\nreturn 2 * x"
    total = (
        "import os\ndef total(x):\n    assert os.path.getsize('data/prices.csv') and not os.path.exists('../left')\n"
    )
    assert scores(mark(with_double(spoil) + total + "    return np.sum(x)")) == FULL


@pytest.mark.parametrize("fault", ["endless loop", "sleep", "os._exit", "recursion"])
def test_a_spawned_worker_keeps_the_limits(mark, fault):
    body, message = FAULTS[fault]
    with Sandbox(method="spawn") as spawning:
        result = mark(with_double(body), sandbox=spawning)
    assert scores(result) == FULL | {"double": 0}
    assert message in first_failure(result).failure.message


def test_an_interrupted_close_does_not_end_a_worker_twice(toy):
    with Sandbox() as sandbox:
        worker = sandbox.start(None, toy.settings.limits)
        end, calls = worker._end, []

        def interrupted():
            calls.append(end())
            raise KeyboardInterrupt

        worker._end = interrupted
        with pytest.raises(KeyboardInterrupt):
            worker.close()
    assert len(calls) == 1
